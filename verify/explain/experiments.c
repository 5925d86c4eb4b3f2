#include "verify/explain/experiments.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "verify/case/case_id.h"

static bool conclude(vc_failure *failure, const char *headline, const char *format, ...)
    VC_PRINTF(3, 4);
static bool conclude(vc_failure *failure, const char *headline, const char *format, ...) {
  snprintf(failure->headline, sizeof failure->headline, "%s", headline);
  vc_writer writer = VC_WRITER(failure->finding);
  va_list values;
  va_start(values, format);
  vc_put_list(&writer, format, values);
  va_end(values);
  return true;
}

/* vmap's wrong output as it was returned, in memory that running the subject will not disturb. */
static vc_array wrong_output(vc_executor *executor, vc_verdict verdict) {
  int index = executor->mismatch.result;
  vc_array output;
  if (verdict == VC_FAIL_SHAPE) {
    const vc_array *returned = &executor->outcome.outputs[index].array;
    int64_t count = vc_array_init(&output, NULL, returned->dtype, vc_array_shape(returned));
    output.data = vc_take(&executor->space, count, vc_dtype_size(output.dtype));
    vc_array_copy(&output, returned);
    return output;
  }
  const vc_lanes *actual = &executor->actual[index];
  output = actual->first;
  vc_array_insert_axis(
      &output, vc_out_dim(&executor->tried.batch, &executor->tried.arrangement, 0, output.rank),
      actual->count, actual->elements);
  return output;
}

static bool is_right_with_batch_first(vc_executor *executor, int index, const vc_array *candidate) {
  const vc_array *lane = &executor->loop.results[index].lanes.first;
  int64_t size = executor->tried.batch.sizes[0];
  if (candidate->dtype != lane->dtype || candidate->shape[0] != size ||
      !vc_ints_equal((vc_ints){candidate->shape + 1, candidate->rank - 1}, vc_array_shape(lane)))
    return false;
  vc_lanes lanes;
  vc_lanes_init(&executor->space, &lanes, lane->dtype, vc_array_shape(lane), size);
  vc_gather_lanes(&executor->tried.batch, candidate, &lanes);
  vc_comparison comparison = {.rounding = &executor->rounding};
  return vc_lanes_agree(&comparison, index, &lanes) && comparison.has_evidence;
}

/* A rule that claims the wrong position has that axis moved to the out-dim. This undoes each claim
 * that it could have made, and looks for the batch at each other position. */
static bool batch_is_misplaced(vc_executor *executor, vc_failure *failure) {
  int index = executor->mismatch.result;
  if (executor->tried.batch.level_count > 1 || index < 0 || index >= executor->loop.output_count)
    return false;
  vc_array output = wrong_output(executor, failure->verdict);
  int rank = executor->loop.results[index].lanes.first.rank;
  if (output.rank != rank + 1 || vc_array_count(&output) == 0)
    return false;
  int out_dim = vc_out_dim(&executor->tried.batch, &executor->tried.arrangement, 0, rank);
  for (int shift = 0; shift <= rank; shift++) {
    int claimed = (out_dim + shift) % (rank + 1);
    for (int position = 0; position <= rank; position++) {
      vc_array candidate = output;
      vc_array_move_axis(&candidate, out_dim, claimed);
      vc_array_move_axis(&candidate, position, 0);
      if (position != claimed && is_right_with_batch_first(executor, index, &candidate))
        return conclude(failure, "the batch axis is misplaced",
                        "the values are right, at position %d instead of %d", position, claimed);
    }
  }
  return false;
}

static bool poison_spreads(vc_executor *executor, vc_failure *failure) {
  const vc_batch *batch = &executor->tried.batch;
  vc_poison poison = batch->poison;
  int64_t lane = vc_loop_lane(&executor->loop, batch, executor->mismatch.lane);
  if (!poison.kind || vc_feels_poison(&executor->loop, batch, lane))
    return false;
  return conclude(failure, "lanes affect each other",
                  "putting %s in lane %" PRId64 " changes lane %" PRId64,
                  vc_poison_name(poison.kind), poison.lane, executor->mismatch.lane);
}

