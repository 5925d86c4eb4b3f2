#include "verify/explain/shrink.h"

#include <ctype.h>
#include <string.h>

#include "base/common.h"
#include "base/hash.h"
#include "verify/case/size.h"

/* A crash costs a process each time that it is seen again. */
enum { MOST_TRIES = 600, MOST_CRASHES = 32 };

/* A larger case is tried only while the budget lasts. */
static const double AFFORDABLE = 4 * VC_MIB;

/* A copy of the smallest case so far, for an edit to work on. */
typedef struct {
  vc_batch *batch;
  vc_arrangement *arrangement;
  vc_sample *sample;
  vc_dtype dtype; /* the unit's */
  int input_count, bundle_count;
  bool by_halves;
} draft;

/* Makes its `choice`th simplification. Choices are numbered from 0 until one is EXHAUSTED. */
typedef enum { EDITED, NOT_APPLICABLE, EXHAUSTED } edit_result;
typedef edit_result edit_fn(const draft *d, int choice);

static edit_result edited_if(bool changed) { return changed ? EDITED : NOT_APPLICABLE; }

/* Takes one level away. What only it batched is left unbatched, or else goes to the level outside.
 */
static edit_result unnest(const draft *d, int choice) {
  vc_batch *batch = d->batch;
  int last = batch->level_count - 1;
  if (last == 0 || choice > 2 * last)
    return EXHAUSTED;
  int level = choice <= last ? last - choice : choice - last;
  vc_set inherited = choice <= last ? 0 : batch->batched[level] & ~batch->batched[level - 1];
  for (int i = 0; i < d->bundle_count; i++) {
    uint8_t *positions = d->arrangement->bundles[i].positions;
    if (vc_in_set(inherited, i)) {
      positions[level - 1] = positions[level];
      batch->batched[level - 1] |= vc_only(i);
    }
    memmove(positions + level, positions + level + 1, (size_t)(last - level));
  }
  for (; level < last; level++) {
    batch->sizes[level] = batch->sizes[level + 1];
    batch->batched[level] = batch->batched[level + 1];
  }
  batch->batched[last] = 0;
  d->arrangement->out_dims[last] = 0;
  batch->level_count = last;
  return edited_if(vc_batched_anywhere(batch) != 0);
}

static edit_result drop_option(const draft *d, int choice) {
  vc_batch *batch = d->batch;
  vc_arrangement *arrangement = d->arrangement;
  const struct {
    void *field;
    size_t size;
  } options[] = {
      {&batch->is_traced, sizeof batch->is_traced},
      {&batch->mode, sizeof batch->mode},
      {&batch->masking, sizeof batch->masking},
      {&batch->poison, sizeof batch->poison},
      {&batch->special, sizeof batch->special},
      {&batch->shared, sizeof batch->shared},
      {&arrangement->marks_unreached, sizeof arrangement->marks_unreached},
      {&batch->equal_lanes, sizeof batch->equal_lanes},
      {&batch->equal_rows, sizeof batch->equal_rows},
      {&batch->on_reference, sizeof batch->on_reference},
      {&arrangement->chunk_size, sizeof arrangement->chunk_size},
      {&arrangement->from_end, sizeof arrangement->from_end},
      {&arrangement->watch_heap, sizeof arrangement->watch_heap},
      {arrangement->out_dims, sizeof arrangement->out_dims},
  };
  static const char zeros[sizeof(vc_poison)];
  if (choice >= VC_LENGTH(options))
    return EXHAUSTED;
  bool was_set = memcmp(options[choice].field, zeros, options[choice].size) != 0;
  memset(options[choice].field, 0, options[choice].size);
  return edited_if(was_set);
}

static edit_result fewer_special(const draft *d, int choice) {
  vc_set *bundles = &d->batch->special.bundles;
  if (choice >= d->bundle_count || !(*bundles & (*bundles - 1)))
    return EXHAUSTED;
  bool was_special = vc_in_set(*bundles, choice);
  *bundles &= ~vc_only(choice);
  return edited_if(was_special);
}

