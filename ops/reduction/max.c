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

static void max_kernel(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  const vc_array *self = vc_array_arg(call, 0);
  int axis = vc_line_axis(call);
  vc_array values = vc_with_kept_axes(vc_array_of(c, out[0]), self, 1U << axis);
  vc_array indices = vc_with_kept_axes(vc_array_of(c, out[1]), self, 1U << axis);
  vc_run_lines(c, &(vc_line_job){.kernels = VC_KERNELS(c, vc_locate_max),
                                 .in = self,
                                 .axis = axis,
                                 .out = &values,
                                 .indices = &indices,
                                 .buffer_count = 1,
                                 .parallel_threshold = PARALLEL_THRESHOLD});
}

static void max_reference(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_plain_lines in = vc_lines_of(c, call, vc_tensor_arg(call, 0));
  for (int64_t line = 0; line < in.count; line++) {
    int64_t first = line * in.length;
    int64_t best = first;
    for (int64_t at = first + 1; at < first + in.length; at++)
      if (vc_is_greater(&in.array, at, best))
        best = at;
    vc_copy_element(vc_array_of(c, out[0]), line, &in.array, best);
    vc_write_int(vc_array_of(c, out[1]), line, best - first);
  }
}

#define SAMPLES_ALONG_AXIS                                                                         \
  "[5, 19], 1", "[4, 2, 3], 0, keepdim=True", "[2, 5, 3] range(0, 0), -2", "[], -1", "[0, 3], 1",  \
      "[3, 0], 1 -> empty_axis", "[2, 3], -3 -> axis_out_of_range"

static void jvp_max(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  int axis = vc_line_axis(call);
  vc_tensor *indices = vc_restore_axes(c, call, vc_primal_result(call, 1));
  vc_tensor *chosen = vc_gather(c, vc_tangent_arg(call, 0), axis, indices);
  out[0] = vc_bool_arg(call, 2) ? chosen : vc_squeeze(c, chosen, axis);
}

const vc_op vc_max_op = {
    .schema =
        "vc::max.dim(Tensor self, Axis dim, bool keepdim=False) -> (Tensor values, Tensor indices)",
    .infer = infer_choice,
    .kernel = max_kernel,
    .reference = max_reference,
    .rule = vc_rule_reduction,
    .jvp = jvp_max,
    .dtypes = VC_ALL_DTYPES,
    .flags = VC_OP_EXACT,
    .samples = VC_SAMPLES(SAMPLES_ALONG_AXIS),
};

vc_indexed vc_max(vc_ctx *c, vc_tensor *self, int64_t dim, bool keepdim) {
  return vc_as_indexed(
      vc_apply_all(c, &vc_max_op, VC_ARGS(vc_operand(self), vc_int(dim), vc_bool(keepdim))));
}

/* The lowest integer has no negative, but each has a complement. */
vc_tensor *vc_reverse_order(vc_ctx *c, vc_tensor *self) {
  vc_dtype dtype = vc_dtype_of(self);
  if (dtype == VC_BOOL)
    return vc_logical_not(c, self);
  return vc_dtype_is_float(dtype) ? vc_neg(c, self)
                                  : vc_sub(c, vc_constant(c, dtype, vc_int(-1)), self);
}

#define FEW_SAMPLES_ALONG_AXIS                                                                     \
  "[5, 7], 1", "[4, 2, 3], -3, keepdim=True", "[], -1", "[0, 3], 1", "[3, 0], 1 -> empty_axis"

static void decompose_min(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_tensor *reversed = vc_reverse_order(c, vc_tensor_arg(call, 0));
  vc_indexed greatest = vc_max(c, reversed, vc_int_arg(call, 1), vc_keeps_axes(call));
  out[0] = vc_reverse_order(c, greatest.values);
  out[1] = greatest.indices;
}

const vc_op vc_min_op = {
    .schema =
        "vc::min.dim(Tensor self, Axis dim, bool keepdim=False) -> (Tensor values, Tensor indices)",
    .infer = infer_choice,
    .decompose = decompose_min,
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
static void decompose_argmax(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_tensor *self = vc_tensor_arg(call, 0);
  if (vc_has_arg(call, 1)) {
    out[0] = vc_max(c, self, vc_int_arg(call, 1), vc_bool_arg(call, 2)).indices;
    return;
  }
  vc_tensor *flat = vc_reshape(c, self, VC_INTS(vc_count(self)));
  out[0] = vc_reshape(c, vc_max(c, flat, 0, false).indices, vc_result_shape(call, 0));
}

const vc_op vc_argmax_op = {
    .schema = "vc::argmax(Tensor self, Axis? dim=None, bool keepdim=False) -> Tensor",
    .infer = infer_index,
    .decompose = decompose_argmax,
    .rule = vc_rule_reduction,
    .dtypes = VC_NUMBERS,
    .flags = VC_OP_EXACT,
    .samples = VC_SAMPLES(SAMPLES_ALONG_AXIS, "[2, 3, 4]", "[3, 2], keepdim=True",
                          "bool[3], 0 -> not_a_number_type"),
};

vc_tensor *vc_argmax(vc_ctx *c, vc_tensor *self, int64_t dim, bool keepdim) {
  return vc_apply(c, &vc_argmax_op, VC_ARGS(vc_operand(self), vc_int(dim), vc_bool(keepdim)));
}

static void decompose_argmin(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_tensor *reversed = vc_reverse_order(c, vc_tensor_arg(call, 0));
  out[0] =
      vc_apply(c, &vc_argmax_op, VC_ARGS(vc_operand(reversed), vc_arg(call, 1), vc_arg(call, 2)));
}

const vc_op vc_argmin_op = {
    .schema = "vc::argmin(Tensor self, Axis? dim=None, bool keepdim=False) -> Tensor",
    .infer = infer_index,
    .decompose = decompose_argmin,
    .dtypes = VC_NUMBERS,
    .flags = VC_OP_EXACT,
    .samples = VC_SAMPLES(FEW_SAMPLES_ALONG_AXIS, "[3, 2]", "bool[3], 0 -> not_a_number_type"),
};

vc_tensor *vc_argmin(vc_ctx *c, vc_tensor *self, int64_t dim, bool keepdim) {
  return vc_apply(c, &vc_argmin_op, VC_ARGS(vc_operand(self), vc_int(dim), vc_bool(keepdim)));
}
