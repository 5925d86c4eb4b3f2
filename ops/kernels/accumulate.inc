/* Folding vectors, for one dtype. Callers pass `fold` as a constant, which inlining
 * turns into straight code. */

VC_INLINE VECTOR VC_TYPED(identity)(vc_fold fold) {
  if (fold == VC_FOLD_MIN)
    return SPLAT(VC_TYPED(vc_highest));
  return SPLAT(fold == VC_FOLD_MAX ? VC_TYPED(vc_lowest) : (ELEMENT)(fold == VC_FOLD_PRODUCT));
}

VC_INLINE VECTOR VC_TYPED(combine)(vc_fold fold, VECTOR a, VECTOR b) {
  if (fold == VC_FOLD_PRODUCT)
    return VC_TYPED(vc_times)(a, b);
  if (fold == VC_FOLD_MIN)
    return VC_TYPED(vc_lesser)(a, b);
  return fold == VC_FOLD_MAX ? VC_TYPED(vc_greater)(a, b) : VC_TYPED(vc_plus)(a, b);
}

/* Folds each pair of neighbours: those of `a` into the low half, those of `b` into the high. */
VC_INLINE VECTOR VC_TYPED(combine_pairs)(vc_fold fold, VECTOR a, VECTOR b) {
  return VC_TYPED(combine)(fold, VC_TYPED(vc_evens)(a, b), VC_TYPED(vc_odds)(a, b));
}

/* The fold of all the elements, in every element. */
VC_INLINE VECTOR VC_TYPED(fold_within)(vc_fold fold, VECTOR vector) {
  for (int left = WIDTH; left > 1; left /= 2)
    vector = VC_TYPED(combine_pairs)(fold, vector, vector);
  return vector;
}

/* Cuts `slot` vectors into slots of that many elements, a power of two, and folds each slot into an
 * element of the result. Together they take one step a vector, where one by one they would take
 * log2(slot). */
VC_INLINE VECTOR VC_TYPED(fold_slots)(vc_fold fold, VECTOR *vectors, int slot) {
#pragma GCC unroll 4
  for (int round = 1; round <= __builtin_ctz((unsigned)slot); round++)
#pragma GCC unroll 8
    for (int j = 0; j < slot >> round; j++)
      vectors[j] = VC_TYPED(combine_pairs)(fold, vectors[2 * j], vectors[2 * j + 1]);
  return vectors[0];
}

/* Element j of the result is the fold within vectors[j]. */
VC_INLINE VECTOR VC_TYPED(fold_within_each)(vc_fold fold, VECTOR *vectors) {
  return VC_TYPED(fold_slots)(fold, vectors, WIDTH);
}

/* `vector`, with the identity after its first `count` elements. */
VC_INLINE VECTOR VC_TYPED(keep_first)(vc_fold fold, VECTOR vector, int64_t count) {
  MASK positions;
  for (int i = 0; i < WIDTH; i++)
    positions[i] = i;
  return BLEND(positions < (int32_t)count, vector, VC_TYPED(identity)(fold));
}

/* Folds `size` contiguous elements into a vector, element i into i % WIDTH.
 * Working in blocks keeps the chains of additions short, and so the rounding error small. */
VC_INLINE VECTOR VC_TYPED(accumulate)(vc_fold fold, const ELEMENT *from, int64_t size) {
  enum { STEP = VC_CHAINS * WIDTH, BLOCK = 32 * STEP };
  VECTOR total = VC_TYPED(identity)(fold);
  int64_t i = 0;
  while (i + STEP <= size) {
    int64_t end = vc_smaller(i + BLOCK, size);
    VECTOR chains[VC_CHAINS];
    for (int k = 0; k < VC_CHAINS; k++)
      chains[k] = LOAD(from + i + k * WIDTH);
    for (i += STEP; i + STEP <= end; i += STEP)
      for (int k = 0; k < VC_CHAINS; k++)
        chains[k] = VC_TYPED(combine)(fold, chains[k], LOAD(from + i + k * WIDTH));
    VECTOR low = VC_TYPED(combine)(fold, chains[0], chains[1]);
    VECTOR high = VC_TYPED(combine)(fold, chains[2], chains[3]);
    total = VC_TYPED(combine)(fold, total, VC_TYPED(combine)(fold, low, high));
  }
#pragma GCC unroll 1
  for (; i + WIDTH <= size; i += WIDTH)
    total = VC_TYPED(combine)(fold, total, LOAD(from + i));
  if (i == size)
    return total;
  VECTOR tail = LOAD_FIRST(from + i, size - i);
  return VC_TYPED(combine)(fold, total, VC_TYPED(keep_first)(fold, tail, size - i));
}

/* Element j of the result is the fold of the contiguous line j, of
 * `count`, which is at most WIDTH. */
VC_INLINE VECTOR VC_TYPED(fold_each)(vc_fold fold, const ELEMENT *from, int64_t across,
                                     int64_t count, int64_t length) {
  VECTOR parts[WIDTH];
  for (int j = 0; j < WIDTH; j++)
    parts[j] = (VECTOR){0};
  for (int64_t j = 0; j < count; j++)
    parts[j] = VC_TYPED(accumulate)(fold, from + j * across, length);
  return VC_TYPED(fold_within_each)(fold, parts);
}
