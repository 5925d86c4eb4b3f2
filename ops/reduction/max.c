/* The greatest or least element along an axis, and where it is. */
#include <math.h>

#include "ops/kernels/locate.h"
#include "ops/reduction/reduction.h"

enum { PARALLEL_THRESHOLD = 32768 };

bool vc_is_greater(const vc_array *array, int64_t a, int64_t b) {
  if (!vc_dtype_is_float(array->dtype))
    return vc_read_int(array, a) > vc_read_int(array, b);
  double left = vc_read(array, a);
  double right = vc_read(array, b);
  return left > right || (isnan(left) && !isnan(right));
}

static void infer_choice(vc_ctx *c, vc_call *call) {
  vc_require_candidates(c, call);
  vc_declare_reduced(call, vc_dtype_of(vc_tensor_arg(call, 0)));
  vc_declare_reduced(call, VC_I64);
}

static bool seeks_least(const vc_call *call) {
  return vc_call_op(call) == &vc_min_op || vc_call_op(call) == &vc_argmin_op;
}

static void choice_kernel(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  const vc_array *self = vc_array_arg(call, 0);
  int axis = vc_line_axis(call);
  vc_array values = vc_with_kept_axes(vc_array_of(c, out[0]), self, 1U << axis);
  vc_array indices = vc_with_kept_axes(vc_array_of(c, out[1]), self, 1U << axis);
  vc_run_lines(c, &(vc_line_job){.kernels = seeks_least(call) ? VC_KERNELS(c, vc_locate_min)
                                                              : VC_KERNELS(c, vc_locate_max),
                                 .in = self,
                                 .axis = axis,
                                 .out = &values,
                                 .indices = &indices,
                                 .short_length = VC_SHORT_LINE,
                                 .wants_adjacent = true,
                                 .buffer_count = 1,
                                 .parallel_threshold = PARALLEL_THRESHOLD});
}

/* A NaN wins either way, and the first of equals. */
static bool beats(const vc_call *call, const vc_array *array, int64_t challenger, int64_t best) {
  if (!seeks_least(call) || isnan(vc_read(array, challenger)) || isnan(vc_read(array, best)))
    return vc_is_greater(array, challenger, best);
  return vc_is_greater(array, best, challenger);
}

static void choice_reference(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_plain_lines in = vc_lines_of(c, call, vc_tensor_arg(call, 0));
  for (int64_t line = 0; line < in.count; line++) {
    int64_t first = line * in.length;
    int64_t best = first;
    for (int64_t at = first + 1; at < first + in.length; at++)
      if (beats(call, &in.array, at, best))
        best = at;
    vc_copy_element(vc_array_of(c, out[0]), line, &in.array, best);
    vc_write_int(vc_array_of(c, out[1]), line, best - first);
  }
}

#define SAMPLES_ALONG_AXIS                                                                         \
  "[5, 19], 1", "[4, 2, 3], 0, keepdim=True", "[2, 5, 3] range(0, 0), -2", "[], -1", "[0, 3], 1",  \
      "[3, 0], 1 -> empty_axis", "[2, 3], -3 -> axis_out_of_range"

static void jvp_choice(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  int axis = vc_line_axis(call);
  vc_tensor *indices = vc_restore_axes(c, call, vc_primal_result(call, 1));
  vc_tensor *chosen = vc_gather(c, vc_tangent_arg(call, 0), axis, indices);
  out[0] = vc_bool_arg(call, 2) ? chosen : vc_squeeze(c, chosen, axis);
}

const vc_op vc_max_op = {
    .schema =
        "vc::max.dim(Tensor self, Axis dim, bool keepdim=False) -> (Tensor values, Tensor indices)",
    .infer = infer_choice,
    .kernel = choice_kernel,
    .reference = choice_reference,
    .rule = vc_rule_reduction,
    .jvp = jvp_choice,
    .dtypes = VC_ALL_DTYPES,
    .flags = VC_OP_EXACT,
    .samples = VC_SAMPLES(SAMPLES_ALONG_AXIS),
};

