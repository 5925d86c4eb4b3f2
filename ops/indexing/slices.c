/* index_add and index_fill are scatters whose index is the same across the other axes. */
#include "base/array.h"
#include "ops/arguments.h"
#include "ops/indexing/indexing.h"

enum { ALPHA = VC_ARG_SOURCE + 1 };

/* `index` along `axis` of `shape`, repeated along the other axes. */
static vc_tensor *across_slices(vc_ctx *c, vc_tensor *index, int axis, vc_ints shape) {
  for (int later = axis + 1; later < shape.count; later++)
    index = vc_unsqueeze(c, index, -1);
  return vc_expand(c, index, shape);
}

static bool is_scaled(const vc_call *call) { return vc_real_arg(call, ALPHA) != 1; }

static void infer_index_add(vc_ctx *c, vc_call *call) {
  const vc_tensor *self = vc_tensor_arg(call, VC_ARG_SELF);
  vc_dtype dtype = vc_dtype_of(self);
  vc_require_dtype_of_first(call, VC_ARG_SOURCE);
  vc_ints selected = vc_selected_shape(c, call);
  if (!vc_ints_equal(vc_shape(vc_tensor_arg(call, VC_ARG_SOURCE)), selected))
    vc_fail(c, VC_ERROR_ARGUMENT,
            "`source` must have the shape of `self`, but with a slice along `dim` for each index");
  if (is_scaled(call) && vc_promote_scalar(dtype, vc_arg(call, ALPHA)) != dtype)
    vc_fail(c, VC_ERROR_ARGUMENT, "`alpha` cannot scale %s", vc_dtype_name(dtype));
  vc_infer_like_first(c, call);
}

static void decompose_index_add(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_tensor *index = vc_tensor_arg(call, VC_ARG_INDEX);
  vc_tensor *source = vc_tensor_arg(call, VC_ARG_SOURCE);
  int axis = vc_axis_arg(call, VC_ARG_DIM, vc_rank(source));
  if (vc_rank(source) > 0)
    index = across_slices(c, index, axis, vc_shape(source));
  if (is_scaled(call))
    source = vc_mul_scalar(c, source, vc_arg(call, ALPHA));
  out[0] = vc_scatter_add(c, vc_tensor_arg(call, VC_ARG_SELF), axis, index, source);
}

const vc_op vc_index_add_op = {
    .schema = "vc::index_add(Tensor self, Axis dim, Tensor index, Tensor source, *, "
              "Scalar alpha=1) -> Tensor",
    .infer = infer_index_add,
    .decompose = decompose_index_add,
    .dtypes = VC_ALL_DTYPES,
    .samples = VC_SAMPLES(
        "[3, 4], 0, i64[5] index(3), [5, 4]", "[2, 3, 4], -2, i32[5] index(3), [2, 5, 4]",
        "f32, f64: [3, 4], 1, i64[] index(4), [3, 1], alpha=-0.5", "[], 0, i64[1] index(1), []",
        "[3, 4], 1, i64[0] index(4), [3, 0]", "[0, 3], 1, i64[2] index(3), [0, 2]",
        "[3], 1, i64[2] index(3), [2] -> axis_out_of_range",
        "[3, 4], 0, i64[2] index(3), [5, 4] -> shapes_differ",
        "f32: [3], 0, i64[2] index(3), f64[2] -> dtypes_differ",
        "i32: [3], 0, i64[2] index(3), [2], alpha=0.5 -> alpha_not_integer",
        "[3], 0, i64[2] range(3, 5), [2] -> index_out_of_range"),
};

vc_tensor *vc_index_add(vc_ctx *c, vc_tensor *self, int64_t dim, vc_tensor *index,
                        vc_tensor *source, vc_scalar alpha) {
  return vc_apply(
      c, &vc_index_add_op,
      VC_ARGS(vc_operand(self), vc_int(dim), vc_operand(index), vc_operand(source), alpha));
}

static void infer_index_fill(vc_ctx *c, vc_call *call) {
  const vc_tensor *self = vc_tensor_arg(call, VC_ARG_SELF);
  vc_axis_arg(call, VC_ARG_DIM, vc_rank(self));
  vc_require_dtype(call, VC_ARG_INDEX, VC_DTYPE_BIT(VC_I64));
  vc_require_rank(call, VC_ARG_INDEX, 0, 1);
  vc_require_fit(c, call, VC_ARG_SOURCE, vc_dtype_of(self));
  vc_infer_like_first(c, call);
}

static void decompose_index_fill(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_tensor *self = vc_tensor_arg(call, VC_ARG_SELF);
  vc_tensor *index = vc_tensor_arg(call, VC_ARG_INDEX);
  int axis = vc_axis_arg(call, VC_ARG_DIM, vc_rank(self));
  index = vc_counted_from_zero(c, index, vc_extent(self, axis));
  if (vc_rank(self) > 0)
    index =
        across_slices(c, index, axis, vc_ints_replace(c, vc_shape(self), axis, vc_count(index)));
  out[0] = vc_scatter_value(c, self, axis, index, vc_arg(call, VC_ARG_SOURCE));
}

const vc_op vc_index_fill_op = {
    .schema =
        "vc::index_fill.int_Scalar(Tensor self, Axis dim, Tensor index, Scalar value) -> Tensor",
    .infer = infer_index_fill,
    .decompose = decompose_index_fill,
    .dtypes = VC_FLOATS | VC_DTYPE_BIT(VC_I8),
    .flags = VC_OP_EXACT,
    .samples =
        VC_SAMPLES("[5, 4], 0, i64[3] index(5), -2.5", "[2, 3, 4], -2, i64[] range(-3, -1), 7",
                   "[], 0, i64[2] index(1), 1", "[3, 4], 1, i64[0] index(4), 1",
                   "f32: [3], 0, i64[2, 2] index(3), 1 -> index_not_a_vector",
                   "f32: [3], 0, i64[2] range(-6, -4), 1 -> index_out_of_range"),
};

vc_tensor *vc_index_fill(vc_ctx *c, vc_tensor *self, int64_t dim, vc_tensor *index,
                         vc_scalar value) {
  return vc_apply(c, &vc_index_fill_op,
                  VC_ARGS(vc_operand(self), vc_int(dim), vc_operand(index), value));
}