/* The first lane still has a neighbour after it in a batch of 2. */
static edit_result poison_first_lane(const draft *d, int choice) {
  if (choice > 0 || d->batch->poison.lane <= 0)
    return EXHAUSTED;
  d->batch->poison.lane = 0;
  return EDITED;
}

/* Ever smaller steps down from `value` towards 2. */
static int64_t step_down(int64_t value, int step) {
  return step == 0 ? 2 : vc_larger(value - vc_larger(value >> step, 1), 2);
}

enum { STEPS = 18 };

static bool repeats_a_step(int64_t value, int step) {
  return step_down(value, step) == value ||
         (step > 0 && step_down(value, step) == step_down(value, step - 1));
}

/* A batch of 0 or 1 grows to 2 if it can: what is left is then a size that the failure needs. */
static edit_result fewer_lanes(const draft *d, int choice) {
  if (choice / STEPS >= d->batch->level_count)
    return EXHAUSTED;
  int64_t *size = &d->batch->sizes[choice / STEPS];
  if (repeats_a_step(*size, choice % STEPS) || (d->by_halves && choice % STEPS > 1))
    return NOT_APPLICABLE;
  *size = step_down(*size, choice % STEPS);
  return EDITED;
}

/* Of many batched bundles, half are taken away at a time, and then a quarter. */
static edit_result fewer_batched(const draft *d, int choice) {
  enum { FEW = 4 };
  int count = __builtin_popcountll(d->batch->batched[0]);
  if (count <= FEW || choice >= 2 + FEW)
    return EXHAUSTED;
  int parts = choice < 2 ? 2 : FEW;
  int place = 0;
  for (vc_set rest = d->batch->batched[0]; rest; rest &= rest - 1)
    if (place++ * parts / count == (choice < 2 ? choice : choice - 2))
      d->batch->batched[0] &= ~(rest & -rest);
  return EDITED;
}

static edit_result simpler_placement(const draft *d, int choice) {
  enum { PLAIN, UNBATCHED, FIRST, EARLIER, KINDS };
  int bundle = choice / KINDS / VC_MAX_LEVELS;
  int level = choice / KINDS % VC_MAX_LEVELS;
  if (bundle >= d->bundle_count)
    return EXHAUSTED;
  vc_placement *placement = &d->arrangement->bundles[bundle];
  if (choice % KINDS == PLAIN && level == 0 && placement->layout != VC_LAYOUT_PLAIN) {
    placement->layout = VC_LAYOUT_PLAIN;
    return EDITED;
  }
  if (choice % KINDS == PLAIN || !vc_in_set(d->batch->batched[level], bundle))
    return NOT_APPLICABLE;
  if (choice % KINDS == UNBATCHED) {
    d->batch->batched[level] &= ~vc_only(bundle);
    return edited_if(d->batch->batched[level] != 0);
  }
  int position = placement->positions[level];
  placement->positions[level] = choice % KINDS == FIRST ? 0 : (uint8_t)(position - 1);
  return edited_if(position > (choice % KINDS == EARLIER));
}

static edit_result one_dtype(const draft *d, int choice) {
  if (choice >= d->input_count)
    return EXHAUSTED;
  vc_input *input = &d->sample->inputs[choice];
  bool differs = !input->fixed_dtype && input->dtype != d->dtype;
  input->dtype = d->dtype;
  return edited_if(differs);
}

static edit_result plainer_attribute(const draft *d, int choice) {
  if (choice / 2 >= d->sample->attribute_count || d->sample->example)
    return EXHAUSTED;
  vc_attribute *attribute = &d->sample->attributes[choice / 2];
  if (vc_is_at_default(attribute))
    return NOT_APPLICABLE;
  if (choice % 2)
    return edited_if(vc_respell_axes(d->sample, choice / 2, false));
  attribute->value = attribute->default_value;
  return edited_if(attribute->has_default);
}

