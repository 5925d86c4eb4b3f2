#include "bench/save.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>

#include <vmapcheck/tensor.h>

static void save_all(vc_ctx *c, const vc_bench_row *row, const char *role,
                     vc_tensor *const *tensors, int count) {
  const char *folder = row->request.folder;
  for (int i = 0; i < count && !vc_failed(c); i++) {
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s/%s-%" PRId64 "-%s%d.npy", folder, row->name, row->batch,
                 role, i) >= PATH_MAX) {
      vc_fail(c, VC_ERROR_RESOURCE, "the path for its %ss is too long", role);
      return;
    }
    /* A function's name is a path. */
    for (char *at = path + strlen(folder) + 1; (at = strchr(at, '/'));)
      *at = '_';
    vc_save_npy(c, path, tensors[i]);
  }
}

void vc_save_batch(vc_ctx *c, const vc_problem *problem, const vc_batch_plan *plan,
                   vc_tensor *const *in, const vc_bench_row *row) {
  vc_tensor *spared[VC_MAX_INPUTS];
  vc_tensor *out[VC_MAX_OUTPUTS];
  vc_spare_inputs(c, problem, in, spared);
  vc_run_batch(c, plan, VC_BY_RULE, spared, out);
  save_all(c, row, "input", in, problem->input_count);
  save_all(c, row, "result", out, plan->function.output_count);
}
