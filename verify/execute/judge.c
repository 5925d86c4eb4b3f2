#include "verify/execute/judge.h"

#include <string.h>

vc_verdict vc_judge_loop(const vc_trial *trial) {
  const vc_loop_outcome *loop = &trial->loop;
  if (loop->error)
    return vc_is_rejection(loop->error) ? VC_PASS_REJECTED : VC_FAIL_PLAIN_CALL;
  for (int i = 0; i < loop->result_count; i++)
    if (loop->results[i].lanes.first.rank + trial->tried.scene.level_count > VC_MAX_RANK)
      return VC_SKIPPED;
  return VC_PASS_NO_VALUES;
}

/* Whether lanes that may differ write to an input that they share. */
static bool lanes_share_a_write(const vc_scene *scene) {
  for (int i = 0; i < scene->sample->input_count; i++)
    for (int level = 0; scene->sample->inputs[i].written && level < scene->level_count; level++)
      if (scene->batched[level] && !vc_is_batched_at(scene, level, i))
        return true;
  return false;
}

/* A function may reject some layouts even without vmap, as one does that asks for a view. */
static bool loop_rejects_own_slices(vc_trial *trial) {
  const char *message = trial->outcome.message ? trial->outcome.message : "";
  size_t size = strlen(message) + 1;
  trial->outcome.message = memcpy(vc_take(&trial->case_space, 1, size), message, size);
  vc_loop_outcome own;
  vc_run_loop(&trial->case_space, vc_subject_of(trial), &trial->tried.scene, trial->inputs,
              trial->tried.arrangement.inputs, &own);
  return vc_is_rejection(own.error);
}

static vc_verdict judge_error(vc_trial *trial) {
  const vc_scene *scene = &trial->tried.scene;
  vc_error_kind error = trial->outcome.error;
  bool refused = error == VC_ERROR_UNBATCHABLE;
  if (trial->outcome.always_refused)
    return VC_PASS_NO_VALUES;
  if (trial->unit.task->survey && (refused || error == VC_ERROR_NO_RULE))
    return VC_SKIPPED;
  if (error == VC_ERROR_NO_RULE)
    return VC_FAIL_NO_RULE;
  if (lanes_share_a_write(scene) && (refused || vc_is_rejection(error)))
    return VC_PASS_REJECTED;
  if (!vc_needs_loop(trial))
    return refused ? VC_SKIPPED : VC_PASS_REJECTED;
  if (refused)
    return trial->loop.data_dependent ? VC_SKIPPED : VC_FAIL_UNBATCHABLE;
  if (vc_is_rejection(error) && (trial->loop.error || loop_rejects_own_slices(trial)))
    return VC_PASS_REJECTED;
  /* A fallback that finds lanes of different shapes can only fail to join them. */
  if (vc_is_rejection(error) && trial->loop.data_dependent)
    return VC_SKIPPED;
  /* With no lanes, a data error can only come from an unbatched input, and is not compared. */
  return error == VC_ERROR_DATA && vc_lane_total(scene) == 0 ? VC_PASS_NO_VALUES : VC_FAIL_RAISES;
}

static vc_verdict judge_type(const vc_trial *trial, int index) {
  const vc_expected *expected = &trial->loop.results[index];
  const vc_output *output = &trial->outcome.outputs[index];
  vc_array wanted;
  vc_expected_physical(&trial->tried, &expected->lanes.first, &wanted);
  if (!vc_ints_equal(vc_array_shape(&wanted), vc_array_shape(&output->array)))
    return VC_FAIL_SHAPE;
  return wanted.dtype == output->array.dtype ? VC_PASS_NO_VALUES : VC_FAIL_DTYPE;
}

/* Chunks are joined by copying, and so are the fallback's lanes. */
static bool keeps_aliasing(const vc_trial *trial, int index) {
  int promised = trial->loop.results[index].promised_alias;
  const vc_output *output = &trial->outcome.outputs[index];
  bool copied = trial->tried.arrangement.chunk_size > 0 || trial->outcome.fallback_uses > 0;
  return promised == VC_ANY_ALIAS || promised == output->alias ||
         (copied && output->alias == VC_NO_ALIAS) || vc_array_count(&output->array) == 0;
}

