#include "verify/noise.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "base/common.h"
#include "verify/nudge.h"
#include "verify/random.h"

enum {
  HIGHER_PRECISION_ROUND = 1,
  NEAR_ROUNDS = 24, /* one nudge can miss by luck what a sum is sensitive to; this many do not */
  STEP_SIZES = 5,
  ROUNDS = NEAR_ROUNDS + 2 * STEP_SIZES,
  GAP = 8,     /* a result this many times the next smaller one dwarfs it */
  NUDGING = 2, /* the first word of a random stream's name; data.c has the others */
};

static void *take_zeros(vc_workspace *space, int64_t count, size_t item_size) {
  return memset(vc_take(space, count, item_size), 0, (size_t)count * item_size);
}

static bool sums_over_lanes(const vc_loop_outcome *loop) {
  for (int i = 0; i < loop->result_count; i++)
    if (loop->results[i].summed_like)
      return true;
  return false;
}

vc_noise *vc_noise_of_lane(const vc_reference *reference, vc_noise **all, int64_t lane) {
  const vc_loop_outcome *loop = reference->loop;
  int64_t lanes = loop->lanes[0] * loop->lanes[1];
  int64_t together = sums_over_lanes(loop) ? lanes : 1;
  if (!*all)
    *all = take_zeros(reference->space, lanes / together, sizeof **all);
  vc_noise *noise = &(*all)[lane / together];
  if (!noise->ordinary_sizes)
    *noise = (vc_noise){.first_lane = lane - lane % together,
                        .lane_count = together,
                        .ordinary_sizes =
                            take_zeros(reference->space, loop->result_count, sizeof(double))};
  return noise;
}

static vc_lanes some_lanes(const vc_lanes *lanes, int64_t first, int64_t count) {
  vc_lanes some = *lanes;
  some.first.data = vc_lane_data(lanes, first);
  some.count = count;
  return some;
}

static vc_lanes measured_lanes(const vc_reference *reference, const vc_noise *noise, int result) {
  return some_lanes(&reference->loop->results[result].lanes, noise->first_lane, noise->lane_count);
}

/* The largest finite magnitude below a bound, and the least one at or above it. */
typedef struct {
  double below, above;
} neighbours;

static neighbours neighbours_of(const vc_lanes *lanes, double bound) {
  neighbours found = {0, INFINITY};
  for (int64_t i = 0, count = lanes->count * vc_part_count(lanes); i < count; i++) {
    double magnitude = fabs(vc_part_value(lanes, 0, i));
    found.below = magnitude < bound && magnitude > found.below ? magnitude : found.below;
    found.above = magnitude >= bound && magnitude < found.above ? magnitude : found.above;
  }
  return found;
}

/* Climbs from the least magnitude, or from 1, until there is a gap. */
static double ordinary_size(const vc_lanes *lanes) {
  double least = neighbours_of(lanes, DBL_TRUE_MIN).above;
  if (isinf(least))
    return 1;
  neighbours found = neighbours_of(lanes, GAP * GAP * fmax(least, 1));
  while (found.above < GAP * found.below)
    found = neighbours_of(lanes, GAP * found.above);
  return isinf(found.above) ? found.below : fmax(found.below, 1);
}

double vc_ordinary_size(const vc_reference *reference, vc_noise *noise, int result) {
  if (noise->ordinary_sizes[result] == 0) {
    vc_lanes lanes = measured_lanes(reference, noise, result);
    noise->ordinary_sizes[result] = ordinary_size(&lanes);
  }
  return noise->ordinary_sizes[result];
}

vc_element_noise vc_noise_in(const vc_reference *reference, const vc_noise *noise, int result,
                             int64_t lane, int64_t element) {
  int64_t lane_start = (lane - noise->first_lane) * reference->loop->results[result].lanes.elements;
  return noise->elements ? noise->elements[result][lane_start + element] : (vc_element_noise){0};
}

/* One round of measuring. */
typedef struct {
  const vc_reference *reference;
  vc_noise *noise;
  int number;
  vc_scene scene;   /* of the measured lanes alone */
  vc_lanes *inputs; /* theirs */
  double margin;    /* that of the coarsest input */
  double epsilon;   /* likewise */
} measuring;

static measuring begin_round(const vc_reference *reference, vc_noise *noise) {
  const vc_scene *scene = reference->scene;
  int count = scene->sample->input_count;
  measuring round = {reference,
                     noise,
                     noise->rounds++,
                     *scene,
                     vc_take(reference->space, count, sizeof(vc_lanes)),
                     vc_rounding_margin(VC_F64),
                     0};
  bool alone = !sums_over_lanes(reference->loop);
  if (alone)
    round.scene = (vc_scene){.sample = scene->sample,
                             .level_count = 1,
                             .sizes = {1},
                             .on_reference = scene->on_reference};
  for (int i = 0; i < count; i++) {
    const vc_lanes *input = &reference->inputs[i];
    int64_t lane = vc_input_lane(reference->loop, scene, i, noise->first_lane);
    round.inputs[i] = alone ? some_lanes(input, lane, 1) : *input;
    round.margin = fmin(round.margin, vc_rounding_margin(input->first.dtype));
    round.epsilon = fmax(round.epsilon, vc_dtype_table[input->first.dtype].epsilon);
  }
  return round;
}

