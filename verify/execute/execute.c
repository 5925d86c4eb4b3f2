#include "verify/execute/execute.h"

#include <math.h>
#include <string.h>

#include "verify/case/size.h"
#include "verify/execute/boundaries.h"
#include "verify/execute/draws.h"
#include "verify/execute/heap.h"
#include "verify/execute/judge.h"
#include "verify/execute/reach.h"
#include "verify/execute/values.h"

void vc_executor_escape_to(vc_executor *executor, jmp_buf *out_of_memory) {
  executor->space.out_of_memory = out_of_memory;
  executor->case_space.out_of_memory = out_of_memory;
  executor->streams.space.out_of_memory = out_of_memory;
}

void vc_executor_free(vc_executor *executor) {
  vc_arena_free(&executor->space.arena);
  vc_arena_free(&executor->case_space.arena);
  vc_empty_stream_cache(&executor->streams);
}

/* False if the attempt is known to be fatal. */
static bool survives(vc_executor *executor) {
  vc_watch *watch = executor->watch;
  executor->death = vc_attempt(watch);
  if (executor->death && (vc_is_stall(executor->death->verdict) ||
                          executor->death - watch->deaths >= vc_most_crashes(executor) - 1))
    executor->exhausted = true;
  if (executor->death && executor->death->verdict == VC_SKIPPED)
    watch->measures.slow_lanes = vc_lane_total(&executor->tried.batch);
  return !executor->death;
}

bool vc_is_too_slow(const vc_executor *executor) {
  int64_t slow_lanes = executor->watch->measures.slow_lanes;
  return slow_lanes > 0 && vc_lane_total(&executor->tried.batch) >= slow_lanes;
}

/* A right function makes its results, and may copy them and its inputs a few times on the way. */
static void announce_tensors(const vc_executor *executor, double made_size) {
  enum { COPIES = 4 };
  double size = executor->watch->measures.batch_size =
      vc_size_of_batch(&executor->tried.batch, made_size);
  double bytes = fmin(COPIES * size, 0x1p60);
  if (bytes > (double)executor->watch->tensor_bytes)
    executor->watch->tensor_bytes = (int64_t)bytes;
}

/* Of one lane's results and intermediates. The engine never copies the latter, so they count for
 * less. */
static double made_size_of(const vc_sample *sample, const vc_loop_outcome *loop,
                           int64_t made_bytes) {
  enum { COPIES_BY_THE_ENGINE = 4 };
  double results = 0;
  for (int i = 0; i < loop->result_count; i++)
    results += vc_size_of(loop->results[i].lanes.elements, loop->results[i].lanes.first.dtype);
  double made = fmax((double)made_bytes, vc_size_of(sample->largest_intermediate, VC_F32));
  return results + fmax(made - results, 0) / COPIES_BY_THE_ENGINE;
}

/* Discrete results can be as they are without autocast, and yet hang on its rounding. */
static bool is_lowered(vc_executor *executor, const vc_arrangement *arrangement) {
  vc_batch batch = executor->tried.batch;
  vc_loop_outcome eager;
  batch.mode = VC_MODE_EAGER;
  vc_run_loop(executor->rounding.reference.space, executor->watch, vc_subject_of(executor), &batch,
              executor->inputs, arrangement, &eager);
  bool is_same = vc_has_results(&eager) && eager.result_count == executor->loop.result_count;
  for (int i = 0; is_same && i < eager.result_count; i++) {
    const vc_lanes *own = &executor->loop.results[i].lanes, *other = &eager.results[i].lanes;
    is_same = !vc_dtype_is_discrete(own->first.dtype) && own->lane_bytes == other->lane_bytes &&
              memcmp(own->first.data, other->first.data, own->count * own->lane_bytes) == 0;
  }
  return !is_same;
}

/* With an `arrangement` the loop is the case's own, and so is all that is measured of it. */
static void run_loop(vc_executor *executor, const vc_arrangement *arrangement) {
  executor->rounding.reference.space = arrangement ? &executor->case_space : &executor->space;
  vc_run_loop(executor->rounding.reference.space, executor->watch, vc_subject_of(executor),
              &executor->tried.batch, executor->inputs, arrangement, &executor->loop);
  if (executor->tried.batch.mode == VC_MODE_AUTOCAST && vc_has_results(&executor->loop))
    executor->loop.is_lowered = is_lowered(executor, arrangement);
  executor->knows_reach = false;
  executor->rounding.noise = NULL;
  executor->actual = NULL;
  executor->draws = NULL;
  executor->watch->measures.made_size = made_size_of(executor->tried.batch.sample, &executor->loop,
                                                     executor->watch->measures.plain_bytes);
}