/* Gives back the example's shapes with its attributes, which may follow them; then its shapes
 * alone; then its dtypes; and then each attribute by itself. */
static edit_result as_in_example(const draft *d, int choice) {
  enum { WHOLE_CALL, SHAPES, DTYPES, FIRST_ATTRIBUTE };
  vc_sample *sample = d->sample;
  const vc_sample *example = sample->example;
  if (!example || sample->unshrunk || choice >= FIRST_ATTRIBUTE + sample->attribute_count)
    return EXHAUSTED;
  unsigned changes = vc_changes_from_example(sample);
  for (int i = 0; i < d->input_count && choice < FIRST_ATTRIBUTE; i++) {
    vc_dtype dtype = (choice == DTYPES ? example : sample)->inputs[i].dtype;
    sample->inputs[i] = (choice == DTYPES ? sample : example)->inputs[i];
    sample->inputs[i].dtype = dtype;
  }
  if (choice == SHAPES || choice == DTYPES)
    return edited_if(changes & (choice == SHAPES ? VC_OTHER_SHAPES : VC_OTHER_DTYPES));
  bool changed = choice == WHOLE_CALL && (changes & VC_OTHER_SHAPES);
  for (int i = 0; i < sample->attribute_count; i++) {
    if (choice == WHOLE_CALL || i == choice - FIRST_ATTRIBUTE) {
      changed |= !vc_values_equal(sample->attributes[i].value, example->attributes[i].value);
      sample->attributes[i] = example->attributes[i];
    }
  }
  return edited_if(changed);
}

/* At rank 0 a function may meet a fault of another op's. */
static bool drop_axis_from_end(const draft *d, int input, int from_end) {
  const vc_input *edited = &d->sample->inputs[input];
  int axis = edited->rank - from_end;
  if (axis < 0 || (d->sample->example && (edited->rank == 1 || edited->fixed_shape)))
    return false;
  vc_drop_axis(d->sample, input, axis);
  uint8_t *positions = d->arrangement->bundles[vc_bundle_of(d->sample, input)].positions;
  for (int level = 0; level < VC_MAX_LEVELS; level++)
    positions[level] -= positions[level] > axis;
  return true;
}

/* From all inputs at once, lined up as for broadcasting, and then from each by itself. */
static edit_result fewer_axes(const draft *d, int choice) {
  int rank = vc_greatest_rank(d->sample);
  if (rank == 0 || choice / rank > (d->input_count > 1 && !d->sample->example ? d->input_count : 0))
    return EXHAUSTED;
  bool dropped = false;
  for (int i = 0; i < d->input_count; i++)
    if (choice < rank || i == choice / rank - 1)
      dropped = drop_axis_from_end(d, i, rank - choice % rank) || dropped;
  return edited_if(dropped);
}

/* All the extents of one size together, and then each by itself. */
static edit_result fewer_elements(const draft *d, int choice) {
  vc_extents extents = vc_extents_of(d->sample);
  if (choice / STEPS >= 2 * extents.count)
    return EXHAUSTED;
  int index = choice / STEPS % extents.count;
  bool together = choice / STEPS < extents.count;
  int64_t value = *extents.at[index];
  vc_set equal = vc_extents_equal_to(&extents, value);
  if (repeats_a_step(value, choice % STEPS) || (d->by_halves && choice % STEPS > 1) ||
      (together ? __builtin_ctzll(equal) != index : equal == vc_only(index)))
    return NOT_APPLICABLE;
  vc_resize(d->sample, &extents, together ? equal : vc_only(index),
            step_down(value, choice % STEPS));
  return EDITED;
}

