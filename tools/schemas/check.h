/* Holding old schemas against new ones. Mistakes in the input are printed as they are found. */
#ifndef VC_CLI_SCHEMAS_CHECK_H
#define VC_CLI_SCHEMAS_CHECK_H

#include "base/text_file.h"
#include "cli/schemas_allow.h"
#include "cli/schemas_index.h"
#include "schema/compare.h"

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
  const vc_overloads *op;
  int line_number;
  const vc_schema_candidate *candidates; /* those of the same overload come first */
  const vc_reason *gone;                 /* NULL if there is one of the same overload */
  const vc_allowance *excuse;            /* or NULL */
  const vc_break *next;
};

/* All zeros is a check with no new schemas and an empty allow list. */
typedef struct {
  vc_allow_list allow_list;
  const char *old_name;
  const vc_break *breaks; /* in the order of the old file */
  int checked;
  int broken; /* and not excused */
  int excused;
  int skipped;
  int bad_lines;
  /* Private. */
  vc_schema_index index;
  vc_arena arena;
} vc_schema_check;

/* These go on past a line that does not parse, and count it; they fail if they cannot go on. The
 * text must outlast the check. New schemas come before old ones. */
bool vc_add_new_schema(vc_schema_check *check, const char *line, vc_error *error);
bool vc_add_new_schemas(vc_schema_check *check, vc_text_file *file, vc_error *error);
bool vc_check_old_schemas(vc_schema_check *check, vc_text_file *file, vc_error *error);

/* Whether another old schema has the same name and overload, once all of them are checked. */
bool vc_break_has_namesake(const vc_break *found);

void vc_schema_check_free(vc_schema_check *check);

#endif
