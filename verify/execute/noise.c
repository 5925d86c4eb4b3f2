#include "verify/execute/noise.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "base/common.h"
#include "verify/execute/nudge.h"

enum {
  HIGHER_PRECISION_ROUND = 1,
  NEAR_ROUNDS = 24, /* one nudge can miss by luck what a sum is sensitive to; this many do not */
  STEP_SIZES = 5,
  FAR_ROUNDS = 2 * STEP_SIZES,
  LAST_ROUNDS = 6,
  ROUNDS = NEAR_ROUNDS + FAR_ROUNDS + LAST_ROUNDS,
  GAP = 8, /* a result this many times the next smaller one dwarfs it */
};

static void *take_zeros(vc_workspace *space, int64_t count, size_t item_size) {
  return memset(vc_take(space, count, item_size), 0, (size_t)count * item_size);
}

static vc_lanes measured_lanes(const vc_reference *reference, const vc_noise *noise, int result) {
  return vc_some_lanes(&reference->loop->results[result].lanes, noise->first_lane,
                       noise->lane_count);
}

/* The largest finite magnitude below a bound, and the least one at or above it. */
typedef struct {
  double below, above;
} neighbours;

static neighbours neighbours_of(const vc_lanes *lanes, double bound) {
  neighbours found = {0, INFINITY};
  vc_parts parts = vc_parts_of(lanes);
  for (int64_t i = 0; i < parts.count; i++) {
    double magnitude = fabs(vc_load_part(parts, i));
    if (magnitude > found.below && magnitude < bound)
      found.below = magnitude;
    if (magnitude < found.above && magnitude >= bound)
      found.above = magnitude;
  }
  return found;
}

/* Climbs from the least magnitude, or from 1, until there is a gap. */
static double ordinary_size(const vc_lanes *lanes) {
  vc_parts parts = vc_parts_of(lanes);
  double least = INFINITY;
  for (int64_t i = 0; i < parts.count && least > 1; i++)
    if (vc_load_part(parts, i) != 0)
      least = fmin(least, fabs(vc_load_part(parts, i)));
  if (isinf(least))
    return 0;
  neighbours found = neighbours_of(lanes, GAP * GAP * fmax(least, 1));
  while (found.above < GAP * found.below)
    found = neighbours_of(lanes, GAP * found.above);
  return isinf(found.above) ? found.below : fmax(found.below, 1);
}

vc_noise *vc_noise_of_lane(const vc_reference *reference, vc_noise **all, int64_t lane) {
  const vc_loop_outcome *loop = reference->loop;
  int64_t lanes = loop->lane_count;
  int64_t together = loop->are_lanes_coupled ? lanes : 1;
  if (!*all)
    *all = take_zeros(reference->space, lanes / together, sizeof **all);
  vc_noise *noise = &(*all)[lane / together];
  if (noise->results)
    return noise;
  *noise = (vc_noise){
      .first_lane = lane - lane % together,
      .lane_count = together,
      .results = take_zeros(reference->space, loop->result_count, sizeof(vc_result_noise))};
  for (int i = 0; i < loop->result_count; i++) {
    vc_lanes own = measured_lanes(reference, noise, i);
    noise->results[i].ordinary_size = ordinary_size(&own);
  }
  return noise;
}

vc_element_noise vc_noise_in(const vc_reference *reference, const vc_noise *noise, int result,
                             int64_t lane, int64_t part) {
  const vc_element_noise *parts = noise->results[result].parts;
  int64_t lane_size = vc_part_count(&reference->loop->results[result].lanes);
  return parts ? parts[(lane - noise->first_lane) * lane_size + part] : (vc_element_noise){0};
}

/* One round of measuring. */
typedef struct {
  const vc_reference *reference;
  vc_noise *noise;
  vc_rerun rerun;
} measuring;

static vc_parts measured_parts(const measuring *round, int result) {
  vc_lanes own = measured_lanes(round->reference, round->noise, result);
  return vc_parts_of(&own);
}

static double rounded_to(vc_dtype dtype, double value) {
  double room;
  vc_store_real(&room, dtype, value);
  return vc_load_real(&room, dtype);
}

static inline void absorb_float(vc_element_noise *noise, double own, double other, double margin) {
  if (isfinite(own) && isfinite(other)) {
    double size = margin * fabs(own - other);
    noise->size = size > noise->size ? size : noise->size;
    noise->moves |= (margin > 0) & (own != other); /* a branch here would be hard to predict */
    return;
  }
  noise->flips |= own != other && !(isnan(own) && isnan(other));
  if (isfinite(other))
    noise->size = noise->turns_finite ? fmin(noise->size, fabs(other)) : fabs(other);
  noise->turns_finite |= isfinite(other);
}

