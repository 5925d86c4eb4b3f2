/* Sorting along an axis, with the indices or without. */
#include "ops/kernels/sort.h"
#include "base/array.h"
#include "base/common.h"
#include "ops/reduction/reduction.h"

enum { PARALLEL_THRESHOLD = 4096 };

static void infer_sort_values(vc_ctx *c, vc_call *call) {
  vc_line_axis(call);
  vc_infer_like_first(c, call);
}

void vc_infer_by_indices(vc_ctx *c, vc_call *call) {
  infer_sort_values(c, call);
  vc_declare_result(call, VC_I64, vc_shape(vc_tensor_arg(call, 0)));
}

/* `descending` follows the axis in each schema. The results may keep only the start of a line. */
static void sort_along(vc_ctx *c, const vc_call *call, int axis_arg, vc_tensor **out) {
  int axis = vc_axis_arg(call, axis_arg, vc_rank(out[0]));
  vc_sort_settings settings = {vc_bool_arg(call, axis_arg + 1), vc_extent(out[0], axis)};
  if (settings.kept == 0)
    return;
  vc_run_lines(c,
               &(vc_line_job){.kernels = VC_KERNELS(c, vc_sorts),
                              .settings = &settings,
                              .in = vc_array_arg(call, 0),
                              .axis = axis,
                              .out = vc_array_of(c, out[0]),
                              .indices = vc_result_count(call) > 1 ? vc_array_of(c, out[1]) : NULL,
                              .buffer_count = 2,
                              .parallel_threshold = PARALLEL_THRESHOLD});
}

static void sort_kernel(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  sort_along(c, call, 1, out);
}

typedef struct {
  vc_plain_lines in;
  bool descending;
} ordering;

static bool goes_before(const ordering *order, int64_t a, int64_t b) {
  const vc_array *array = &order->in.array;
  return order->descending ? vc_is_greater(array, a, b) : vc_is_greater(array, b, a);
}

/* Merges each pair of sorted runs of positions. */
static void merge_runs(const ordering *order, const int64_t *from, int64_t *to, int64_t run) {
  int64_t length = order->in.length;
  for (int64_t begin = 0; begin < length; begin += 2 * run) {
    int64_t middle = vc_smaller(begin + run, length);
    int64_t end = vc_smaller(middle + run, length);
    for (int64_t at = begin, left = begin, right = middle; at < end; at++) {
      bool take_right =
          left == middle || (right < end && goes_before(order, from[right], from[left]));
      to[at] = from[take_right ? right++ : left++];
    }
  }
}

/* The positions of a line in sorted order. `room` holds twice the line's length. */
static const int64_t *sorted_positions(const ordering *order, int64_t first, int64_t *room) {
  int64_t *positions = room;
  int64_t *spare = room + order->in.length;
  for (int64_t i = 0; i < order->in.length; i++)
    positions[i] = first + i;
  for (int64_t run = 1; run < order->in.length; run *= 2) {
    int64_t *merged = spare;
    merge_runs(order, positions, merged, run);
    spare = positions;
    positions = merged;
  }
  return positions;
}

static void sort_reference(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  ordering order = {vc_lines_of(c, call, vc_tensor_arg(call, 0)), vc_bool_arg(call, 2)};
  bool with_indices = vc_result_count(call) > 1;
  vc_array values = vc_lines_of(c, call, out[0]).array;
  vc_array indices = with_indices ? vc_lines_of(c, call, out[1]).array : (vc_array){0};
  int64_t length = order.in.length;
  int64_t *room = order.in.count ? vc_scratch(c, 2 * length, sizeof *room) : NULL;
  for (int64_t line = 0; room && line < order.in.count; line++) {
    int64_t first = line * length;
    const int64_t *positions = sorted_positions(&order, first, room);
    for (int64_t i = 0; i < length; i++) {
      vc_copy_element(&values, first + i, &order.in.array, positions[i]);
      if (with_indices)
        vc_write_int(&indices, first + i, positions[i] - first);
    }
  }
}

