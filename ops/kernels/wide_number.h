/* Long products that neither overflow nor underflow on the way. */
#ifndef VC_OPS_KERNELS_WIDE_NUMBER_H
#define VC_OPS_KERNELS_WIDE_NUMBER_H

#include <math.h>

/* fraction * 2^exponent */
typedef struct {
  double fraction;
  long exponent;
} vc_wide_number;

static inline vc_wide_number vc_wide_times(vc_wide_number number, double factor) {
  if (isnormal(number.fraction * factor))
    return (vc_wide_number){number.fraction * factor, number.exponent};
  int exponents[2] = {0};
  double fraction = frexp(number.fraction, &exponents[0]) * frexp(factor, &exponents[1]);
  return (vc_wide_number){fraction, number.exponent + exponents[0] + exponents[1]};
}

static inline double vc_wide_value(vc_wide_number number) {
  return number.exponent ? scalbln(number.fraction, number.exponent) : number.fraction;
}

/* It is 0 for NaN. */
static inline double vc_wide_sign(vc_wide_number number) {
  return (number.fraction > 0) - (number.fraction < 0);
}

/* Of the magnitude. The parts are taken separately only where they are too unequal to cancel. */
static inline double vc_wide_log(vc_wide_number number) {
  double value = vc_wide_value(number);
  if (isnormal(value))
    return log(fabs(value));
  return log(fabs(number.fraction)) + (double)number.exponent * log(2);
}

#endif
