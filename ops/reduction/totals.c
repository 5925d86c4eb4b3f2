/* Reductions over any set of axes. */
#include <math.h>

#include "base/array.h"
#include "base/common.h"
#include "base/dtype.h"
#include "ops/reduction/reduction.h"

typedef struct {
  vc_fold fold;
  double of_nothing;
  /* The same fold, for the reference. */
  long double (*combine_reals)(long double, long double);
  int64_t (*combine_ints)(int64_t, int64_t);
} total;

static void total_kernel(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  const total *op = vc_op_data(call);
  vc_tensor *in = vc_tensor_arg(call, 0);
  const vc_array *result = vc_array_of(c, out[0]);
  double of_nothing = op->of_nothing;
  if (vc_count(in) == 0)
    vc_array_copy(result, &(vc_array){.data = &of_nothing, .dtype = VC_F64});
  else
    vc_fold_axes(c, op->fold, vc_array_of(c, in), vc_reduced_axes(call), result);
}

static double total_of_reals(const total *op, const vc_plain_lines *in, int64_t first) {
  long double value = vc_read(&in->array, first);
  for (int64_t i = 1; i < in->length; i++)
    value = op->combine_reals(value, vc_read(&in->array, first + i));
  return (double)value;
}

static int64_t total_of_ints(const total *op, const vc_plain_lines *in, int64_t first) {
  int64_t value = vc_read_int(&in->array, first);
  for (int64_t i = 1; i < in->length; i++)
    value = op->combine_ints(value, vc_read_int(&in->array, first + i));
  return value;
}

static void total_reference(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  const total *op = vc_op_data(call);
  vc_plain_lines in = vc_lines_over(vc_array_arg(call, 0), vc_reduced_axes(call));
  const vc_array *result = vc_array_of(c, out[0]);
  for (int64_t line = 0, count = vc_array_count(result); line < count; line++) {
    if (in.length == 0)
      vc_write(result, line, op->of_nothing);
    else if (vc_dtype_is_float(result->dtype))
      vc_write(result, line, total_of_reals(op, &in, line * in.length));
    else
      vc_write_int(result, line, total_of_ints(op, &in, line * in.length));
  }
}

#define SAMPLES_OVER_AXES                                                                          \
  "[5, 19], [1]", "[2, 3, 4]", "[2, 3, 4], [0, -1], keepdim=True", "[3, 2, 5], [-2]",              \
      "[3, 4], [], True", "[], [-1]", "[0, 3], [1]", "[2, 3], [2] -> axis_out_of_range",           \
      "[2, 3], [1, -1] -> repeated_axis"

static void infer_sum_or_prod(vc_ctx *c, vc_call *call) {
  vc_declare_reduced(call, vc_sum_dtype(vc_dtype_of(vc_tensor_arg(call, 0))));
}

static long double add_reals(long double a, long double b) { return a + b; }
static int64_t add_ints(int64_t a, int64_t b) { return (int64_t)((uint64_t)a + (uint64_t)b); }

static void transpose_sum(vc_ctx *c, const vc_call *call, vc_tensor *const *cotangents) {
  vc_tensor *kept = vc_restore_axes(c, call, cotangents[0]);
  vc_pass_back(call, 0, vc_expand(c, kept, vc_shape(vc_tensor_arg(call, 0))));
}

const vc_op vc_sum_op = {
    .schema = "vc::sum(Tensor self, Axis[]? dim=None, bool keepdim=False) -> Tensor",
    .infer = infer_sum_or_prod,
    .kernel = total_kernel,
    .reference = total_reference,
    .rule = vc_rule_reduction,
    .jvp = vc_jvp_linear,
    .transpose = transpose_sum,
    .data = &(const total){VC_FOLD_SUM, 0, add_reals, add_ints},
    .dtypes = VC_ALL_DTYPES,
    .samples = VC_SAMPLES(SAMPLES_OVER_AXES, "[3, 0], [1]"),
};