static vc_array lanes_of_result(const vc_trial *trial, int index) {
  int input = trial->loop.results[index].written_input;
  vc_array array = input < 0 ? trial->outcome.outputs[index].array : trial->placed[input]->by_lane;
  if (input < 0)
    vc_bring_lanes_forward(&trial->tried, &array);
  for (int level = 0; input >= 0 && level < trial->tried.scene.level_count; level++)
    if (!vc_is_batched_at(&trial->tried.scene, level, input))
      vc_array_insert_axis(&array, level, 1, 0);
  return array;
}

/* All are copied before any is compared, since measuring rounding runs the subject again. */
static void gather_results(vc_trial *trial) {
  const vc_loop_outcome *loop = &trial->loop;
  const vc_scene *scene = &trial->tried.scene;
  if (!trial->actual) {
    trial->actual =
        vc_take(trial->rounding.reference.space, loop->result_count, sizeof *trial->actual);
    for (int i = 0; i < loop->result_count; i++) {
      const vc_array *lane = &loop->results[i].lanes.first;
      vc_lanes_init(trial->rounding.reference.space, &trial->actual[i], lane->dtype,
                    vc_array_shape(lane), vc_lane_total(scene));
    }
  }
  for (int i = 0; i < loop->result_count; i++) {
    vc_array by_lane = lanes_of_result(trial, i);
    vc_gather_lanes(scene, &by_lane, &trial->actual[i]);
  }
}

static vc_verdict compare_results(const vc_trial *trial, vc_comparison *comparison) {
  const vc_loop_outcome *loop = &trial->loop;
  bool own_comparison = trial->tried.scene.sample->has_own_comparison;
  if (own_comparison && !vc_subject_agrees(comparison, trial->actual))
    return VC_FAIL_VALUES;
  for (int i = own_comparison ? loop->output_count : 0; i < loop->result_count; i++)
    if (!vc_lanes_agree(comparison, i, &trial->actual[i]))
      return lanes_share_a_write(&trial->tried.scene) ? VC_FAIL_SHARED_WRITE : VC_FAIL_VALUES;
  if (comparison->has_evidence)
    return VC_PASS_COMPARED;
  return comparison->has_excuses ? VC_PASS_EXCUSED : VC_PASS_NO_VALUES;
}

static vc_verdict judge_values(vc_trial *trial) {
  gather_results(trial);
  vc_comparison comparison = {.rounding = &trial->rounding};
  vc_verdict verdict = compare_results(trial, &comparison);
  trial->mismatch = comparison.mismatch;
  return verdict;
}

static vc_verdict judge_results(vc_trial *trial) {
  const vc_loop_outcome *loop = &trial->loop;
  int unkept = -1;
  trial->mismatch = (vc_mismatch){.result = -1};
  if (trial->outcome.output_count != loop->output_count)
    return VC_FAIL_SHAPE;
  for (int i = 0; i < loop->output_count; i++) {
    vc_verdict verdict = judge_type(trial, i);
    trial->mismatch.result = i;
    if (vc_is_failure(verdict))
      return verdict;
    if (!keeps_aliasing(trial, i))
      unkept = i;
  }
  if (unkept >= 0) {
    trial->mismatch.result = unkept;
    return VC_FAIL_ALIAS;
  }
  return judge_values(trial);
}

vc_verdict vc_judge_vmap(vc_trial *trial) {
  const vc_loop_outcome *loop = &trial->loop;
  if (trial->outcome.overran)
    return VC_FAIL_OVERRUN;
  if (trial->outcome.error)
    return judge_error(trial);
  if (!vc_needs_loop(trial))
    return VC_PASS_NO_VALUES;
  if (loop->data_dependent)
    return VC_SKIPPED;
  if (loop->error == VC_ERROR_DATA && vc_lane_total(&trial->tried.scene) == 0)
    return VC_PASS_NO_VALUES;
  return loop->error ? VC_FAIL_ACCEPTS : judge_results(trial);
}
