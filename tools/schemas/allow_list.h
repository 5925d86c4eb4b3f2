/* The allow list of `schemas check`: the breaks that are excused, and the lines not to be read. */
#ifndef VC_TOOLS_SCHEMAS_ALLOW_LIST_H
#define VC_TOOLS_SCHEMAS_ALLOW_LIST_H

#include "base/entries.h"
#include "tools/schemas/pattern.h"

typedef struct vc_allowance vc_allowance;
struct vc_allowance {
  const vc_term *entry;
  const char *source; /* of `pattern` */
  const char *reason; /* or NULL */
  vc_pattern *pattern;
  vc_pattern *arguments; /* or NULL */
  vc_date until;
  bool is_pasted; /* from PyTorch, which searches for the pattern in the whole schema */
  bool expired;
  bool used;
  bool names_overload; /* the pattern was found in a break's name only with the overload */
  vc_allowance *next;
};

/* All zeros is an empty list. */
typedef struct {
  vc_entries entries;
  vc_allowance *excuses; /* allow(...) */
  vc_allowance *skips;   /* dont_parse(...) */
} vc_allow_list;

/* The list is to be freed either way. */
bool vc_parse_allow_list(vc_allow_list *list, const char *name, const char *text, vc_date today,
                         vc_error *error);
void vc_allow_list_free(vc_allow_list *list);

/* What patterns are searched in. */
typedef struct {
  const char *name;      /* without the overload */
  const char *full_name; /* with it; NULL for a line that was not parsed */
  const char *line;      /* as it was written */
  const char *printed;   /* as `dump` would write it */
} vc_schema_text;

/* Both give the first entry in force that matches, or NULL, and mark all that do as used. They fail
 * if a pattern reaches a limit. */
bool vc_find_excuse(vc_allow_list *list, const vc_schema_text *schema, const vc_allowance **first,
                    vc_error *error);
bool vc_find_dont_parse(vc_allow_list *list, const char *line, const vc_allowance **first,
                        vc_error *error);

#endif
