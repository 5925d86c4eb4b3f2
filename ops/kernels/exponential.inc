/* The functions of exponential.h for VC_TYPE, whose size BITS has. */

#define K VC_TYPED(vc_exp_constants)
#define CONSTANT(value) SPLAT((ELEMENT)(value))

/* Adding this rounds to an integer, and leaves that integer, biased, in the lowest bits. */
#define SHIFTER CONSTANT((double)(INT64_C(3) << (K.fraction_bits - 1)) + K.exponent_bias)

/* 2^n from n + SHIFTER. It must be a normal number. */
VC_INLINE VECTOR VC_TYPED(vc_power_of_two)(VECTOR shifted) {
  typedef BITS bits __attribute__((vector_size(VC_VECTOR_BYTES)));
  return (VECTOR)((bits)shifted << K.fraction_bits);
}

VC_INLINE VECTOR VC_TYPED(vc_evaluate)(const vc_polynomial *polynomial, VECTOR x) {
  VECTOR sum = CONSTANT(polynomial->coefficients[polynomial->degree - 1]);
  for (int power = polynomial->degree - 1; power > 0; power--)
    sum = FMA(sum, x, CONSTANT(polynomial->coefficients[power - 1]));
  return FMA(sum, x, SPLAT(1));
}

VC_INLINE VECTOR VC_TYPED(vc_within)(VECTOR x, double range) {
  return VC_TYPED(vc_at_most)(VC_TYPED(vc_at_least)(x, CONSTANT(-range)), CONSTANT(range));
}

/* exp(x) / 2^n, where n is the integer nearest to x / log(2). */
VC_INLINE VECTOR VC_TYPED(vc_exp_fraction)(VECTOR x, VECTOR n) {
  VECTOR r = FMA(n, CONSTANT(-K.log2_low), FMA(n, CONSTANT(-K.log2_high), x));
  return VC_TYPED(vc_evaluate)(&K.exp, r);
}

VC_INLINE VECTOR VC_TYPED(vc_exp)(VECTOR x) {
  x = VC_TYPED(vc_within)(x, K.exp_range);
  VECTOR n = FMA(x, CONSTANT(M_LOG2E), SHIFTER) - SHIFTER;
  VECTOR fraction = VC_TYPED(vc_exp_fraction)(x, n);
#ifdef VC_BUILD_AVX512
  return AVX512(scalef)(fraction, n);
#else
  /* 2^n may be no normal number, but its square root is. */
  VECTOR half = FMA(n, CONSTANT(0.5), SHIFTER);
  VECTOR rest = n - (half - SHIFTER) + SHIFTER;
  return fraction * VC_TYPED(vc_power_of_two)(half) * VC_TYPED(vc_power_of_two)(rest);
#endif
}

/* For x <= 0. It gives 0 for what would be subnormal, which takes a processor far longer. */
VC_INLINE VECTOR VC_TYPED(vc_exp_of_negative)(VECTOR x) {
  VECTOR shifted = FMA(x, CONSTANT(M_LOG2E), SHIFTER);
  VECTOR n = shifted - SHIFTER;
  VECTOR fraction = VC_TYPED(vc_exp_fraction)(x, n);
#ifdef VC_BUILD_AVX512
  return AVX512(maskz_scalef)(AVX512_MASK(cmp)(x, CONSTANT(K.least_normal), _CMP_NLT_UQ), fraction,
                              n);
#else
  VECTOR result = fraction * VC_TYPED(vc_power_of_two)(shifted);
  return (VECTOR)((MASK)result & ~(x < (ELEMENT)K.least_normal));
#endif
}

/* With x = n log(2) / 2 + r, the first term's tanh is (2^n - 1) / (2^n + 1). The addition formula
 * joins it to the second's in one division. Taking 1 - 2^n away, where 2^n - 1 might be added,
 * keeps the sign of a zero. */
VC_INLINE VECTOR VC_TYPED(vc_tanh)(VECTOR x) {
  x = VC_TYPED(vc_within)(x, K.tanh_range);
  VECTOR shifted = FMA(x, CONSTANT(2 * M_LOG2E), SHIFTER);
  VECTOR r = FMA(shifted - SHIFTER, CONSTANT(-M_LN2 / 2), x);
  VECTOR tanh_of_r = r * VC_TYPED(vc_evaluate)(&K.tanh, r * r);
  VECTOR power = VC_TYPED(vc_power_of_two)(shifted);
  VECTOR difference = 1 - power;
  VECTOR sum = 1 + power;
  return FMA(sum, tanh_of_r, -difference) / FMA(-difference, tanh_of_r, sum);
}

#undef SHIFTER
#undef CONSTANT
#undef K
#undef AVX512_MASK
#undef AVX512
#undef BITS
#undef VC_TYPE
