#include "verify/explain/experiments.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "verify/case/case_id.h"
#include "verify/case/size.h"
#include "verify/explain/explain.h"

/* The case to explain, and what has been concluded. */
typedef struct {
  vc_executor *executor;
  vc_case shown;
  vc_failure *failure;
} inquiry;

static bool conclude(const inquiry *q, const char *headline, const char *finding) {
  snprintf(q->failure->headline, sizeof q->failure->headline, "%s", headline);
  vc_writer writer = VC_WRITER(q->failure->finding);
  vc_put_text(&writer, finding);
  return true;
}

/* Says something of the results of the executor's latest case, or gives the empty text. */
typedef vc_phrase observation(vc_executor *executor, vc_verdict verdict);

/* Among few values, and whole ones above all, a wrong explanation often fits by chance. So one must
 * fit each time that the case fails on other values too, and at least once. */
static bool holds_on_other_values(const inquiry *q, observation *observe, const char *said) {
  enum { DRAWS = 8 };
  vc_case other = q->shown;
  other.batch.whole_numbers = false;
  bool holds = false;
  uint32_t draws = vc_size_of_batch(&other.batch, 0) < VC_MIB / 16 ? DRAWS : 1;
  for (other.batch.draw = 1; other.batch.draw <= draws; other.batch.draw++) {
    if (vc_execute_case(q->executor, &other) != q->failure->verdict)
      continue;
    if (strcmp(observe(q->executor, q->failure->verdict).text, said) != 0)
      return false;
    holds = true;
  }
  return holds;
}