/* A batch size that must equal an extent can only shrink along with it. */
static edit_result fewer_lanes_and_elements(const draft *d, int choice) {
  if (choice >= STEPS)
    return EXHAUSTED;
  int64_t *size = &d->batch->sizes[0];
  vc_extents extents = vc_extents_of(d->sample);
  vc_set equal = vc_extents_equal_to(&extents, *size);
  if (!equal || repeats_a_step(*size, choice))
    return NOT_APPLICABLE;
  *size = step_down(*size, choice);
  vc_resize(d->sample, &extents, equal, *size);
  return EDITED;
}

static edit_result whole_numbers(const draft *d, int choice) {
  if (choice > 0 || d->batch->whole_numbers || vc_is_extreme(d->batch->special))
    return EXHAUSTED;
  d->batch->whole_numbers = true;
  return EDITED;
}

/* Brings positions and the poisoned lane back within range. False if the case makes no sense. */
static bool tidy(const draft *d) {
  vc_batch *batch = d->batch;
  for (int i = 0; i < d->bundle_count; i++) {
    for (int level = 0; level < VC_MAX_LEVELS; level++) {
      uint8_t *position = &d->arrangement->bundles[i].positions[level];
      *position = level < batch->level_count && vc_in_set(batch->batched[level], i)
                      ? (uint8_t)vc_smaller(*position, vc_position_choices(batch, level, i) - 1)
                      : 0;
    }
  }
  if (batch->shared && !vc_can_share(batch))
    return false;
  vc_poison *poison = &batch->poison;
  if (poison->kind == VC_POISON_NONE)
    return batch->masking == VC_MASK_NONE;
  poison->lane = vc_smaller(poison->lane, vc_input_lane_total(batch, poison->input) - 1);
  return vc_poison_suits(poison->kind, &d->sample->inputs[poison->input]);
}

typedef struct {
  vc_executor *executor;
  vc_workspace *space;
  vc_case best;
  vc_trials trials;
  int tries, most_tries;
  uint64_t words; /* of vmap's error, if the case must keep them; or else 0 */
  int crashes;
  double budget; /* what is left of it */
  double growth; /* the size that a lane makes, over that of its inputs */
} shrinker;

static bool is_spent(const shrinker *s) {
  return s->tries >= s->most_tries ||
         s->crashes >= vc_smaller(MOST_CRASHES, vc_most_crashes(s->executor) / 2) ||
         s->executor->exhausted || vc_is_past(s->executor->unit.task->deadline);
}

/* A hash of vmap's error without its numbers, or of there being none. */
static uint64_t words_of_error(const vc_executor *executor) {
  uint64_t hash = VC_EMPTY_HASH;
  const char *at = executor->outcome.error ? executor->outcome.message : NULL;
  for (; at && *at; at++)
    hash = isalpha((unsigned char)*at) ? vc_hash_word(hash, (uint64_t)*at) : hash;
  return hash;
}

/* A function may return from a variation that it is not meant for, which only a probe tells. */
static bool is_valid(shrinker *s, const vc_sample *sample) {
  vc_batch lane = vc_batch_of(sample, 0, 1);
  lane.is_probe = true;
  return !sample->example || vc_samples_equal(sample, s->best.batch.sample) ||
         vc_samples_equal(sample, sample->example) ||
         vc_load_batch(s->executor, &lane) == VC_PASS_NO_VALUES;
}

static bool still_fails(shrinker *s, const vc_case *candidate) {
  const vc_batch *batch = &candidate->batch;
  double size = vc_size_of_batch(batch, s->growth * vc_lane_size(batch->sample, 0));
  if (size > AFFORDABLE && VC_FAILURE_COST * size > s->budget)
    return false;
  s->tries++;
  bool fails = is_valid(s, batch->sample) &&
               vc_run_trial(&s->trials, s->executor, candidate) == s->trials.verdict &&
               (!s->words || words_of_error(s->executor) == s->words);
  s->budget -= size * (fails ? VC_FAILURE_COST : VC_BATCH_COST + 1);
  s->crashes += s->executor->death != NULL;
  return fails;
}

