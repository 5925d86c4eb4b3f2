#include "verify/execute/rounding.h"

#include <float.h>
#include <math.h>

#include "verify/execute/nudge.h"

/* What is known of one real element of the loop's, or of one part of a complex one. */
typedef struct {
  vc_rounding *rounding;
  vc_place_in_loop at;
  vc_noise *noise;
  const vc_result_noise *result;
  vc_dtype dtype;
  double value;
  double magnitude;
  double other_part; /* its magnitude, or 0 */
} element;

static element element_at(vc_rounding *rounding, vc_place_in_loop at) {
  const vc_lanes *lanes = &rounding->reference.loop->results[at.result].lanes;
  vc_noise *noise = vc_noise_of_lane(&rounding->reference, &rounding->noise, at.lane);
  bool is_complex = vc_part_count(lanes) > lanes->elements;
  double value = vc_part_value(lanes, at.lane, at.part);
  double other = is_complex ? vc_part_value(lanes, at.lane, at.part ^ 1) : 0;
  return (element){.rounding = rounding,
                   .at = at,
                   .noise = noise,
                   .result = &noise->results[at.result],
                   .dtype = vc_computed_in(rounding->reference.loop, vc_part_dtype(lanes)),
                   .value = value,
                   .magnitude = fabs(value),
                   .other_part = isfinite(other) ? fabs(other) : 0};
}

static vc_element_noise measured(const element *e) {
  return vc_noise_in(&e->rounding->reference, e->noise, e->at.result, e->at.lane, e->at.part);
}

/* The plan makes a lane 2^20 times as large. A right rule that goes through logarithms then rounds
 * numbers this large, in steps too coarse for a nudge to show; and a result may be driven into a
 * tail, where no formula keeps its relative accuracy. */
enum { HUGE_LOGARITHM = 14 };

static bool is_in_huge_lane(const element *e) {
  const vc_reference *reference = &e->rounding->reference;
  return reference->batch->poison.kind == VC_POISON_HUGE &&
         vc_feels_poison(reference->loop, reference->batch, e->at.lane);
}

static double least_normal(vc_dtype dtype) {
  return dtype == VC_F64 ? DBL_MIN : dtype == VC_F16 ? 0x1p-14 : FLT_MIN;
}

/* Vector code may flush to zero what is below the normal range, which changes no sign. In f16 it
 * does not. */
static bool may_be_flushed(const element *e, double actual) {
  bool signs_differ = (actual < 0 && e->value > 0) || (actual > 0 && e->value < 0);
  return e->dtype != VC_F16 && !signs_differ && fabs(actual - e->value) <= least_normal(e->dtype);
}

double vc_last_places(vc_dtype dtype) {
  return vc_rounding_margin(dtype) * vc_dtype_table[dtype].epsilon;
}

/* The same holds at the ends of a dtype's range. */
static double last_places(const element *e) {
  vc_special_kind kind = e->rounding->reference.batch->special.kind;
  bool is_large =
      is_in_huge_lane(e) || (kind && kind < VC_SPECIAL_ONE_SIGN) || kind == VC_SPECIAL_OFFSET;
  bool is_at_an_end = kind && kind <= VC_SPECIAL_TINY && kind != VC_SPECIAL_ONE_SIGN;
  double logarithm = is_in_huge_lane(e)                            ? HUGE_LOGARITHM
                     : is_at_an_end && vc_dtype_size(e->dtype) > 2 ? -log(least_normal(e->dtype))
                                                                   : 1;
  return vc_last_places(e->dtype) * logarithm *
         fmax(e->magnitude, is_large ? 1 : least_normal(e->dtype));
}

/* Integers cannot be nudged, so nothing shows the terms that they select or become. */
static bool has_discrete_input(const vc_sample *sample) {
  for (int i = 0; i < sample->input_count; i++)
    if (vc_dtype_is_discrete(sample->inputs[i].dtype))
      return true;
  return false;
}

/* An element that has cancelled, or lies in a tail as log_softmax of a dominant logit does, moves
 * many times as far as its inputs. One that is merely scaled down does not. */
static bool is_steep(const element *e) {
  vc_element_noise noise = measured(e);
  return noise.swings || noise.size >= vc_rounding_margin(e->dtype) / 2 * last_places(e);
}

/* Where no measurement reaches an element's terms, it may have cancelled for all that is known. */
static bool is_unmeasured(const element *e) {
  return has_discrete_input(e->rounding->reference.batch->sample) ||
         e->result->ordinary_size == 0 ||
         (e->noise->is_complete && !measured(e).moves && e->magnitude > 0);
}

/* Results that are all zeros, or nothing but rounding, say nothing of the terms that made them. */
static double size_of_terms(const element *e) {
  enum { USUAL_SUM = 16 };
  double size = e->result->ordinary_size > 0 ? e->result->ordinary_size : USUAL_SUM;
  return fmax(fmax(size, e->other_part), measured(e).size > 2 * e->magnitude ? 1 : 0);
}