vc_tensor *vc_sum(vc_ctx *c, vc_tensor *self, vc_ints dims, bool keepdim) {
  return vc_reduce(c, &vc_sum_op, self, dims, keepdim);
}

static void decompose_mean(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_tensor *self = vc_tensor_arg(call, 0);
  int64_t count = vc_reduced_count(call);
  vc_tensor *sum = vc_sum(c, self, vc_ints_arg(call, 1), vc_bool_arg(call, 2));
  out[0] = vc_div(c, sum, vc_constant(c, vc_dtype_of(self), vc_int(count)));
}

/* The mean of nothing is a constant, NaN. */
static void jvp_mean(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  if (vc_count(vc_tensor_arg(call, 0)) > 0)
    vc_jvp_linear(c, call, out);
}

const vc_op vc_mean_op = {
    .schema = "vc::mean(Tensor self, Axis[]? dim=None, bool keepdim=False) -> Tensor",
    .infer = vc_infer_float_reduction,
    .decompose = decompose_mean,
    .rule = vc_rule_reduction,
    .jvp = jvp_mean,
    .samples = VC_SAMPLES(SAMPLES_OVER_AXES, "[3, 0], [1]", "i64[3] -> not_floating"),
};

vc_tensor *vc_mean(vc_ctx *c, vc_tensor *self, vc_ints dims, bool keepdim) {
  return vc_reduce(c, &vc_mean_op, self, dims, keepdim);
}

static long double multiply_reals(long double a, long double b) { return a * b; }
static int64_t multiply_ints(int64_t a, int64_t b) { return (int64_t)((uint64_t)a * (uint64_t)b); }

/* A matrix with a row for each element of the result. `tensor` has the shape of `self`. */
static vc_tensor *as_rows(vc_ctx *c, const vc_call *call, vc_tensor *tensor) {
  vc_axis_set axes = vc_reduced_axes(call);
  for (int axis = vc_rank(tensor) - 1, last = axis; axis >= 0; axis--)
    if (vc_has_axis(axes, axis))
      tensor = vc_movedim(c, tensor, axis, last--);
  return vc_reshape(c, tensor,
                    VC_INTS(vc_count(vc_primal_result(call, 0)), vc_reduced_count(call)));
}

/* Whether a part of a product overflows depends on the order, and so on the layout. A line in which
 * one has is multiplied again in a wider type. */
static void prod_kernel(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  total_kernel(c, call, out);
  const vc_array *result = vc_array_of(c, out[0]);
  if (vc_failed(c) || !vc_dtype_is_float(result->dtype) ||
      isfinite(vc_item(c, vc_sum(c, out[0], VC_NO_INTS, false))))
    return;
  vc_plain_lines in = vc_lines_over(vc_array_arg(call, 0), vc_reduced_axes(call));
  for (int64_t line = 0, count = vc_array_count(result); line < count; line++)
    if (!isfinite(vc_load_real(vc_array_offset(result, line), result->dtype)))
      vc_write(result, line, total_of_reals(vc_op_data(call), &in, line * in.length));
}

/* Each partial is the product of the other elements. Dividing the result would fail at a zero. */
static void jvp_prod(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  if (vc_reduced_count(call) == 0)
    return;
  vc_tensor *rows = as_rows(c, call, vc_tensor_arg(call, 0));
  vc_tensor *from_end = vc_products_before(c, vc_flip(c, rows, VC_INTS(1)), 1);
  vc_tensor *others = vc_mul(c, vc_products_before(c, rows, 1), vc_flip(c, from_end, VC_INTS(1)));
  vc_tensor *terms = vc_mul(c, others, as_rows(c, call, vc_tangent_arg(call, 0)));
  out[0] = vc_reshape(c, vc_sum(c, terms, VC_INTS(1), false), vc_shape(vc_primal_result(call, 0)));
}

