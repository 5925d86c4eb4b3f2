#include "verify/execute/compare.h"

#include <math.h>
#include <string.h>

#include "base/common.h"
#include "verify/execute/domain.h"

int vc_out_dim(const vc_batch *batch, const vc_arrangement *arrangement, int level, int rank) {
  return (int)vc_smaller(arrangement->out_dims[level], rank + batch->level_count - 1 - level);
}

void vc_expected_physical(const vc_case *tried, const vc_array *lane, vc_array *physical) {
  *physical = *lane;
  for (int level = tried->batch.level_count - 1; level >= 0; level--)
    vc_array_insert_axis(physical,
                         vc_out_dim(&tried->batch, &tried->arrangement, level, lane->rank),
                         tried->batch.sizes[level], 0);
}

void vc_bring_lanes_forward(const vc_case *tried, vc_array *physical) {
  int rank = physical->rank - tried->batch.level_count;
  for (int level = 0; level < tried->batch.level_count; level++)
    vc_array_move_axis(physical,
                       level + vc_out_dim(&tried->batch, &tried->arrangement, level, rank), level);
}

void vc_gather_lanes(const vc_batch *batch, const vc_array *by_lane, const vc_lanes *lanes) {
  int64_t shape[VC_MAX_RANK];
  for (int axis = 0; axis < by_lane->rank; axis++)
    shape[axis] = axis < batch->level_count ? batch->sizes[axis] : by_lane->shape[axis];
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
  const vc_batch *batch = rounding->reference.batch;
  vc_poison poison = batch->poison;
  if (batch->special.kind && !batch->sample->is_exact)
    return WHERE_FINITE;
  if (poison.kind == VC_POISON_NONE || poison.kind >= VC_POISON_MINUS_ONE ||
      rounding->reference.batch->sample->is_exact)
    return IN_FULL;
  if (!vc_feels_poison(rounding->reference.loop, batch, loop_lane))
    return IN_FULL;
  if (batch->sample->inputs[poison.input].domain.words & VC_DOMAIN_FORMED)
    return NOT_AT_ALL;
  if (poison.lane == VC_EVERY_LANE)
    return poison.kind == VC_POISON_NAN ? FINITE_OR_NOT : WHERE_FINITE;
  bool leaves_domain = !vc_is_free(&batch->sample->inputs[poison.input]) &&
                       (poison.kind == VC_POISON_ZERO || poison.kind == VC_POISON_NEGATED);
  return leaves_domain ? NOT_AT_ALL : WHERE_FINITE;
}

bool vc_is_judged_in_full(const vc_rounding *rounding, int64_t loop_lane) {
  return judging_of(rounding, loop_lane) == IN_FULL;
}