/* A right rule may use another formula, whose terms are as large as the ordinary results. An
 * element may be off by their rounding if it may have cancelled; any other must keep half of its
 * digits. */
static double borrowed(const element *e, vc_dtype dtype, bool may_have_cancelled) {
  double digits_of = may_have_cancelled ? fmax(fmax(e->magnitude, e->other_part), 1) : e->magnitude;
  return fmin(vc_last_places(dtype) * size_of_terms(e),
              sqrt(vc_dtype_table[dtype].epsilon) * digits_of);
}

/* In 16 bits such a loan would pay for a whole tail, so only an element that cannot be measured
 * gets it. A steep one may vanish only if one rounding of a term can swallow it. Others borrow as
 * f32. */
static double borrowed_in_16_bits(const element *e) {
  double in_full = borrowed(e, e->dtype, true);
  if (is_unmeasured(e))
    return in_full;
  if (e->magnitude > 0 && is_steep(e))
    return fmin(in_full,
                fmax(0.75 * e->magnitude, vc_dtype_table[e->dtype].epsilon * size_of_terms(e) / 4));
  return borrowed(e, VC_F32, e->magnitude == 0);
}

/* On the diagonal of sqrt(max(|a|^2 + |b|^2 - 2 a b, 0)), most nudges leave a zero as it is. One
 * that none has moved is as noisy as its neighbours have shown themselves to be. */
static double loan(const element *e) {
  if (vc_dtype_size(e->dtype) == 2)
    return borrowed_in_16_bits(e);
  bool may_have_cancelled = e->magnitude == 0 || is_steep(e) || is_unmeasured(e);
  double magnified = e->result->magnified;
  return fmax(borrowed(e, e->dtype, may_have_cancelled),
              may_have_cancelled ? magnified : fmin(magnified, e->magnitude / 64));
}

static double tolerance(const element *e) {
  const vc_sample *sample = e->rounding->reference.batch->sample;
  return vc_dtype_is_discrete(e->dtype) ? 0 : sample->atol + sample->rtol * e->magnitude;
}

static double allowance(const element *e) {
  bool is_exact = e->rounding->reference.batch->sample->is_exact;
  return tolerance(e) + (is_exact ? 0 : fmax(fmax(last_places(e), measured(e).size), loan(e)));
}

double vc_allowed_difference(vc_rounding *rounding, vc_place_in_loop at) {
  element e = element_at(rounding, at);
  return isfinite(e.value) ? allowance(&e) : 0;
}

bool vc_is_near(vc_rounding *rounding, vc_place_in_loop at, double actual) {
  element e = element_at(rounding, at);
  return actual == e.value ||
         fabs(actual - e.value) < 1e-3 * fmax(e.magnitude, e.result->ordinary_size);
}

/* On the user's own example nothing finite stands for an infinity or a NaN. Elsewhere the loop may
 * have met a pole or left a domain by its rounding alone, and vmap may give what a nudge does. */
static bool stands_for_non_finite(const element *e, double actual) {
  vc_element_noise noise = measured(e);
  if (!noise.turns_finite || e->rounding->reference.batch->sample->is_example)
    return false;
  double least = sqrt(vc_dtype_table[e->dtype].epsilon) * noise.size;
  double most = 0x1p30 * fmax(noise.size, 1);
  return isnan(e->value) || (fabs(actual) >= least && fabs(actual) <= most);
}

/* Nothing of it survives a nudge, as in tan(exp(30 x)), so no number of nudges bounds it. */
static bool is_lost(const element *e) {
  vc_element_noise noise = measured(e);
  return isfinite(e->value) && (noise.size >= 2 * fmax(e->magnitude, 1) ||
                                (noise.flips && !noise.moves && e->noise->is_complete));
}

static bool is_explained(const element *e, double actual) {
  if (vc_dtype_is_discrete(e->dtype))
    return measured(e).flips || (e->noise->has_jumps && measured(e).moves);
  /* In a poisoned batch, what is not finite may well have come from another lane. At a singular
   * point any nudge loses the result, and a division by zero is just what is looked for. */
  const vc_batch *batch = e->rounding->reference.batch;
  bool is_suspect = batch->poison.kind || batch->special.kind >= VC_SPECIAL_FIRST_SINGULAR;
  if (!isfinite(actual))
    return measured(e).flips || (is_lost(e) && !is_suspect);
  if (!isfinite(e->value))
    return stands_for_non_finite(e, actual);
  return fabs(actual - e->value) <= allowance(e) || may_be_flushed(e, actual) || is_lost(e);
}

/* A result may hang on a sum that cancels to exactly zero, as it does under only one nudge in
 * twenty. A small program is cheap enough to wait for that, or to look again at a near miss. */
static bool deserves_more_rounds(const element *e, double actual) {
  enum { MOST_ROUNDS = 200, SMALL = 8192 };
  const vc_reference *reference = &e->rounding->reference;
  if (!reference->subject->is_program || reference->batch->poison.kind ||
      e->noise->rounds >= MOST_ROUNDS || vc_largest_lane(reference->batch->sample) > SMALL)
    return false;
  return !isfinite(actual) || !measured(e).moves || fabs(actual - e->value) < 4 * allowance(e);
}

