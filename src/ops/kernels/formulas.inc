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
FORMULA(maximum, CHOOSE((a < b) | IS_NAN(b), b, a))
FORMULA(eq, TRUTH(a == b))
FORMULA(lt, TRUTH(a < b))
FORMULA(where, CHOOSE(a != 0, b, c))

#if WITH_FLOATS
FORMULA(div, a / b)
FORMULA(sqrt, VC_TYPED(vc_sqrt)(a))
FORMULA(rsqrt, 1 / VC_TYPED(vc_sqrt)(a))
FORMULA(exp, VC_TYPED(vc_exp)(a))
FORMULA(log, VC_TYPED(vc_log)(a))
FORMULA(tanh, VC_TYPED(vc_tanh)(a))
FORMULA(tanh_backward, (1 - b) * (1 + b) * a)
FORMULA(threshold_backward, CHOOSE(b <= c, SPLAT(0), a))
#endif