/* Notes how the results have moved from the loop's. With a margin of 0, only flips count. */
static void absorb_movement(const measuring *round, const vc_expected *others, double margin) {
  for (int result = 0; others && result < round->reference->loop->result_count; result++) {
    vc_parts own = measured_parts(round, result), other = vc_parts_of(&others[result].lanes);
    vc_element_noise *noise = round->noise->results[result].parts;
    bool is_discrete = vc_dtype_is_discrete(own.dtype);
    for (int64_t i = 0; i < own.count; i++) {
      double a = vc_load_part(own, i), b = vc_load_part(other, i);
      if (is_discrete)
        noise[i].flips |= a != b;
      else /* An infinity is not made finite by a value that its own dtype cannot hold. */
        absorb_float(&noise[i], a, isfinite(a) ? b : rounded_to(own.dtype, b), margin);
    }
  }
}

/* How large a difference is believed to be rounding, relative to the result's size. More is a jump
 * in the function, or a constant that depends on the dtype. */
typedef struct {
  double units; /* of epsilon */
  double fraction;
} belief;

/* Notes the weighted sum of several runs as rounding, where it is within both bounds. */
static void absorb_residue(const measuring *round, const vc_expected *const *runs,
                           const double *weights, int run_count, belief believed) {
  enum { MOST_RUNS = 5 };
  for (int k = 0; k < run_count; k++)
    if (!runs[k])
      return;
  for (int result = 0; result < round->reference->loop->result_count; result++) {
    vc_lanes own = measured_lanes(round->reference, round->noise, result);
    if (vc_dtype_is_discrete(own.first.dtype))
      continue;
    double ordinary = fmax(round->noise->results[result].ordinary_size, 1);
    double epsilon = fmax(vc_dtype_table[own.first.dtype].epsilon, round->rerun.epsilon);
    double most = fmin(believed.units * epsilon, believed.fraction);
    double margin = fmin(round->rerun.margin, vc_rounding_margin(own.first.dtype));
    vc_element_noise *noise = round->noise->results[result].parts;
    vc_parts values = vc_parts_of(&own), terms[MOST_RUNS];
    for (int k = 0; k < run_count; k++)
      terms[k] = vc_parts_of(&runs[k][result].lanes);
    for (int64_t i = 0; i < values.count; i++) {
      double sum = 0, value = fabs(vc_load_part(values, i));
      for (int k = 0; k < run_count; k++)
        sum += weights[k] * vc_load_part(terms[k], i);
      double size = isfinite(value) && fabs(sum) <= most * (value > ordinary ? value : ordinary)
                        ? margin * fabs(sum)
                        : 0;
      noise[i].size = size > noise[i].size ? size : noise[i].size;
    }
  }
}

static const vc_expected *own_results(const measuring *round) {
  int count = round->reference->loop->result_count;
  vc_expected *results = vc_take(round->reference->space, count, sizeof *results);
  for (int i = 0; i < count; i++)
    results[i].lanes = measured_lanes(round->reference, round->noise, i);
  return results;
}

static void absorb_error(const measuring *round, const vc_expected *narrow,
                         const vc_expected *wide) {
  /* Where the plain call overflows on the way, its error is of any size. */
  bool is_extreme = vc_is_extreme(round->reference->batch->special);
  absorb_residue(round, (const vc_expected *[]){narrow, wide}, (double[]){1, -1}, 2,
                 (belief){INFINITY, is_extreme ? INFINITY : 0.5});
}

/* Among many values that cancel, some give exactly zero under every small nudge, and an infinity
 * would seem to be no matter of rounding. So the last nudges are larger, and count for less. */
static void measure_nudge(const measuring *round) {
  const vc_rerun *rerun = &round->rerun;
  double factor = rerun->number >= NEAR_ROUNDS - 4 && rerun->number < NEAR_ROUNDS ? 8 : 1;
  absorb_movement(round, vc_run_with_jitter(rerun, vc_nudged_inputs(rerun, factor), false),
                  rerun->margin / factor);
}

/* A constant row is normalised to nothing but rounding, and no nudge of an input reaches it.
 * Nudging exact values does, but may break a comparison, so only a small movement is believed. */
static void measure_constants(const measuring *round) {
  const vc_rerun *rerun = &round->rerun;
  const vc_expected *runs[] = {own_results(round), vc_run_with_jitter(rerun, rerun->inputs, true)};
  absorb_residue(round, runs, (double[]){1, -1}, 2, (belief){0x1p32, 0.003});
}

