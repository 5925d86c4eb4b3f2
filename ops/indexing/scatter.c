/* The scatters that are linear: adding through indices, and overwriting. */
#include "ops/arguments.h"
#include "ops/idioms.h"
#include "ops/indexing/indexing.h"

static void infer_target(vc_ctx *c, vc_call *call) {
  int axis = vc_axis_arg(call, VC_ARG_DIM, vc_rank(vc_tensor_arg(call, VC_ARG_SELF)));
  vc_require_dtype(call, VC_ARG_INDEX, VC_INDEX_DTYPES);
  vc_require_index_within(c, call, VC_ARG_SELF, axis);
  vc_infer_like_first(c, call);
}

void vc_infer_scatter(vc_ctx *c, vc_call *call) {
  infer_target(c, call);
  vc_require_dtype_of_first(call, VC_ARG_SOURCE);
  vc_require_index_within(c, call, VC_ARG_SOURCE, -1);
}

/* Appends zeros along each axis that is too short: `index` may cover only a corner of `src`. */
static vc_tensor *pad_to(vc_ctx *c, vc_tensor *corner, vc_ints shape) {
  if (vc_rank(corner) != shape.count) /* one has rank 0, and the other rank 1 */
    corner = vc_reshape(c, corner, shape.count > 0 ? VC_INTS(1) : VC_NO_INTS);
  for (int axis = 0; axis < shape.count && !vc_failed(c); axis++) {
    if (vc_extent(corner, axis) == shape.items[axis])
      continue;
    vc_ints longer = vc_ints_replace(c, vc_shape(corner), axis, shape.items[axis]);
    corner = vc_slice_scatter(c, vc_zeros_view(c, vc_dtype_of(corner), longer), corner, axis, 0,
                              vc_extent(corner, axis), 1);
  }
  return corner;
}

/* Whether an element of `src` reaches the result: no later one has the same index. */
static vc_tensor *is_last_write(vc_ctx *c, const vc_call *call) {
  vc_tensor *index = vc_tensor_arg(call, VC_ARG_INDEX);
  int64_t dim = vc_int_arg(call, VC_ARG_DIM);
  vc_tensor *turns = vc_reshape(c, vc_arange(c, vc_count(index), VC_I64), vc_shape(index));
  vc_tensor *zeros = vc_zeros_view(c, VC_I64, vc_result_shape(call, 0));
  return vc_eq(c, vc_gather(c, vc_scatter(c, zeros, dim, index, turns), dim, index), turns);
}

static void pass_back_source(vc_ctx *c, const vc_call *call, vc_tensor *cotangent,
                             bool overwrites) {
  vc_tensor *index = vc_tensor_arg(call, VC_ARG_INDEX);
  if (vc_count(index) == 0 || !vc_is_linear_arg(call, VC_ARG_SOURCE)) {
    vc_pass_back(call, VC_ARG_SOURCE, NULL);
    return;
  }
  vc_tensor *read = vc_gather(c, cotangent, vc_int_arg(call, VC_ARG_DIM), index);
  if (overwrites)
    read = vc_where(c, is_last_write(c, call), read, vc_zeros_if_null(c, NULL, read));
  vc_pass_back(call, VC_ARG_SOURCE, pad_to(c, read, vc_shape(vc_tensor_arg(call, VC_ARG_SOURCE))));
}

static void scatter_add_kernel(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_scatter_into(c, call, vc_tensor_arg(call, VC_ARG_SELF), VC_COMBINE_SUM, out[0]);
}

static void scatter_add_reference(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_scatter_plainly(c, call, vc_tensor_arg(call, VC_ARG_SELF), VC_COMBINE_SUM, out[0]);
}

static void scatter_add_transpose(vc_ctx *c, const vc_call *call, vc_tensor *const *cotangents) {
  vc_pass_back(call, VC_ARG_SELF, cotangents[0]);
  pass_back_source(c, call, cotangents[0], false);
}

const vc_op vc_scatter_add_op = {
    .schema = "vc::scatter_add(Tensor self, Axis dim, Tensor index, Tensor src) -> Tensor",
    .infer = vc_infer_scatter,
    .kernel = scatter_add_kernel,
    .reference = scatter_add_reference,
    .rule = vc_rule_indexed,
    .jvp = vc_jvp_linear,
    .transpose = scatter_add_transpose,
    .dtypes = VC_ALL_DTYPES,
    .samples = VC_SAMPLES(
        "[3, 4], 1, i64[3, 5] index(4), [3, 5]", "[3, 4], -2, i32[5, 2] index(3), [6, 7]",
        "[], 0, i64[] index(1), []", "[], -1, i64[3] index(1), [4]", "[4], 0, i64[] index(4), [2]",
        "[3, 4], 1, i64[0] index(4), [2]", "[3], 1, i64[2] index(3), [2] -> axis_out_of_range",
        "[3], 0, i64[4] index(3), [2] -> index_too_long",
        "[3, 4], 0, i64[2] index(3), [2] -> ranks_differ",
        "f32: [3], 0, i64[2] index(3), f64[2] -> dtypes_differ",
        "[3], 0, i64[2] range(3, 5), [2] -> index_out_of_range"),
};

