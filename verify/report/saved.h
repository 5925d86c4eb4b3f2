/* The files that `run` wrote, as text and as JSON. */
#ifndef VC_VERIFY_REPORT_SAVED_H
#define VC_VERIFY_REPORT_SAVED_H

#include <jansson.h>

#include "base/terminal.h"

typedef struct {
  const char *path;
  const vc_array *array;
} vc_saved;

void vc_show_saved(const vc_terminal *terminal, const vc_saved *files, int count);
json_t *vc_saved_json(const vc_saved *files, int count, int64_t fallback_uses);

#endif
