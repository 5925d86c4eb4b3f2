/* The functions that formulas.inc calls and math.h lacks, for VC_TYPE. */

/* For what no instruction set does on vectors. */
static __attribute__((noinline)) VECTOR VC_TYPED(vc_each)(ELEMENT (*function)(ELEMENT, ELEMENT),
                                                          VECTOR a, VECTOR b) {
#pragma GCC unroll 1
  for (int i = 0; i < WIDTH; i++)
    a[i] = function(a[i], b[i]);
  return a;
}

/* Where a division that rounded towards zero and left `rest` went above the exact quotient. */
VC_INLINE MASK VC_TYPED(vc_rounded_up)(VECTOR rest, VECTOR divisor) {
  return (MASK)((rest != 0) & ((rest < 0) ^ (divisor < 0)));
}

#if WITH_FLOATS

/* From here up a float has no bits for a fraction. */
static const ELEMENT VC_TYPED(whole) = sizeof(ELEMENT) == sizeof(float) ? 1 / FLT_EPSILON
                                                                        : 1 / DBL_EPSILON;

VC_INLINE VECTOR VC_TYPED(vc_copysign)(VECTOR magnitude, VECTOR sign) {
  return BLEND((MASK)SPLAT(-0.0F), sign, magnitude);
}

/* Adding `whole` rounds, with ties to even. */
VC_INLINE VECTOR VC_TYPED(vc_round)(VECTOR a) {
  const ELEMENT whole = VC_TYPED(whole);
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

static ELEMENT VC_TYPED(truncated_rest)(ELEMENT a, ELEMENT b) { return (ELEMENT)fmod(a, b); }

/* A quotient below `whole` is at most one too many, and a fused product then leaves an exact rest.
 */
VC_INLINE VECTOR VC_TYPED(vc_fmod)(VECTOR a, VECTOR b) {
  VECTOR size = MAGNITUDE(a), divisor = MAGNITUDE(b), quotient = size / divisor;
  if (ANY(~((quotient < VC_TYPED(whole)) & (divisor < INFINITY))) || !VC_FUSES)
    return CALL(each, VC_TYPED(truncated_rest), a, b);
  VECTOR rest = FMA(-CALL(floor, quotient), divisor, size);
  return CALL(copysign, CHOOSE(rest < 0, rest + divisor, rest), a);
}

/* floor(a / b) is one too many where the division rounds up to a whole number, as 1 / 0.1 does. */
VC_INLINE VECTOR VC_TYPED(vc_floor_divide)(VECTOR a, VECTOR b) {
  VECTOR rest = CALL(fmod, a, b);
  VECTOR quotient = CALL(round, (a - rest) / b) - TRUTH(CALL(rounded_up, rest, b));
  return CHOOSE(b == 0, a / b, CALL(copysign, quotient, a / b));
}

/* The library's function is many times slower on a negative base, and slower still than products.
 */
VC_INLINE VECTOR VC_TYPED(vc_power)(VECTOR a, VECTOR b) {
  MASK is_product = (b == 1) | (b == 2) | (b == 3) | (b == 4);
  VECTOR square = a * a;
  VECTOR product = CHOOSE(b > 2, square, SPLAT(1)) * CHOOSE((b == 1) | (b == 3), a, square);
  if (!ANY(~is_product))
    return product;
  MASK is_whole = CALL(round, b) == b;
  MASK is_odd = is_whole & (CALL(round, b / 2) != b / 2);
  VECTOR power = CALL(pow, CHOOSE(is_whole, MAGNITUDE(a), a), b);
  return CHOOSE(is_product, product, CHOOSE(is_odd, CALL(copysign, power, a), power));
}

#else

/* The processor traps on a divisor of 0, which pads a row's tail, and of -1 under the least value.
 */
static ELEMENT VC_TYPED(truncated_rest)(ELEMENT a, ELEMENT b) {
  return (ELEMENT)(b == 0 || b == -1 ? 0 : a % b);
}

static ELEMENT VC_TYPED(truncated_quotient)(ELEMENT a, ELEMENT b) {
  return (ELEMENT)(b == 0 || b == -1 ? (int64_t)(0 - (uint64_t)a) : a / b);
}

VC_INLINE VECTOR VC_TYPED(vc_fmod)(VECTOR a, VECTOR b) {
  return CALL(each, VC_TYPED(truncated_rest), a, b);
}

VC_INLINE VECTOR VC_TYPED(vc_floor_divide)(VECTOR a, VECTOR b) {
  VECTOR quotient = CALL(each, VC_TYPED(truncated_quotient), a, b);
  return WRAP(quotient, -, TRUTH(CALL(rounded_up, WRAP(a, -, WRAP(quotient, *, b)), b)));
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

VC_INLINE VECTOR VC_TYPED(vc_power)(VECTOR a, VECTOR b) {
  return CALL(each, VC_TYPED(power), a, b);
}

#endif

VC_INLINE VECTOR VC_TYPED(vc_remainder)(VECTOR a, VECTOR b) {
  VECTOR rest = CALL(fmod, a, b);
  return CHOOSE(CALL(rounded_up, rest, b), WRAP(rest, +, b), rest);
}