static bool try_observation(const inquiry *q, observation *observe, const char *headline) {
  vc_phrase said = observe(q->executor, q->failure->verdict);
  return said.text[0] && holds_on_other_values(q, observe, said.text) &&
         conclude(q, headline, said.text);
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
static vc_phrase find_batch_axis(vc_executor *executor, vc_verdict verdict) {
  int index = executor->mismatch.result;
  if (executor->tried.batch.level_count > 1 || index < 0 || index >= executor->loop.output_count)
    return (vc_phrase){""};
  vc_array output = wrong_output(executor, verdict);
  int rank = executor->loop.results[index].lanes.first.rank;
  if (output.rank != rank + 1 || vc_array_count(&output) == 0)
    return (vc_phrase){""};
  int out_dim = vc_out_dim(&executor->tried.batch, &executor->tried.arrangement, 0, rank);
  for (int shift = 0; shift <= rank; shift++) {
    int claimed = (out_dim + shift) % (rank + 1);
    for (int position = 0; position <= rank; position++) {
      vc_array candidate = output;
      vc_array_move_axis(&candidate, out_dim, claimed);
      vc_array_move_axis(&candidate, position, 0);
      if (position != claimed && is_right_with_batch_first(executor, index, &candidate))
        return shift ? vc_spell("the values are right, if a batch axis at position %d was taken to "
                                "be at %d",
                                position, claimed)
                     : vc_spell("the values are right, at position %d instead of %d", position,
                                claimed);
    }
  }
  return (vc_phrase){""};
}

static bool batch_is_misplaced(const inquiry *q) {
  return try_observation(q, find_batch_axis, "the batch axis is misplaced");
}

/* Which of the loop's lanes one of vmap's is, or -1. */
static int64_t source_of_lane(vc_executor *executor, int64_t lane) {
  int index = executor->mismatch.result;
  for (int64_t other = 0; other < executor->actual[index].count; other++)
    if (vc_compare_lane(&(vc_comparison){.rounding = &executor->rounding}, index,
                        &executor->actual[index], lane,
                        vc_loop_lane(&executor->loop, &executor->tried.batch, other)) < 0)
      return other;
  return -1;
}

static vc_phrase find_source_lane(vc_executor *executor, vc_verdict verdict) {
  const vc_batch *batch = &executor->tried.batch;
  int64_t wrong = executor->mismatch.lane;
  for (int64_t lane = 0; lane < vc_lane_total(batch); lane++)
    if (source_of_lane(executor, lane) < 0)
      return (vc_phrase){""};
  return vc_spell("%s holds the result of %s", vc_spell_lane(batch, wrong).text,
                  vc_spell_lane(batch, source_of_lane(executor, wrong)).text);
}

static bool lanes_are_reordered(const inquiry *q) {
  const vc_lanes *actual = &q->executor->actual[q->executor->mismatch.result];
  /* Discrete lanes are too often alike by chance. */
  return !q->shown.batch.poison.kind && actual->count <= VC_LONG_BATCH &&
         !vc_dtype_is_discrete(actual->first.dtype) &&
         try_observation(q, find_source_lane, "lanes are reordered or repeated");
}

static bool poison_spreads(const inquiry *q) {
  const vc_executor *executor = q->executor;
  const vc_batch *batch = &q->shown.batch;
  vc_poison poison = batch->poison;
  int64_t lane = executor->mismatch.lane;
  if (!poison.kind || batch->level_count > 1 ||
      vc_feels_poison(&executor->loop, batch, vc_loop_lane(&executor->loop, batch, lane)))
    return false;
  vc_case healthy = q->shown;
  healthy.batch.poison.kind = VC_POISON_NONE;
  bool is_adjective = poison.kind == VC_POISON_HUGE || poison.kind == VC_POISON_NEGATED;
  return vc_execute_case(q->executor, &healthy) == VC_PASS_COMPARED &&
         conclude(q, "lanes affect each other",
                  vc_spell("putting %s%s in lane %" PRId64 " changes lane %" PRId64,
                           vc_poison_name(poison.kind), is_adjective ? " values" : "", poison.lane,
                           lane)
                      .text);
}

/* The copies are of the lane that is wrong, which keeps its place and its values. So if it comes
 * right, the other lanes' values were the cause, and not its own. */
static bool copies_pass(const inquiry *q) {
  vc_executor *executor = q->executor;
  const vc_batch *batch = &q->shown.batch;
  return !batch->poison.kind && !batch->shared && !executor->loop.are_lanes_coupled &&
         vc_lane_total(batch) > 1 &&
         vc_execute_copies(executor, vc_loop_lane(&executor->loop, batch,
                                                  executor->mismatch.lane)) == VC_PASS_COMPARED &&
         conclude(q, "lanes affect each other", VC_COPIES_PASS);
}

/* Whether all of the wrong result would fit a narrower float, as if it had been one. */
static vc_phrase find_narrow_float(vc_executor *executor, vc_verdict verdict) {
  const vc_lanes *actual = &executor->actual[executor->mismatch.result];
  int bits = vc_part_dtype(actual) == VC_F64 ? 24 : vc_part_dtype(actual) == VC_F32 ? 11 : 0;
  for (int64_t part = 0; part < vc_part_count(actual); part++) {
    double scaled =
        ldexp(frexp(vc_part_value(actual, executor->mismatch.lane, part), &(int){0}), bits);
    if (scaled != rint(scaled))
      return (vc_phrase){""};
  }
  return (vc_phrase){"narrow"};
}

/* Each element is near the loop's, by its own size or by that of the ordinary ones. A small term
 * that is dropped does that too, so it takes more to say that precision is lost. */
static bool values_are_close(const inquiry *q) {
  vc_executor *executor = q->executor;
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
  vc_phrase finding =
      vc_spell("the values are close: one is off by %.2g, where rounding allows %.2g",
               fabs(difference), vc_allowed_difference(rounding, at));
  bool is_narrow = holds_on_other_values(q, find_narrow_float, "narrow");
  return conclude(q, is_narrow ? "precision is lost" : "slightly wrong values", finding.text);
}

void vc_find_out(vc_executor *executor, vc_failure *failure) {
  static bool (*const of_values[])(const inquiry *) = {
      poison_spreads, lanes_are_reordered, batch_is_misplaced, copies_pass, values_are_close, NULL};
  static bool (*const of_shapes[])(const inquiry *) = {batch_is_misplaced, NULL};
  inquiry q = {executor, executor->tried, failure};
  vc_verdict verdict = failure->verdict;
  /* The experiments judge by rounding, which is not what found this failure. */
  if (verdict == VC_FAIL_VALUES && q.shown.batch.sample->has_own_comparison) {
    conclude(&q, vc_verdict_headline(verdict), "the given comparison rejects the results");
    return;
  }
  if (verdict == VC_FAIL_VALUES && executor->is_at_boundary) {
    conclude(&q, "the two fall on different sides of a boundary",
             "a tiny change of an input gives the loop vmap's value; rounding decides neither");
    return;
  }
  if ((verdict != VC_FAIL_VALUES && verdict != VC_FAIL_SHAPE) ||
      !vc_batched_anywhere(&q.shown.batch))
    return;
  /* Each starts from the evidence of the case itself, which the one before may have replaced. */
  bool (*const *experiment)(const inquiry *) = verdict == VC_FAIL_VALUES ? of_values : of_shapes;
  for (bool has_evidence = false; *experiment; experiment++) {
    if (!has_evidence && (executor->exhausted || vc_execute_case(executor, &q.shown) != verdict))
      return;
    int64_t attempt = executor->watch->attempt;
    if ((*experiment)(&q))
      return;
    has_evidence = executor->watch->attempt == attempt;
  }
}
