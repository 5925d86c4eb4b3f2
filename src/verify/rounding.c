#include "verify/rounding.h"

#include <math.h>
#include <string.h>

#include "verify/data.h"

/* One nudge can miss by luck what a sum is sensitive to. This many do not. */
enum { MOST_ROUNDS = 24 };

struct vc_leeway {
  double *noise;  /* for each lane, the largest of the three measures */
  bool *unstable; /* for each part: a nudge flips it, or makes it infinite */
};

static double largest_finite(const vc_lanes *lanes, int64_t lane) {
  double largest = 0;
  for (int64_t i = 0; i < vc_part_count(lanes); i++) {
    double magnitude = fabs(vc_part_value(lanes, lane, i));
    largest = magnitude > largest && isfinite(magnitude) ? magnitude : largest;
  }
  return largest;
}

/* The plan makes a lane 2^20 times as large. A right rule that goes through logarithms then rounds
 * numbers this large, in steps too coarse for a nudge to show; and a result may be driven into a
 * tail, where no formula keeps its relative accuracy. */
enum { HUGE_LOGARITHM = 14 };

static bool is_huge_lane(const vc_rounding *rounding, int64_t lane) {
  vc_poison poison = rounding->scene->poison;
  return poison.kind == VC_POISON_HUGE &&
         vc_input_lane(rounding->loop, rounding->scene, poison.input, lane) == poison.lane;
}

/* The results give the scale. Inputs count too where nudging them says nothing: if they are
 * integers, which are rounded on the way to a float, or if they have cancelled to zero. */
static double scale_of(const vc_rounding *rounding, const vc_lanes *result, int64_t lane) {
  const vc_scene *scene = rounding->scene;
  double own = largest_finite(result, lane);
  double scale = is_huge_lane(rounding, lane) ? HUGE_LOGARITHM * fmax(own, 1) : own;
  for (int i = 0; i < scene->sample->input_count; i++) {
    const vc_input *input = &scene->sample->inputs[i];
    bool discrete = vc_dtype_is_discrete(input->dtype);
    /* A gradient may be a sum over all the lanes. */
    for (int64_t k = 0; input->sets_scale && k < rounding->inputs[i].count; k++)
      scale = fmax(scale, largest_finite(&rounding->inputs[i], k));
    if ((input->domain.words & VC_DOMAIN_INDEX) || (!discrete && own != 0))
      continue;
    double size =
        largest_finite(&rounding->inputs[i], vc_input_lane(rounding->loop, scene, i, lane));
    /* An integer of fixed dtype may be a key or a seed, whose size says nothing of the results'. */
    scale = fmax(scale, discrete && input->fixed_dtype ? fmin(size, 16 * fmax(own, 1)) : size);
  }
  return scale;
}

static void prepare(vc_rounding *rounding) {
  const vc_loop_outcome *loop = rounding->loop;
  if (rounding->leeways)
    return;
  rounding->leeways = vc_take(rounding->space, loop->result_count, sizeof *rounding->leeways);
  for (int i = 0; i < loop->result_count; i++) {
    const vc_lanes *result = &loop->results[i].lanes;
    struct vc_leeway *leeway = &rounding->leeways[i];
    int64_t parts = result->count * vc_part_count(result);
    leeway->unstable = memset(vc_take(rounding->space, parts, sizeof(bool)), 0, (size_t)parts);
    leeway->noise = vc_take(rounding->space, result->count, sizeof(double));
    double epsilon = fmax(vc_dtype_table[result->first.dtype].epsilon,
                          rounding->scene->sample->coarsest_epsilon);
    for (int64_t lane = 0; lane < result->count; lane++)
      leeway->noise[lane] = epsilon * scale_of(rounding, result, lane);
  }
}

