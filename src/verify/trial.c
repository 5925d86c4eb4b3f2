#include "verify/trial.h"

#include <string.h>

#include "verify/data.h"
#include "verify/heap.h"

static const vc_subject *subject_of(const vc_trial *trial) { return trial->unit.task->subject; }

static bool needs_loop(const vc_trial *trial) { return trial->unit.task->suite->needs_loop; }

/* False if the attempt is known to be fatal. */
static bool survives(vc_trial *trial) {
  vc_watch *watch = trial->watch;
  trial->death = vc_attempt(watch);
  if (trial->death && (vc_is_stall(trial->death->verdict) ||
                       trial->death - watch->deaths >= vc_most_crashes(trial) - 1))
    trial->exhausted = true;
  return !trial->death;
}

static void run_loop(vc_trial *trial, const vc_placement *placements) {
  vc_run_loop(&trial->space, subject_of(trial), &trial->tried.scene, trial->inputs, placements,
              &trial->loop);
  trial->rounding.leeways = NULL;
  trial->rounding.rounds = 0;
  trial->actual = NULL;
}

static vc_verdict judge_loop(const vc_trial *trial) {
  const vc_loop *loop = &trial->loop;
  if (loop->error)
    return vc_is_rejection(loop->error) ? VC_PASS_REJECTED : VC_FAIL_PLAIN_CALL;
  for (int i = 0; i < loop->result_count; i++)
    if (loop->results[i].lanes.first.rank + trial->tried.scene.level_count > VC_MAX_RANK)
      return VC_SKIPPED;
  return VC_PASS_NO_VALUES;
}

vc_verdict vc_set_scene(vc_trial *trial, const vc_scene *scene) {
  const vc_subject *subject = subject_of(trial);
  vc_arena_rewind(&trial->space.arena, (vc_arena_mark){0});
  trial->tried = (vc_case){.scene = *scene};
  scene = &trial->tried.scene;
  trial->loop = (vc_loop){0};
  trial->outcome = (vc_outcome){0};
  for (int i = 0; i < scene->sample->input_count; i++) {
    trial->placements[i] = NULL;
    if (vc_rank_at(scene, 0, i) > VC_MAX_RANK)
      return VC_SKIPPED;
  }
  if (!survives(trial))
    return VC_FAIL_PLAIN_CALL;
  uint64_t seed = trial->unit.task->seed ^ (uint64_t)trial->unit.sample << 48;
  trial->inputs = vc_make_inputs(&trial->space, scene, seed, subject);
  trial->rounding =
      (vc_rounding){&trial->space, subject, scene, trial->inputs, &trial->loop, seed, NULL, 0};
  /* With nothing batched the loop is one plain call, which is how any suite probes a sample. */
  if (needs_loop(trial) || !vc_batched_anywhere(scene))
    run_loop(trial, NULL);
  return judge_loop(trial);
}

static vc_placed *place(vc_trial *trial, int input, vc_placement placement) {
  for (vc_placed *placed = trial->placements[input]; placed; placed = placed->next)
    if (memcmp(&placed->placement, &placement, sizeof placement) == 0)
      return placed;
  const vc_scene *scene = &trial->tried.scene;
  vc_placed *placed =
      vc_place(&trial->space, scene, scene->sizes, input, &trial->inputs[input], placement);
  placed->next = trial->placements[input];
  return trial->placements[input] = placed;
}

static vc_batching describe_level(vc_trial *trial, int level, int output_count) {
  const vc_scene *scene = &trial->tried.scene;
  const vc_arrangement *arrangement = &trial->tried.arrangement;
  int input_count = scene->sample->input_count;
  int *in_dims = vc_take(&trial->space, input_count + output_count, sizeof(int));
  int *out_dims = in_dims + input_count;
  for (int i = 0; i < input_count; i++) {
    int shift = arrangement->from_end ? vc_rank_at(scene, level, i) : 0;
    in_dims[i] = vc_is_batched_at(scene, level, i) ? arrangement->inputs[i].positions[level] - shift
                                                   : VC_UNBATCHED;
  }
  for (int i = 0; i < output_count; i++) {
    int rank = trial->loop.results[i].lanes.first.rank;
    int shift = arrangement->from_end ? rank + scene->level_count - level : 0;
    out_dims[i] = vc_out_dim(scene, arrangement, level, rank) - shift;
  }
  return (vc_batching){scene->sizes[level], in_dims, out_dims,
                       level == 0 ? arrangement->chunk_size : 0};
}

