/* vc_exp and vc_tanh of vectors. They are the commonest elementary functions, and short enough to
 * inline: neither has a table or a branch. math.h states their bound. */
#ifndef VC_OPS_KERNELS_EXPONENTIAL_H
#define VC_OPS_KERNELS_EXPONENTIAL_H

#include <math.h>

#include "ops/kernels/shorthand.h"

/* The coefficients of powers from the first up. The constant term is 1. */
typedef struct {
  int degree;
  double coefficients[11];
} vc_polynomial;

typedef struct {
  int fraction_bits;
  int exponent_bias;
  /* log(2) as a sum, whose first term times any exponent is exact. */
  double log2_high;
  double log2_low;
  double least_normal; /* the least x whose exponential is a normal number */
  double exp_range;    /* beyond which exp rounds to 0 or infinity */
  double tanh_range;   /* beyond which tanh rounds to -1 or 1 */
  /* Each has the least greatest relative error for its degree. */
  vc_polynomial exp;  /* of r, for |r| <= log(2) / 2 */
  vc_polynomial tanh; /* tanh(r) / r as a function of r^2, for |r| <= log(2) / 4 */
} vc_exp_constants;

static const vc_exp_constants vc_exp_constants_f32 = {
    .fraction_bits = 23,
    .exponent_bias = 127,
    .log2_high = 0x1.62e4p-1,
    .log2_low = 0x1.7f7d1cf79abcap-20,
    .least_normal = -87.3,
    .exp_range = 105,
    .tanh_range = 10,
    .exp = {5, {0.999999707, 0.499991491, 0.166676368, 0.0418979809, 0.00829029445}},
    .tanh = {2, {-0.33331272, 0.131106236}},
};

static const vc_exp_constants vc_exp_constants_f64 = {
    .fraction_bits = 52,
    .exponent_bias = 1023,
    .log2_high = 0x1.62e42feep-1,
    .log2_low = 0x1.a39ef35793c76p-33,
    .least_normal = -708.3,
    .exp_range = 746,
    .tanh_range = 20,
    .exp = {11,
            {1, 0.5000000000000012, 0.16666666666666216, 0.0416666666665177, 0.008333333333549896,
             0.001388888894638964, 0.000198412694365004, 2.4801490595603366e-05,
             2.7557626862381737e-06, 2.76310494975078e-07, 2.49914084436968e-08}},
    .tanh = {6,
             {-0.3333333333333248, 0.133333333327837, -0.053968252781947314, 0.021869370710561012,
              -0.008857308653110059, 0.0034448365491346377}},
};

#define VC_TYPE f32
#define BITS uint32_t
#define AVX512(operation) _mm512_##operation##_ps
#define AVX512_MASK(operation) _mm512_##operation##_ps_mask
#include "ops/kernels/exponential.inc"

#define VC_TYPE f64
#define BITS uint64_t
#define AVX512(operation) _mm512_##operation##_pd
#define AVX512_MASK(operation) _mm512_##operation##_pd_mask
#include "ops/kernels/exponential.inc"

#endif
