/* Comparing and classifying elements. */
#include <math.h>

#include "ops/pointwise/family.h"

/* Random floats are never equal; small integers often are. */
static const char *const comparison_samples[] = {VC_FEW_PAIR_SAMPLES("range(0, 2)", "range(0, 2)"),
                                                 "[] range(1, 1), i32[9] range(0, 2)", NULL};

#define COMPARISON_OP(name, relation)                                                              \
  static double name##_real(const double *x) { return x[0] relation x[1]; }                        \
  static int64_t name##_integer(const int64_t *x) { return x[0] relation x[1]; }                   \
  VC_BINARY_OP(                                                                                    \
      name,                                                                                        \
      VC_POINTWISE(VC_FORMULA_##name, name##_real, name##_integer, .typing = VC_TYPING_PREDICATE), \
      PREDICATE(comparison_samples))

#define PREDICATE(its_samples)                                                                     \
  .samples = (its_samples), .dtypes = VC_ALL_DTYPES, .flags = VC_OP_EXACT

COMPARISON_OP(eq, ==);
COMPARISON_OP(ne, !=);
COMPARISON_OP(lt, <);
COMPARISON_OP(le, <=);

static void decompose_gt(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = vc_lt(c, vc_tensor_arg(call, 1), vc_tensor_arg(call, 0));
}

static void decompose_ge(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = vc_le(c, vc_tensor_arg(call, 1), vc_tensor_arg(call, 0));
}

VC_BINARY_OP(gt, VC_POINTWISE_COMPOSITE(decompose_gt, .typing = VC_TYPING_PREDICATE),
             PREDICATE(comparison_samples));
VC_BINARY_OP(ge, VC_POINTWISE_COMPOSITE(decompose_ge, .typing = VC_TYPING_PREDICATE),
             PREDICATE(comparison_samples));

/* About half of the last overflows to infinity. */
static const char *const class_samples[] = {VC_SINGLE_SAMPLES(""), "f32[3, 5] range(0, 7e38)",
                                            NULL};

static void decompose_isnan(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = vc_ne(c, vc_tensor_arg(call, 0), vc_tensor_arg(call, 0));
}

VC_UNARY_OP(isnan, VC_POINTWISE_COMPOSITE(decompose_isnan, .typing = VC_TYPING_PREDICATE),
            PREDICATE(class_samples));

static double isfinite_real(const double *x) { return isfinite(x[0]) != 0; }
static int64_t isfinite_integer(const int64_t *x) { return 1; }

VC_UNARY_OP(isfinite,
            VC_POINTWISE(VC_FORMULA_isfinite, isfinite_real, isfinite_integer,
                         .typing = VC_TYPING_PREDICATE),
            PREDICATE(class_samples));
