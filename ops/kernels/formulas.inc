/* What each pointwise loop computes, as FORMULA(name, expression) of the input vectors a, b and c.
 * pointwise.inc and shorthand.h define the words in capitals. */

/* For every dtype of numbers. */
FORMULA(neg, NEGATE(a))
FORMULA(abs, MAGNITUDE(a))
FORMULA(sign, CHOOSE(a < 0, SPLAT(-1), TRUTH(a > 0)))
FORMULA(square, WRAP(a, *, a))
FORMULA(relu, CHOOSE(a < 0, SPLAT(0), a))
FORMULA(add, WRAP(a, +, b))
FORMULA(sub, WRAP(a, -, b))
FORMULA(add_scaled, WRAP(a, +, WRAP(b, *, c)))
FORMULA(sub_scaled, WRAP(a, -, WRAP(b, *, c)))
FORMULA(mul, WRAP(a, *, b))
FORMULA(floor_divide, CALL(floor_divide, a, b))
FORMULA(remainder, CALL(remainder, a, b))
FORMULA(pow, CALL(power, a, b))
FORMULA(maximum, GREATER(a, b))
FORMULA(minimum, CHOOSE((b < a) | IS_NAN(b), b, a))
#define COMPARISON(name, holds) FORMULA(name, TRUTH(holds))
#include "ops/kernels/comparisons.inc"
#undef COMPARISON
FORMULA(where, CHOOSE(a != 0, b, c))

#if WITH_INTEGERS
FORMULA(bitwise_and, (a & b))
FORMULA(bitwise_or, a | b)
FORMULA(bitwise_xor, a ^ b)
#endif

#if WITH_FLOATS
FORMULA(div, a / b)
FORMULA(squared_difference, (a - b) * (a - b))
FORMULA(reciprocal, 1 / a)
FORMULA(lerp, CHOOSE(MAGNITUDE(c) < 0.5F, a + c * (b - a), b - (1 - c) * (b - a)))
FORMULA(round, CALL(round, a))
FORMULA(floor, CALL(floor, a))
FORMULA(ceil, -CALL(floor, -a))
FORMULA(trunc, CALL(copysign, CALL(floor, MAGNITUDE(a)), a))
FORMULA(rsqrt, 1 / CALL(sqrt, a))
FORMULA(sqrt, CALL(sqrt, a))
FORMULA(exp, CALL(exp, a))
FORMULA(exp2, CALL(exp2, a))
FORMULA(expm1, CALL(expm1, a))
FORMULA(log, CALL(log, a))
FORMULA(log2, CALL(log2, a))
FORMULA(log1p, CALL(log1p, a))
FORMULA(sin, CALL(sin, a))
FORMULA(cos, CALL(cos, a))
FORMULA(tan, CALL(tan, a))
FORMULA(asin, CALL(asin, a))
FORMULA(acos, CALL(acos, a))
FORMULA(atan, CALL(atan, a))
FORMULA(sinh, CALL(sinh, a))
FORMULA(cosh, CALL(cosh, a))
FORMULA(tanh, CALL(tanh, a))
FORMULA(erf, CALL(erf, a))
FORMULA(atan2, CALL(atan2, a, b))
FORMULA(logaddexp,
        GREATER(a, b) + CALL(log1p, CALL(exp, CHOOSE(a == b, SPLAT(0), -MAGNITUDE(a - b)))))
FORMULA(sigmoid, CALL(times_sigmoid, SPLAT(1), a))
FORMULA(silu, CALL(times_sigmoid, a, a))
FORMULA(softplus, CHOOSE(a *b > c, a, CALL(log1p, CALL(exp, (a * b))) / b))
/* 1 + erf and 1 + tanh would cancel in the negative tail. */
FORMULA(gelu, a *CALL(normal_cdf, a))
FORMULA(gelu_tanh, CALL(times_sigmoid, a,
                        (ELEMENT)(2 * VC_GELU_SCALE) * (a + (ELEMENT)VC_GELU_CUBIC * a * a * a)))
/* The two steps of nan_to_num. */
FORMULA(replace_infinities, CHOOSE(a == INFINITY, b, CHOOSE(a == -INFINITY, c, a)))
FORMULA(where_nan, CHOOSE(IS_NAN(a), b, c))
FORMULA(tanh_backward, (1 - b) * (1 + b) * a)
FORMULA(threshold_backward, CHOOSE(b <= c, SPLAT(0), a))
#endif
