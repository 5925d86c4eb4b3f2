/* The kernels of normalize.h, for one dtype. */
#include "ops/kernels/accumulate.inc"
#include "ops/kernels/line_access.inc"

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
} VC_TYPED(group);

#define GROUP VC_TYPED(group)

typedef void VC_TYPED(rescale_fn)(GROUP group, const vc_lines *lines);

static void VC_TYPED(rescale_tiles)(VC_TYPED(rescale_fn) * rescale, const vc_lines *lines) {
  for (int64_t first = 0; first < lines->count; first += WIDTH) {
    ELEMENT *tile = VC_TYPED(load_tile)(lines, first);
    rescale((GROUP){tile, tile, 0, 0, 1, lines->length * WIDTH, true, 0}, lines);
    VC_TYPED(store_tile)(lines, first);
  }
}

static void VC_TYPED(rescale_contiguous)(VC_TYPED(rescale_fn) * rescale, const vc_lines *lines) {
  int64_t most = vc_smaller(vc_divide_up(GROUP_BYTES / sizeof(ELEMENT), lines->length), WIDTH);
  for (int64_t first = 0; first < lines->count; first += most) {
    int64_t ahead = first + 2 * most <= lines->count ? most : 0;
    rescale((GROUP){VC_TYPED(line_start)(lines->in, first), VC_TYPED(line_start)(lines->out, first),
                    lines->in.across, lines->out.across, vc_smaller(lines->count - first, most),
                    lines->length, false, ahead},
            lines);
  }
}

static void VC_TYPED(rescale_copies)(VC_TYPED(rescale_fn) * rescale, const vc_lines *lines) {
  ELEMENT *copy = lines->buffers[0];
  for (int64_t line = 0; line < lines->count; line++) {
    const ELEMENT *from = VC_TYPED(contiguous_line)(lines, line);
    ELEMENT *to = VC_TYPED(line_start)(lines->out, line);
    rescale((GROUP){from, copy, 0, 0, 1, lines->length, false, 0}, lines);
    VC_TYPED(copy_line)(to, lines->out.along, copy, 1, lines->length);
  }
}

static void VC_TYPED(rescale_lines)(VC_TYPED(rescale_fn) * rescale, const vc_lines *lines) {
  if (VC_TYPED(prefers_tiles)(lines))
    VC_TYPED(rescale_tiles)(rescale, lines);
  else if (lines->in.along == 1 && lines->out.along == 1)
    VC_TYPED(rescale_contiguous)(rescale, lines);
  else
    VC_TYPED(rescale_copies)(rescale, lines);
}

/* For each line, the fold of term(x, its centre). */
VC_INLINE VECTOR VC_TYPED(statistic)(GROUP group, vc_fold fold, VC_TYPED(term_fn) * term,
                                     VECTOR centres) {
  if (group.is_tile)
    return VC_TYPED(accumulate)(fold, term, centres, group.from, group.size);
  return VC_TYPED(fold_each)(fold, term, centres, group.from, group.from_step, group.count,
                             group.size);
}

static VECTOR VC_TYPED(sums)(const GROUP *group) {
  return VC_TYPED(statistic)(*group, VC_FOLD_SUM, VC_TYPED(itself), (VECTOR){0});
}

static VECTOR VC_TYPED(maxima)(const GROUP *group) {
  return VC_TYPED(statistic)(*group, VC_FOLD_MAX, VC_TYPED(itself), (VECTOR){0});
}

/* A statistic, laid out to meet the vectors of one run. */
VC_INLINE VECTOR VC_TYPED(for_run)(GROUP group, VECTOR statistics, int64_t run) {
  return group.is_tile ? statistics : SPLAT(statistics[run]);
}

/* Asks for the next group's share of memory while this one keeps the processor busy. */
VC_INLINE void VC_TYPED(fetch_ahead)(GROUP group, int64_t run, int64_t i) {
  __builtin_prefetch(group.from + (run + group.ahead) * group.from_step + i, 0, 2);
  __builtin_prefetch(group.to + (run + group.ahead) * group.to_step + i, 0, 2);
}

/* Stores term(x, its line's centre) for each element x, and gives the group of those results. */
VC_INLINE GROUP VC_TYPED(map)(GROUP group, VC_TYPED(term_fn) * term, VECTOR centres) {
  for (int64_t run = 0; run < group.count; run++) {
    const ELEMENT *from = group.from + run * group.from_step;
    ELEMENT *to = group.to + run * group.to_step;
    VECTOR centre = VC_TYPED(for_run)(group, centres, run);
    int64_t i = 0;
    for (; i + WIDTH <= group.size; i += WIDTH) {
      VC_TYPED(fetch_ahead)(group, run, i);
      STORE(to + i, term(LOAD(from + i), centre));
    }
    int64_t rest = group.size - i;
    if (rest > 0)
      STORE_FIRST(to + i, term(LOAD_FIRST(from + i, rest), centre), rest);
  }
  group.from = group.to;
  group.ahead = 0;
  group.from_step = group.to_step;
  return group;
}

static inline VECTOR VC_TYPED(times)(VECTOR x, VECTOR factor) { return x * factor; }
static inline VECTOR VC_TYPED(deviation)(VECTOR x, VECTOR centre) { return x - centre; }

static inline VECTOR VC_TYPED(squared_deviation)(VECTOR x, VECTOR centre) {
  return (x - centre) * (x - centre);
}