/* True if the case got smaller. */
static bool apply_everywhere(shrinker *s, edit_fn *edit) {
  bool improved = false;
  for (int choice = 0; !is_spent(s); choice++) {
    vc_arena_mark mark = s->space->arena.top;
    vc_case candidate = s->best;
    vc_sample *sample = vc_sample_copy(s->space, s->best.batch.sample);
    candidate.batch.sample = sample;
    draft d = {&candidate.batch,
               &candidate.arrangement,
               sample,
               s->executor->unit.dtype,
               sample->input_count,
               vc_count_bundles(sample),
               s->executor->unit.task->profile->shrinks_by_halves};
    edit_result result = edit(&d, choice);
    if (result == EDITED && tidy(&d) && still_fails(s, &candidate)) {
      s->best = candidate;
      vc_clear_trials(&s->trials);
      improved = true;
      continue;
    }
    vc_arena_rewind(&s->space->arena, mark);
    if (result == EXHAUSTED)
      break;
  }
  return improved;
}

/* This comes last, so that the case is known to need another call than the example, or not to. Its
 * smaller shapes then stand for that call. They would make no refusal and no crash any clearer. */
static void shrink_shapes_of_example(shrinker *s) {
  enum { TRIES = 40, COSTLY_TRIES = 4 };
  const vc_sample *found = s->best.batch.sample;
  vc_verdict verdict = s->trials.verdict;
  bool is_wrong = verdict == VC_FAIL_VALUES || verdict == VC_FAIL_SHAPE || verdict == VC_FAIL_DTYPE;
  if (!found->example || found->unshrunk || found->most_cases ||
      vc_lane_total(&s->best.batch) == 0 || s->trials.is_rejected ||
      !(is_wrong || verdict == VC_FAIL_RAISES))
    return;
  if (!is_wrong && !still_fails(s, &s->best))
    return;
  s->words = is_wrong ? 0 : words_of_error(s->executor);
  s->most_tries =
      s->tries + (s->executor->unit.task->profile->shrinks_by_halves ? COSTLY_TRIES : TRIES);
  vc_sample *smaller = vc_sample_copy(s->space, found);
  smaller->unshrunk = found;
  s->best.batch.sample = smaller;
  while (apply_everywhere(s, fewer_axes) || apply_everywhere(s, fewer_elements))
    continue;
  s->most_tries = MOST_TRIES;
}

vc_case vc_shrink(vc_executor *executor, vc_workspace *space, const vc_case *failing,
                  vc_trials *trials) {
  static const struct {
    edit_fn *edit;
    bool changes_shapes;
  } edits[] = {
      {as_in_example, false},
      {unnest, false},
      {drop_option, false},
      {fewer_special, false},
      {poison_first_lane, false},
      {fewer_lanes, false},
      {fewer_batched, false},
      {simpler_placement, false},
      {one_dtype, false},
      {plainer_attribute, false},
      {fewer_axes, true},
      {fewer_elements, true},
      {fewer_lanes_and_elements, true},
  };
  shrinker s = {.executor = executor,
                .space = space,
                .best = *failing,
                .trials = *trials,
                .most_tries = MOST_TRIES,
                .budget = vc_sample_budget(executor->unit.task),
                .growth = executor->watch->measures.made_size /
                          (vc_lane_size(failing->batch.sample, 0) + 1)};
  for (bool improved = true; improved;) {
    improved = false;
    for (int i = 0; i < VC_LENGTH(edits); i++)
      if (!edits[i].changes_shapes || !executor->unit.task->subject->fixed_shapes)
        improved = apply_everywhere(&s, edits[i].edit) || improved;
  }
  /* What follows changes only sizes and values, and tries too little else to stand for these. */
  *trials = s.trials;
  shrink_shapes_of_example(&s);
  /* Last, since ties among whole numbers can hide a fault from the other edits. */
  apply_everywhere(&s, whole_numbers);
  return s.best;
}