static void measure_error(const measuring *round) {
  const vc_expected *wide = vc_run_in_higher_precision(&round->rerun, round->rerun.inputs);
  const vc_expected *own = own_results(round);
  absorb_error(round, own, wide);
  absorb_movement(round, wide, 0);
  /* A function that casts its inputs back has shown no more than it did before. */
  bool is_wider = wide;
  for (int i = 0;
       is_wider && !round->reference->loop->is_lowered && i < round->reference->loop->result_count;
       i++)
    is_wider = vc_dtype_is_discrete(own[i].lanes.first.dtype) ||
               wide[i].lanes.first.dtype != own[i].lanes.first.dtype;
  round->noise->has_higher_precision = is_wider;
}

static void absorb_swing(const measuring *round, const vc_expected *others) {
  for (int result = 0; others && result < round->reference->loop->result_count; result++) {
    vc_parts own = measured_parts(round, result), other = vc_parts_of(&others[result].lanes);
    vc_element_noise *noise = round->noise->results[result].parts;
    bool is_discrete = vc_dtype_is_discrete(own.dtype);
    for (int64_t i = 0; i < own.count; i++) {
      double a = vc_load_part(own, i), b = vc_load_part(other, i);
      noise[i].swings |= 3 * fabs(a - b) > (fabs(a) > fabs(b) ? fabs(a) : fabs(b));
      noise[i].moves |= is_discrete && a != b;
    }
  }
}

static void measure_far(const measuring *round) {
  static const double powers[STEP_SIZES] = {5.0 / 6, 2.0 / 3, 1.0 / 2, 1.0 / 3, 0};
  const vc_rerun *rerun = &round->rerun;
  if (rerun->epsilon == 0)
    return;
  double power = powers[rerun->number % STEP_SIZES];
  const vc_lanes *inputs = vc_stepped_inputs(rerun, power, 1);
  const vc_expected *next = vc_run_on(rerun, inputs);
  absorb_swing(round, next);
  if (power == 0) {
    absorb_swing(round, vc_run_on(rerun, vc_stepped_inputs(rerun, power, -3)));
    absorb_swing(round, vc_run_on(rerun, vc_stepped_inputs(rerun, power, 3)));
  }
  if (next && round->noise->has_higher_precision) {
    absorb_error(round, next, vc_run_in_higher_precision(rerun, inputs));
  } else if (next && power > 0) { /* over the longest step, a steep function is no cubic */
    static const double fourth_difference[] = {0.25, -1, 1.5, -1, 0.25};
    const vc_expected *runs[] = {vc_run_on(rerun, vc_stepped_inputs(rerun, power, -2)),
                                 vc_run_on(rerun, vc_stepped_inputs(rerun, power, -1)),
                                 own_results(round), next,
                                 vc_run_on(rerun, vc_stepped_inputs(rerun, power, 2))};
    /* The longer the step, the more kinks it crosses, and the less of a residue is believed. */
    absorb_residue(round, runs, fourth_difference, VC_LENGTH(runs),
                   (belief){4 / sqrt(vc_step_size(rerun->epsilon, power)), 0.5});
  }
}

static bool has_zero(const vc_rerun *rerun) {
  for (int i = 0; i < rerun->batch.sample->input_count; i++) {
    const vc_lanes *input = &rerun->inputs[i];
    int64_t count = vc_dtype_is_discrete(input->first.dtype) ? 0 : input->count * input->elements;
    for (int64_t k = 0; k < count; k++)
      if (vc_part_value(input, 0, k) == 0)
        return true;
  }
  return false;
}

/* Of three points on a line, a few or a few hundred units in the last place apart, a smooth result
 * leaves no second difference. A zero is left on one side only, since a jump at exactly zero is no
 * matter of rounding. */