/* Gives the seed. */
static uint64_t draw_inputs(vc_executor *executor) {
  uint64_t seed = executor->unit.task->seed ^ (uint64_t)executor->unit.sample << 48;
  executor->inputs = vc_make_inputs(&executor->space, &executor->tried.batch, seed,
                                    vc_subject_of(executor), &executor->streams);
  return seed;
}

vc_verdict vc_load_batch(vc_executor *executor, const vc_batch *batch) {
  const vc_subject *subject = vc_subject_of(executor);
  vc_arena_rewind(&executor->space.arena, (vc_arena_mark){0});
  vc_arena_rewind(&executor->case_space.arena, (vc_arena_mark){0});
  executor->space.announced = executor->case_space.announced = &executor->watch->engine_bytes;
  executor->tried = (vc_case){.batch = *batch};
  batch = &executor->tried.batch;
  executor->inputs = NULL;
  executor->is_placed = false;
  executor->unreached = 0;
  executor->loop = (vc_loop_outcome){0};
  executor->outcome = (vc_outcome){0};
  size_t bytes = 2 * (size_t)batch->sample->input_count * sizeof(vc_placed *);
  executor->placements = memset(vc_take(&executor->space, 1, bytes), 0, bytes);
  executor->placed = executor->placements + batch->sample->input_count;
  if (!vc_inputs_fit(batch))
    return VC_SKIPPED;
  if (!survives(executor))
    return VC_FAIL_PLAIN_CALL;
  announce_tensors(executor, 0);
  uint64_t seed = draw_inputs(executor);
  executor->rounding =
      (vc_rounding){.reference = {&executor->space, subject, batch, executor->inputs,
                                  &executor->loop, executor->watch, seed}};
  /* With nothing batched the loop is one plain call, which is how any suite probes a sample. */
  if (vc_needs_loop(executor) || !vc_batched_anywhere(batch))
    run_loop(executor, NULL);
  announce_tensors(executor, executor->watch->measures.made_size);
  return vc_judge_loop(executor);
}

enum { MOST_KEPT_BYTES = 64 << 20 };

/* A placement is kept for the batch's later cases, unless the batch is large or has many. */
static vc_placed *place(vc_executor *executor, int input, vc_placement placement) {
  for (vc_placed *placed = executor->placements[input]; placed; placed = placed->next)
    if (memcmp(&placed->placement, &placement, sizeof placement) == 0)
      return placed;
  const vc_batch *batch = &executor->tried.batch;
  bool is_kept = vc_workspace_bytes(&executor->space) < MOST_KEPT_BYTES;
  vc_placed *placed = vc_place(is_kept ? &executor->space : &executor->case_space, batch,
                               batch->sizes, input, &executor->inputs[input], placement);
  if (!is_kept)
    return placed;
  placed->next = executor->placements[input];
  return executor->placements[input] = placed;
}

static vc_batching describe_level(vc_executor *executor, int level, int output_count) {
  const vc_batch *batch = &executor->tried.batch;
  const vc_arrangement *arrangement = &executor->tried.arrangement;
  int input_count = batch->sample->input_count;
  int *in_dims = vc_take(&executor->space, input_count + output_count, sizeof(int));
  int *out_dims = in_dims + input_count;
  for (int i = 0; i < input_count; i++) {
    int shift = arrangement->from_end ? vc_rank_at(batch, level, i) : 0;
    in_dims[i] = vc_is_batched_at(batch, level, i) ? vc_in_dim(&executor->tried, level, i) - shift
                                                   : VC_UNBATCHED;
  }
  for (int i = 0; i < output_count; i++) {
    int rank = executor->loop.results[i].lanes.first.rank;
    int shift = arrangement->from_end ? rank + batch->level_count - level : 0;
    out_dims[i] = vc_is_unreached(executor, i)
                      ? VC_UNBATCHED
                      : vc_out_dim(batch, arrangement, level, rank) - shift;
  }
  return (vc_batching){batch->sizes[level], in_dims, out_dims,
                       level == 0 ? arrangement->chunk_size : 0, .is_loop = false};
}

