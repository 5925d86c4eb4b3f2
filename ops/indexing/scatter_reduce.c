/* scatter_reduce: each element of the result reduces a group, which is the elements of `src` that
 * are sent to it and, if `include_self` or if there are none, that of `self`. */
#include <math.h>
#include <string.h>

#include "base/common.h"
#include "base/dtype.h"
#include "ops/idioms.h"
#include "ops/indexing/indexing.h"

enum { REDUCE = VC_ARG_SOURCE + 1, INCLUDE_SELF };

/* A quantity for each member of each group, in the shapes of `self` and of `index`. */
typedef struct {
  vc_tensor *self, *source;
} members;

static vc_tensor *scalar_like(vc_ctx *c, const vc_tensor *like, int64_t value) {
  return vc_full(c, VC_NO_INTS, vc_int(value), vc_dtype_of(like));
}

/* `self`, but `neutral` where it is no member. */
static vc_tensor *own_share(vc_ctx *c, const vc_call *call, vc_tensor *self, vc_scalar neutral) {
  return vc_bool_arg(call, INCLUDE_SELF) ? self : vc_fill_indexed(c, call, self, neutral);
}

static vc_tensor *group_sums(vc_ctx *c, const vc_call *call, members terms) {
  return vc_scatter_add(c, own_share(c, call, terms.self, vc_int(0)), vc_int_arg(call, VC_ARG_DIM),
                        vc_tensor_arg(call, VC_ARG_INDEX), terms.source);
}

/* Tells each member a quantity of its group. */
static members spread(vc_ctx *c, const vc_call *call, vc_tensor *of_groups) {
  return (members){of_groups, vc_gather(c, of_groups, vc_int_arg(call, VC_ARG_DIM),
                                        vc_tensor_arg(call, VC_ARG_INDEX))};
}

static vc_tensor *group_sizes(vc_ctx *c, const vc_call *call, vc_dtype dtype) {
  vc_ints index_shape = vc_shape(vc_tensor_arg(call, VC_ARG_INDEX));
  return group_sums(c, call,
                    (members){vc_filled_view(c, dtype, vc_result_shape(call, 0), vc_int(1)),
                              vc_filled_view(c, dtype, index_shape, vc_int(1))});
}

static vc_tensor *sum_tangent(vc_ctx *c, const vc_call *call, members x, members d) {
  return group_sums(c, call, d);
}

static vc_tensor *mean_tangent(vc_ctx *c, const vc_call *call, members x, members d) {
  return vc_div(c, group_sums(c, call, d), group_sizes(c, call, vc_dtype_of(x.self)));
}

static vc_tensor *weighted_sums(vc_ctx *c, const vc_call *call, members weights, members d) {
  return group_sums(
      c, call, (members){vc_mul(c, weights.self, d.self), vc_mul(c, weights.source, d.source)});
}

static vc_tensor *one_if_equal(vc_ctx *c, vc_tensor *a, vc_tensor *b) {
  return vc_to(c, vc_eq(c, a, b), vc_dtype_of(a));
}

/* The members that tie for the extreme share the derivative evenly. */
static vc_tensor *extreme_tangent(vc_ctx *c, const vc_call *call, members x, members d) {
  members extreme = spread(c, call, vc_primal_result(call, 0));
  members ties = {one_if_equal(c, x.self, extreme.self), one_if_equal(c, x.source, extreme.source)};
  return vc_div(c, weighted_sums(c, call, ties, d), group_sums(c, call, ties));
}

/* A product with its zeros set apart, so that any factor can be taken out of it again. */
typedef struct {
  vc_tensor *nonzero; /* the product of the other factors */
  vc_tensor *zero_count;
  vc_tensor *zero_sum; /* 0, but with the zeros' derivatives, which those of second order need */
} factors;