static void measure_jumps(const measuring *round) {
  const vc_rerun *rerun = &round->rerun;
  if (rerun->epsilon == 0 || rerun->epsilon > FLT_EPSILON)
    return;
  double power = rerun->number % 3 ? 2.0 / 3 : 5.0 / 6;
  int middle = has_zero(rerun) ? 2 : 0;
  const vc_expected *runs[3];
  for (int k = 0; k < 3; k++)
    if (!(runs[k] = vc_run_on(rerun, vc_stepped_inputs(rerun, power, middle + k - 1))))
      return;
  absorb_residue(round, runs, (double[]){0.5, -1, 0.5}, 3, (belief){INFINITY, 0.01});
  absorb_swing(round, runs[0]);
  for (int result = 0; result < round->reference->loop->result_count; result++) {
    vc_lanes own = measured_lanes(round->reference, round->noise, result);
    vc_result_noise *known = &round->noise->results[result];
    double least = 256 * vc_dtype_table[own.first.dtype].epsilon * known->ordinary_size;
    for (int64_t i = 0, count = own.count * vc_part_count(&own); i < count; i++) {
      double first = vc_part_value(&runs[0][result].lanes, 0, i);
      double last = vc_part_value(&runs[2][result].lanes, 0, i);
      double bend = fabs(first + last - 2 * vc_part_value(&runs[1][result].lanes, 0, i));
      if (vc_dtype_is_discrete(own.first.dtype))
        known->parts[i].flips |= first != last || bend > 0;
      else
        round->noise->has_jumps |= bend > least && bend < known->parts[i].size;
    }
  }
}

/* Less than the lower bound is the usual rounding, and more than the upper one a jump. The 16-bit
 * types have no room between the two. */
static double magnified_noise(const vc_reference *reference, const vc_noise *noise, int result) {
  const vc_result_noise *known = &noise->results[result];
  vc_lanes own = measured_lanes(reference, noise, result);
  double epsilon = vc_dtype_table[own.first.dtype].epsilon;
  double least = 32 * epsilon * known->ordinary_size;
  double most = epsilon > FLT_EPSILON ? 0 : 64 * sqrt(epsilon) * fmax(known->ordinary_size, 1);
  double largest = 0;
  for (int64_t i = 0, count = own.count * vc_part_count(&own); i < count; i++) {
    double size = known->parts[i].size;
    if (size > largest && size <= most && fabs(vc_part_value(&own, 0, i)) <= known->ordinary_size)
      largest = size;
  }
  return largest >= least ? largest : 0;
}

void vc_measure_more(const vc_reference *reference, vc_noise *noise) {
  const vc_loop_outcome *loop = reference->loop;
  vc_workspace *space = reference->space;
  for (int i = 0; noise->rounds == 0 && i < loop->result_count; i++)
    noise->results[i].parts =
        take_zeros(space, noise->lane_count * vc_part_count(&loop->results[i].lanes),
                   sizeof(vc_element_noise));
  vc_arena_mark mark = space->arena.top;
  measuring round = {reference, noise,
                     vc_begin_rerun(reference, noise->first_lane, noise->rounds++)};
  if (round.rerun.number == HIGHER_PRECISION_ROUND)
    measure_error(&round);
  else if (round.rerun.number < NEAR_ROUNDS || noise->is_complete)
    measure_nudge(&round);
  else if (round.rerun.number < NEAR_ROUNDS + FAR_ROUNDS)
    measure_far(&round);
  else if (reference->subject->is_program)
    measure_constants(&round);
  else if (reference->subject->is_function)
    measure_jumps(&round);
  vc_arena_rewind(&space->arena, mark);
  noise->is_complete = noise->rounds >= ROUNDS;
  for (int i = 0; noise->rounds == ROUNDS && i < loop->result_count; i++)
    noise->results[i].magnified = magnified_noise(reference, noise, i);
}

bool vc_flickers_to(const vc_reference *reference, const vc_noise *noise, int result, int64_t lane,
                    int64_t part, double other) {
  enum { SHORT_LINES = 3, LINES = 15, STEPS = 16, LONG_STRIDE = 24 };
  const vc_lanes *lanes = &reference->loop->results[result].lanes;
  int64_t place = (lane - noise->first_lane) * vc_part_count(lanes) + part;
  double own = vc_part_value(lanes, lane, part);
  vc_arena *arena = &reference->space->arena;
  int turns = 0;
  for (int line = 0; line < LINES && turns < 3; line++) {
    double last = NAN;
    int stride = line < SHORT_LINES ? 1 : LONG_STRIDE;
    turns = 0;
    for (int step = -STEPS; step <= STEPS; step++) {
      vc_arena_mark mark = arena->top;
      vc_rerun rerun = vc_begin_rerun(reference, noise->first_lane, NEAR_ROUNDS + line);
      bool is_fine = rerun.epsilon > 0 && rerun.epsilon <= FLT_EPSILON;
      const vc_expected *run =
          is_fine ? vc_run_on(&rerun, vc_stepped_inputs(&rerun, 0.5, step * stride)) : NULL;
      double value = run ? vc_part_value(&run[result].lanes, 0, place) : NAN;
      vc_arena_rewind(arena, mark);
      if (value != own && value != other)
        return false;
      turns += step > -STEPS && value != last;
      last = value;
    }
  }
  return turns >= 3;
}
