#include "autodiff/checks.h"

#include <inttypes.h>

#include "base/text.h"
#include "tensor/handle.h"

bool vc_require_differentiable(vc_ctx *c, const char *transform, const vc_tensor *input,
                               int index) {
  if (vc_require_live(c, input, "an input to differentiate by") && !vc_is_floating(input))
    vc_fail(c, VC_ERROR_ARGUMENT, "%s: input %d is %s, and only floats have derivatives", transform,
            index, vc_spell_type(&input->array).text);
  return !vc_failed(c);
}

vc_ints vc_chosen_inputs(vc_ctx *c, const char *transform, vc_function function,
                         vc_tensor *const *in, vc_ints wrt) {
  if (wrt.count < 0 || (wrt.count > 0 && !wrt.items)) {
    vc_fail(c, VC_ERROR_ARGUMENT, "%s: `wrt` is no list", transform);
    return VC_NO_INTS;
  }
  int count = wrt.count > 0 ? wrt.count : function.input_count;
  int64_t *chosen = vc_scratch(c, count, sizeof *chosen);
  bool *is_taken = vc_scratch(c, function.input_count, sizeof *is_taken);
  if (count == 0)
    vc_fail(c, VC_ERROR_ARGUMENT, "%s: the function has no inputs", transform);
  for (int i = 0; is_taken && i < function.input_count; i++)
    is_taken[i] = false;
  for (int i = 0; chosen && is_taken && i < count && !vc_failed(c); i++) {
    int64_t index = chosen[i] = wrt.count > 0 ? wrt.items[i] : i;
    if (index < 0 || index >= function.input_count)
      vc_fail(c, VC_ERROR_ARGUMENT, "%s: `wrt` names input %" PRId64 ", but they are 0 to %d",
              transform, index, function.input_count - 1);
    else if (is_taken[index])
      vc_fail(c, VC_ERROR_ARGUMENT, "%s: `wrt` names input %" PRId64 " twice", transform, index);
    else
      is_taken[index] = vc_require_differentiable(c, transform, in[index], (int)index);
  }
  return vc_failed(c) ? VC_NO_INTS : (vc_ints){chosen, count};
}

bool vc_require_float_output(vc_ctx *c, const char *transform, vc_tensors outputs) {
  if (vc_count_floats(outputs) == 0)
    vc_fail(c, VC_ERROR_NO_DERIVATIVE, "%s: no output is a float, so none has a derivative",
            transform);
  return !vc_failed(c);
}

bool vc_require_derivative_type(vc_ctx *c, const char *what, int index, const vc_tensor *derivative,
                                vc_dtype dtype, vc_ints shape) {
  if (vc_require_live(c, derivative, what) && !vc_has_type(derivative, dtype, shape))
    vc_fail(c, VC_ERROR_ARGUMENT, "%s %d is %s, but should be %s%s", what, index,
            vc_spell_type(&derivative->array).text, vc_dtype_name(dtype),
            vc_spell_ints(shape).text);
  return !vc_failed(c);
}