static void place_inputs(vc_executor *executor) {
  for (int i = 0; i < executor->tried.batch.sample->input_count; i++)
    executor->placed[i] = place(
        executor, i, vc_placement_of(&executor->tried.batch, &executor->tried.arrangement, i));
  executor->is_placed = true;
  vc_set shared = executor->tried.batch.shared;
  if (shared) {
    int source = vc_source_of_shared(executor->tried.batch.sample, shared);
    int other = __builtin_ctzll(shared & ~vc_only(source));
    vc_move_onto(executor->placed[other], executor->placed[source], &executor->inputs[other]);
  }
}

static vc_subject_call describe_call(vc_executor *executor) {
  const vc_task *task = executor->unit.task;
  const vc_batch *batch = &executor->tried.batch;
  vc_array *inputs = vc_take(&executor->space, batch->sample->input_count, sizeof *inputs);
  for (int i = 0; i < batch->sample->input_count; i++)
    inputs[i] = executor->placed[i]->physical;
  int output_count = vc_has_results(&executor->loop) ? executor->loop.output_count : 0;
  vc_batching *levels = vc_take(&executor->space, batch->level_count, sizeof *levels);
  for (int level = 0; level < batch->level_count; level++)
    levels[level] = describe_level(executor, level, output_count);
  return (vc_subject_call){.sample = batch->sample,
                           .inputs = inputs,
                           .levels = levels,
                           .level_count = batch->level_count,
                           .output_count = output_count,
                           .mode = batch->mode,
                           .is_traced = batch->is_traced,
                           .is_draft = batch->is_draft,
                           .no_fallback = task->no_fallback || task->suite->no_fallback,
                           .draw = batch->draw};
}

void vc_run_vmap(vc_executor *executor) {
  const vc_subject *subject = vc_subject_of(executor);
  vc_arena_mark mark = executor->space.arena.top;
  vc_subject_call call = describe_call(executor);
  executor->outcome = (vc_outcome){0};
  vc_watched_call(executor->watch, subject, &call, &executor->outcome);
  vc_arena_rewind(&executor->space.arena, mark);
}

static void add_wrong_value(vc_executor *executor, vc_evidence *evidence) {
  const vc_batch *batch = &executor->tried.batch;
  vc_mismatch wrong = executor->mismatch;
  const vc_lanes *expected = &executor->loop.results[wrong.result].lanes;
  int64_t loop_lane = vc_loop_lane(&executor->loop, batch, wrong.lane);
  evidence->lane = wrong.lane;
  evidence->input = executor->loop.results[wrong.result].written_input;
  if (vc_dtype_is_discrete(expected->first.dtype) || expected->elements == 0)
    return;
  evidence->expected = vc_part_value(expected, loop_lane, wrong.part);
  evidence->actual = vc_part_value(&executor->actual[wrong.result], wrong.lane, wrong.part);
  evidence->allowed =
      executor->is_at_boundary
          ? fabs(evidence->expected - evidence->actual) / 2
          : vc_allowed_difference(&executor->rounding,
                                  (vc_place_in_loop){wrong.result, loop_lane, wrong.part});
  evidence->all_finite = true;
  for (int64_t i = 0; i < vc_part_count(expected); i++)
    evidence->all_finite = evidence->all_finite && isfinite(vc_part_value(expected, loop_lane, i));
}

static vc_evidence evidence_for(vc_executor *executor, vc_verdict verdict) {
  bool of_draws = verdict >= VC_FAIL_DISTRIBUTION && verdict <= VC_FAIL_OWN_DRAWS;
  bool of_a_result = of_draws || verdict == VC_FAIL_VALUES || verdict == VC_FAIL_SHAPE ||
                     verdict == VC_FAIL_DTYPE || verdict == VC_FAIL_ALIAS;
  bool raised =
      verdict == VC_FAIL_RAISES || verdict == VC_FAIL_NO_RULE || verdict == VC_FAIL_UNBATCHABLE;
  int result = of_a_result ? executor->mismatch.result : -1;
  vc_evidence evidence = {.verdict = vc_verdict_name(verdict),
                          .message = executor->death ? executor->death->cause
                                     : raised        ? executor->outcome.message
                                                     : executor->loop.message,
                          .loop_fails = executor->loop.error != 0,
                          .output = result < executor->loop.output_count ? result : -1,
                          .input = executor->death ? -1 : executor->damaged_input,
                          .leaked_bytes = executor->leaked_bytes,
                          .allowed = -1};
  if (verdict == VC_FAIL_VALUES || of_draws)
    add_wrong_value(executor, &evidence);
  return evidence;
}

