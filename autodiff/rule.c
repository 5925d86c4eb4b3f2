/* The means that derivative rules have, and the stock rules. */
#include "autodiff/rule.h"

#include <vmapcheck/ops.h>
#include <vmapcheck/rule.h>

#include "base/array.h"
#include "tensor/context.h"

/* Where a tensor argument is among the call's operands; -1 for None, and after an error. */
static int operand_at(const vc_call *call, int index, int item, bool in_transpose) {
  vc_value value = vc_arg(call, index);
  vc_tensors tensors = vc_tensors_in(&value);
  if (!call->differentials || !call->differentials->linear == in_transpose)
    vc_fail(call->c, VC_ERROR_BAD_RULE, "only a %s rule can ask that",
            in_transpose ? "transpose" : "jvp");
  else if (value.kind != VC_VALUE_NONE && (item < 0 || item >= tensors.count))
    vc_fail(call->c, VC_ERROR_BAD_RULE, "argument %d has no tensor %d", index, item);
  if (vc_failed(call->c) || tensors.count == 0 || !tensors.items[item])
    return -1;
  int operand = 0;
  for (int i = 0; i <= index; i++) {
    vc_tensors earlier = vc_tensors_in(&call->args[i]);
    for (int k = 0; k < (i < index ? earlier.count : item); k++)
      operand += earlier.items[k] != NULL;
  }
  return operand;
}

vc_tensor *vc_tangent_item(const vc_call *call, int index, int item) {
  int operand = operand_at(call, index, item, false);
  return operand < 0 ? NULL : call->differentials->derivatives[operand];
}

vc_tensor *vc_tangent_arg(const vc_call *call, int index) {
  return vc_tangent_item(call, index, 0);
}

vc_tensor *vc_primal_result(const vc_call *call, int index) {
  if (call->differentials && !call->differentials->linear && index >= 0 &&
      index < call->result_count)
    return call->results[index];
  return vc_fail(call->c, VC_ERROR_BAD_RULE, "there is no primal result %d", index);
}

vc_tensor *vc_add_derivatives(vc_ctx *c, vc_tensor *a, vc_tensor *b) {
  return a && b ? vc_add(c, a, b) : a ? a : b;
}

vc_tensor *vc_zeros_if_null(vc_ctx *c, vc_tensor *derivative, const vc_tensor *like) {
  if (derivative)
    return derivative;
  vc_tensor *zero = vc_full(c, VC_NO_INTS, vc_int(0), vc_dtype_of(like));
  return vc_rank(like) == 0 ? zero : vc_expand(c, zero, vc_shape(like));
}

static const vc_differentials *differentials_of(const vc_call *call) {
  if (!call->differentials || call->differentials->linear)
    vc_fail(call->c, VC_ERROR_BAD_RULE, "a stock jvp rule serves only as one");
  return vc_failed(call->c) ? NULL : call->differentials;
}

static void add_results_for(const vc_call *call, vc_tensor *const *operands, vc_tensor **out) {
  vc_ctx *c = call->c;
  vc_tensors results =
      vc_reapply(c, call, vc_with_operands(c, &call->entry->signature, call->args, operands));
  for (int i = 0; i < results.count && i < call->result_count; i++)
    out[i] = vc_add_derivatives(c, out[i], results.items[i]);
}

void vc_jvp_linear(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  const vc_differentials *given = differentials_of(call);
  vc_tensor **operands = given ? vc_tensor_slots(c, given->operands.count) : NULL;
  for (int i = 0; operands && i < given->operands.count; i++) {
    vc_tensor *primal = given->operands.items[i];
    operands[i] =
        vc_is_floating(primal) ? vc_zeros_if_null(c, given->derivatives[i], primal) : primal;
  }
  if (operands)
    add_results_for(call, operands, out);
}

void vc_jvp_multilinear(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  const vc_differentials *given = differentials_of(call);
  vc_tensor **operands = given ? vc_tensor_slots(c, given->operands.count) : NULL;
  for (int varied = 0; operands && varied < given->operands.count; varied++) {
    if (!given->derivatives[varied])
      continue;
    for (int i = 0; i < given->operands.count; i++)
      operands[i] = i == varied ? given->derivatives[i] : given->operands.items[i];
    add_results_for(call, operands, out);
  }
}

void vc_jvp_zero(vc_ctx *c, const vc_call *call, vc_tensor **out) {}

bool vc_is_linear_item(const vc_call *call, int index, int item) {
  int operand = operand_at(call, index, item, true);
  return operand >= 0 && call->differentials->linear[operand];
}

bool vc_is_linear_arg(const vc_call *call, int index) { return vc_is_linear_item(call, index, 0); }

/* Undoes a broadcast from `shape`. What cannot have come from one is left as it is. */
static vc_tensor *sum_to(vc_ctx *c, vc_tensor *tensor, vc_ints shape) {
  int added = vc_rank(tensor) - shape.count;
  int64_t axes[VC_MAX_RANK];
  int count = 0;
  for (int axis = 0; added >= 0 && axis < vc_rank(tensor); axis++) {
    int64_t extent = vc_extent(tensor, axis);
    if (axis < added || (shape.items[axis - added] == 1 && extent != 1))
      axes[count++] = axis;
    else if (shape.items[axis - added] != extent)
      return tensor;
  }
  if (count == 0)
    return tensor;
  vc_tensor *sum = vc_sum(c, tensor, (vc_ints){axes, count}, added == 0);
  return vc_rank(sum) == shape.count ? sum : vc_reshape(c, sum, shape);
}

void vc_pass_back_item(const vc_call *call, int index, int item, vc_tensor *cotangent) {
  vc_ctx *c = call->c;
  int operand = operand_at(call, index, item, true);
  const vc_differentials *state = call->differentials;
  if (operand < 0 || !state->linear[operand])
    return;
  state->owed[operand] = false;
  if (!cotangent)
    return;
  const vc_tensor *argument = state->operands.items[operand];
  vc_tensor *fitted = sum_to(c, cotangent, vc_shape(argument));
  if (!vc_ints_equal(vc_shape(fitted), vc_shape(argument)))
    vc_fail(c, VC_ERROR_BAD_RULE, "the cotangent for `%s` is %s, which does not sum to its shape",
            vc_arg_name(call, index), vc_spell_type(&cotangent->array).text);
  if (vc_dtype_of(fitted) != vc_dtype_of(argument))
    fitted = vc_to(c, fitted, vc_dtype_of(argument));
  state->derivatives[operand] = vc_add_derivatives(c, state->derivatives[operand], fitted);
}

void vc_pass_back(const vc_call *call, int index, vc_tensor *cotangent) {
  vc_pass_back_item(call, index, 0, cotangent);
}
