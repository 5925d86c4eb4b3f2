#include "verify/explain/trials.h"

#include <stdlib.h>
#include <string.h>

#include "verify/case/size.h"

void vc_clear_trials(vc_trials *trials) {
  memset(&trials->passing, 0xFF, sizeof trials->passing);
  trials->failing = trials->failing_alike = trials->passing;
}

vc_verdict vc_run_trial(vc_trials *trials, vc_executor *executor, const vc_case *variation) {
  vc_verdict verdict = vc_execute_case(executor, variation);
  vc_traits traits = vc_case_traits(variation, executor->unit.dtype);
  bool has_passed = verdict == VC_PASS_REJECTED         ? trials->is_rejected
                    : trials->verdict == VC_FAIL_VALUES ? verdict == VC_PASS_COMPARED
                                                        : verdict < VC_PASS_REJECTED;
  if (has_passed)
    trials->passing = vc_traits_in_both(trials->passing, traits);
  if (vc_family_of(verdict) == vc_family_of(trials->verdict))
    trials->failing_alike = vc_traits_in_both(trials->failing_alike, traits);
  if (vc_is_failure(verdict) && (verdict != VC_FAIL_PLAIN_CALL || verdict == trials->verdict))
    trials->failing = vc_traits_in_both(trials->failing, traits);
  return verdict;
}

vc_traits vc_untested_traits(const vc_trials *trials) {
  vc_traits untested = trials->passing;
  for (int i = 0; i < VC_TRAIT_WORDS; i++)
    untested.words[i] |= ~trials->failing.words[i];
  return untested;
}

/* A copy of the case, for an edit to work on. An edit that changes nothing is not run, since it
 * takes no trait away. */
typedef struct {
  vc_case tried;
  vc_sample *sample;
  const vc_task *task;
  vc_dtype dtype;
  bool is_other_call; /* the edit has changed the sample */
} variation;

/* The fewest lanes that are no extent, or the next such number past the batch's own. */
static void resize_batch(variation *v, int is_larger) {
  vc_batch *batch = &v->tried.batch;
  for (int level = 0; level < batch->level_count; level++)
    for (int64_t next = is_larger ? batch->sizes[level] + 1 : 2;
         vc_sample_has_extent(v->sample, batch->sizes[level]); next++)
      batch->sizes[level] = next;
}

static void take_last_chunk(variation *v, int unused) {
  int64_t *size = &v->tried.batch.sizes[0], *chunk_size = &v->tried.arrangement.chunk_size;
  if (*chunk_size && *size > 0)
    *size = (*size - 1) % *chunk_size + 1;
  *chunk_size = 0;
}

/* The two innermost levels become one. A rule meets an inner level's lanes as more of its own, or
 * as one more axis, and may be as wrong about those under one vmap. */
static void merge_levels(variation *v, int as_axis) {
  vc_batch *batch = &v->tried.batch;
  int inner = batch->level_count - 1;
  if (inner == 0 || (as_axis && v->task->subject->fixed_shapes))
    return;
  for (int i = 0; as_axis && i < v->sample->input_count; i++)
    if (vc_has_input(vc_batched_anywhere(batch), v->sample, i))
      vc_add_leading_axis(v->sample, i, batch->sizes[inner]);
  batch->sizes[inner - 1] *= as_axis ? 1 : batch->sizes[inner];
  batch->batched[inner - 1] |= batch->batched[inner];
  batch->batched[inner] = 0;
  v->tried.arrangement.out_dims[inner] = 0;
  batch->level_count--;
}

/* The bundles that may be batched: of one argument, or of all if that is none that is tracked. */
static vc_set bundles_of(const vc_sample *sample, int argument) {
  vc_set bundles = 0;
  for (int i = 0; i < sample->input_count; i++)
    if (!sample->inputs[i].never_batched &&
        (sample->inputs[i].argument == argument || argument == VC_TRACKED_ARGUMENTS))
      bundles |= vc_only_input(sample, i);
  return bundles;
}