static factors as_factor(vc_ctx *c, vc_tensor *x) {
  vc_tensor *zero = scalar_like(c, x, 0);
  vc_tensor *is_zero = vc_eq(c, x, zero);
  return (factors){vc_where(c, is_zero, scalar_like(c, x, 1), x), vc_to(c, is_zero, vc_dtype_of(x)),
                   vc_where(c, is_zero, x, zero)};
}

static vc_tensor *product_without(vc_ctx *c, factors all, factors own) {
  vc_tensor *zero = scalar_like(c, own.nonzero, 0);
  vc_tensor *one = scalar_like(c, own.nonzero, 1);
  vc_tensor *zeros_left = vc_sub(c, all.zero_count, own.zero_count);
  vc_tensor *lone_zero =
      vc_where(c, vc_eq(c, zeros_left, one), vc_sub(c, all.zero_sum, own.zero_sum), zero);
  return vc_mul(c, vc_div(c, all.nonzero, own.nonzero),
                vc_where(c, vc_eq(c, zeros_left, zero), one, lone_zero));
}

static vc_tensor *product_tangent(vc_ctx *c, const vc_call *call, members x, members d) {
  factors self = as_factor(c, own_share(c, call, x.self, vc_int(1)));
  factors source = as_factor(c, x.source);
  members nonzero =
      spread(c, call,
             vc_scatter_reduce(c, self.nonzero, vc_int_arg(call, VC_ARG_DIM),
                               vc_tensor_arg(call, VC_ARG_INDEX), source.nonzero, "prod", true));
  members count =
      spread(c, call, group_sums(c, call, (members){self.zero_count, source.zero_count}));
  members sum = spread(c, call, group_sums(c, call, (members){self.zero_sum, source.zero_sum}));
  members others = {
      product_without(c, (factors){nonzero.self, count.self, sum.self}, self),
      product_without(c, (factors){nonzero.source, count.source, sum.source}, source)};
  return weighted_sums(c, call, others, d);
}

typedef struct {
  const char *name;
  vc_combiner combiner;
  bool averages;
  vc_tensor *(*tangent)(vc_ctx *c, const vc_call *call, members x, members d);
} reduction;

static const reduction reductions[] = {
    {"sum", VC_COMBINE_SUM, false, sum_tangent},
    {"prod", VC_COMBINE_PRODUCT, false, product_tangent},
    {"mean", VC_COMBINE_SUM, true, mean_tangent},
    {"amax", VC_COMBINE_GREATEST, false, extreme_tangent},
    {"amin", VC_COMBINE_LEAST, false, extreme_tangent},
};

static const reduction *reduction_arg(vc_ctx *c, const vc_call *call) {
  const char *name = vc_text_arg(call, REDUCE);
  for (int i = 0; name && i < VC_LENGTH(reductions); i++)
    if (strcmp(name, reductions[i].name) == 0)
      return &reductions[i];
  vc_fail(c, VC_ERROR_ARGUMENT, "`reduce` must be 'sum', 'prod', 'mean', 'amax' or 'amin'");
  return &reductions[0];
}

static void infer_scatter_reduce(vc_ctx *c, vc_call *call) {
  if (reduction_arg(c, call)->averages)
    vc_require_dtype(call, VC_ARG_SELF, VC_NUMBERS);
  vc_infer_scatter(c, call);
}

static vc_scalar neutral_value(vc_combiner combiner, vc_dtype dtype) {
  if (combiner == VC_COMBINE_SUM || combiner == VC_COMBINE_PRODUCT)
    return vc_int(combiner == VC_COMBINE_PRODUCT);
  bool is_high = combiner == VC_COMBINE_LEAST;
  if (vc_dtype_is_float(dtype))
    return vc_real(is_high ? INFINITY : -INFINITY);
  if (dtype == VC_BOOL)
    return vc_bool(is_high);
  return vc_int(is_high ? vc_highest_integer(dtype) : vc_lowest_integer(dtype));
}