VC_INLINE VECTOR VC_TYPED(constant)(double value) { return SPLAT((ELEMENT)value); }

/* exp(x - greatest), as 2^n exp(r) for a small r. Unlike vc_exp it need not handle overflow, and it
 * gives 0 for what would be subnormal, so it inlines and has no slow path for masked elements. */
static inline VECTOR VC_TYPED(exp_of_deviation)(VECTOR x, VECTOR greatest) {
  const exp_constants k = VC_TYPED(exp_constants);
  /* Adding this rounds to an integer, and leaves the biased exponent in the lowest bits. */
  VECTOR shifter =
      VC_TYPED(constant)((double)(INT64_C(3) << (k.fraction_bits - 1)) + k.exponent_bias);
  x -= greatest;
  VECTOR shifted = FMA(x, VC_TYPED(constant)(M_LOG2E), shifter);
  VECTOR n = shifted - shifter;
  VECTOR r = FMA(n, VC_TYPED(constant)(-k.log2_high), x);
  r = FMA(n, VC_TYPED(constant)(-k.log2_low), r);
  VECTOR series = VC_TYPED(constant)(inverse_factorials[k.degree]);
  for (int power = k.degree - 1; power >= 0; power--)
    series = FMA(series, r, VC_TYPED(constant)(inverse_factorials[power]));
  VECTOR result = series * (VECTOR)((VC_TYPED(bits))shifted << k.fraction_bits);
  return (VECTOR)((MASK)result & ~(x < (ELEMENT)k.least));
}

static void VC_TYPED(softmax_group)(GROUP group, const vc_lines *lines) {
  GROUP powers = VC_TYPED(map)(group, VC_TYPED(exp_of_deviation), VC_TYPED(maxima)(&group));
  VC_TYPED(map)(powers, VC_TYPED(times), 1 / VC_TYPED(sums)(&powers));
}

/* The two terms are taken away in turn: their sum would round away the small one. */
static void VC_TYPED(log_softmax_group)(GROUP group, const vc_lines *lines) {
  VECTOR maxima = VC_TYPED(maxima)(&group);
  VECTOR sums = VC_TYPED(statistic)(group, VC_FOLD_SUM, VC_TYPED(exp_of_deviation), maxima);
  /* A real sum is at least 1. The zeros of absent lines would take the logarithm's slow path. */
  VECTOR logarithms = VC_TYPED(vc_log)(VC_TYPED(vc_greater)(sums, VC_TYPED(constant)(1)));
  VC_TYPED(map)(VC_TYPED(map)(group, VC_TYPED(deviation), maxima), VC_TYPED(deviation), logarithms);
}

/* The weights or biases for `count` elements of a run, from element `i` on. */
VC_INLINE VECTOR VC_TYPED(parameters)(GROUP group, const ELEMENT *all, int64_t i, int64_t count) {
  return group.is_tile ? SPLAT(all[i / WIDTH]) : VC_TYPED(load_some)(all + i, 1, count);
}

/* Finishes those elements of the group's first run. */
VC_INLINE void VC_TYPED(standardize)(GROUP group, vc_layer_norm_settings settings, VECTOR mean,
                                     VECTOR scale, int64_t i, int64_t count) {
  VECTOR y = (VC_TYPED(load_some)(group.from + i, 1, count) - mean) * scale;
  if (settings.weight)
    y *= VC_TYPED(parameters)(group, settings.weight, i, count);
  if (settings.bias)
    y += VC_TYPED(parameters)(group, settings.bias, i, count);
  VC_TYPED(store_some)(group.to + i, 1, y, count);
}

/* The variance takes a pass of its own, so that a large mean cannot cancel it. */
static void VC_TYPED(layer_norm_group)(GROUP group, const vc_lines *lines) {
  vc_layer_norm_settings settings = *(const vc_layer_norm_settings *)lines->settings;
  ELEMENT length = (ELEMENT)lines->length;
  VECTOR means = VC_TYPED(sums)(&group) / length;
  VECTOR squares = VC_TYPED(statistic)(group, VC_FOLD_SUM, VC_TYPED(squared_deviation), means);
  VECTOR scales = 1 / VC_TYPED(vc_sqrt)(squares / length + (ELEMENT)settings.eps);
  for (int64_t run = 0; run < group.count; run++) {
    GROUP one = group;
    one.from += run * group.from_step;
    one.to += run * group.to_step;
    VECTOR mean = VC_TYPED(for_run)(group, means, run);
    VECTOR scale = VC_TYPED(for_run)(group, scales, run);
    int64_t i = 0;
    for (; i + WIDTH <= group.size; i += WIDTH) {
      VC_TYPED(fetch_ahead)(group, run, i);
      VC_TYPED(standardize)(one, settings, mean, scale, i, WIDTH);
    }
    if (i < group.size)
      VC_TYPED(standardize)(one, settings, mean, scale, i, group.size - i);
  }
}

static void VC_TYPED(softmax)(const vc_lines *lines) {
  VC_TYPED(rescale_lines)(VC_TYPED(softmax_group), lines);
}

static void VC_TYPED(log_softmax)(const vc_lines *lines) {
  VC_TYPED(rescale_lines)(VC_TYPED(log_softmax_group), lines);
}

static void VC_TYPED(layer_norm)(const vc_lines *lines) {
  VC_TYPED(rescale_lines)(VC_TYPED(layer_norm_group), lines);
}

#undef GROUP
#undef VC_TYPE
