/* What `schemas check` found: for people, for programs, and as entries for the allow list. */
#ifndef VC_TOOLS_SCHEMAS_REPORT_H
#define VC_TOOLS_SCHEMAS_REPORT_H

#include <jansson.h>

#include "base/terminal.h"
#include "tools/schemas/check.h"

void vc_show_schema_check(const vc_terminal *terminal, const vc_schema_check *check);
/* NULL if memory is short. */
json_t *vc_schema_check_json(const vc_schema_check *check);
/* One entry for each break that has no excuse. */
void vc_suggest_allowances(FILE *stream, const vc_schema_check *check, vc_date today);

#endif