vc_indexed vc_max(vc_ctx *c, vc_tensor *self, int64_t dim, bool keepdim) {
  return vc_as_indexed(
      vc_apply_all(c, &vc_max_op, VC_ARGS(vc_operand(self), vc_int(dim), vc_bool(keepdim))));
}

#define FEW_SAMPLES_ALONG_AXIS                                                                     \
  "[5, 7], 1", "[4, 2, 3], -3, keepdim=True", "[], -1", "[0, 3], 1", "[3, 0], 1 -> empty_axis"

const vc_op vc_min_op = {
    .schema =
        "vc::min.dim(Tensor self, Axis dim, bool keepdim=False) -> (Tensor values, Tensor indices)",
    .infer = infer_choice,
    .kernel = choice_kernel,
    .reference = choice_reference,
    .rule = vc_rule_reduction,
    .jvp = jvp_choice,
    .dtypes = VC_ALL_DTYPES,
    .flags = VC_OP_EXACT,
    .samples = VC_SAMPLES(FEW_SAMPLES_ALONG_AXIS),
};

vc_indexed vc_min(vc_ctx *c, vc_tensor *self, int64_t dim, bool keepdim) {
  return vc_as_indexed(
      vc_apply_all(c, &vc_min_op, VC_ARGS(vc_operand(self), vc_int(dim), vc_bool(keepdim))));
}

static void infer_index(vc_ctx *c, vc_call *call) {
  vc_require_dtype(call, 0, VC_NUMBERS);
  vc_require_candidates(c, call);
  vc_declare_reduced(call, VC_I64);
}

/* Without an axis, the index is a row-major position. */
static void decompose_index(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_indexed (*choose)(vc_ctx *, vc_tensor *, int64_t, bool) = seeks_least(call) ? vc_min : vc_max;
  vc_tensor *self = vc_tensor_arg(call, 0);
  if (vc_has_arg(call, 1)) {
    out[0] = choose(c, self, vc_int_arg(call, 1), vc_bool_arg(call, 2)).indices;
    return;
  }
  vc_tensor *flat = vc_reshape(c, self, VC_INTS(vc_count(self)));
  out[0] = vc_reshape(c, choose(c, flat, 0, false).indices, vc_result_shape(call, 0));
}

const vc_op vc_argmax_op = {
    .schema = "vc::argmax(Tensor self, Axis? dim=None, bool keepdim=False) -> Tensor",
    .infer = infer_index,
    .decompose = decompose_index,
    .rule = vc_rule_reduction,
    .dtypes = VC_NUMBERS,
    .flags = VC_OP_EXACT,
    .samples = VC_SAMPLES(SAMPLES_ALONG_AXIS, "[2, 3, 4]", "[3, 2], keepdim=True",
                          "bool[3], 0 -> not_a_number_type"),
};

vc_tensor *vc_argmax(vc_ctx *c, vc_tensor *self, int64_t dim, bool keepdim) {
  return vc_apply(c, &vc_argmax_op, VC_ARGS(vc_operand(self), vc_int(dim), vc_bool(keepdim)));
}

const vc_op vc_argmin_op = {
    .schema = "vc::argmin(Tensor self, Axis? dim=None, bool keepdim=False) -> Tensor",
    .infer = infer_index,
    .decompose = decompose_index,
    .rule = vc_rule_reduction,
    .dtypes = VC_NUMBERS,
    .flags = VC_OP_EXACT,
    .samples = VC_SAMPLES(FEW_SAMPLES_ALONG_AXIS, "[3, 2]", "bool[3], 0 -> not_a_number_type"),
};

vc_tensor *vc_argmin(vc_ctx *c, vc_tensor *self, int64_t dim, bool keepdim) {
  return vc_apply(c, &vc_argmin_op, VC_ARGS(vc_operand(self), vc_int(dim), vc_bool(keepdim)));
}
