/* Dots of rows of floats, and sums of squared differences, which are taken in the same way. */
#include "ops/kernels/accumulate.inc"

VC_INLINE VECTOR VC_TYPED(add_terms)(dot_terms terms, VECTOR a, VECTOR b, VECTOR sum) {
  return terms == PRODUCTS ? FMA(a, b, sum) : FMA(a - b, a - b, sum);
}

/* The elements of the result add up to the dot product. */
VC_INLINE VECTOR VC_TYPED(short_dot)(dot_terms terms, const ELEMENT *a, const ELEMENT *b,
                                     int64_t depth) {
  VECTOR sum = {0};
  int64_t k = 0;
  for (; k + WIDTH <= depth; k += WIDTH)
    sum = VC_TYPED(add_terms)(terms, LOAD(a + k), LOAD(b + k), sum);
  return k == depth ? sum
                    : VC_TYPED(add_terms)(terms, LOAD_FIRST(a + k, depth - k),
                                          LOAD_FIRST(b + k, depth - k), sum);
}

VC_INLINE VECTOR VC_TYPED(long_dot)(dot_terms terms, const ELEMENT *a, const ELEMENT *b,
                                    int64_t depth) {
  int64_t whole = depth - depth % (4 * WIDTH);
  VECTOR total = VC_TYPED(short_dot)(terms, a + whole, b + whole, depth - whole);
  for (int64_t begin = 0; begin < whole; begin += DOT_PART) {
    VECTOR sums[4] = {{0}};
    for (int64_t k = begin, end = vc_smaller(begin + DOT_PART, whole); k < end; k += 4 * WIDTH)
      for (int v = 0; v < 4; v++)
        sums[v] =
            VC_TYPED(add_terms)(terms, LOAD(a + k + v * WIDTH), LOAD(b + k + v * WIDTH), sums[v]);
    total += (sums[0] + sums[1]) + (sums[2] + sums[3]);
  }
  return total;
}

/* Adds `count` terms, at most a vector, to each of WIDTH dots. */
VC_INLINE void VC_TYPED(add_to_each)(dot_terms terms, VECTOR *sums, const ELEMENT *a,
                                     int64_t a_step, const ELEMENT *b, int64_t b_step,
                                     int64_t count, bool is_whole) {
#pragma GCC unroll 16
  for (int i = 0; i < WIDTH; i++) {
    sums[i] = VC_TYPED(add_terms)(terms, is_whole ? LOAD(a) : LOAD_FIRST(a, count),
                                  is_whole ? LOAD(b) : LOAD_FIRST(b, count), sums[i]);
    a += a_step;
    b += b_step;
    VC_HIDE_ORIGIN(a);
    VC_HIDE_ORIGIN(b);
  }
}

/* WIDTH short dots, side by side in registers. */
VC_INLINE VECTOR VC_TYPED(short_dots)(dot_terms terms, const ELEMENT *a, int64_t a_step,
                                      const ELEMENT *b, int64_t b_step, int64_t depth) {
  VECTOR sums[VC_TYPED(vc_width)];
  for (int i = 0; i < WIDTH; i++)
    sums[i] = (VECTOR){0};
  int64_t k = 0;
  for (; k + WIDTH <= depth; k += WIDTH)
    VC_TYPED(add_to_each)(terms, sums, a + k, a_step, b + k, b_step, WIDTH, true);
  if (k < depth)
    VC_TYPED(add_to_each)(terms, sums, a + k, a_step, b + k, b_step, depth - k, false);
  return VC_TYPED(fold_within_each)(VC_FOLD_SUM, sums);
}

/* Both loops add in the same order, so a dot has the same bits in either. */
VC_INLINE void VC_TYPED(sum_terms)(dot_terms terms, ELEMENT *out, int64_t count, const ELEMENT *a,
                                   int64_t a_step, const ELEMENT *b, int64_t b_step,
                                   int64_t depth) {
  bool is_short = depth < LONG_DOT_VECTORS * WIDTH;
  int64_t done = 0;
  for (; is_short && done + WIDTH <= count; done += WIDTH)
    STORE(out + done,
          VC_TYPED(short_dots)(terms, a + done * a_step, a_step, b + done * b_step, b_step, depth));
  for (; done < count; done += WIDTH) {
    int64_t some = vc_smaller(count - done, WIDTH);
    VECTOR sums[VC_TYPED(vc_width)];
    for (int i = 0; i < WIDTH; i++)
      sums[i] = (VECTOR){0};
    for (int64_t i = done; i < done + some; i++)
      sums[i - done] = is_short ? VC_TYPED(short_dot)(terms, a + i * a_step, b + i * b_step, depth)
                                : VC_TYPED(long_dot)(terms, a + i * a_step, b + i * b_step, depth);
    STORE_FIRST(out + done, VC_TYPED(fold_within_each)(VC_FOLD_SUM, sums), some);
  }
}

static void VC_TYPED(dots)(void *out, int64_t count, const void *a, int64_t a_step, const void *b,
                           int64_t b_step, int64_t depth) {
  VC_TYPED(sum_terms)(PRODUCTS, out, count, a, a_step, b, b_step, depth);
}

static void VC_TYPED(squared_distances)(void *out, int64_t count, const void *a, int64_t a_step,
                                        const void *b, int64_t b_step, int64_t depth) {
  VC_TYPED(sum_terms)(SQUARED_DIFFERENCES, out, count, a, a_step, b, b_step, depth);
}
