#include "verify/execute/executor.h"

#include <math.h>
#include <string.h>

#include "verify/case/size.h"
#include "verify/execute/heap.h"
#include "verify/execute/judge.h"
#include "verify/execute/values.h"

void vc_trial_escape_to(vc_trial *trial, jmp_buf *out_of_memory) {
  trial->space.out_of_memory = out_of_memory;
  trial->case_space.out_of_memory = out_of_memory;
}

void vc_trial_free(vc_trial *trial) {
  vc_arena_free(&trial->space.arena);
  vc_arena_free(&trial->case_space.arena);
}

/* False if the attempt is known to be fatal. */
static bool survives(vc_trial *trial) {
  vc_watch *watch = trial->watch;
  trial->death = vc_attempt(watch);
  if (trial->death && (vc_is_stall(trial->death->verdict) ||
                       trial->death - watch->deaths >= vc_most_crashes(trial) - 1))
    trial->exhausted = true;
  if (trial->death && trial->death->verdict == VC_SKIPPED)
    watch->measures.slow_lanes = vc_lane_total(&trial->tried.scene);
  return !trial->death;
}

bool vc_is_too_slow(const vc_trial *trial) {
  int64_t slow_lanes = trial->watch->measures.slow_lanes;
  return slow_lanes > 0 && vc_lane_total(&trial->tried.scene) >= slow_lanes;
}

/* A right function makes its results, and may copy them and its inputs a few times on the way. */
static void announce_tensors(const vc_trial *trial, double made_size) {
  enum { COPIES = 4 };
  double size = trial->watch->measures.scene_size = vc_scene_size(&trial->tried.scene, made_size);
  double bytes = fmin(COPIES * size, 0x1p60);
  if (bytes > (double)trial->watch->tensor_bytes)
    trial->watch->tensor_bytes = (int64_t)bytes;
}

/* With `placements` the loop is the case's own, and so is all that is measured of it. */
static void run_loop(vc_trial *trial, const vc_placement *placements) {
  trial->rounding.reference.space = placements ? &trial->case_space : &trial->space;
  vc_run_loop(trial->rounding.reference.space, vc_subject_of(trial), &trial->tried.scene,
              trial->inputs, placements, &trial->loop);
  trial->rounding.noise = NULL;
  trial->actual = NULL;
  trial->watch->measures.made_size =
      vc_made_size(trial->tried.scene.sample, &trial->loop, trial->watch->measures.plain_bytes);
}

vc_verdict vc_set_scene(vc_trial *trial, const vc_scene *scene) {
  const vc_subject *subject = vc_subject_of(trial);
  vc_arena_rewind(&trial->space.arena, (vc_arena_mark){0});
  vc_arena_rewind(&trial->case_space.arena, (vc_arena_mark){0});
  trial->space.watch = trial->case_space.watch = trial->watch;
  trial->tried = (vc_case){.scene = *scene};
  scene = &trial->tried.scene;
  trial->is_placed = false;
  trial->loop = (vc_loop_outcome){0};
  trial->outcome = (vc_outcome){0};
  for (int i = 0; i < scene->sample->input_count; i++)
    trial->placements[i] = NULL;
  if (!vc_inputs_fit(scene))
    return VC_SKIPPED;
  if (!survives(trial))
    return VC_FAIL_PLAIN_CALL;
  announce_tensors(trial, 0);
  uint64_t seed = trial->unit.task->seed ^ (uint64_t)trial->unit.sample << 48;
  trial->inputs = vc_make_inputs(&trial->space, scene, seed, subject);
  trial->rounding = (vc_rounding){
      .reference = {&trial->space, subject, scene, trial->inputs, &trial->loop, seed}};
  /* With nothing batched the loop is one plain call, which is how any suite probes a sample. */
  if (vc_needs_loop(trial) || !vc_batched_anywhere(scene))
    run_loop(trial, NULL);
  announce_tensors(trial, trial->watch->measures.made_size);
  return vc_judge_loop(trial);
}

/* A placement is kept for the scene's later cases, unless the scene is large or has many. */
static vc_placed *place(vc_trial *trial, int input, vc_placement placement) {
  enum { MOST_KEPT_BYTES = 64 << 20 };
  for (vc_placed *placed = trial->placements[input]; placed; placed = placed->next)
    if (memcmp(&placed->placement, &placement, sizeof placement) == 0)
      return placed;
  const vc_scene *scene = &trial->tried.scene;
  bool is_kept = vc_workspace_bytes(&trial->space) < MOST_KEPT_BYTES;
  vc_placed *placed = vc_place(is_kept ? &trial->space : &trial->case_space, scene, scene->sizes,
                               input, &trial->inputs[input], placement);
  if (!is_kept)
    return placed;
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
  trial->is_placed = true;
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
  const vc_subject *subject = vc_subject_of(trial);
  vc_arena_mark mark = trial->space.arena.top;
  vc_run run = describe_run(trial);
  trial->outcome = (vc_outcome){0};
  vc_watched_call(trial->watch, subject, &run, &trial->outcome);
  vc_arena_rewind(&trial->space.arena, mark);
}

