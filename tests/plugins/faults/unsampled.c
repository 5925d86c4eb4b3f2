/* Rules that are right on their one sample, and wrong on a call that is a step away from it. */
#include "faults.h"

#define ON_ONE_TENSOR "(Tensor self) -> Tensor"

static void row_totals(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_require_rank(call, 0, 1, 4);
  out[0] = vc_sum(c, vc_tensor_arg(call, 0), VC_INTS(-1), false);
}

static void needs_an_element_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_tensor *x = front(c, call, 0);
  out[0] = leading(is_wrong(call) ? vc_select(c, vc_cumsum(c, x, -1), -1, -1)
                                  : sum_backwards(c, x, -1, false));
}
FAULT(needs_an_element, ON_ONE_TENSOR, .decompose = row_totals, .samples = VC_SAMPLES("[3]"));

static void assumes_vectors_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  out[0] = leading(sum_backwards(c, front(c, call, 0), is_wrong(call) ? 1 : -1, false));
}
FAULT(assumes_vectors, ON_ONE_TENSOR, .decompose = row_totals, .samples = VC_SAMPLES("[3]"));

static void reverses_full_vectors_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_tensor *sums = sum_backwards(c, front(c, call, 0), -1, false);
  bool reverses = is_wrong(call) && vc_batch_size(call) % 8 == 0;
  out[0] = leading(reverses ? vc_flip(c, sums, VC_INTS(0)) : sums);
}
FAULT(reverses_full_vectors, ON_ONE_TENSOR, .decompose = row_totals, .samples = VC_SAMPLES("[3]"));

static void totals(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_require_rank(call, 0, 1, VC_MAX_RANK);
  out[0] = vc_sum(c, vc_tensor_arg(call, 0), vc_ints_arg(call, 1), false);
}

static void forgets_no_axes_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  if (is_wrong(call) && vc_ints_arg(call, 1).count == 0)
    out[0] = leading(vc_clone(c, front(c, call, 0)));
  else
    vc_rule_reduction(c, call, out);
}
FAULT(forgets_no_axes, "(Tensor self, Axis[] dims) -> Tensor", .decompose = totals,
      .samples = VC_SAMPLES("[3, 4], [1]"));

static void scale(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = vc_mul_scalar(c, vc_tensor_arg(call, 0), vc_arg(call, 1));
}

static void skips_unit_scale_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  if (is_wrong(call) && vc_real_arg(call, 1) == 1)
    out[0] = vc_batched_arg(call, 0);
  else
    vc_rule_pointwise(c, call, out);
}
FAULT(skips_unit_scale, "(Tensor self, float factor) -> Tensor", .decompose = scale,
      .samples = VC_SAMPLES("[3], 2.5"));

static vc_tensor *thinned(vc_ctx *c, vc_tensor *x, int64_t row_step, int64_t column_step) {
  vc_tensor *rows = vc_slice(c, x, -2, 0, INT64_MAX, row_step);
  return vc_clone(c, vc_slice(c, rows, -1, 0, INT64_MAX, column_step));
}

static void thin(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  const int64_t *steps = vc_ints_arg(call, 1).items;
  out[0] = thinned(c, vc_tensor_arg(call, 0), steps[0], steps[1]);
}

static void drops_list_item_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  const int64_t *steps = vc_ints_arg(call, 1).items;
  out[0] = leading(thinned(c, front(c, call, 0), steps[0], steps[is_wrong(call) ? 0 : 1]));
}
FAULT(drops_list_item, "(Tensor self, int[2] steps=[1, 1]) -> Tensor", .decompose = thin,
      .samples = VC_SAMPLES("[3, 4]"));

static void less(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  require_two_vectors(c, call);
  out[0] = vc_lt(c, vc_tensor_arg(call, 0), vc_tensor_arg(call, 1));
}

static void counts_ties_as_less_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_tensor *self = front(c, call, 0);
  vc_tensor *other = front(c, call, 1);
  vc_tensor *below = vc_lt(c, self, other);
  vc_tensor *tied = vc_eq(c, self, other);
  out[0] = leading(is_wrong(call) ? vc_where(c, tied, tied, below) : below);
}
FAULT(counts_ties_as_less, "(Tensor self, Tensor other) -> Tensor", .decompose = less,
      .flags = VC_OP_EXACT, .samples = VC_SAMPLES("[3], [3]"));

/* The two routes round differently, behind a logarithm that swallows small nudges. */
static void geometric_mean(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_require_dtype(call, 0, VC_FLOATS);
  vc_require_rank(call, 0, 1, 1);
  vc_tensor *logs = vc_log(c, vc_tensor_arg(call, 0));
  out[0] = vc_exp(c, vc_div(c, vc_sum(c, logs, VC_NO_INTS, false),
                            vc_constant(c, vc_dtype_of(logs), vc_int(vc_count(logs)))));
}

static void miscounts_logarithms_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_tensor *logs = vc_log(c, front(c, call, 0));
  double count = (double)vc_extent(logs, is_wrong(call) ? 0 : 1);
  out[0] =
      leading(vc_exp(c, vc_mul_scalar(c, sum_backwards(c, logs, 1, false), vc_real(1 / count))));
}
FAULT(miscounts_logarithms, "(Tensor self) -> Tensor", .decompose = geometric_mean,
      .samples = VC_SAMPLES("[5] positive"));