static void place_inputs(vc_trial *trial) {
  for (int i = 0; i < trial->tried.scene.sample->input_count; i++)
    trial->placed[i] = place(trial, i, trial->tried.arrangement.inputs[i]);
}

static vc_run describe_run(vc_trial *trial) {
  const vc_task *task = trial->unit.task;
  const vc_scene *scene = &trial->tried.scene;
  vc_array *inputs = vc_take(&trial->space, scene->sample->input_count, sizeof *inputs);
  for (int i = 0; i < scene->sample->input_count; i++)
    inputs[i] = trial->placed[i]->physical;
  int output_count = vc_has_results(&trial->loop) ? trial->loop.output_count : 0;
  vc_batching *levels = vc_take(&trial->space, scene->level_count, sizeof *levels);
  for (int level = 0; level < scene->level_count; level++)
    levels[level] = describe_level(trial, level, output_count);
  return (vc_run){.sample = scene->sample,
                  .inputs = inputs,
                  .levels = levels,
                  .level_count = scene->level_count,
                  .output_count = output_count,
                  .no_fallback = task->no_fallback || task->suite->no_fallback};
}

void vc_run_vmap(vc_trial *trial) {
  const vc_subject *subject = subject_of(trial);
  vc_arena_mark mark = trial->space.arena.top;
  vc_run run = describe_run(trial);
  trial->outcome = (vc_outcome){0};
  subject->run(subject->self, &run, &trial->outcome);
  vc_arena_rewind(&trial->space.arena, mark);
}

