/* The schema checker finds the changes to ops' signatures that would break their callers. It looks
 * for a new schema that can stand in for each old one (compare.h), asks the allow list whether a
 * break is excused (allow_list.h), and keeps the breaks for a report (report.h). No old schema is
 * passed over in silence: each is counted as checked, or as skipped by the allow list. A line that
 * has to be parsed and cannot be is counted as bad, and a check with bad lines has no verdict. */
#ifndef VC_TOOLS_SCHEMAS_CHECK_H
#define VC_TOOLS_SCHEMAS_CHECK_H

#include "base/symbols.h"
#include "base/text_file.h"
#include "tools/schemas/allow_list.h"
#include "tools/schemas/compare.h"

enum { VC_SCHEMA_MOST_BYTES = 65536 };

typedef struct vc_schema_candidate vc_schema_candidate;
struct vc_schema_candidate {
  const char *line;
  const vc_reason *reasons;
  bool same_overload;
  vc_schema_candidate *next;
};

/* An old schema that no new one can stand in for. */
typedef struct vc_break vc_break;
struct vc_break {
  vc_schema_text text;
  const struct vc_overloads *op;
  vc_substring overload;
  int line_number;
  const vc_schema_candidate *candidates; /* those of the same overload come first */
  const vc_reason *gone;                 /* NULL if there is one of the same overload */
  const vc_allowance *excuse;            /* or NULL */
  const vc_break *next;
};

/* Set `on_bad_line`, and start the rest from zeros: no new schemas and an empty allow list. */
typedef struct {
  /* Called for each line that does not parse, while it is the line last read from `file`. */
  void (*on_bad_line)(const vc_text_file *file, const char *cause);
  vc_allow_list allow_list;
  const char *old_name;
  const vc_break *breaks; /* in the order of the old file */
  int checked;
  int broken; /* and not excused */
  int excused;
  int skipped;
  int bad_lines;
  /* Private. */
  vc_symbols ops; /* the overloads of each, by its name */
  vc_arena arena;
} vc_schema_check;

/* Add all the new schemas, and then check the old ones. A line of a file that does not parse is
 * counted and passed to `on_bad_line`; false means that the rest could not be read. The text must
 * outlast the check. */
bool vc_add_new_schema(vc_schema_check *check, const char *line, vc_error *error);
bool vc_add_new_schemas(vc_schema_check *check, vc_text_file *file, vc_error *error);
bool vc_check_old_schemas(vc_schema_check *check, vc_text_file *file, vc_error *error);

/* Whether another old schema has the same name and overload, once all of them are checked. */
bool vc_break_has_namesake(const vc_break *found);

void vc_schema_check_free(vc_schema_check *check);

#endif
