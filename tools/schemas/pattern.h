/* Regular expressions as Python's `re` spells them, with limits on the work that they may cause. */
#ifndef VC_TOOLS_SCHEMAS_PATTERN_H
#define VC_TOOLS_SCHEMAS_PATTERN_H

#include <vmapcheck/api.h>

typedef struct vc_pattern vc_pattern;

/* NULL after an error. `source` must outlast the pattern. */
vc_pattern *vc_pattern_compile(const char *source, vc_error *error);
void vc_pattern_free(vc_pattern *pattern);

/* Looks for the pattern anywhere in `text`, which is one line. False if it reached a limit. */
bool vc_pattern_search(vc_pattern *pattern, const char *text, bool *found, vc_error *error);

#endif