void vc_jvp_by_indices(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = vc_gather(c, vc_tangent_arg(call, 0), vc_line_axis(call), vc_primal_result(call, 1));
}

static const char *const samples[] = {
    "[5, 19]",
    "[4, 2, 3], 0, descending=True",
    "[2, 5, 3], -2",
    "[2, 7] range(0, 0), 1, True",
    "[], 0",
    "[3, 0]",
    "[2, 3], 2 -> axis_out_of_range",
    NULL,
};

const vc_op vc_sort_op = {
    .schema = "vc::sort(Tensor self, Axis dim=-1, bool descending=False) -> (Tensor values, Tensor "
              "indices)",
    .infer = vc_infer_by_indices,
    .kernel = sort_kernel,
    .reference = sort_reference,
    .rule = vc_rule_along_axis,
    .jvp = vc_jvp_by_indices,
    .dtypes = VC_ALL_DTYPES,
    .flags = VC_OP_EXACT,
    .samples = samples,
};

vc_indexed vc_sort(vc_ctx *c, vc_tensor *self, int64_t dim, bool descending) {
  return vc_as_indexed(
      vc_apply_all(c, &vc_sort_op, VC_ARGS(vc_operand(self), vc_int(dim), vc_bool(descending))));
}

static void decompose_sort_values(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = vc_sort(c, vc_tensor_arg(call, 0), vc_int_arg(call, 1), vc_bool_arg(call, 2)).values;
}

const vc_op vc_sort_values_op = {
    .schema = "vc::sort.values(Tensor self, Axis dim=-1, bool descending=False) -> Tensor",
    .infer = infer_sort_values,
    .kernel = sort_kernel,
    .decompose = decompose_sort_values,
    .reference = sort_reference,
    .rule = vc_rule_along_axis,
    .dtypes = VC_ALL_DTYPES,
    .flags = VC_OP_EXACT,
    .samples = samples,
};

vc_tensor *vc_sort_values(vc_ctx *c, vc_tensor *self, int64_t dim, bool descending) {
  return vc_apply(c, &vc_sort_values_op,
                  VC_ARGS(vc_operand(self), vc_int(dim), vc_bool(descending)));
}

/* Every sort is stable, so `stable` changes nothing. */
static void decompose_stable_sort(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_indexed sorted = vc_sort(c, vc_tensor_arg(call, 0), vc_int_arg(call, 2), vc_bool_arg(call, 3));
  out[0] = sorted.values;
  out[1] = sorted.indices;
}

const vc_op vc_sort_stable_op = {
    .schema = "vc::sort.stable(Tensor self, *, bool? stable, Axis dim=-1, bool descending=False) "
              "-> (Tensor values, Tensor indices)",
    .decompose = decompose_stable_sort,
    .dtypes = VC_DTYPE_BIT(VC_F32) | VC_DTYPE_BIT(VC_I32),
    .flags = VC_OP_EXACT,
    .samples = VC_SAMPLES("[3, 5], stable=True", "[4, 2], stable=None, dim=0, descending=True",
                          "[], stable=False", "[2, 3], stable=True, dim=2 -> axis_out_of_range"),
};

static void infer_argsort(vc_ctx *c, vc_call *call) {
  vc_line_axis(call);
  vc_declare_result(call, VC_I64, vc_shape(vc_tensor_arg(call, 0)));
}

static void decompose_argsort(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = vc_sort(c, vc_tensor_arg(call, 0), vc_int_arg(call, 1), vc_bool_arg(call, 2)).indices;
}

const vc_op vc_argsort_op = {
    .schema = "vc::argsort(Tensor self, Axis dim=-1, bool descending=False) -> Tensor",
    .infer = infer_argsort,
    .decompose = decompose_argsort,
    .dtypes = VC_DTYPE_BIT(VC_F32) | VC_DTYPE_BIT(VC_I32),
    .flags = VC_OP_EXACT,
    .samples = VC_SAMPLES("[5, 7]", "[4, 2, 3], -3, descending=True", "[], 0", "[3, 0]",
                          "[2, 3], 2 -> axis_out_of_range"),
};