/* The results, or NULL if the call fails on these inputs or gives other shapes. */
static const vc_expected *run(const measuring *round, const vc_scene *scene,
                              const vc_lanes *inputs) {
  const vc_reference *reference = round->reference;
  vc_loop_outcome other;
  vc_run_loop(reference->space, reference->subject, scene, inputs, NULL, &other);
  if (!vc_has_results(&other) || other.result_count != reference->loop->result_count)
    return NULL;
  for (int i = 0; i < other.result_count; i++)
    if (vc_part_count(&other.results[i].lanes) != vc_part_count(&reference->loop->results[i].lanes))
      return NULL;
  return other.results;
}

static const vc_expected *run_in_higher_precision(const measuring *round, const vc_lanes *inputs) {
  vc_workspace *space = round->reference->space;
  vc_scene scene = round->scene;
  vc_sample *sample = vc_sample_copy(space, scene.sample);
  vc_lanes *wide = vc_take(space, sample->input_count, sizeof *wide);
  bool widened = false;
  for (int i = 0; i < sample->input_count; i++) {
    vc_dtype dtype = vc_wider_than(sample->inputs[i].dtype);
    wide[i] = inputs[i];
    if (dtype == sample->inputs[i].dtype ||
        !vc_dtype_in(dtype, round->reference->subject->wider_floats))
      continue;
    sample->inputs[i].dtype = dtype;
    wide[i] = vc_converted(space, &inputs[i], dtype);
    widened = true;
  }
  scene.sample = sample;
  return widened ? run(round, &scene, wide) : NULL;
}

/* The steps of the far rounds, relative to a value, are these powers of epsilon, up to 1/16. */
static double step_size(const measuring *round, double epsilon) {
  static const double powers[STEP_SIZES] = {5.0 / 6, 2.0 / 3, 1.0 / 2, 1.0 / 3, 0};
  return fmin(pow(epsilon, powers[round->number % STEP_SIZES]), 1.0 / 16);
}

/* Among many values that cancel, some give exactly zero under every small nudge, and an infinity
 * would seem to be no matter of rounding. So the last nudges are larger, and count for less. */
static double nudge_factor(const measuring *round) {
  return round->number >= NEAR_ROUNDS - 4 ? 8 : 1;
}

/* The round's inputs, nudged if `steps` is 0, and otherwise that far along the round's line. */
static const vc_lanes *moved_inputs(const measuring *round, int steps) {
  const vc_reference *reference = round->reference;
  const vc_sample *sample = round->scene.sample;
  vc_lanes *moved = vc_take(reference->space, sample->input_count, sizeof *moved);
  for (int i = 0; i < sample->input_count; i++) {
    const vc_lanes *input = &round->inputs[i];
    vc_dtype dtype = input->first.dtype;
    moved[i] = *input;
    if (vc_dtype_is_discrete(dtype))
      continue;
    vc_random random =
        vc_random_stream(reference->seed, NUDGING, (uint32_t)i, (uint32_t)round->number);
    uint64_t key = vc_random_bits(&random) << 1 | (round->number % 2);
    /* A finer input makes up for the smaller margin of a coarser one. */
    double margin = vc_rounding_margin(dtype);
    double units = margin < vc_rounding_margin(VC_F64) ? 0.75 : 2.5 * margin / round->margin;
    moved[i] = steps ? vc_stepped(reference->space, input,
                                  step_size(round, vc_dtype_table[dtype].epsilon), steps, key)
                     : vc_nudged(reference->space, input, units * nudge_factor(round), key);
    if (sample->inputs[i].domain.words & VC_DOMAINS_SYMMETRIC)
      vc_restore_symmetry(&moved[i]);
  }
  return moved;
}

static vc_element_noise *noise_at(const measuring *round, int result, int64_t part) {
  const vc_lanes *lanes = &round->reference->loop->results[result].lanes;
  return &round->noise->elements[result][part >> (vc_part_count(lanes) > lanes->elements)];
}

static double rounded_to(vc_dtype dtype, double value) {
  double room;
  vc_store_real(&room, dtype, value);
  return vc_load_real(&room, dtype);
}

static void absorb_float(vc_element_noise *noise, double own, double other, double margin) {
  if (isfinite(own) && isfinite(other)) {
    double size = margin * fabs(own - other);
    noise->size = size > noise->size ? size : noise->size;
    noise->moves |= margin > 0 && own != other;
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
    vc_lanes own = measured_lanes(round->reference, round->noise, result);
    vc_dtype dtype = vc_part_dtype(&own);
    for (int64_t i = 0, count = own.count * vc_part_count(&own); i < count; i++) {
      vc_element_noise *noise = noise_at(round, result, i);
      double a = vc_part_value(&own, 0, i);
      double b = vc_part_value(&others[result].lanes, 0, i);
      if (vc_dtype_is_discrete(dtype))
        noise->flips |= a != b;
      else /* An infinity is not made finite by a value that its own dtype cannot hold. */
        absorb_float(noise, a, isfinite(a) ? b : rounded_to(dtype, b), margin);
    }
  }
}

