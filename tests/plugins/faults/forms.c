/* Rules that are right on the form of call that their one sample has, and on no other. */
#include "faults.h"

static vc_tensor *weighted(vc_ctx *c, vc_tensor *x, vc_tensor *weight) {
  return weight ? vc_mul(c, x, weight) : vc_neg(c, x);
}

static void weigh(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = weighted(c, vc_tensor_arg(call, 0), vc_tensor_arg(call, 1));
}

static void assumes_the_optional_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  if (is_wrong(call) && !vc_has_arg(call, 1))
    out[0] = leading(vc_clone(c, front(c, call, 0)));
  else
    vc_rule_pointwise(c, call, out);
}
FAULT(assumes_the_optional, "(Tensor self, Tensor? weight) -> Tensor", .decompose = weigh,
      .samples = VC_SAMPLES("[3], [3]"));

static void total(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_ints axes = vc_has_arg(call, 1) ? VC_INTS(vc_int_arg(call, 1)) : VC_NO_INTS;
  out[0] = vc_sum(c, vc_tensor_arg(call, 0), axes, false);
}

static void takes_none_for_zero_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  if (is_wrong(call) && !vc_has_arg(call, 1))
    out[0] = leading(vc_sum(c, front(c, call, 0), VC_INTS(1), false));
  else
    vc_rule_reduction(c, call, out);
}
FAULT(takes_none_for_zero, "(Tensor self, Axis? dim) -> Tensor", .decompose = total,
      .samples = VC_SAMPLES("[3, 4], 1"));

static void add_all(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = vc_sum(c, vc_stack(c, vc_tensors_arg(call, 0), 0), VC_INTS(0), false);
}

static void assumes_two_items_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_value *args = vc_copy_args(c, call);
  if (!args)
    return;
  vc_tensor **items = (vc_tensor **)args[0].tensors.items;
  int count = args[0].tensors.count;
  for (int i = 0; i < count; i++)
    items[i] = vc_move_batch(c, vc_batched_item(call, 0, i), 0);
  args[0].tensors.count = is_wrong(call) && count > 2 ? 2 : count;
  out[0] = leading(vc_reapply(c, call, args).items[0]);
}
FAULT(assumes_two_items, "(Tensor[] tensors) -> Tensor", .decompose = add_all,
      .samples = VC_SAMPLES("([3], [3])"));
