#include "verify/execute/judge.h"

#include <math.h>
#include <string.h>

#include "verify/execute/given.h"

vc_verdict vc_judge_loop(const vc_executor *executor) {
  const vc_loop_outcome *loop = &executor->loop;
  /* A function that cannot run under autocast has made no promise of what vmap does there. */
  if (vc_is_rejection(loop->error) && executor->tried.batch.mode == VC_MODE_AUTOCAST)
    return VC_SKIPPED;
  if (loop->error)
    return vc_is_rejection(loop->error) ? VC_PASS_REJECTED : VC_FAIL_PLAIN_CALL;
  for (int i = 0; i < loop->result_count; i++)
    if (loop->results[i].lanes.first.rank + executor->tried.batch.level_count > VC_MAX_RANK)
      return VC_SKIPPED;
  return VC_PASS_NO_VALUES;
}

/* Whether lanes that may differ write to an input that they share. */
static bool lanes_share_a_write(const vc_batch *batch) {
  for (int i = 0; i < batch->sample->input_count; i++)
    for (int level = 0; batch->sample->inputs[i].written && level < batch->level_count; level++)
      if (batch->batched[level] && !vc_is_batched_at(batch, level, i))
        return true;
  return false;
}

/* A function may reject some layouts even without vmap, as one does that asks for a view. */
static bool loop_rejects_own_slices(vc_executor *executor) {
  const char *message = executor->outcome.message ? executor->outcome.message : "";
  executor->outcome.message = vc_kept_text(&executor->case_space, message, strlen(message));
  vc_loop_outcome own;
  vc_run_loop(&executor->case_space, executor->watch, vc_subject_of(executor),
              &executor->tried.batch, executor->inputs, &executor->tried.arrangement, &own);
  return vc_is_rejection(own.error);
}

static vc_verdict judge_error(vc_executor *executor) {
  const vc_batch *batch = &executor->tried.batch;
  vc_error_kind error = executor->outcome.error;
  bool refused = error == VC_ERROR_UNBATCHABLE;
  if (executor->outcome.always_refused)
    return VC_PASS_NO_VALUES;
  if (executor->unit.task->survey && (refused || error == VC_ERROR_NO_RULE))
    return VC_SKIPPED;
  if (error == VC_ERROR_NO_RULE)
    return VC_FAIL_NO_RULE;
  if (lanes_share_a_write(batch) && (refused || vc_is_rejection(error)))
    return VC_PASS_REJECTED;
  if (!vc_needs_loop(executor))
    return refused ? VC_SKIPPED : VC_PASS_REJECTED;
  /* A function's rejection may read values on its way, as a message that shows them does. */
  if (refused && executor->loop.error && vc_subject_of(executor)->is_function)
    return VC_PASS_REJECTED;
  if (refused)
    return executor->loop.data_dependent ? VC_SKIPPED : VC_FAIL_UNBATCHABLE;
  if (vc_is_rejection(error) && (executor->loop.error || loop_rejects_own_slices(executor)))
    return VC_PASS_REJECTED;
  /* A fallback that finds lanes of different shapes can only fail to join them. */
  if (vc_is_rejection(error) && executor->loop.data_dependent)
    return VC_SKIPPED;
  /* With no lanes, a data error can only come from an unbatched input, and is not compared. */
  return error == VC_ERROR_DATA && vc_lane_total(batch) == 0 ? VC_PASS_NO_VALUES : VC_FAIL_RAISES;
}

static vc_verdict judge_type(const vc_executor *executor, int index) {
  const vc_expected *expected = &executor->loop.results[index];
  const vc_output *output = &executor->outcome.outputs[index];
  vc_array wanted;
  if (vc_is_unreached(executor, index))
    wanted = expected->lanes.first;
  else
    vc_expected_physical(&executor->tried, &expected->lanes.first, &wanted);
  if (!vc_ints_equal(vc_array_shape(&wanted), vc_array_shape(&output->array)))
    return VC_FAIL_SHAPE;
  return wanted.dtype == output->array.dtype ? VC_PASS_NO_VALUES : VC_FAIL_DTYPE;
}

/* Chunks are joined by copying, and so are the fallback's lanes. */
static bool keeps_aliasing(const vc_executor *executor, int index) {
  bool copied = executor->tried.arrangement.chunk_size > 0 || executor->outcome.fallback_uses > 0;
  int promised = executor->loop.results[index].promised_alias;
  const vc_output *output = &executor->outcome.outputs[index];
  bool is_of_either = executor->tried.batch.shared && promised >= 0 && output->alias >= 0;
  /* A cast makes a copy, and a compiler may make one or leave one out. */
  return executor->tried.batch.mode || is_of_either || vc_keeps_aliasing(output, promised, copied);
}

static vc_array lanes_of_result(const vc_executor *executor, int index) {
  int input = executor->loop.results[index].written_input;
  vc_array array =
      input < 0 ? executor->outcome.outputs[index].array : executor->placed[input]->by_lane;
  if (vc_is_unreached(executor, index))
    vc_array_insert_axis(&array, 0, 1, 0);
  else if (input < 0)
    vc_bring_lanes_forward(&executor->tried, &array);
  for (int level = 0; input >= 0 && level < executor->tried.batch.level_count; level++)
    if (!vc_is_batched_at(&executor->tried.batch, level, input))
      vc_array_insert_axis(&array, level, 1, 0);
  return array;
}

