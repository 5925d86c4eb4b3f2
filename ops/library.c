/* A context is born knowing the built-in passes, and ops, which register as a plugin's would. */
#include "ops/library.h"

#include <omp.h>

#include "autodiff/passes.h"
#include "base/common.h"
#include "dispatch/registry.h"
#include "tensor/context.h"
#include "trace/passes/list.h"

static const vc_op *const *const families[] = {
    vc_pointwise_ops, vc_reduction_ops,   vc_normalization_ops, vc_shape_ops,  vc_indexing_ops,
    vc_linalg_ops,    vc_convolution_ops, vc_network_ops,       vc_random_ops,
};

vc_ctx *vc_ctx_create(void) {
  vc_ctx *c = vc_context_new(omp_get_max_threads());
  if (!c)
    return NULL;
  c->registry = vc_registry_new();
  for (int i = 0; c->registry && i < VC_LENGTH(families); i++)
    vc_register(c, &(vc_plugin)VC_PLUGIN_TABLE(.ops = families[i]));
  c->fusion = &vc_pointwise_fusion;
  vc_register_passes(c, vc_trace_passes);
  vc_register_passes(c, vc_autodiff_passes);
  if (c->registry && !vc_failed(c))
    return c;
  vc_ctx_destroy(c);
  return NULL;
}

void vc_ctx_destroy(vc_ctx *c) {
  if (!c)
    return;
  vc_registry_free(c->registry);
  vc_context_free(c);
}
