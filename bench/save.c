#include "bench/save.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>

#include <vmapcheck/tensor.h>

typedef struct {
  char text[PATH_MAX];
} path;

static path path_of(vc_ctx *c, const char *folder, const vc_bench_row *row, const char *role,
                    int index) {
  path file;
  if (snprintf(file.text, sizeof file.text, "%s/%s-%" PRId64 "-%s%d.npy", folder, row->name,
               row->batch, role, index) >= PATH_MAX)
    vc_fail(c, VC_ERROR_RESOURCE, "the path for its %ss is too long", role);
  else /* A function's name is a path. */
    for (char *at = file.text + strlen(folder) + 1; (at = strchr(at, '/'));)
      *at = '_';
  return file;
}

void vc_save_batch(vc_ctx *c, const vc_batch_plan *plan, const vc_bench_row *row) {
  vc_tensor *spared[VC_MAX_INPUTS];
  vc_tensor *out[VC_MAX_OUTPUTS];
  vc_spare_inputs(c, plan->problem, plan->in, spared);
  vc_run_batch(c, plan, VC_BY_RULE, spared, out);
  for (int i = 0; i < plan->function.input_count && !vc_failed(c); i++)
    vc_save_npy(c, path_of(c, row->request.folder, row, "input", i).text, plan->in[i]);
  for (int i = 0; i < plan->function.output_count && !vc_failed(c); i++)
    vc_save_npy(c, path_of(c, row->request.folder, row, "result", i).text, out[i]);
}

vc_tensor *vc_load_result(vc_ctx *c, const vc_bench_row *row, int index) {
  return vc_load_npy(c, path_of(c, row->request.compared, row, "result", index).text);
}