static void add_wrong_value(vc_trial *trial, vc_evidence *evidence) {
  const vc_scene *scene = &trial->tried.scene;
  vc_mismatch wrong = trial->mismatch;
  const vc_lanes *expected = &trial->loop.results[wrong.result].lanes;
  int64_t loop_lane = vc_loop_lane(&trial->loop, scene, wrong.lane);
  evidence->lane = wrong.lane;
  evidence->input = trial->loop.results[wrong.result].written_input;
  if (vc_dtype_is_discrete(expected->first.dtype) || expected->elements == 0)
    return;
  evidence->expected = vc_part_value(expected, loop_lane, wrong.part);
  evidence->actual = vc_part_value(&trial->actual[wrong.result], wrong.lane, wrong.part);
  evidence->allowed = vc_allowed_difference(
      &trial->rounding, (vc_place_in_loop){wrong.result, loop_lane, wrong.part});
  evidence->all_finite = true;
  for (int64_t i = 0; i < vc_part_count(expected); i++)
    evidence->all_finite = evidence->all_finite && isfinite(vc_part_value(expected, loop_lane, i));
}

static vc_evidence evidence_for(vc_trial *trial, vc_verdict verdict) {
  bool of_a_result = verdict == VC_FAIL_VALUES || verdict == VC_FAIL_SHAPE ||
                     verdict == VC_FAIL_DTYPE || verdict == VC_FAIL_ALIAS;
  bool raised =
      verdict == VC_FAIL_RAISES || verdict == VC_FAIL_NO_RULE || verdict == VC_FAIL_UNBATCHABLE;
  int result = of_a_result ? trial->mismatch.result : -1;
  vc_evidence evidence = {.verdict = vc_verdict_name(verdict),
                          .message = raised ? trial->outcome.message : NULL,
                          .loop_fails = trial->loop.error != 0,
                          .output = result < trial->loop.output_count ? result : -1,
                          .input = trial->death ? -1 : trial->damaged_input,
                          .leaked_bytes = trial->leaked_bytes,
                          .allowed = -1};
  if (verdict == VC_FAIL_VALUES)
    add_wrong_value(trial, &evidence);
  return evidence;
}

void vc_call_witness(vc_trial *trial, vc_verdict verdict, const char *case_id) {
  const vc_subject *subject = vc_subject_of(trial);
  if (!subject->witness)
    return;
  if (!trial->is_placed)
    place_inputs(trial);
  vc_run run = describe_run(trial);
  vc_evidence evidence = evidence_for(trial, verdict);
  subject->witness(subject->self, case_id, &run, &evidence);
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

static int64_t heap_growth_over(vc_trial *trial, int calls, int64_t *in_use) {
  int64_t before = *in_use;
  for (int call = 0; call < calls; call++) {
    vc_run_vmap(trial);
    restore_inputs(trial, VC_PASS_NO_VALUES);
  }
  *in_use = heap_in_use(vc_subject_of(trial));
  return *in_use - before;
}

/* A leak grows the heap in every round. So may a cache that is still filling, as malloc's lists of
 * freed blocks do, which it counts as in use; but only a leak keeps its pace over a long run. */
static bool leaks(vc_trial *trial) {
  enum { ROUNDS = 4, CALLS = 9, LONG_RUN = 16 * CALLS };
  int64_t in_use = heap_in_use(vc_subject_of(trial));
  int64_t least = INT64_MAX;
  for (int round = 0; round < ROUNDS; round++) {
    int64_t growth = heap_growth_over(trial, CALLS, &in_use);
    if (growth <= (int64_t)CALLS * vc_subject_of(trial)->heap_drift)
      return false;
    least = growth < least ? growth : least;
  }
  trial->leaked_bytes = least / CALLS;
  if (!trial->known_to_leak)
    trial->known_to_leak =
        2 * heap_growth_over(trial, LONG_RUN, &in_use) >= least * (LONG_RUN / CALLS);
  return trial->known_to_leak;
}

vc_verdict vc_try(vc_trial *trial, const vc_arrangement *arrangement) {
  const vc_sample *sample = trial->tried.scene.sample;
  trial->tried.arrangement = *arrangement;
  trial->is_placed = false;
  if (vc_is_too_slow(trial))
    return VC_SKIPPED;
  if (!survives(trial))
    return trial->death->verdict;
  vc_arena_rewind(&trial->case_space.arena, (vc_arena_mark){0});
  if (vc_needs_loop(trial) && vc_sample_writes(sample)) {
    run_loop(trial, arrangement->inputs);
    if (vc_judge_loop(trial) == VC_FAIL_PLAIN_CALL)
      return VC_FAIL_PLAIN_CALL;
  }
  place_inputs(trial);
  vc_run_vmap(trial);
  vc_verdict verdict = restore_inputs(trial, vc_judge_vmap(trial));
  return !vc_is_failure(verdict) && arrangement->watch_heap && leaks(trial) ? VC_FAIL_LEAK
                                                                            : verdict;
}

vc_verdict vc_try_case(vc_trial *trial, const vc_case *tried) {
  vc_verdict verdict = vc_set_scene(trial, &tried->scene);
  return verdict >= VC_SKIPPED ? verdict : vc_try(trial, &tried->arrangement);
}