bool vc_is_as_given(const vc_executor *executor, const vc_sample *original) {
  const vc_batch *batch = &executor->tried.batch;
  bool has_loop = executor->inputs && !executor->loop.error;
  return (has_loop || original->is_example) && !vc_has_odd_values(batch) && !executor->unreached &&
         (batch->mode == VC_MODE_EAGER || batch->mode == VC_MODE_COMPILED) &&
         !original->is_off_form && vc_lane_total(batch) > 0 &&
         vc_samples_equal(vc_before_shrinking(batch->sample), original);
}

json_t *vc_attachments_of(vc_executor *executor, const vc_sample *original, vc_verdict verdict) {
  const vc_subject *subject = vc_subject_of(executor);
  if (!subject->attach)
    return NULL;
  vc_evidence evidence = evidence_for(executor, verdict);
  evidence.as_given = vc_is_as_given(executor, original);
  const vc_death *death = vc_attempt(executor->watch);
  evidence.may_call = !death;
  executor->exhausted |= death && death - executor->watch->deaths >= vc_most_crashes(executor) - 1;
  if (!executor->inputs)
    draw_inputs(executor);
  if (!executor->is_placed)
    place_inputs(executor);
  vc_subject_call call = describe_call(executor);
  return vc_watched_attach(executor->watch, subject, &call, &evidence);
}

/* Damage explains wrong values better than they explain it, so it takes their place. */
static vc_verdict restore_inputs(vc_executor *executor, vc_verdict verdict) {
  const vc_sample *sample = executor->tried.batch.sample;
  executor->damaged_input = -1;
  for (int i = 0; i < sample->input_count; i++) {
    vc_damage damage = vc_restore(executor->placed[i]);
    if (damage == VC_UNTOUCHED || (damage == VC_ELEMENTS_CHANGED && sample->inputs[i].written))
      continue;
    executor->damaged_input = i;
    verdict = damage == VC_ELEMENTS_CHANGED ? VC_FAIL_OVERWRITE : VC_FAIL_OVERRUN;
  }
  return verdict;
}

static int64_t heap_in_use(const vc_subject *subject) {
  int64_t on_device = subject->collect_garbage ? subject->collect_garbage(subject->self) : 0;
  return on_device + (subject->has_unruly_heap ? 0 : vc_heap_in_use());
}

static int64_t heap_growth_over(vc_executor *executor, int calls, int64_t *in_use) {
  int64_t before = *in_use;
  for (int call = 0; call < calls; call++) {
    vc_run_vmap(executor);
    restore_inputs(executor, VC_PASS_NO_VALUES);
  }
  *in_use = heap_in_use(vc_subject_of(executor));
  return *in_use - before;
}

/* A leak grows the heap in every round. So may a cache that is still filling, as malloc's lists of
 * freed blocks do, which it counts as in use; but only a leak keeps its pace over long runs, and no
 * block is smaller than twice LEAST_BYTES. */
static bool leaks(vc_executor *executor) {
  enum { ROUNDS = 4, CALLS = 9, LONG_RUN = 16 * CALLS, LONG_RUNS = 3, LEAST_BYTES = 16 };
  int64_t in_use = heap_in_use(vc_subject_of(executor));
  int64_t least = INT64_MAX;
  for (int round = 0; round < ROUNDS; round++) {
    int64_t growth = heap_growth_over(executor, CALLS, &in_use);
    if (growth <= (int64_t)CALLS * vc_subject_of(executor)->heap_drift)
      return false;
    least = growth < least ? growth : least;
  }
  executor->leaked_bytes = least / CALLS;
  int64_t pace = vc_larger(least / CALLS / 2, LEAST_BYTES);
  for (int run = 0; run < LONG_RUNS && !executor->known_to_leak; run++)
    if (heap_growth_over(executor, LONG_RUN, &in_use) < pace * LONG_RUN)
      return false;
  return executor->known_to_leak = true;
}

static vc_verdict judge(vc_executor *executor) {
  vc_verdict verdict = restore_inputs(executor, vc_judge_vmap(executor));
  if (verdict == VC_PASS_COMPARED && executor->tried.batch.sample->randomness)
    verdict = vc_judge_draws(executor, vc_run_vmap);
  executor->is_at_boundary = (verdict == VC_PASS_COMPARED || verdict == VC_PASS_EXCUSED) &&
                             vc_differs_at_boundary(executor, vc_run_vmap);
  if (executor->is_at_boundary)
    return VC_FAIL_VALUES;
  bool looks_for_leak = !vc_is_failure(verdict) && executor->tried.arrangement.watch_heap;
  return looks_for_leak && leaks(executor) ? VC_FAIL_LEAK : verdict;
}