/* No nudge reaches a solver behind a clamp that the lane is stuck at, as a huge one is. It may take
 * a small jump, as it is seen to in the lanes beside, unless those are all stuck too. */
static bool may_have_jumped(const element *e, double actual) {
  enum { OTHERS = 2 };
  const vc_reference *reference = &e->rounding->reference;
  int64_t lanes = reference->loop->lane_count;
  bool is_discrete = vc_dtype_is_discrete(e->dtype);
  double most = is_discrete ? e->magnitude / 4 : e->result->ordinary_size / 100;
  if (!reference->subject->is_function || measured(e).moves || !(fabs(actual - e->value) <= most))
    return false;
  if (vc_is_extreme(reference->batch->special))
    return true;
  for (int64_t i = 1; i <= OTHERS && i < lanes; i++) {
    vc_place_in_loop at = {e->at.result, (e->at.lane + i) % lanes, e->at.part};
    element other = element_at(e->rounding, at);
    while (!other.noise->is_complete)
      vc_measure_more(reference, other.noise);
    if (measured(&other).moves && (other.noise->has_jumps || (is_in_huge_lane(e) && !is_discrete)))
      return true;
  }
  return false;
}

/* An iteration that contracts forgets a nudge. If it stops at a threshold near its own rounding,
 * the last bit of a term still decides its count of steps. */
static bool is_count_at_threshold(const element *e, double actual) {
  enum { LEAST_COUNT = 4 };
  const vc_reference *reference = &e->rounding->reference;
  bool is_near = vc_dtype_is_discrete(e->dtype) && fabs(actual - e->value) == 1;
  return reference->subject->is_function && is_near && e->value >= LEAST_COUNT &&
         vc_flickers_to(reference, e->noise, e->at.result, e->at.lane, e->at.part, actual);
}

/* The bounds are those of `last_places` and of the least that is `borrowed`, less a little for the
 * rounding of this arithmetic. A block of a fixed length becomes vector code. */
int64_t vc_count_plainly_rounded(vc_rounding *rounding, vc_place_in_loop at, const float *actual,
                                 int64_t count) {
  if (count < VC_ROUNDING_BLOCK || rounding->reference.batch->sample->is_exact)
    return 0;
  const vc_lanes *lanes = &rounding->reference.loop->results[at.result].lanes;
  const float *expected = (const float *)vc_part_at(lanes, at.lane, at.part);
  double ordinary = rounding->noise ? element_at(rounding, at).result->ordinary_size : 0;
  float close = (float)(0.99 * vc_last_places(VC_F32)), half_digits = 0.99F * sqrtf(FLT_EPSILON);
  float most_borrowed = close * (float)ordinary;
  int64_t done = 0;
  for (; done + VC_ROUNDING_BLOCK <= count; done += VC_ROUNDING_BLOCK) {
    int near = 0;
    for (int i = 0; i < VC_ROUNDING_BLOCK; i++) {
      float size = fabsf(expected[done + i]), gap = fabsf(expected[done + i] - actual[done + i]);
      near += (size <= FLT_MAX) &
              ((gap <= close * size) | ((gap <= half_digits * size) & (gap <= most_borrowed)));
    }
    if (near < VC_ROUNDING_BLOCK)
      break;
  }
  return done;
}

/* A function may multiply the largest floats by weights of its own, of either sign. The order of
 * the sum then decides which infinity it gets, and a tanh or an argmax makes that finite again. */
static bool may_hide_overflow(const vc_reference *reference) {
  vc_special special = reference->batch->special;
  const vc_sample *sample = reference->batch->sample;
  if (!reference->subject->is_function || !special.kind || special.kind > VC_SPECIAL_OPPOSED)
    return false;
  int input = vc_leading_input(sample, __builtin_ctzll(special.bundles));
  return !vc_dtype_is_discrete(sample->inputs[input].dtype);
}

vc_difference vc_judge_difference(vc_rounding *rounding, vc_place_in_loop at, double actual) {
  element e = element_at(rounding, at);
  if (isfinite(e.value) && tolerance(&e) > 0 && fabs(actual - e.value) <= tolerance(&e))
    return VC_ROUNDED;
  if (rounding->reference.batch->sample->is_exact)
    return VC_WRONG;
  if (isfinite(actual) && may_hide_overflow(&rounding->reference))
    return VC_EXCUSED;
  while (!is_explained(&e, actual)) {
    if (e.noise->is_complete && !deserves_more_rounds(&e, actual))
      return may_have_jumped(&e, actual) || is_count_at_threshold(&e, actual) ? VC_EXCUSED
                                                                              : VC_WRONG;
    vc_measure_more(&rounding->reference, e.noise);
  }
  double half_digits = sqrt(vc_dtype_table[e.dtype].epsilon) * fmax(e.magnitude, 1);
  bool is_close = isfinite(e.value) && fabs(actual - e.value) < tolerance(&e) + half_digits;
  return is_close ? VC_ROUNDED : VC_EXCUSED;
}
