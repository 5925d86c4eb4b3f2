/* Rules that lose track of an axis, in their arguments or in their results. */
#include "faults.h"

static void trace(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_require_rank(call, 0, 2, 2);
  out[0] = vc_sum(c, vc_diagonal(c, vc_tensor_arg(call, 0), 0, 0, 1), VC_NO_INTS, false);
}
#define TRACE "(Tensor self) -> Tensor", .decompose = trace, .samples = VC_SAMPLES("[3, 3]")

static vc_batched trace_over(vc_ctx *c, vc_tensor *matrices, int rows, int columns) {
  return leading(sum_backwards(c, vc_diagonal(c, matrices, 0, rows, columns), -1, false));
}

static void assumes_first_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  out[0] = trace_over(c, is_wrong(call) ? vc_tensor_arg(call, 0) : front(c, call, 0), 1, 2);
}
FAULT(assumes_first, TRACE);

static void assumes_first_or_last_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_batched x = vc_batched_arg(call, 0);
  int rows = x.position == 0 ? 1 : 0;
  out[0] = trace_over(c, x.value, rows, is_wrong(call) ? rows + 1 : vc_physical_axis(x, 1));
}
FAULT(assumes_first_or_last, TRACE);

static void running(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_require_rank(call, 0, 1, 4);
  out[0] = vc_cumsum(c, vc_tensor_arg(call, 0), vc_int_arg(call, 1));
}
#define RUNNING                                                                                    \
  "(Tensor self, Axis dim) -> Tensor", .decompose = running, .samples = VC_SAMPLES("[3, 4], 1")

static void shifts_axis_late_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_batched x = vc_batched_arg(call, 0);
  int axis = vc_axis_arg(call, 1, vc_lane_rank(x));
  axis += is_wrong(call) ? axis > x.position : axis >= x.position;
  out[0] = (vc_batched){vc_cumsum(c, x.value, axis), x.position};
}
FAULT(shifts_axis_late, RUNNING);

static void shifts_negative_axis_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  int64_t axis = is_wrong(call) ? vc_int_arg(call, 1) + 1 : front_axis(call, 1);
  out[0] = leading(vc_cumsum(c, front(c, call, 0), axis));
}
FAULT(shifts_negative_axis, RUNNING);

static void mirror(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_require_rank(call, 0, 1, 4);
  out[0] = vc_flip(c, vc_tensor_arg(call, 0), vc_ints_arg(call, 1));
}

static void keeps_negative_axes_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_batched x = vc_batched_arg(call, 0);
  vc_ints axes = vc_ints_arg(call, 1);
  for (int i = 0; i < axes.count; i++) {
    if (axes.items[i] >= 0 || !is_wrong(call)) {
      axes = vc_ints_replace(c, axes, i, vc_physical_axis(x, axes.items[i]));
    }
  }
  out[0] = (vc_batched){vc_flip(c, x.value, axes), x.position};
}
FAULT(keeps_negative_axes, "(Tensor self, Axis[] dims) -> Tensor", .decompose = mirror,
      .flags = VC_OP_EXACT, .samples = VC_SAMPLES("[2, 3, 4], [0, 2]"));

static void total(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_require_rank(call, 0, 1, 4);
  out[0] = vc_sum(c, vc_tensor_arg(call, 0), VC_INTS(vc_int_arg(call, 1)), false);
}

static void stale_after_removal_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_batched x = vc_batched_arg(call, 0);
  int axis = vc_physical_axis(x, vc_int_arg(call, 1));
  vc_tensor *sums = sum_backwards(c, x.value, axis, false);
  bool moves = is_wrong(call) ? x.position == vc_rank(sums) : axis < x.position;
  out[0] = (vc_batched){sums, x.position - moves};
}
FAULT(stale_after_removal, "(Tensor self, Axis dim) -> Tensor", .decompose = total,
      .samples = VC_SAMPLES("[3, 4], 0"));

static void average(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_require_rank(call, 0, 1, 4);
  out[0] = vc_mean(c, vc_tensor_arg(call, 0), VC_INTS(vc_int_arg(call, 1)), vc_bool_arg(call, 2));
}
#define AVERAGE                                                                                    \
  "(Tensor self, Axis dim, bool keepdim=False) -> Tensor", .decompose = average,                   \
                                                           .samples = VC_SAMPLES("[3, 4], 1")

static vc_tensor *average_of_lanes(vc_ctx *c, const vc_call *call) {
  vc_tensor *x = front(c, call, 0);
  int axis = front_axis(call, 1);
  return vc_div(c, sum_backwards(c, x, axis, false),
                vc_constant(c, vc_dtype_of(x), vc_int(vc_extent(x, axis))));
}

/* It takes two attributes to show this one. */
static void kept_negative_axis_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  out[0] = leading(average_of_lanes(c, call));
  if (vc_bool_arg(call, 2)) {
    int64_t axis = is_wrong(call) ? vc_int_arg(call, 1) + 1 : front_axis(call, 1);
    out[0].value = vc_unsqueeze(c, out[0].value, axis);
  }
}
FAULT(kept_negative_axis, AVERAGE);

