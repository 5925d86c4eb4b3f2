/* vc_jvp: forward mode, as users call it. */
#include <vmapcheck/ops.h>

#include "autodiff/checks.h"
#include "autodiff/forward.h"
#include "tensor/context.h"
#include "vmap/function.h"

static bool check_tangents(vc_ctx *c, int count, vc_tensor *const *in, vc_tensor *const *tangents) {
  bool any = false;
  for (int i = 0; tangents && i < count; i++) {
    any = any || tangents[i];
    if (tangents[i] && vc_require_differentiable(c, "jvp", in[i], i))
      vc_require_derivative_type(c, "jvp: the tangent of input", i, tangents[i], vc_dtype_of(in[i]),
                                 vc_shape(in[i]));
  }
  if (!any)
    vc_fail(c, VC_ERROR_ARGUMENT, "jvp: no input has a tangent");
  return !vc_failed(c);
}

void vc_jvp(vc_ctx *c, vc_function function, vc_tensor *const *in, vc_tensor *const *tangents,
            vc_tensor **out, vc_tensor **out_tangents) {
  int count = function.output_count;
  if (vc_require_function(c, "jvp", function, in, out_tangents) &&
      check_tangents(c, function.input_count, in, tangents))
    out = out ? out : vc_tensor_slots(c, count);
  if (!vc_failed(c)) {
    vc_push_forward(c, function, in, tangents, out, out_tangents);
    vc_require_float_output(c, "jvp", (vc_tensors){out, count});
  }
  for (int i = 0; i < count && !vc_failed(c); i++)
    if (!out_tangents[i] && vc_is_floating(out[i]))
      out_tangents[i] = vc_full(c, vc_shape(out[i]), vc_int(0), vc_dtype_of(out[i]));
  vc_poison_if_failed(c, out, count);
  vc_poison_if_failed(c, out_tangents, count);
}