static void begin_case(vc_executor *executor, const vc_arrangement *arrangement) {
  executor->tried.arrangement = *arrangement;
  executor->is_placed = false;
  executor->unreached = 0;
  executor->death = NULL;
  vc_arena_rewind(&executor->case_space.arena, (vc_arena_mark){0});
}

static void mark_unreached(vc_executor *executor) {
  if (!executor->tried.arrangement.marks_unreached || executor->tried.batch.level_count > 1)
    return;
  if (!executor->knows_reach)
    executor->out_of_reach = vc_unreached_outputs(&executor->rounding.reference);
  executor->knows_reach = true;
  executor->unreached = executor->out_of_reach;
}

vc_verdict vc_execute_arrangement(vc_executor *executor, const vc_arrangement *arrangement) {
  begin_case(executor, arrangement);
  if (!survives(executor))
    return executor->death->verdict;
  if (vc_is_too_slow(executor))
    return VC_SKIPPED;
  const vc_batch *batch = &executor->tried.batch;
  place_inputs(executor);
  if (vc_needs_loop(executor) && (vc_sample_writes(batch->sample) || batch->shared)) {
    run_loop(executor, arrangement);
    if (vc_judge_loop(executor) == VC_FAIL_PLAIN_CALL)
      return VC_FAIL_PLAIN_CALL;
  }
  mark_unreached(executor);
  vc_run_vmap(executor);
  return judge(executor);
}

vc_verdict vc_execute_copies(vc_executor *executor, int64_t loop_lane) {
  vc_case tried = executor->tried;
  for (int i = 0; i < tried.batch.sample->input_count; i++) {
    const vc_lanes *lanes = &executor->inputs[i];
    int64_t own = vc_input_lane(&executor->loop, &tried.batch, i, loop_lane);
    for (int64_t lane = 0; lane < lanes->count; lane++)
      memmove(vc_lane_data(lanes, lane), vc_lane_data(lanes, own), lanes->lane_bytes);
    executor->placements[i] = NULL;
  }
  if (!survives(executor))
    return VC_FAIL_PLAIN_CALL;
  run_loop(executor, NULL);
  return vc_execute_arrangement(executor, &tried.arrangement);
}

bool vc_can_draft(const vc_executor *executor, const vc_batch *batch) {
  return vc_subject_of(executor)->call_many && !vc_sample_writes(batch->sample) && !batch->shared &&
         !batch->mode && vc_size_of_batch(batch, 0) < 1.5 * VC_MIB;
}

/* Only a small batch is sure to keep all the placements that a group needs. */
bool vc_can_group(const vc_executor *executor) {
  return executor->tried.batch.is_draft &&
         vc_workspace_bytes(&executor->space) < MOST_KEPT_BYTES / 8;
}

static vc_executor *place_grouped(const vc_grouped_case *grouped) {
  begin_case(grouped->executor, &grouped->arrangement);
  place_inputs(grouped->executor);
  mark_unreached(grouped->executor);
  return grouped->executor;
}

bool vc_call_group(const vc_grouped_case *group, int count, vc_outcome *outcomes) {
  vc_watch *watch = group->executor->watch;
  if (vc_attempt(watch))
    return false;
  vc_subject_call calls[VC_MOST_CALLS];
  for (int i = 0; i < count; i++) {
    calls[i] = describe_call(place_grouped(&group[i]));
    outcomes[i] = (vc_outcome){0};
  }
  vc_watched_calls(watch, vc_subject_of(group->executor), calls, outcomes, count);
  bool is_intact = true;
  for (int i = 0; i < count; i++)
    if (vc_is_failure(restore_inputs(place_grouped(&group[i]), VC_PASS_NO_VALUES)) ||
        outcomes[i].overran)
      is_intact = false;
  return is_intact;
}

vc_verdict vc_judge_grouped(const vc_grouped_case *grouped, const vc_outcome *outcome) {
  place_grouped(grouped)->outcome = *outcome;
  return judge(grouped->executor);
}

vc_verdict vc_execute_case(vc_executor *executor, const vc_case *tried) {
  vc_verdict verdict = vc_load_batch(executor, &tried->batch);
  return verdict >= VC_SKIPPED ? verdict : vc_execute_arrangement(executor, &tried->arrangement);
}