/* Each element is near the loop's, by its own size or by that of the ordinary ones. */
static bool values_are_close(vc_executor *executor, vc_failure *failure) {
  vc_mismatch wrong = executor->mismatch;
  vc_rounding *rounding = &executor->rounding;
  const vc_lanes *expected = &executor->loop.results[wrong.result].lanes;
  const vc_lanes *actual = &executor->actual[wrong.result];
  if (executor->tried.batch.poison.kind || vc_dtype_is_discrete(expected->first.dtype))
    return false;
  vc_place_in_loop at = {.result = wrong.result};
  for (int64_t lane = 0; lane < actual->count; lane++) {
    at.lane = vc_loop_lane(&executor->loop, &executor->tried.batch, lane);
    for (at.part = 0; at.part < vc_part_count(expected); at.part++)
      if (!vc_is_near(rounding, at, vc_part_value(actual, lane, at.part)))
        return false;
  }
  at = (vc_place_in_loop){
      wrong.result, vc_loop_lane(&executor->loop, &executor->tried.batch, wrong.lane), wrong.part};
  double difference =
      vc_part_value(actual, wrong.lane, at.part) - vc_part_value(expected, at.lane, at.part);
  return conclude(failure, "precision is lost",
                  "the values are close: one is off by %.2g, where rounding allows %.2g",
                  fabs(difference), vc_allowed_difference(rounding, at));
}

/* Which of the loop's lanes one of vmap's is, or -1. */
static int64_t source_of_lane(vc_executor *executor, int64_t lane) {
  int index = executor->mismatch.result;
  for (int64_t other = 0; other < executor->loop.results[index].lanes.count; other++)
    if (vc_compare_lane(&(vc_comparison){.rounding = &executor->rounding}, index,
                        &executor->actual[index], lane, other) < 0)
      return other;
  return -1;
}

static bool lanes_are_reordered(vc_executor *executor, vc_failure *failure) {
  const vc_lanes *actual = &executor->actual[executor->mismatch.result];
  /* Discrete lanes are too often alike by chance. */
  if (executor->tried.batch.poison.kind || actual->count > VC_LONG_BATCH ||
      vc_dtype_is_discrete(actual->first.dtype))
    return false;
  for (int64_t lane = 0; lane < actual->count; lane++)
    if (source_of_lane(executor, lane) < 0)
      return false;
  return conclude(failure, "lanes are reordered or repeated",
                  "lane %" PRId64 " holds the result of lane %" PRId64, executor->mismatch.lane,
                  source_of_lane(executor, executor->mismatch.lane));
}

static bool copies_pass(vc_executor *executor, vc_failure *failure) {
  vc_case copies = executor->tried;
  /* What fails only on whole numbers needs a tie, which copies could lack by chance. */
  if (copies.batch.poison.kind || copies.batch.whole_numbers ||
      copies.batch.sample->collective_lanes || vc_lane_total(&copies.batch) < 2)
    return false;
  copies.batch.equal_lanes = vc_batched_anywhere(&copies.batch);
  return vc_execute_case(executor, &copies) == VC_PASS_COMPARED &&
         conclude(failure, "lanes affect each other",
                  "fails when the lanes differ; passes when they are copies");
}

/* In a long lane, a mean over the wrong elements is close too. Copies of such a lane have too many
 * elements to be spared a loss of precision by luck. */
static bool precision_is_lost(vc_executor *executor, vc_failure *failure) {
  enum { LONG_LANE = 1024 };
  if (!values_are_close(executor, failure))
    return false;
  if (executor->actual[executor->mismatch.result].elements > LONG_LANE)
    copies_pass(executor, failure);
  return true;
}

/* Small whole numbers are so often equal that a wrong explanation could fit them. False if the
 * case no longer fails either way. */
static bool prefer_fractions(vc_executor *executor, vc_verdict verdict) {
  vc_case shown = executor->tried;
  if (!shown.batch.whole_numbers)
    return true;
  vc_case fractional = shown;
  fractional.batch.whole_numbers = false;
  return vc_execute_case(executor, &fractional) == verdict ||
         vc_execute_case(executor, &shown) == verdict;
}

void vc_find_out(vc_executor *executor, vc_failure *failure) {
  /* The experiments judge by rounding, which is not what found this failure. */
  if (failure->verdict == VC_FAIL_VALUES && executor->tried.batch.sample->has_own_comparison) {
    conclude(failure, vc_verdict_headline(failure->verdict),
             "the given comparison rejects the results");
    return;
  }
  static bool (*const experiments[])(vc_executor *, vc_failure *) = {
      poison_spreads,     precision_is_lost, lanes_are_reordered,
      batch_is_misplaced, copies_pass,       NULL};
  if ((failure->verdict != VC_FAIL_VALUES && failure->verdict != VC_FAIL_SHAPE) ||
      !vc_batched_anywhere(&executor->tried.batch) || !prefer_fractions(executor, failure->verdict))
    return;
  if (failure->verdict == VC_FAIL_SHAPE)
    batch_is_misplaced(executor, failure);
  for (int i = 0; failure->verdict == VC_FAIL_VALUES && experiments[i]; i++)
    if (experiments[i](executor, failure))
      return;
}