vc_tensor *vc_argsort(vc_ctx *c, vc_tensor *self, int64_t dim, bool descending) {
  return vc_apply(c, &vc_argsort_op, VC_ARGS(vc_operand(self), vc_int(dim), vc_bool(descending)));
}

static void infer_topk(vc_ctx *c, vc_call *call) {
  vc_tensor *self = vc_tensor_arg(call, 0);
  int64_t k = vc_int_arg(call, 1);
  int axis = vc_axis_arg(call, 2, vc_rank(self));
  if (k < 0 || k > vc_extent(self, axis))
    vc_fail(c, VC_ERROR_ARGUMENT, "`k` must be from 0 to the extent of axis %d", axis);
  if (!vc_require_dtype(call, 0, VC_NUMBERS))
    return;
  vc_ints shape = vc_rank(self) ? vc_ints_replace(c, vc_shape(self), axis, k) : VC_NO_INTS;
  vc_declare_result(call, vc_dtype_of(self), shape);
  vc_declare_result(call, VC_I64, shape);
}

/* A copy, which lets go of the rest. As in PyTorch, rank 0 keeps its element whatever `k` is. */
static vc_tensor *first_of(vc_ctx *c, vc_tensor *sorted, int64_t dim, int64_t k) {
  return vc_rank(sorted) ? vc_clone(c, vc_slice(c, sorted, dim, 0, k, 1)) : sorted;
}

static void decompose_topk(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  int64_t k = vc_int_arg(call, 1);
  int64_t dim = vc_int_arg(call, 2);
  vc_indexed sorted = vc_sort(c, vc_tensor_arg(call, 0), dim, vc_bool_arg(call, 3));
  out[0] = first_of(c, sorted.values, dim, k);
  out[1] = first_of(c, sorted.indices, dim, k);
}

static void topk_kernel(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  sort_along(c, call, 2, out);
}

static void topk_reference(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_tensor *results[2];
  decompose_topk(c, call, results);
  for (int i = 0; i < 2 && !vc_failed(c); i++)
    vc_array_copy(vc_array_of(c, out[i]), vc_array_of(c, results[i]));
}

/* The stock rule would give a lane of rank 0 an axis, which `k` could then empty. */
static void topk_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_batched self = vc_batched_arg(call, 0);
  if (vc_lane_rank(self) > 0) {
    vc_rule_along_axis(c, call, out);
    return;
  }
  out[0] = (vc_batched){vc_clone(c, self.value), 0};
  out[1] = (vc_batched){vc_full(c, vc_shape(self.value), vc_int(0), VC_I64), 0};
}

const vc_op vc_topk_op = {
    .schema = "vc::topk(Tensor self, SymInt k, Axis dim=-1, bool largest=True, bool sorted=True) "
              "-> (Tensor values, Tensor indices)",
    .infer = infer_topk,
    .kernel = topk_kernel,
    .decompose = decompose_topk,
    .reference = topk_reference,
    .rule = topk_rule,
    .dtypes = VC_FLOATS | VC_DTYPE_BIT(VC_I32),
    .flags = VC_OP_EXACT,
    .samples =
        VC_SAMPLES("[2, 7] distinct, 3", "[4, 3] distinct, 2, -2, largest=False",
                   "[5] distinct, 1, sorted=False", "i32: [7] range(0, 2), 4", "[], 1", "[3, 0], 0",
                   "[2, 3], 4 -> k_too_large", "bool[3], 1 -> not_a_number_type"),
};

vc_indexed vc_topk(vc_ctx *c, vc_tensor *self, int64_t k, int64_t dim, bool largest, bool sorted) {
  return vc_as_indexed(vc_apply_all(
      c, &vc_topk_op,
      VC_ARGS(vc_operand(self), vc_int(k), vc_int(dim), vc_bool(largest), vc_bool(sorted))));
}