static void batch_argument(variation *v, int argument) {
  vc_batch *batch = &v->tried.batch;
  for (int level = 0; level < batch->level_count; level++)
    batch->batched[level] |= batch->batched[level] ? bundles_of(v->sample, argument) : 0;
}

static void batch_the_others(variation *v, int argument) {
  vc_batch *batch = &v->tried.batch;
  vc_set own = bundles_of(v->sample, argument);
  vc_set others = bundles_of(v->sample, VC_TRACKED_ARGUMENTS) & ~own;
  for (int level = 0; others && level < batch->level_count; level++)
    batch->batched[level] = batch->batched[level] & own ? others : batch->batched[level];
}

/* Up to the greatest rank, with the extents that broadcasting would give. */
static void raise_ranks(variation *v, int argument) {
  vc_input widest = {.rank = 1, .shape = {2}};
  for (int i = 0; i < v->sample->input_count; i++)
    widest = v->sample->inputs[i].rank >= widest.rank ? v->sample->inputs[i] : widest;
  for (int i = 0; i < v->sample->input_count && !v->task->subject->fixed_shapes; i++) {
    const vc_input *input = &v->sample->inputs[i];
    while (input->rank < widest.rank && !input->fixed_shape &&
           (input->argument == argument || argument == VC_TRACKED_ARGUMENTS))
      vc_add_leading_axis(v->sample, i, widest.shape[widest.rank - input->rank - 1]);
  }
}

static void fill_empty_lanes(variation *v, int unused) {
  for (int i = 0; i < v->sample->input_count && !v->task->subject->fixed_shapes; i++) {
    vc_input *input = &v->sample->inputs[i];
    for (int axis = 0; axis < input->rank; axis++)
      input->shape[axis] += input->shape[axis] == 0 ? 2 : 0;
  }
}

static void widen_indices(variation *v, int unused) {
  for (int i = 0; i < v->sample->input_count; i++)
    if (v->sample->inputs[i].domain.words & VC_DOMAIN_INDEX)
      v->sample->inputs[i].dtype = VC_I32;
}

static void drop_signs(variation *v, int argument) {
  for (int i = 0; i < v->sample->attribute_count; i++) {
    vc_attribute *attribute = &v->sample->attributes[i];
    if (attribute->argument != argument || vc_respell_axes(v->sample, i, false))
      continue;
    int64_t *items = vc_editable_ints(attribute);
    for (int k = 0; k < vc_attribute_ints(attribute).count; k++)
      items[k] = items[k] < 0 ? -vc_larger(items[k], -INT64_MAX) : items[k];
  }
}

static void change_dtype(variation *v, int dtype) {
  if (!vc_dtype_in((vc_dtype)dtype, v->task->subject->dtypes) ||
      vc_find_skip(v->task, VC_DTYPE_BIT(dtype)))
    return;
  for (int i = 0; i < v->sample->input_count; i++)
    if (!v->sample->inputs[i].fixed_dtype && v->sample->inputs[i].dtype == v->dtype)
      v->sample->inputs[i].dtype = (vc_dtype)dtype;
  v->dtype = (vc_dtype)dtype;
}

/* Brings the positions back within range. False if the variation is not one to run. */
static bool tidy(variation *v) {
  const vc_batch *batch = &v->tried.batch;
  if (vc_greatest_rank(v->sample) + batch->level_count >= VC_MAX_RANK)
    return false;
  for (int i = 0; i < vc_count_bundles(v->sample); i++) {
    for (int level = 0; level < VC_MAX_LEVELS; level++) {
      uint8_t *position = &v->tried.arrangement.bundles[i].positions[level];
      *position = vc_in_set(batch->batched[level], i)
                      ? (uint8_t)vc_smaller(*position, vc_position_choices(batch, level, i) - 1)
                      : 0;
    }
  }
  vc_poison poison = batch->poison;
  return vc_size_of_batch(batch, 0) < 4 * VC_MIB && (!batch->shared || vc_can_share(batch)) &&
         (!poison.kind || (poison.lane < vc_input_lane_total(batch, poison.input) &&
                           vc_poison_suits(poison.kind, &v->sample->inputs[poison.input])));
}

