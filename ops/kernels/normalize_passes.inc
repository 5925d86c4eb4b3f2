/* A pass over a group of lines, for one dtype. Callers describe it with constants, which inlining
 * turns into straight code. */

#define BAND (WIDTH < BAND_RUNS ? WIDTH : BAND_RUNS)

/* Up to WIDTH lines that go through each pass together, so that their statistics share one vector
 * and no line waits for its own. They lie in `count` contiguous runs: one for each, or one tile for
 * all. `to` may be `from`. */
typedef struct {
  const ELEMENT *from;
  ELEMENT *to;
  int64_t from_step;
  int64_t to_step;
  int64_t count;
  int64_t size; /* of a run */
  bool is_tile;
  int64_t ahead; /* how many runs on the next group begins, or 0 if there is none to fetch */
} GROUP;

/* What an element meets: two statistics of its line, and the parameters of its place. */
typedef struct {
  VECTOR centre;
  VECTOR scale;
  VECTOR weight;
  VECTOR bias;
} OPERANDS;

typedef struct {
  VECTOR (*term)(VECTOR x, OPERANDS with);
  /* If there is one, the terms of each line are gathered by it, and its partial results by `fold`.
   */
  VECTOR (*gather)(VECTOR total, VECTOR term);
  vc_fold fold;
  bool stores;
  /* Whether to ask for the next group's memory while this pass keeps the processor busy. */
  bool fetches_input;
  bool fetches_result;
  /* Each is optional. The statistics have an element for each line. */
  const VECTOR *centres;
  const VECTOR *scales;
  const ELEMENT *weights;
  const ELEMENT *biases;
} PASS;

/* A statistic, laid out to meet the vectors of one run. */
VC_INLINE VECTOR VC_TYPED(for_run)(GROUP group, const VECTOR *statistics, int64_t run) {
  if (!statistics)
    return SPLAT(0);
  return group.is_tile ? *statistics : SPLAT((*statistics)[run]);
}

/* The parameters for `count` elements of a run, from element `i` on. */
VC_INLINE VECTOR VC_TYPED(for_place)(GROUP group, const ELEMENT *all, ELEMENT absent, int64_t i,
                                     int64_t count, bool is_whole) {
  if (!all)
    return SPLAT(absent);
  if (group.is_tile)
    return SPLAT(all[i / WIDTH]);
  return is_whole ? LOAD(all + i) : LOAD_FIRST(all + i, count);
}

/* Takes `count` elements, from `i` on, of each of the group's runs. */
VC_INLINE void VC_TYPED(pass_column)(GROUP band, PASS pass, OPERANDS *with, VECTOR *totals,
                                     int64_t i, int64_t count, bool is_whole) {
  VECTOR weight = VC_TYPED(for_place)(band, pass.weights, 1, i, count, is_whole);
  VECTOR bias = VC_TYPED(for_place)(band, pass.biases, -0.0F, i, count, is_whole);
  VECTOR terms[BAND];
  for (int run = 0; run < band.count; run++) {
    const ELEMENT *from = band.from + run * band.from_step + i;
    with[run].weight = weight;
    with[run].bias = bias;
    terms[run] = pass.term(is_whole ? LOAD(from) : LOAD_FIRST(from, count), with[run]);
    if (pass.fetches_input)
      __builtin_prefetch(from + band.ahead * band.from_step, 0, 2);
  }
  for (int run = 0; run < band.count; run++) {
    ELEMENT *to = band.to + run * band.to_step + i;
    if (pass.fetches_result)
      __builtin_prefetch(to + band.ahead * band.to_step, 0, 2);
    if (pass.stores)
      is_whole ? STORE(to, terms[run]) : STORE_FIRST(to, terms[run], count);
    if (pass.gather)
      totals[run] = pass.gather(
          totals[run], is_whole ? terms[run] : VC_TYPED(keep_first)(pass.fold, terms[run], count));
  }
}

/* Takes `count` runs side by side, from `first` on: they share the cost of the loop, and hide the
 * latency of each other's additions. Summing in blocks keeps the rounding error small. */
VC_INLINE void VC_TYPED(pass_band)(GROUP group, PASS pass, int64_t first, int count,
                                   VECTOR *parts) {
  GROUP band = group;
  band.from += first * group.from_step;
  band.to += first * group.to_step;
  band.count = count;
  band.is_tile = group.is_tile && count == 1; /* which spares the wide bands the question */
  OPERANDS with[BAND];
  VECTOR totals[BAND];
  VECTOR blocks[BAND];
  for (int run = 0; run < count; run++) {
    with[run].centre = VC_TYPED(for_run)(band, pass.centres, first + run);
    with[run].scale = VC_TYPED(for_run)(band, pass.scales, first + run);
    totals[run] = VC_TYPED(identity)(pass.fold);
  }
  int64_t body = group.size & -WIDTH;
  bool sums = pass.gather && pass.fold == VC_FOLD_SUM;
  for (int64_t i = 0; i < body;) {
    int64_t end = sums ? vc_smaller(i + BLOCK_VECTORS * WIDTH, body) : body;
    for (int run = 0; run < count; run++)
      blocks[run] = VC_TYPED(identity)(pass.fold);
#pragma GCC unroll 1
    for (; i < end; i += WIDTH)
      VC_TYPED(pass_column)(band, pass, with, blocks, i, WIDTH, true);
    for (int run = 0; run < count; run++)
      totals[run] = sums ? totals[run] + blocks[run] : blocks[run];
  }
  if (body < group.size)
    VC_TYPED(pass_column)(band, pass, with, totals, body, group.size - body, false);
  for (int run = 0; run < count && pass.gather; run++)
    parts[first + run] = totals[run];
}

/* Gives each line's total, if the pass gathers one. */
VC_INLINE VECTOR VC_TYPED(make_pass)(GROUP group, PASS pass) {
  VECTOR parts[WIDTH];
  int64_t run = 0;
#pragma GCC unroll 1
  for (; run + BAND <= group.count; run += BAND)
    VC_TYPED(pass_band)(group, pass, run, BAND, parts);
#pragma GCC unroll 1
  for (; run < group.count; run++)
    VC_TYPED(pass_band)(group, pass, run, 1, parts);
  if (!pass.gather)
    return (VECTOR){0};
  if (group.is_tile && run > 0)
    return parts[0];
#pragma GCC unroll 1
  for (; run < WIDTH; run++)
    parts[run] = SPLAT(1); /* Zeros would send a logarithm down its slow path. */
  return VC_TYPED(fold_within_each)(pass.fold, parts);
}
