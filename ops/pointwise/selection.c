/* Choosing between the elements of two tensors. */
#include <math.h>

#include "ops/pointwise/family.h"

/* None of `d` where `own` is less than `rival`, and half of it in a tie. */
static vc_tensor *share_of_greater(vc_ctx *c, vc_tensor *own, vc_tensor *rival, vc_tensor *d) {
  vc_tensor *share =
      vc_where(c, vc_eq(c, own, rival), vc_constant_like(c, d, 0.5), vc_constant_like(c, d, 1));
  return vc_zero_where(c, vc_lt(c, own, rival), vc_mul(c, d, share));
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

VC_BINARY_OP(maximum,
             VC_POINTWISE(VC_FORMULA_maximum, maximum_real, maximum_integer,
                          .typing = VC_TYPING_ANY, .partials = {maximum_by_self, maximum_by_other}),
             .jvp = vc_jvp_pointwise, .samples = VC_SAMPLES(VC_PAIR_SAMPLES),
             .dtypes = VC_ALL_DTYPES, .flags = VC_OP_EXACT);

static double minimum_real(const double *x) {
  return isnan(x[0]) || isnan(x[1]) ? NAN : fmin(x[0], x[1]);
}
static int64_t minimum_integer(const int64_t *x) { return x[0] < x[1] ? x[0] : x[1]; }

/* Each operand gets the share that maximum gives to the other. */
VC_BINARY_OP(minimum,
             VC_POINTWISE(VC_FORMULA_minimum, minimum_real, minimum_integer,
                          .typing = VC_TYPING_ANY, .partials = {maximum_by_other, maximum_by_self}),
             .jvp = vc_jvp_pointwise,
             .samples = VC_SAMPLES(VC_FEW_PAIR_SAMPLES("", ""), "[37], i32[]"),
             .dtypes = VC_ALL_DTYPES, .flags = VC_OP_EXACT);

static double where_real(const double *x) { return x[0] != 0 ? x[1] : x[2]; }
static int64_t where_integer(const int64_t *x) { return x[0] != 0 ? x[1] : x[2]; }
static vc_tensor *where_by_self(vc_ctx *c, const vc_point *at, vc_tensor *d) {
  return vc_where(c, vc_tensor_arg(at->call, 0), d, vc_constant_like(c, d, 0));
}
static vc_tensor *where_by_other(vc_ctx *c, const vc_point *at, vc_tensor *d) {
  return vc_zero_where(c, vc_tensor_arg(at->call, 0), d);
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