static void reduce_with(vc_ctx *c, const vc_call *call, vc_scatter_fn *scatter, vc_tensor *result) {
  const reduction *how = reduction_arg(c, call);
  vc_dtype dtype = vc_dtype_of(result);
  vc_tensor *start =
      own_share(c, call, vc_tensor_arg(call, VC_ARG_SELF), neutral_value(how->combiner, dtype));
  scatter(c, call, start, how->combiner, result);
  if (!how->averages)
    return;
  vc_copy_(c, result,
           vc_dtype_is_float(dtype) ? vc_div(c, result, group_sizes(c, call, dtype))
                                    : vc_floor_divide(c, result, group_sizes(c, call, VC_I64)));
}

static void scatter_reduce_kernel(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  reduce_with(c, call, vc_scatter_into, out[0]);
}

static void scatter_reduce_reference(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  reduce_with(c, call, vc_scatter_plainly, out[0]);
}

/* The part of `src` that an index which is not empty covers. */
static vc_tensor *corner_of(vc_ctx *c, vc_tensor *source, const vc_tensor *index) {
  for (int axis = 0; axis < vc_rank(source); axis++)
    if (vc_extent(source, axis) != vc_extent(index, axis))
      source = vc_slice(c, source, axis, 0, vc_extent(index, axis), 1);
  return vc_rank(source) == vc_rank(index) ? source : vc_reshape(c, source, vc_shape(index));
}

static void scatter_reduce_jvp(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_tensor *index = vc_tensor_arg(call, VC_ARG_INDEX);
  if (vc_count(index) == 0) {
    out[0] = vc_tangent_arg(call, VC_ARG_SELF);
    return;
  }
  members x = {vc_tensor_arg(call, VC_ARG_SELF), vc_tensor_arg(call, VC_ARG_SOURCE)};
  members d = {vc_zeros_if_null(c, vc_tangent_arg(call, VC_ARG_SELF), x.self),
               vc_zeros_if_null(c, vc_tangent_arg(call, VC_ARG_SOURCE), x.source)};
  x.source = corner_of(c, x.source, index);
  d.source = corner_of(c, d.source, index);
  out[0] = reduction_arg(c, call)->tangent(c, call, x, d);
}

const vc_op vc_scatter_reduce_op = {
    .schema =
        "vc::scatter_reduce.two(Tensor self, Axis dim, Tensor index, Tensor src, str reduce, *, "
        "bool include_self=True) -> Tensor",
    .infer = infer_scatter_reduce,
    .kernel = scatter_reduce_kernel,
    .reference = scatter_reduce_reference,
    .rule = vc_rule_indexed,
    .jvp = scatter_reduce_jvp,
    .dtypes = VC_ALL_DTYPES,
    .samples = VC_SAMPLES("f32, bool: [3, 4], 1, i64[3, 5] index(4), [3, 5], 'amax'",
                          "f64, i8: [3], 0, i64[5] index(3), [5], 'amin', include_self=False",
                          "f64, i32: [3], -1, i64[5] index(3), [5], 'prod', include_self=False",
                          "f64, i64: [3], 0, i32[5] index(3), [6], 'mean'",
                          "i64: [4] range(0, 3), 0, i64[4] index(4), [4] range(0, 3), 'sum'",
                          "f64: [], 0, i64[] index(1), [], 'sum', include_self=False",
                          "f32: [3], 0, i64[0] index(3), [0], 'mean', include_self=False",
                          "f32: [3], 0, i64[2] index(3), [2], 'median' -> unknown_reduction",
                          "f32: [3], 0, i64[2] range(3, 5), [2], 'prod' -> index_out_of_range"),
};

vc_tensor *vc_scatter_reduce(vc_ctx *c, vc_tensor *self, int64_t dim, vc_tensor *index,
                             vc_tensor *source, const char *reduce, bool include_self) {
  return vc_apply(c, &vc_scatter_reduce_op,
                  VC_ARGS(vc_operand(self), vc_int(dim), vc_operand(index), vc_operand(source),
                          vc_text(reduce), vc_bool(include_self)));
}