static void gather_into(const vc_executor *executor, const vc_lanes *results) {
  for (int i = 0; i < executor->loop.result_count; i++) {
    vc_array by_lane = lanes_of_result(executor, i);
    vc_gather_lanes(&executor->tried.batch, &by_lane, &results[i]);
  }
}

bool vc_gather_again(const vc_executor *executor, const vc_lanes *results) {
  if (executor->outcome.error || executor->outcome.output_count != executor->loop.output_count)
    return false;
  for (int i = 0; i < executor->loop.output_count; i++)
    if (vc_is_failure(judge_type(executor, i)))
      return false;
  gather_into(executor, results);
  return true;
}

/* All are copied before any is compared, since measuring rounding runs the subject again. */
static void gather_results(vc_executor *executor) {
  const vc_loop_outcome *loop = &executor->loop;
  const vc_batch *batch = &executor->tried.batch;
  if (!executor->actual) {
    executor->actual =
        vc_take(executor->rounding.reference.space, loop->result_count, sizeof *executor->actual);
    for (int i = 0; i < loop->result_count; i++) {
      const vc_array *lane = &loop->results[i].lanes.first;
      vc_lanes_init(executor->rounding.reference.space, &executor->actual[i], lane->dtype,
                    vc_array_shape(lane), vc_lane_total(batch));
    }
  }
  gather_into(executor, executor->actual);
}

static vc_verdict compare_results(const vc_executor *executor, vc_comparison *comparison) {
  const vc_loop_outcome *loop = &executor->loop;
  bool own_comparison = executor->tried.batch.sample->has_own_comparison;
  if (own_comparison && loop->is_lowered) /* it allows only for the example's rounding */
    return VC_PASS_NO_VALUES;
  if (own_comparison && !vc_subject_agrees(comparison, executor->actual))
    return VC_FAIL_VALUES;
  if (executor->tried.batch.sample->randomness) /* one draw shows nothing; see draws.h */
    return VC_PASS_COMPARED;
  for (int i = own_comparison ? loop->output_count : 0; i < loop->result_count; i++)
    if (!vc_lanes_agree(comparison, i, &executor->actual[i]))
      return lanes_share_a_write(&executor->tried.batch) ? VC_FAIL_SHARED_WRITE : VC_FAIL_VALUES;
  return vc_verdict_of(comparison);
}

static vc_verdict judge_values(vc_executor *executor) {
  gather_results(executor);
  vc_comparison comparison = {.rounding = &executor->rounding};
  vc_verdict verdict = compare_results(executor, &comparison);
  executor->mismatch = comparison.mismatch;
  return verdict;
}

static vc_verdict judge_results(vc_executor *executor) {
  const vc_loop_outcome *loop = &executor->loop;
  int unkept = -1;
  executor->mismatch = (vc_mismatch){.result = -1};
  if (executor->outcome.output_count != loop->output_count)
    return VC_FAIL_SHAPE;
  for (int i = 0; i < loop->output_count; i++) {
    vc_verdict verdict = judge_type(executor, i);
    executor->mismatch.result = i;
    if (vc_is_failure(verdict))
      return verdict;
    if (!keeps_aliasing(executor, i))
      unkept = i;
  }
  if (unkept >= 0) {
    executor->mismatch.result = unkept;
    return VC_FAIL_ALIAS;
  }
  return judge_values(executor);
}

/* Extreme values test a rule only if the plain call copes with them. Where that overflows too, the
 * order of a sum decides what comes out, and whether it is an error. */
static bool is_past_its_range(const vc_executor *executor) {
  const vc_loop_outcome *loop = &executor->loop;
  if (!vc_is_extreme(executor->tried.batch.special) || executor->tried.batch.sample->is_exact)
    return false;
  for (int i = 0; i < loop->result_count && vc_has_results(loop); i++) {
    const vc_lanes *lanes = &loop->results[i].lanes;
    for (int64_t k = 0, count = lanes->count * vc_part_count(lanes); k < count; k++)
      if (!isfinite(vc_part_value(lanes, 0, k)))
        return true;
  }
  return loop->error;
}

vc_verdict vc_judge_vmap(vc_executor *executor) {
  const vc_loop_outcome *loop = &executor->loop;
  if (executor->outcome.overran)
    return VC_FAIL_OVERRUN;
  /* The fallback and the stock rules have only one answer for all of an op's results. */
  bool batches_all = executor->outcome.fallback_uses > 0 || executor->outcome.batches_all_alike;
  if (is_past_its_range(executor) || (executor->unreached && batches_all))
    return VC_PASS_NO_VALUES;
  if (executor->outcome.error)
    return judge_error(executor);
  if (!vc_needs_loop(executor))
    return VC_PASS_NO_VALUES;
  if (loop->data_dependent)
    return VC_SKIPPED;
  if (loop->error == VC_ERROR_DATA && vc_lane_total(&executor->tried.batch) == 0)
    return VC_PASS_NO_VALUES;
  return loop->error ? VC_FAIL_ACCEPTS : judge_results(executor);
}