static void absorb_result(struct vc_leeway *leeway, const vc_lanes *result, const vc_lanes *other) {
  int64_t parts = vc_part_count(result);
  bool discrete = vc_dtype_is_discrete(result->first.dtype);
  for (int64_t lane = 0; lane < result->count; lane++) {
    for (int64_t i = 0; i < parts; i++) {
      double a = vc_part_value(result, lane, i);
      double b = vc_part_value(other, lane, i);
      if (discrete ? a != b : !isfinite(a) != !isfinite(b))
        leeway->unstable[lane * parts + i] = true;
      else if (isfinite(a))
        leeway->noise[lane] = fmax(leeway->noise[lane], fabs(a - b));
    }
  }
}

static void absorb(vc_rounding *rounding, const vc_scene *scene, const vc_lanes *inputs) {
  const vc_loop_outcome *loop = rounding->loop;
  vc_loop_outcome other;
  vc_run_loop(rounding->space, rounding->subject, scene, inputs, NULL, &other);
  if (!vc_has_results(&other) || other.result_count != loop->result_count)
    return;
  for (int i = 0; i < loop->result_count; i++)
    if (vc_part_count(&other.results[i].lanes) == vc_part_count(&loop->results[i].lanes))
      absorb_result(&rounding->leeways[i], &loop->results[i].lanes, &other.results[i].lanes);
}

static vc_dtype wider_than(vc_dtype dtype) {
  if (dtype == VC_F16 || dtype == VC_BF16)
    return VC_F32;
  return dtype == VC_F32 ? VC_F64 : dtype == VC_C64 ? VC_C128 : dtype;
}

static void measure_in_higher_precision(vc_rounding *rounding) {
  vc_scene scene = *rounding->scene;
  vc_sample *sample = vc_sample_copy(rounding->space, scene.sample);
  vc_lanes *inputs = vc_take(rounding->space, sample->input_count, sizeof *inputs);
  bool widened = false;
  for (int i = 0; i < sample->input_count; i++) {
    const vc_lanes *narrow = &rounding->inputs[i];
    vc_input *input = &sample->inputs[i];
    input->dtype = wider_than(input->dtype);
    widened = widened || input->dtype != narrow->first.dtype;
    vc_lanes_init(rounding->space, &inputs[i], input->dtype, vc_input_shape(input), narrow->count);
    for (int64_t lane = 0; lane < narrow->count; lane++) {
      vc_array from = vc_lane_array(narrow, lane);
      vc_array to = vc_lane_array(&inputs[i], lane);
      vc_array_copy(&to, &from);
    }
  }
  scene.sample = sample;
  if (widened && rounding->subject->takes_wider_floats)
    absorb(rounding, &scene, inputs);
}

static void measure_more(vc_rounding *rounding) {
  vc_arena_mark mark = rounding->space->arena.top;
  int round = rounding->rounds++;
  if (round == 1)
    measure_in_higher_precision(rounding);
  else
    absorb(rounding, rounding->scene,
           vc_nudge_inputs(rounding->space, rounding->scene->sample, rounding->inputs,
                           rounding->seed, round));
  vc_arena_rewind(&rounding->space->arena, mark);
}

double vc_allowed_difference(vc_rounding *rounding, int result, int64_t lane) {
  if (rounding->subject->exact)
    return 0;
  prepare(rounding);
  return VC_ROUNDING_FACTOR * rounding->leeways[result].noise[lane];
}

bool vc_is_rounding(vc_rounding *rounding, int result, int64_t lane, int64_t part, double actual) {
  if (rounding->subject->exact)
    return false;
  const vc_lanes *expected = &rounding->loop->results[result].lanes;
  double difference = fabs(actual - vc_part_value(expected, lane, part));
  bool discrete = vc_dtype_is_discrete(expected->first.dtype);
  for (;; measure_more(rounding)) {
    double allowed = vc_allowed_difference(rounding, result, lane);
    if ((!discrete && difference <= allowed) ||
        rounding->leeways[result].unstable[lane * vc_part_count(expected) + part])
      return true;
    if (rounding->rounds == MOST_ROUNDS)
      return false;
  }
}