static bool needs_less(vc_traits some, vc_traits others) {
  some = vc_special_traits(some);
  others = vc_special_traits(others);
  return vc_traits_include(others, some) && !vc_traits_include(some, others);
}

static vc_verdict run_variation(vc_trials *trials, vc_executor *executor, const variation *v) {
  vc_dtype own = executor->unit.dtype;
  executor->unit.dtype = v->dtype;
  /* A function may return from a variation that it is not meant for, which only a probe tells. */
  vc_batch lane = vc_batch_of(v->sample, 0, 1);
  lane.is_probe = true;
  bool is_valid = !v->sample->example || !v->is_other_call ||
                  vc_load_batch(executor, &lane) == VC_PASS_NO_VALUES;
  vc_verdict verdict = is_valid ? vc_run_trial(trials, executor, &v->tried) : VC_SKIPPED;
  executor->unit.dtype = own;
  return verdict;
}

bool vc_try_variations(vc_trials *trials, vc_executor *executor, vc_workspace *space,
                       vc_traits in_question, vc_case *smallest) {
  enum { EACH_AND_ALL = VC_TRACKED_ARGUMENTS + 1, MOST_RUNS = 40 };
  static const struct {
    void (*edit)(variation *v, int choice);
    int choices;
  } edits[] = {
      {merge_levels, 2},
      {take_last_chunk, 1},
      {resize_batch, 2},
      {fill_empty_lanes, 1},
      {widen_indices, 1},
      {change_dtype, VC_DTYPE_COUNT},
      {drop_signs, VC_TRACKED_ARGUMENTS},
      {batch_the_others, VC_TRACKED_ARGUMENTS},
      {batch_argument, EACH_AND_ALL},
      {raise_ranks, EACH_AND_ALL},
  };
  vc_unit unit = executor->unit;
  /* A crash costs a worker, and where those are slow to start the shrinker has spent enough. */
  int runs_left = trials->verdict == VC_FAIL_CRASH && unit.task->most_crashes ? 0 : MOST_RUNS;
  for (int i = 0; i < VC_LENGTH(edits); i++) {
    for (int choice = 0; choice < edits[i].choices; choice++) {
      if (runs_left == 0 || executor->exhausted || vc_is_past(unit.task->deadline) ||
          vc_greatest_rank(smallest->batch.sample) == VC_MAX_RANK)
        return false;
      vc_arena_mark mark = space->arena.top;
      variation v = {*smallest, vc_sample_copy(space, smallest->batch.sample), unit.task,
                     unit.dtype, false};
      v.tried.batch.sample = v.sample;
      edits[i].edit(&v, choice);
      v.is_other_call = !vc_samples_equal(v.sample, smallest->batch.sample);
      v.sample->unshrunk = v.is_other_call ? NULL : v.sample->unshrunk;
      vc_traits open = vc_traits_in_both(in_question, trials->failing_alike);
      if (tidy(&v) && !vc_traits_include(vc_case_traits(&v.tried, v.dtype), open)) {
        vc_verdict verdict = run_variation(trials, executor, &v);
        runs_left = executor->death && unit.task->most_crashes ? 0 : runs_left - 1;
        if (v.dtype == unit.dtype && vc_family_of(verdict) == vc_family_of(trials->verdict) &&
            needs_less(vc_case_traits(&v.tried, v.dtype), vc_case_traits(smallest, v.dtype))) {
          *smallest = v.tried;
          trials->verdict = verdict;
          return true;
        }
      }
      vc_arena_rewind(&space->arena, mark);
    }
  }
  return false;
}

void vc_try_ordinary_batch(vc_trials *trials, vc_executor *executor, const vc_case *failing) {
  const vc_batch *batch = &failing->batch;
  vc_case ordinary = {vc_plain_batch(batch->sample, batch->batched[0]), failing->arrangement};
  bool is_made_up =
      vc_has_odd_values(batch) || batch->sizes[0] == 0 || batch->sizes[0] > VC_LONG_BATCH;
  if (is_made_up && batch->level_count == 1 && !executor->exhausted)
    vc_run_trial(trials, executor, &ordinary);
}