void vc_call_witness(vc_trial *trial, const char *case_id) {
  const vc_subject *subject = subject_of(trial);
  if (!subject->witness)
    return;
  place_inputs(trial);
  vc_run run = describe_run(trial);
  subject->witness(subject->self, case_id, &run);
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
  trial->outcome.message = memcpy(vc_take(&trial->space, 1, size), message, size);
  vc_loop own;
  vc_run_loop(&trial->space, subject_of(trial), &trial->tried.scene, trial->inputs,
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
  if (!needs_loop(trial))
    return refused ? VC_SKIPPED : VC_PASS_REJECTED;
  if (refused)
    return trial->loop.data_dependent ? VC_SKIPPED : VC_FAIL_UNBATCHABLE;
  if (vc_is_rejection(error) && (trial->loop.error || loop_rejects_own_slices(trial)))
    return VC_PASS_REJECTED;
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
  const vc_loop *loop = &trial->loop;
  const vc_scene *scene = &trial->tried.scene;
  if (!trial->actual) {
    trial->actual = vc_take(&trial->space, loop->result_count, sizeof *trial->actual);
    for (int i = 0; i < loop->result_count; i++) {
      const vc_array *lane = &loop->results[i].lanes.first;
      vc_lanes_init(&trial->space, &trial->actual[i], lane->dtype, vc_array_shape(lane),
                    vc_lane_total(scene));
    }
  }
  for (int i = 0; i < loop->result_count; i++) {
    vc_array by_lane = lanes_of_result(trial, i);
    vc_gather_lanes(scene, &by_lane, &trial->actual[i]);
  }
}

static vc_verdict judge_results(vc_trial *trial) {
  const vc_loop *loop = &trial->loop;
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
  gather_results(trial);
  bool own_comparison = trial->tried.scene.sample->has_own_comparison;
  if (own_comparison && !vc_subject_agrees(&trial->rounding, trial->actual, &trial->mismatch))
    return VC_FAIL_VALUES;
  bool compared = false;
  for (int i = 0; i < loop->result_count; i++) {
    if ((!own_comparison || i >= loop->output_count) &&
        !vc_lanes_agree(&trial->rounding, i, &trial->actual[i], &trial->mismatch))
      return lanes_share_a_write(&trial->tried.scene) ? VC_FAIL_SHARED_WRITE : VC_FAIL_VALUES;
    compared = compared || (trial->actual[i].count > 0 && trial->actual[i].elements > 0);
  }
  return compared ? VC_PASS_COMPARED : VC_PASS_NO_VALUES;
}

static vc_verdict judge(vc_trial *trial) {
  const vc_loop *loop = &trial->loop;
  if (trial->outcome.overran)
    return VC_FAIL_OVERRUN;
  if (trial->outcome.error)
    return judge_error(trial);
  if (!needs_loop(trial))
    return VC_PASS_NO_VALUES;
  if (loop->data_dependent)
    return VC_SKIPPED;
  if (loop->error == VC_ERROR_DATA && vc_lane_total(&trial->tried.scene) == 0)
    return VC_PASS_NO_VALUES;
  return loop->error ? VC_FAIL_ACCEPTS : judge_results(trial);
}

/* Damage explains wrong values better than they explain it, so it takes their place. */
static vc_verdict restore_inputs(vc_trial *trial, vc_verdict verdict) {
  const vc_sample *sample = trial->tried.scene.sample;
  trial->damaged_input = -1;
  for (int i = 0; i < sample->input_count; i++) {
    vc_damage damage = vc_restore(trial->placed[i]);
    if (damage == VC_UNTOUCHED || (damage == VC_ELEMENTS_CHANGED && sample->inputs[i].written))
      continue;
    trial->damaged_input = i;
    verdict = damage == VC_ELEMENTS_CHANGED ? VC_FAIL_OVERWRITE : VC_FAIL_OVERRUN;
  }
  return verdict;
}

static int64_t heap_in_use(const vc_subject *subject) {
  if (subject->collect_garbage)
    subject->collect_garbage(subject->self);
  return vc_heap_in_use();
}

/* A cache fills once, but a leak grows the heap in every round. A round is longer than the lists of
 * freed blocks that malloc counts as in use. */
static bool leaks(vc_trial *trial) {
  enum { ROUNDS = 4, CALLS = 9 };
  int64_t in_use = heap_in_use(subject_of(trial));
  for (int round = 0; round < ROUNDS; round++) {
    int64_t before = in_use;
    for (int call = 0; call < CALLS; call++) {
      vc_run_vmap(trial);
      restore_inputs(trial, VC_PASS_NO_VALUES);
    }
    in_use = heap_in_use(subject_of(trial));
    trial->leaked_bytes = (in_use - before) / CALLS;
    if (in_use <= before)
      return false;
  }
  return true;
}

vc_verdict vc_try(vc_trial *trial, const vc_arrangement *arrangement) {
  const vc_sample *sample = trial->tried.scene.sample;
  trial->tried.arrangement = *arrangement;
  if (!survives(trial))
    return trial->death->verdict;
  if (needs_loop(trial) && vc_sample_writes(sample)) {
    run_loop(trial, arrangement->inputs);
    if (judge_loop(trial) == VC_FAIL_PLAIN_CALL)
      return VC_FAIL_PLAIN_CALL;
  }
  place_inputs(trial);
  vc_run_vmap(trial);
  vc_verdict verdict = restore_inputs(trial, judge(trial));
  return !vc_is_failure(verdict) && arrangement->watch_heap && leaks(trial) ? VC_FAIL_LEAK
                                                                            : verdict;
}

vc_verdict vc_try_case(vc_trial *trial, const vc_case *tried) {
  vc_verdict verdict = vc_set_scene(trial, &tried->scene);
  return verdict >= VC_SKIPPED ? verdict : vc_try(trial, &tried->arrangement);
}