/* For an expected value that is not finite. */
static bool stands_for(double expected, double actual, judging how) {
  return expected == actual || (isnan(expected) && isnan(actual)) || how == WHERE_FINITE ||
         (how == FINITE_OR_NOT && !isfinite(actual));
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

/* NaN equals NaN whatever made either, so only a finite value that is judged is evidence. */
static bool holds_evidence(const vc_expected *expected, int64_t loop_lane) {
  const vc_lanes *lanes = &expected->lanes;
  const double *leeway = expected->leeway ? expected->leeway + loop_lane * lanes->elements : NULL;
  for (int64_t i = 0, parts = vc_part_count(lanes); i < parts; i++)
    if (isfinite(vc_part_value(lanes, loop_lane, i)) &&
        !(leeway && isinf(leeway[i * lanes->elements / parts])))
      return true;
  return false;
}

static int64_t first_past_rounding(vc_comparison *comparison, vc_place_in_loop at, int64_t end,
                                   const char *actual, judging how) {
  const vc_lanes *expected = &comparison->rounding->reference.loop->results[at.result].lanes;
  const char *wanted = vc_part_at(expected, at.lane, at.part);
  vc_dtype dtype = vc_part_dtype(expected);
  size_t size = vc_dtype_size(dtype);
  bool discrete = vc_dtype_is_discrete(dtype);
  /* Most differences are in the last place, which needs no further look. */
  double close =
      comparison->rounding->reference.batch->sample->is_exact ? 0 : vc_last_places(dtype);
  for (; at.part < end; at.part++, wanted += size, actual += size) {
    double a = vc_load_real(wanted, dtype);
    double b = vc_load_real(actual, dtype);
    vc_difference difference = VC_ROUNDED;
    if (!isfinite(a) && stands_for(a, b, how))
      continue;
    if (discrete ? vc_load_int(wanted, dtype) != vc_load_int(actual, dtype)
                 : !(isfinite(a) && fabs(a - b) <= close * fabs(a)))
      difference = vc_judge_difference(comparison->rounding, at, b);
    if (difference == VC_WRONG)
      return at.part;
    comparison->has_evidence |= difference == VC_ROUNDED;
    comparison->has_excuses |= difference == VC_EXCUSED;
  }
  return -1;
}

/* The same for a whole lane of f32, of which only the blocks that need it get a closer look. */
static int64_t first_float_past_rounding(vc_comparison *comparison, vc_place_in_loop at,
                                         int64_t count, const float *actual, judging how) {
  for (; at.part < count; at.part += VC_ROUNDING_BLOCK) {
    int64_t rounded =
        vc_count_plainly_rounded(comparison->rounding, at, actual + at.part, count - at.part);
    comparison->has_evidence |= rounded > 0;
    at.part += rounded;
    int64_t end = vc_smaller(at.part + VC_ROUNDING_BLOCK, count);
    int64_t wrong = first_past_rounding(comparison, at, end, (const char *)(actual + at.part), how);
    if (wrong >= 0)
      return wrong;
  }
  return -1;
}

bool vc_part_agrees(vc_comparison *comparison, vc_place_in_loop at, const char *actual) {
  judging how = judging_of(comparison->rounding, at.lane);
  return how == NOT_AT_ALL || first_past_rounding(comparison, at, at.part + 1, actual, how) < 0;
}

int64_t vc_compare_lane(vc_comparison *comparison, int result, const vc_lanes *actual, int64_t lane,
                        int64_t loop_lane) {
  const vc_expected *expected = &comparison->rounding->reference.loop->results[result];
  const char *got = vc_lane_data(actual, lane);
  bool is_same = memcmp(vc_lane_data(&expected->lanes, loop_lane), got, actual->lane_bytes) == 0;
  if (is_same || expected->leeway) {
    comparison->has_evidence = comparison->has_evidence || holds_evidence(expected, loop_lane);
    return is_same ? -1 : first_past_leeway(expected, actual, lane, loop_lane);
  }
  judging how = judging_of(comparison->rounding, loop_lane);
  /* Lanes may be summed before an infinite factor or after it: (2 - 1) / 0, or 2 / 0 - 1 / 0. */
  if (how == IN_FULL && expected->summed_like)
    how = FINITE_OR_NOT;
  if (how == NOT_AT_ALL)
    return -1;
  vc_place_in_loop at = {result, loop_lane, 0};
  int64_t count = vc_part_count(actual);
  if (vc_part_dtype(actual) == VC_F32)
    return first_float_past_rounding(comparison, at, count, (const float *)got, how);
  return first_past_rounding(comparison, at, count, got, how);
}

/* A long batch's lane that repeats an earlier one, bit for bit, has been judged already. */
static bool repeats_earlier_lane(const vc_rounding *rounding, const vc_lanes *actual,
                                 int64_t lane) {
  int64_t period = rounding->reference.loop->lanes[0];
  return rounding->reference.batch->level_count == 1 && lane >= period &&
         memcmp(vc_lane_data(actual, lane), vc_lane_data(actual, lane - period),
                actual->lane_bytes) == 0;
}

bool vc_lanes_agree(vc_comparison *comparison, int result, const vc_lanes *actual) {
  const vc_rounding *rounding = comparison->rounding;
  const vc_loop_outcome *loop = rounding->reference.loop;
  for (int64_t lane = 0; lane < actual->count; lane++) {
    if (repeats_earlier_lane(rounding, actual, lane))
      continue;
    int64_t part = vc_compare_lane(comparison, result, actual, lane,
                                   vc_loop_lane(loop, rounding->reference.batch, lane));
    if (part >= 0) {
      comparison->mismatch = (vc_mismatch){result, lane, part};
      return false;
    }
  }
  return true;
}

bool vc_subject_agrees(vc_comparison *comparison, const vc_lanes *actual) {
  const vc_rounding *rounding = comparison->rounding;
  const vc_loop_outcome *loop = rounding->reference.loop;
  const vc_subject *subject = rounding->reference.subject;
  int count = loop->output_count;
  vc_array *arrays = vc_take(rounding->reference.space, 2 * (int64_t)count, sizeof *arrays);
  for (int64_t lane = 0; count > 0 && lane < actual->count; lane++) {
    int64_t loop_lane = vc_loop_lane(loop, rounding->reference.batch, lane);
    bool is_new = false;
    for (int i = 0; i < count; i++) {
      arrays[i] = vc_lane_array(&loop->results[i].lanes, loop_lane);
      arrays[count + i] = vc_lane_array(&actual[i], lane);
      is_new = is_new || !repeats_earlier_lane(rounding, &actual[i], lane);
    }
    if (!is_new || judging_of(rounding, loop_lane) != IN_FULL)
      continue;
    for (int i = 0; i < count && !comparison->has_evidence; i++)
      comparison->has_evidence = holds_evidence(&loop->results[i], loop_lane);
    if (subject->agrees(subject->self, arrays, arrays + count, count))
      continue;
    /* The first output that differs at all is the one to show. */
    comparison->mismatch = (vc_mismatch){0, lane, 0};
    for (int i = count - 1; i >= 0; i--)
      if (memcmp(arrays[i].data, arrays[count + i].data, actual[i].lane_bytes) != 0)
        comparison->mismatch.result = i;
    return false;
  }
  return true;
}
