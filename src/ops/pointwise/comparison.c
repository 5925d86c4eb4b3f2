/* Comparing elements, and choosing between them. */
#include <math.h>

#include "ops/pointwise/family.h"

/* Random floats are never equal; small integers often are. */
static const char *const comparison_samples[] = {VC_PAIR_SAMPLES,
                                                 "i32[4, 5] range(0, 2), i8[5] range(0, 2)",
                                                 "[3] range(1, 1), i32[2, 3] range(0, 2)", NULL};

static double eq_real(const double *x) { return x[0] == x[1]; }
static int64_t eq_integer(const int64_t *x) { return x[0] == x[1]; }

const vc_op vc_eq_op = {
    .schema = "vc::eq(Tensor self, Tensor other) -> Tensor",
    VC_POINTWISE(VC_FORMULA_eq, eq_real, eq_integer, .typing = VC_TYPING_PREDICATE),
    .samples = comparison_samples,
    .dtypes = VC_ALL_DTYPES,
    .flags = VC_OP_EXACT,
};

vc_tensor *vc_eq(vc_ctx *c, vc_tensor *self, vc_tensor *other) {
  return vc_apply(c, &vc_eq_op, VC_ARGS(vc_operand(self), vc_operand(other)));
}

static double lt_real(const double *x) { return x[0] < x[1]; }
static int64_t lt_integer(const int64_t *x) { return x[0] < x[1]; }

const vc_op vc_lt_op = {
    .schema = "vc::lt(Tensor self, Tensor other) -> Tensor",
    VC_POINTWISE(VC_FORMULA_lt, lt_real, lt_integer, .typing = VC_TYPING_PREDICATE),
    .samples = comparison_samples,
    .dtypes = VC_ALL_DTYPES,
    .flags = VC_OP_EXACT,
};

vc_tensor *vc_lt(vc_ctx *c, vc_tensor *self, vc_tensor *other) {
  return vc_apply(c, &vc_lt_op, VC_ARGS(vc_operand(self), vc_operand(other)));
}

static vc_tensor *constant_like(vc_ctx *c, const vc_tensor *like, double value) {
  return vc_constant(c, vc_dtype_of(like), vc_real(value));
}

/* None of `d` where `own` is less than `rival`, and half of it in a tie. */
static vc_tensor *share_of_greater(vc_ctx *c, vc_tensor *own, vc_tensor *rival, vc_tensor *d) {
  vc_tensor *share =
      vc_where(c, vc_eq(c, own, rival), constant_like(c, d, 0.5), constant_like(c, d, 1));
  return vc_where(c, vc_lt(c, own, rival), constant_like(c, d, 0), vc_mul(c, d, share));
}

static double maximum_real(const double *x) {
  return isnan(x[0]) || isnan(x[1]) ? NAN : fmax(x[0], x[1]);
}
static int64_t maximum_integer(const int64_t *x) { return x[0] > x[1] ? x[0] : x[1]; }
static vc_tensor *maximum_by_self(vc_ctx *c, const vc_point *at, vc_tensor *d) {
  return share_of_greater(c, at->self, at->other, d);
}
static vc_tensor *maximum_by_other(vc_ctx *c, const vc_point *at, vc_tensor *d) {
  return share_of_greater(c, at->other, at->self, d);
}

const vc_op vc_maximum_op = {
    .schema = "vc::maximum(Tensor self, Tensor other) -> Tensor",
    VC_POINTWISE(VC_FORMULA_maximum, maximum_real, maximum_integer, .typing = VC_TYPING_ANY,
                 .partials = {maximum_by_self, maximum_by_other}),
    .jvp = vc_jvp_pointwise,
    .samples = VC_SAMPLES(VC_PAIR_SAMPLES),
    .dtypes = VC_ALL_DTYPES,
    .flags = VC_OP_EXACT,
};

vc_tensor *vc_maximum(vc_ctx *c, vc_tensor *self, vc_tensor *other) {
  return vc_apply(c, &vc_maximum_op, VC_ARGS(vc_operand(self), vc_operand(other)));
}

static double where_real(const double *x) { return x[0] != 0 ? x[1] : x[2]; }
static int64_t where_integer(const int64_t *x) { return x[0] != 0 ? x[1] : x[2]; }
static vc_tensor *where_by_self(vc_ctx *c, const vc_point *at, vc_tensor *d) {
  return vc_where(c, vc_tensor_arg(at->call, 0), d, constant_like(c, d, 0));
}
static vc_tensor *where_by_other(vc_ctx *c, const vc_point *at, vc_tensor *d) {
  return vc_where(c, vc_tensor_arg(at->call, 0), constant_like(c, d, 0), d);
}

static void infer_where(vc_ctx *c, vc_call *call) {
  if (vc_require_dtype(call, 0, VC_DTYPE_BIT(VC_BOOL)))
    vc_infer_pointwise(c, call);
}

const vc_op vc_where_op = {
    .schema = "vc::where(Tensor condition, Tensor self, Tensor other) -> Tensor",
    VC_POINTWISE_WITH(infer_where, VC_FORMULA_where, where_real, where_integer,
                      .typing = VC_TYPING_ANY, .partials = {NULL, where_by_self, where_by_other}),
    .jvp = vc_jvp_pointwise_linear,
    .transpose = vc_transpose_pointwise,
    .samples =
        VC_SAMPLES("bool[3, 4], [3, 4], [3, 4]", "bool[], [], []", "bool[2, 1, 1], [3, 1], [4]",
                   "bool[37], [], [37]", "bool[0, 3], [3], [1]", "bool[3], [2, 3], i32[]",
                   "bool[3], [3], [4] -> shape_mismatch", "i32[3], [3], [3] -> condition_not_bool"),
    .dtypes = VC_ALL_DTYPES,
    .flags = VC_OP_EXACT,
};

vc_tensor *vc_where(vc_ctx *c, vc_tensor *condition, vc_tensor *self, vc_tensor *other) {
  return vc_apply(c, &vc_where_op,
                  VC_ARGS(vc_operand(condition), vc_operand(self), vc_operand(other)));
}
