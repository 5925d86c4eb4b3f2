/* The formulas that ask a question, as COMPARISON(name, mask). Each has a second loop, which gives
 * bools. */
COMPARISON(eq, a == b)
COMPARISON(ne, a != b)
COMPARISON(lt, a < b)
COMPARISON(le, a <= b)
COMPARISON(isfinite, WRAP(a, *, SPLAT(0)) == 0)