const vc_op vc_prod_op = {
    .schema = "vc::prod(Tensor self, Axis[]? dim=None, bool keepdim=False) -> Tensor",
    .infer = infer_sum_or_prod,
    .kernel = prod_kernel,
    .reference = total_reference,
    .rule = vc_rule_reduction,
    .jvp = jvp_prod,
    .data = &(const total){VC_FOLD_PRODUCT, 1, multiply_reals, multiply_ints},
    .dtypes = VC_ALL_DTYPES,
    .samples = VC_SAMPLES(VC_FEW_SAMPLES_OVER_AXES, "[3, 2]", "[3, 0], [1]"),
};

vc_tensor *vc_prod(vc_ctx *c, vc_tensor *self, vc_ints dims, bool keepdim) {
  return vc_reduce(c, &vc_prod_op, self, dims, keepdim);
}

static void infer_extreme(vc_ctx *c, vc_call *call) {
  vc_require_candidates(c, call);
  vc_declare_reduced(call, vc_dtype_of(vc_tensor_arg(call, 0)));
}

static long double greater_real(long double a, long double b) { return a > b || isnan(a) ? a : b; }

/* The mean of the tangents of the extreme elements. A NaN has no equal, and passes itself on. */
static void jvp_extreme(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_tensor *self = vc_tensor_arg(call, 0);
  vc_ints dims = vc_ints_arg(call, 1);
  bool keepdim = vc_bool_arg(call, 2);
  vc_tensor *result = vc_primal_result(call, 0);
  vc_tensor *best = vc_restore_axes(c, call, result);
  const total *op = vc_op_data(call);
  vc_tensor *loses = op->fold == VC_FOLD_MAX ? vc_lt(c, self, best) : vc_lt(c, best, self);
  vc_tensor *length = vc_constant(c, VC_I64, vc_int(vc_reduced_count(call)));
  vc_tensor *winners = vc_sub(c, length, vc_sum(c, loses, dims, keepdim));
  vc_tensor *zero = vc_constant(c, vc_dtype_of(self), vc_int(0));
  vc_tensor *sum = vc_sum(c, vc_where(c, loses, zero, vc_tangent_arg(call, 0)), dims, keepdim);
  vc_tensor *nan = vc_constant(c, vc_dtype_of(self), vc_real(NAN));
  out[0] = vc_div(c, sum, vc_where(c, vc_eq(c, result, result), winners, nan));
}

const vc_op vc_amax_op = {
    .schema = "vc::amax(Tensor self, Axis[]? dim=None, bool keepdim=False) -> Tensor",
    .infer = infer_extreme,
    .kernel = total_kernel,
    .reference = total_reference,
    .rule = vc_rule_reduction,
    .jvp = jvp_extreme,
    .data = &(const total){VC_FOLD_MAX, -INFINITY, greater_real, vc_larger},
    .dtypes = VC_ALL_DTYPES,
    .flags = VC_OP_EXACT,
    .samples = VC_SAMPLES(SAMPLES_OVER_AXES, "[3, 0], [1] -> empty_axis"),
};

vc_tensor *vc_amax(vc_ctx *c, vc_tensor *self, vc_ints dims, bool keepdim) {
  return vc_reduce(c, &vc_amax_op, self, dims, keepdim);
}

static long double lesser_real(long double a, long double b) { return a < b || isnan(a) ? a : b; }

const vc_op vc_amin_op = {
    .schema = "vc::amin(Tensor self, Axis[]? dim=None, bool keepdim=False) -> Tensor",
    .infer = infer_extreme,
    .kernel = total_kernel,
    .reference = total_reference,
    .rule = vc_rule_reduction,
    .jvp = jvp_extreme,
    .data = &(const total){VC_FOLD_MIN, INFINITY, lesser_real, vc_smaller},
    .dtypes = VC_ALL_DTYPES,
    .flags = VC_OP_EXACT,
    .samples =
        VC_SAMPLES(VC_FEW_SAMPLES_OVER_AXES, "[3, 2]", "[0, 3], [1]", "[3, 0], [1] -> empty_axis"),
};

vc_tensor *vc_amin(vc_ctx *c, vc_tensor *self, vc_ints dims, bool keepdim) {
  return vc_reduce(c, &vc_amin_op, self, dims, keepdim);
}
