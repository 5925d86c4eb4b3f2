#include "verify/compare.h"

#include <math.h>
#include <string.h>

#include "base/common.h"
#include "verify/domain.h"

int vc_out_dim(const vc_scene *scene, const vc_arrangement *arrangement, int level, int rank) {
  return (int)vc_smaller(arrangement->out_dims[level], rank + scene->level_count - 1 - level);
}

void vc_expected_physical(const vc_case *tried, const vc_array *lane, vc_array *physical) {
  *physical = *lane;
  for (int level = tried->scene.level_count - 1; level >= 0; level--)
    vc_array_insert_axis(physical,
                         vc_out_dim(&tried->scene, &tried->arrangement, level, lane->rank),
                         tried->scene.sizes[level], 0);
}

void vc_bring_lanes_forward(const vc_case *tried, vc_array *physical) {
  int rank = physical->rank - tried->scene.level_count;
  for (int level = 0; level < tried->scene.level_count; level++)
    vc_array_move_axis(physical,
                       level + vc_out_dim(&tried->scene, &tried->arrangement, level, rank), level);
}

void vc_gather_lanes(const vc_scene *scene, const vc_array *by_lane, const vc_lanes *lanes) {
  int64_t shape[VC_MAX_RANK];
  for (int axis = 0; axis < by_lane->rank; axis++)
    shape[axis] = axis < scene->level_count ? scene->sizes[axis] : by_lane->shape[axis];
  vc_array packed;
  vc_array_init(&packed, lanes->first.data, by_lane->dtype, (vc_ints){shape, by_lane->rank});
  vc_array_copy(&packed, by_lane);
}

/* How much of a lane is judged. */
typedef enum {
  IN_FULL,
  FINITE_OR_NOT, /* where the loop's value is not finite, vmap's may be any that is not */
  WHERE_FINITE,  /* where the loop's value is not finite, vmap's may be anything */
  NOT_AT_ALL,    /* the lane is outside the domain, and only its error, if any, counts */
} judging;

static judging judging_of(const vc_rounding *rounding, int64_t loop_lane) {
  const vc_scene *scene = rounding->scene;
  vc_poison poison = scene->poison;
  if (poison.kind == VC_POISON_NONE || poison.kind >= VC_POISON_MINUS_ONE ||
      rounding->subject->exact)
    return IN_FULL;
  if (poison.lane == VC_EVERY_LANE)
    return poison.kind == VC_POISON_NAN ? FINITE_OR_NOT : WHERE_FINITE;
  if (vc_input_lane(rounding->loop, scene, poison.input, loop_lane) != poison.lane)
    return IN_FULL;
  bool leaves_domain = !vc_is_free(&scene->sample->inputs[poison.input]) &&
                       (poison.kind == VC_POISON_ZERO || poison.kind == VC_POISON_NEGATED);
  return leaves_domain ? NOT_AT_ALL : WHERE_FINITE;
}

static bool floats_match(double expected, double actual, judging how) {
  if (expected == actual || (isnan(expected) && isnan(actual)))
    return true;
  return !isfinite(expected) &&
         (how == WHERE_FINITE || (how == FINITE_OR_NOT && !isfinite(actual)));
}

static int64_t first_past_leeway(const vc_expected *expected, const vc_lanes *actual, int64_t lane,
                                 int64_t loop_lane) {
  const double *leeway = expected->leeway + loop_lane * actual->elements;
  for (int64_t i = 0; i < vc_part_count(actual); i++) {
    double allowed = leeway[i * actual->elements / vc_part_count(actual)];
    double difference =
        vc_part_value(&expected->lanes, loop_lane, i) - vc_part_value(actual, lane, i);
    if (!isinf(allowed) && !(fabs(difference) <= allowed))
      return i;
  }
  return -1;
}

bool vc_has_values_to_judge(const vc_expected *expected, const vc_lanes *actual) {
  int64_t count = actual->count > 0 ? expected->lanes.count * expected->lanes.elements : 0;
  for (int64_t i = 0; i < count; i++)
    if (!expected->leeway || !isinf(expected->leeway[i]))
      return true;
  return false;
}

