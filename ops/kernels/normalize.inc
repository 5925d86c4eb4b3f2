/* The kernels of normalize.h, for one dtype. */
#include "ops/kernels/accumulate.inc"
#include "ops/kernels/line_access.inc"

#define GROUP VC_TYPED(group)
#define OPERANDS VC_TYPED(operands)
#define PASS VC_TYPED(pass)
#include "ops/kernels/normalize_passes.inc"

typedef void VC_TYPED(rescale_fn)(const GROUP *group, const vc_lines *lines);

static void VC_TYPED(rescale_tiles)(VC_TYPED(rescale_fn) * rescale, const vc_lines *lines) {
  for (int64_t first = 0; first < lines->count; first += WIDTH) {
    ELEMENT *tile = VC_TYPED(load_tile)(lines, first);
    rescale(&(GROUP){tile, tile, 0, 0, 1, lines->length * WIDTH, true, 0}, lines);
    VC_TYPED(store_tile)(lines, first);
  }
}

/* The contiguous lines from `first` on, as many as go through their passes together. */
VC_INLINE GROUP VC_TYPED(group_at)(const vc_lines *lines, int64_t first) {
  int64_t most = WIDTH;
  while (most > BAND && most * lines->length * (int64_t)sizeof(ELEMENT) > GROUP_BYTES)
    most /= 2;
  int64_t ahead = first + 2 * most <= lines->count ? most : 0;
  return (GROUP){VC_TYPED(line_start)(lines->in, first),
                 VC_TYPED(line_start)(lines->out, first),
                 lines->in.across,
                 lines->out.across,
                 vc_smaller(lines->count - first, most),
                 lines->length,
                 false,
                 ahead};
}

VC_INLINE bool VC_TYPED(fills_its_vectors)(const vc_lines *lines) {
  return lines->in.along == 1 && (lines->length >= 2 * WIDTH || lines->length == WIDTH);
}

static void VC_TYPED(rescale_contiguous)(VC_TYPED(rescale_fn) * rescale, const vc_lines *lines) {
  for (int64_t first = 0; first < lines->count;) {
    GROUP group = VC_TYPED(group_at)(lines, first);
    rescale(&group, lines);
    first += group.count;
  }
}

static void VC_TYPED(rescale_copies)(VC_TYPED(rescale_fn) * rescale, const vc_lines *lines) {
  ELEMENT *copy = lines->buffers[0];
  for (int64_t line = 0; line < lines->count; line++) {
    const ELEMENT *from = VC_TYPED(contiguous_line)(lines, line);
    ELEMENT *to = VC_TYPED(line_start)(lines->out, line);
    rescale(&(GROUP){from, copy, 0, 0, 1, lines->length, false, 0}, lines);
    VC_TYPED(copy_line)(to, lines->out.along, copy, 1, lines->length);
  }
}

static void VC_TYPED(rescale_lines)(VC_TYPED(rescale_fn) * rescale, const vc_lines *lines) {
  if (VC_TYPED(fills_its_vectors)(lines) && lines->out.along == 1)
    VC_TYPED(rescale_contiguous)(rescale, lines);
  else if (VC_TYPED(prefers_tiles)(lines))
    VC_TYPED(rescale_tiles)(rescale, lines);
  else
    VC_TYPED(rescale_copies)(rescale, lines);
}

static inline VECTOR VC_TYPED(element)(VECTOR x, OPERANDS with) { return x; }
static inline VECTOR VC_TYPED(scaled)(VECTOR x, OPERANDS with) { return x * with.scale; }
static inline VECTOR VC_TYPED(deviation)(VECTOR x, OPERANDS with) { return x - with.centre; }

static inline VECTOR VC_TYPED(exp_of_deviation)(VECTOR x, OPERANDS with) {
  return VC_TYPED(vc_exp_of_negative)(x - with.centre);
}

/* The two are taken away in turn: their sum would round away the small one. */
static inline VECTOR VC_TYPED(less_both)(VECTOR x, OPERANDS with) {
  return x - with.centre - with.scale;
}

static inline VECTOR VC_TYPED(standardized)(VECTOR x, OPERANDS with) {
  return FMA((x - with.centre) * with.scale, with.weight, with.bias);
}

static inline VECTOR VC_TYPED(raised_to)(VECTOR total, VECTOR x) {
  return VC_TYPED(vc_at_least)(total, x);
}

static inline VECTOR VC_TYPED(plus)(VECTOR total, VECTOR x) { return total + x; }
static inline VECTOR VC_TYPED(plus_square)(VECTOR total, VECTOR x) { return FMA(x, x, total); }

/* This overlooks a NaN, which spreads to its whole line through the sum of exponentials. */
VC_INLINE VECTOR VC_TYPED(maxima)(GROUP group) {
  return VC_TYPED(make_pass)(
      group, (PASS){.term = VC_TYPED(element), .gather = VC_TYPED(raised_to), .fold = VC_FOLD_MAX});
}

VC_INLINE VECTOR VC_TYPED(sums_of_exponentials)(GROUP group, const VECTOR *maxima, bool stores) {
  return VC_TYPED(make_pass)(group, (PASS){.term = VC_TYPED(exp_of_deviation),
                                           .gather = VC_TYPED(plus),
                                           .stores = stores,
                                           .fetches_input = true,
                                           .fetches_result = true,
                                           .centres = maxima});
}

static void VC_TYPED(softmax_group)(const GROUP *group, const vc_lines *lines) {
  VECTOR maxima = VC_TYPED(maxima)(*group);
  VECTOR scales = 1 / VC_TYPED(sums_of_exponentials)(*group, &maxima, true);
  GROUP powers = *group;
  powers.from = powers.to;
  powers.from_step = powers.to_step;
  VC_TYPED(make_pass)(powers, (PASS){.term = VC_TYPED(scaled), .stores = true, .scales = &scales});
}

static void VC_TYPED(log_softmax_group)(const GROUP *group, const vc_lines *lines) {
  VECTOR maxima = VC_TYPED(maxima)(*group);
  VECTOR logarithms = VC_TYPED(vc_log)(VC_TYPED(sums_of_exponentials)(*group, &maxima, false));
  PASS last = {
      .term = VC_TYPED(less_both), .stores = true, .centres = &maxima, .scales = &logarithms};
  VC_TYPED(make_pass)(*group, last);
}

/* The variance takes a pass of its own, so that a large mean cannot cancel it. */
static void VC_TYPED(layer_norm_group)(const GROUP *group, const vc_lines *lines) {
  const vc_layer_norm_settings *settings = lines->settings;
  ELEMENT length = (ELEMENT)lines->length;
  PASS sum = {.term = VC_TYPED(element), .gather = VC_TYPED(plus)};
  VECTOR means = VC_TYPED(make_pass)(*group, sum) / length;
  PASS squares = {.term = VC_TYPED(deviation),
                  .gather = VC_TYPED(plus_square),
                  .fetches_input = true,
                  .centres = &means};
  VECTOR variances = VC_TYPED(make_pass)(*group, squares) / length;
  VECTOR scales = 1 / VC_TYPED(vc_sqrt)(variances + (ELEMENT)settings->eps);
  PASS last = {.term = VC_TYPED(standardized),
               .stores = true,
               .fetches_result = true,
               .centres = &means,
               .scales = &scales,
               .weights = settings->weight,
               .biases = settings->bias};
  VC_TYPED(make_pass)(*group, last);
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

#include "ops/kernels/normalize_statistics.inc"

#undef PASS
#undef OPERANDS
#undef GROUP
#undef VC_TYPE