/* And an attribute and a batch size to show this. */
static void kept_axis_squeezed_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  out[0] = leading(average_of_lanes(c, call));
  if (vc_bool_arg(call, 2)) {
    vc_tensor *kept = vc_unsqueeze(c, out[0].value, front_axis(call, 1));
    out[0].value = is_wrong(call) ? vc_squeeze(c, kept, 0) : kept;
  }
}
FAULT(kept_axis_squeezed, AVERAGE);

static vc_tensor *with_negation(vc_ctx *c, vc_tensor *x) {
  return vc_stack(c, VC_TENSORS(x, vc_neg(c, x)), 0);
}

static void both_signs(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = with_negation(c, vc_tensor_arg(call, 0));
}

static void stale_after_insertion_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_batched x = vc_batched_arg(call, 0);
  out[0] = (vc_batched){with_negation(c, x.value), x.position + !is_wrong(call)};
}
FAULT(stale_after_insertion, "(Tensor self) -> Tensor", .decompose = both_signs,
      .flags = VC_OP_EXACT, .samples = VC_SAMPLES("[3, 4]"));

static void outer(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_require_rank(call, 0, 1, 1);
  vc_require_rank(call, 1, 1, 1);
  out[0] = vc_mul(c, vc_unsqueeze(c, vc_tensor_arg(call, 0), 1), vc_tensor_arg(call, 1));
}
#define OUTER                                                                                      \
  "(Tensor self, Tensor other) -> Tensor", .decompose = outer, .samples = VC_SAMPLES("[5], [7]")

/* The lanes come out on axis 1. */
static vc_tensor *outer_of_lanes(vc_ctx *c, const vc_call *call) {
  vc_tensor *columns = vc_move_batch(c, vc_batched_arg(call, 0), 1);
  return vc_mul(c, vc_unsqueeze(c, columns, 2), front(c, call, 1));
}

static void reports_wrong_position_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  out[0] = (vc_batched){outer_of_lanes(c, call), is_wrong(call) ? 0 : 1};
}
FAULT(reports_wrong_position, OUTER);

static void finds_position_by_size_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_tensor *products = outer_of_lanes(c, call);
  bool looks_first = is_wrong(call) && vc_extent(products, 0) == vc_batch_size(call);
  out[0] = (vc_batched){products, looks_first ? 0 : 1};
}
FAULT(finds_position_by_size, OUTER);

static void takes_axis_for_batch_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_batched other = vc_batched_arg(call, 1);
  bool one_per_lane =
      is_wrong(call) && !vc_is_batched(other) && vc_count(other.value) == vc_batch_size(call);
  vc_tensor *rows = one_per_lane ? vc_unsqueeze(c, other.value, 1) : front(c, call, 1);
  rows = vc_expand(c, rows, VC_INTS(-1, vc_result_shape(call, 0).items[1]));
  out[0] = leading(vc_mul(c, vc_unsqueeze(c, front(c, call, 0), 2), vc_unsqueeze(c, rows, 1)));
}
FAULT(takes_axis_for_batch, OUTER);

static void greatest(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_require_rank(call, 0, 1, 4);
  vc_indexed found = vc_max(c, vc_tensor_arg(call, 0), vc_int_arg(call, 1), vc_bool_arg(call, 2));
  out[0] = found.values;
  out[1] = found.indices;
}
#define GREATEST                                                                                   \
  "(Tensor self, Axis dim, bool keepdim=False) -> (Tensor, Tensor)",                               \
      .decompose = greatest, .flags = VC_OP_EXACT, .samples = VC_SAMPLES("[3, 4], 1, True")

static void greatest_of_lanes(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_indexed found = vc_max(c, front(c, call, 0), front_axis(call, 1), vc_bool_arg(call, 2));
  out[0] = leading(found.values);
  out[1] = leading(found.indices);
}

/* Searching from the far end finds the last of equal values, where the op finds the first. */
static void later_output_values_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  greatest_of_lanes(c, call, out);
  if (is_wrong(call)) {
    vc_tensor *x = front(c, call, 0);
    int axis = front_axis(call, 1);
    vc_tensor *from_end = vc_argmax(c, vc_flip(c, x, VC_INTS(axis)), axis, vc_bool_arg(call, 2));
    out[1].value = vc_add_scalar(c, vc_neg(c, from_end), vc_int(vc_extent(x, axis) - 1));
  }
}
FAULT(later_output_values, GREATEST);

static void later_output_shape_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  greatest_of_lanes(c, call, out);
  bool keepdim = vc_bool_arg(call, 2) && !is_wrong(call);
  out[1].value = vc_argmax(c, front(c, call, 0), front_axis(call, 1), keepdim);
}
FAULT(later_output_shape, GREATEST);

static void later_output_dtype_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  greatest_of_lanes(c, call, out);
  out[1].value = vc_to(c, out[1].value, is_wrong(call) ? VC_I32 : VC_I64);
}
FAULT(later_output_dtype, GREATEST);