int64_t vc_compare_lane(vc_rounding *rounding, int result, const vc_lanes *actual, int64_t lane,
                        int64_t loop_lane) {
  const vc_lanes *expected = &rounding->loop->results[result].lanes;
  const char *wanted = vc_lane_data(expected, loop_lane);
  const char *got = vc_lane_data(actual, lane);
  if (memcmp(wanted, got, expected->lane_bytes) == 0)
    return -1;
  if (rounding->loop->results[result].leeway)
    return first_past_leeway(&rounding->loop->results[result], actual, lane, loop_lane);
  judging how = judging_of(rounding, loop_lane);
  /* Lanes may be summed before an infinite factor or after it: (2 - 1) / 0, or 2 / 0 - 1 / 0. */
  if (how == IN_FULL && rounding->loop->results[result].summed_like)
    how = FINITE_OR_NOT;
  vc_dtype dtype = vc_part_dtype(expected);
  size_t size = vc_dtype_size(dtype);
  bool discrete = vc_dtype_is_discrete(dtype);
  double allowed = vc_allowed_difference(rounding, result, loop_lane);
  for (int64_t i = 0, parts = vc_part_count(expected); how != NOT_AT_ALL && i < parts;
       i++, wanted += size, got += size) {
    double a = vc_load_real(wanted, dtype);
    double b = vc_load_real(got, dtype);
    bool same = discrete ? vc_load_int(wanted, dtype) == vc_load_int(got, dtype)
                         : fabs(a - b) <= allowed || floats_match(a, b, how);
    if (!same && !vc_is_rounding(rounding, result, loop_lane, i, b))
      return i;
  }
  return -1;
}

/* A long batch's lane that repeats an earlier one, bit for bit, has been judged already. */
static bool repeats_earlier_lane(const vc_rounding *rounding, const vc_lanes *actual,
                                 int64_t lane) {
  int64_t period = rounding->loop->lanes[0];
  return rounding->scene->level_count == 1 && lane >= period &&
         memcmp(vc_lane_data(actual, lane), vc_lane_data(actual, lane - period),
                actual->lane_bytes) == 0;
}

bool vc_lanes_agree(vc_rounding *rounding, int result, const vc_lanes *actual, vc_mismatch *first) {
  const vc_loop_outcome *loop = rounding->loop;
  for (int64_t lane = 0; lane < actual->count; lane++) {
    if (repeats_earlier_lane(rounding, actual, lane))
      continue;
    int64_t part =
        vc_compare_lane(rounding, result, actual, lane, vc_loop_lane(loop, rounding->scene, lane));
    if (part >= 0) {
      *first = (vc_mismatch){result, lane, part};
      return false;
    }
  }
  return true;
}

bool vc_subject_agrees(vc_rounding *rounding, const vc_lanes *actual, vc_mismatch *first) {
  const vc_loop_outcome *loop = rounding->loop;
  const vc_subject *subject = rounding->subject;
  int count = loop->output_count;
  vc_array *arrays = vc_take(rounding->space, 2 * (int64_t)count, sizeof *arrays);
  for (int64_t lane = 0; count > 0 && lane < actual->count; lane++) {
    int64_t loop_lane = vc_loop_lane(loop, rounding->scene, lane);
    bool is_new = false;
    for (int i = 0; i < count; i++) {
      arrays[i] = vc_lane_array(&loop->results[i].lanes, loop_lane);
      arrays[count + i] = vc_lane_array(&actual[i], lane);
      is_new = is_new || !repeats_earlier_lane(rounding, &actual[i], lane);
    }
    if (!is_new || judging_of(rounding, loop_lane) != IN_FULL ||
        subject->agrees(subject->self, arrays, arrays + count, count))
      continue;
    /* The first output that differs at all is the one to show. */
    *first = (vc_mismatch){0, lane, 0};
    for (int i = count - 1; i >= 0; i--)
      if (memcmp(arrays[i].data, arrays[count + i].data, actual[i].lane_bytes) != 0)
        first->result = i;
    return false;
  }
  return true;
}