vc_tensor *vc_scatter_add(vc_ctx *c, vc_tensor *self, int64_t dim, vc_tensor *index,
                          vc_tensor *source) {
  return vc_apply(c, &vc_scatter_add_op,
                  VC_ARGS(vc_operand(self), vc_int(dim), vc_operand(index), vc_operand(source)));
}

static void scatter_kernel(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_scatter_into(c, call, vc_tensor_arg(call, VC_ARG_SELF), VC_COMBINE_LAST, out[0]);
}

static void scatter_reference(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_scatter_plainly(c, call, vc_tensor_arg(call, VC_ARG_SELF), VC_COMBINE_LAST, out[0]);
}

static void scatter_transpose(vc_ctx *c, const vc_call *call, vc_tensor *const *cotangents) {
  if (vc_is_linear_arg(call, VC_ARG_SELF))
    vc_pass_back(call, VC_ARG_SELF, vc_fill_indexed(c, call, cotangents[0], vc_int(0)));
  pass_back_source(c, call, cotangents[0], true);
}

const vc_op vc_scatter_op = {
    .schema = "vc::scatter.src(Tensor self, Axis dim, Tensor index, Tensor src) -> Tensor",
    .infer = vc_infer_scatter,
    .kernel = scatter_kernel,
    .reference = scatter_reference,
    .rule = vc_rule_indexed,
    .jvp = vc_jvp_linear,
    .transpose = scatter_transpose,
    .dtypes = VC_ALL_DTYPES,
    .flags = VC_OP_EXACT,
    .samples =
        VC_SAMPLES("[3, 4], 1, i64[3, 2] index(4) distinct, [3, 2]",
                   "f32: [3, 4], -2, i32[1, 2] index(3), [1, 2]", "f64: [], 0, i64[] index(1), []",
                   "f64, i32: [5], 0, i64[2] index(5) distinct, [3]",
                   "f32: [3, 4], 1, i64[3, 0] index(4), [3, 0]",
                   "f32: [3], 0, i64[4] index(3), [2] -> index_too_long",
                   "f32: [3], 0, i64[2] range(-3, -1), [2] -> index_out_of_range"),
};

vc_tensor *vc_scatter(vc_ctx *c, vc_tensor *self, int64_t dim, vc_tensor *index,
                      vc_tensor *source) {
  return vc_apply(c, &vc_scatter_op,
                  VC_ARGS(vc_operand(self), vc_int(dim), vc_operand(index), vc_operand(source)));
}

static void infer_scatter_value(vc_ctx *c, vc_call *call) {
  vc_require_fit(c, call, VC_ARG_SOURCE, vc_dtype_of(vc_tensor_arg(call, VC_ARG_SELF)));
  infer_target(c, call);
}

vc_tensor *vc_fill_indexed(vc_ctx *c, const vc_call *call, vc_tensor *target, vc_scalar value) {
  vc_tensor *index = vc_tensor_arg(call, VC_ARG_INDEX);
  return vc_scatter(c, target, vc_int_arg(call, VC_ARG_DIM), index,
                    vc_filled_view(c, vc_dtype_of(target), vc_shape(index), value));
}

static void decompose_scatter_value(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = vc_fill_indexed(c, call, vc_tensor_arg(call, VC_ARG_SELF), vc_arg(call, VC_ARG_SOURCE));
}

const vc_op vc_scatter_value_op = {
    .schema = "vc::scatter.value(Tensor self, Axis dim, Tensor index, Scalar value) -> Tensor",
    .infer = infer_scatter_value,
    .decompose = decompose_scatter_value,
    .dtypes = VC_FLOATS | VC_DTYPE_BIT(VC_I8),
    .flags = VC_OP_EXACT,
    .samples = VC_SAMPLES("[3, 4], -1, i64[2, 5] index(4), -2.5", "[], 0, i64[] index(1), 7",
                          "[3], 0, i64[0] index(3), 1",
                          "i8: [3], 0, i64[2] index(3), 500 -> value_does_not_fit"),
};

vc_tensor *vc_scatter_value(vc_ctx *c, vc_tensor *self, int64_t dim, vc_tensor *index,
                            vc_scalar value) {
  return vc_apply(c, &vc_scatter_value_op,
                  VC_ARGS(vc_operand(self), vc_int(dim), vc_operand(index), value));
}