/* Notes the weighted sum of several runs as rounding, where it is at most `most_units` of epsilon,
 * and at most half, of the result's size. More than that is a jump in the function, or a constant
 * that depends on the dtype. */
static void absorb_residue(const measuring *round, const vc_expected *const *runs,
                           const double *weights, int run_count, double most_units) {
  for (int k = 0; k < run_count; k++)
    if (!runs[k])
      return;
  for (int result = 0; result < round->reference->loop->result_count; result++) {
    vc_lanes own = measured_lanes(round->reference, round->noise, result);
    if (vc_dtype_is_discrete(own.first.dtype))
      continue;
    double ordinary = fmax(vc_ordinary_size(round->reference, round->noise, result), 1);
    double epsilon = fmax(vc_dtype_table[own.first.dtype].epsilon, round->epsilon);
    double most = fmin(most_units * epsilon, 0.5);
    double margin = fmin(round->margin, vc_rounding_margin(own.first.dtype));
    for (int64_t i = 0, count = own.count * vc_part_count(&own); i < count; i++) {
      vc_element_noise *noise = noise_at(round, result, i);
      double value = vc_part_value(&own, 0, i);
      double sum = 0;
      for (int k = 0; k < run_count; k++)
        sum += weights[k] * vc_part_value(&runs[k][result].lanes, 0, i);
      if (margin * fabs(sum) > noise->size && isfinite(value) &&
          fabs(sum) <= most * fmax(ordinary, fabs(value)))
        noise->size = margin * fabs(sum);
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
  absorb_residue(round, (const vc_expected *[]){narrow, wide}, (double[]){1, -1}, 2, INFINITY);
}

static void measure_nudge(const measuring *round) {
  vc_scene scene = round->scene;
  scene.jitter = 2 + (uint32_t)round->number;
  absorb_movement(round, run(round, &scene, moved_inputs(round, 0)),
                  round->margin / nudge_factor(round));
}

static void measure_error(const measuring *round) {
  const vc_expected *wide = run_in_higher_precision(round, round->inputs);
  const vc_expected *own = own_results(round);
  absorb_error(round, own, wide);
  absorb_movement(round, wide, 0);
  /* A function that casts its inputs back has shown no more than it did before. */
  bool is_wider = wide;
  for (int i = 0; is_wider && i < round->reference->loop->result_count; i++)
    is_wider = vc_dtype_is_discrete(own[i].lanes.first.dtype) ||
               wide[i].lanes.first.dtype != own[i].lanes.first.dtype;
  round->noise->has_higher_precision = is_wider;
}

static void absorb_growth(const measuring *round, const vc_expected *others) {
  for (int result = 0; others && result < round->reference->loop->result_count; result++) {
    vc_lanes own = measured_lanes(round->reference, round->noise, result);
    for (int64_t i = 0, count = own.count * vc_part_count(&own); i < count; i++)
      noise_at(round, result, i)->grows |=
          fabs(vc_part_value(&others[result].lanes, 0, i)) > 4 * fabs(vc_part_value(&own, 0, i));
  }
}

static void measure_far(const measuring *round) {
  const vc_lanes *inputs = moved_inputs(round, 1);
  const vc_expected *near = run(round, &round->scene, inputs);
  absorb_growth(round, near);
  if (near && round->noise->has_higher_precision) {
    absorb_error(round, near, run_in_higher_precision(round, inputs));
  } else if (near) {
    static const double fourth_difference[] = {0.25, -1, 1.5, -1, 0.25};
    const vc_expected *runs[] = {run(round, &round->scene, moved_inputs(round, -2)),
                                 run(round, &round->scene, moved_inputs(round, -1)),
                                 own_results(round), near,
                                 run(round, &round->scene, moved_inputs(round, 2))};
    /* The longer the step, the more kinks it crosses, and the less of a residue is believed. */
    absorb_residue(round, runs, fourth_difference, VC_LENGTH(runs),
                   4 / sqrt(step_size(round, round->epsilon)));
  }
}

void vc_measure_more(const vc_reference *reference, vc_noise *noise) {
  const vc_loop_outcome *loop = reference->loop;
  vc_workspace *space = reference->space;
  if (!noise->elements) {
    noise->elements = vc_take(space, loop->result_count, sizeof(vc_element_noise *));
    for (int i = 0; i < loop->result_count; i++)
      noise->elements[i] = take_zeros(space, noise->lane_count * loop->results[i].lanes.elements,
                                      sizeof(vc_element_noise));
  }
  vc_arena_mark mark = space->arena.top;
  measuring round = begin_round(reference, noise);
  if (round.number == HIGHER_PRECISION_ROUND)
    measure_error(&round);
  else if (round.number < NEAR_ROUNDS)
    measure_nudge(&round);
  else if (round.epsilon > 0)
    measure_far(&round);
  vc_arena_rewind(&space->arena, mark);
  noise->is_complete = noise->rounds == ROUNDS;
}
