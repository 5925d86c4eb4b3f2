/* The functions that formulas.inc calls and math.h lacks, for VC_TYPE. */

/* For what no instruction set does on vectors. */
static __attribute__((noinline)) VECTOR VC_TYPED(vc_each)(ELEMENT (*function)(ELEMENT, ELEMENT),
                                                          VECTOR a, VECTOR b) {
#pragma GCC unroll 1
  for (int i = 0; i < WIDTH; i++)
    a[i] = function(a[i], b[i]);
  return a;
}

/* Whether a division that rounded towards zero and left `rest` went above the exact quotient. */
VC_INLINE bool VC_TYPED(rounded_up)(ELEMENT rest, ELEMENT divisor) {
  return rest != 0 && (rest < 0) != (divisor < 0);
}

#if WITH_FLOATS

static ELEMENT VC_TYPED(truncated_rest)(ELEMENT a, ELEMENT b) { return (ELEMENT)fmod(a, b); }

/* floor(a / b) is one too many where the division rounds up to a whole number, as 1 / 0.1 does. */
static ELEMENT VC_TYPED(floored_quotient)(ELEMENT a, ELEMENT b) {
  if (b == 0)
    return a / b;
  ELEMENT rest = VC_TYPED(truncated_rest)(a, b);
  double quotient = nearbyint((double)((a - rest) / b)) - VC_TYPED(rounded_up)(rest, b);
  return (ELEMENT)copysign(quotient, a / b);
}

VC_INLINE VECTOR VC_TYPED(vc_copysign)(VECTOR magnitude, VECTOR sign) {
  return BLEND((MASK)SPLAT(-0.0F), sign, magnitude);
}

/* From `whole` up a float has no bits for a fraction, so adding it rounds, with ties to even. */
VC_INLINE VECTOR VC_TYPED(vc_round)(VECTOR a) {
  const ELEMENT whole = sizeof(ELEMENT) == sizeof(float) ? 1 / FLT_EPSILON : 1 / DBL_EPSILON;
  VECTOR size = MAGNITUDE(a);
  return CALL(copysign, CHOOSE(size < whole, size + whole - whole, size), a);
}

VC_INLINE VECTOR VC_TYPED(vc_floor)(VECTOR a) {
  VECTOR nearest = CALL(round, a);
  return nearest - TRUTH(nearest > a);
}

VC_INLINE VECTOR VC_TYPED(vc_times_sigmoid)(VECTOR factor, VECTOR a) {
  return factor / (1 + CALL(exp, -a));
}

#else

/* The processor traps on a divisor of 0, which pads a row's tail, and of -1 under the least value.
 */
static ELEMENT VC_TYPED(truncated_rest)(ELEMENT a, ELEMENT b) {
  return (ELEMENT)(b == 0 || b == -1 ? 0 : a % b);
}

static ELEMENT VC_TYPED(floored_quotient)(ELEMENT a, ELEMENT b) {
  if (b == 0 || b == -1)
    return (ELEMENT)(0 - (uint64_t)a);
  return (ELEMENT)(a / b - VC_TYPED(rounded_up)((ELEMENT)(a % b), b));
}

/* Of the negative powers, only those of 1 and -1 do not truncate to 0. */
static ELEMENT VC_TYPED(power)(ELEMENT base, ELEMENT exponent) {
  if (exponent < 0 && base != 1 && base != -1)
    return 0;
  WRAPPING_ELEMENT result = 1;
  WRAPPING_ELEMENT square = (WRAPPING_ELEMENT)base;
  for (WRAPPING_ELEMENT bits = (WRAPPING_ELEMENT)exponent; bits != 0; bits >>= 1, square *= square)
    if (bits & 1)
      result *= square;
  return (ELEMENT)result;
}

VC_INLINE VECTOR VC_TYPED(vc_pow)(VECTOR a, VECTOR b) { return CALL(each, VC_TYPED(power), a, b); }

#endif

static ELEMENT VC_TYPED(floored_rest)(ELEMENT a, ELEMENT b) {
  ELEMENT rest = VC_TYPED(truncated_rest)(a, b);
  return (ELEMENT)(VC_TYPED(rounded_up)(rest, b) ? rest + b : rest);
}
