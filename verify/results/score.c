#include "verify/results/score.h"

#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "verify/case/case_id.h"
#include "verify/explain/experiments.h"
#include "verify/explain/explain.h"
#include "verify/explain/shrink.h"
#include "verify/plan/scout.h"

static void reset_executor(vc_executor *executor, vc_unit unit, vc_watch *watch,
                           jmp_buf *out_of_memory) {
  vc_executor_escape_to(executor, out_of_memory);
  executor->unit = unit;
  executor->watch = watch;
  executor->exhausted = false;
  executor->known_to_leak = false;
}

static uint16_t *tally_slot(vc_checker *checker, const vc_traits *traits) {
  uint64_t hash = 0;
  for (int i = 0; i < VC_TRAIT_WORDS; i++)
    hash = vc_hash_word(hash, traits->words[i]);
  for (uint64_t at = hash >> 40;; at++) {
    uint16_t *slot = &checker->tally_slots[at % (2 * (uint64_t)VC_MOST_TALLIES)];
    if (!*slot || memcmp(&checker->tallies[*slot - 1].traits, traits, sizeof *traits) == 0)
      return slot;
  }
}

static void forget_failures(vc_checker *checker) {
  while (checker->failure_count > 0)
    json_decref(checker->failures[--checker->failure_count].attachments);
}

void vc_checker_reset(vc_checker *checker, vc_unit unit, vc_watch *watch, jmp_buf *out_of_memory) {
  vc_arena_rewind(&checker->space.arena, (vc_arena_mark){0});
  checker->space.out_of_memory = out_of_memory;
  reset_executor(&checker->executor, unit, watch, out_of_memory);
  reset_executor(&checker->shrinking, unit, watch, out_of_memory);
  checker->dimension = VC_DIMENSION_POSITIONS;
  checker->stopped = false;
  checker->stalled = false;
  checker->counts = (vc_counts){0};
  forget_failures(checker);
  checker->tally_count = 0;
  checker->grid.cell_count = 0;
  memset(checker->tally_slots, 0, sizeof checker->tally_slots);
}

void vc_checker_free(vc_checker *checker) {
  if (checker->walker)
    vc_checker_free(checker->walker);
  free(checker->walker);
  forget_failures(checker);
  vc_arena_free(&checker->space.arena);
  vc_executor_free(&checker->executor);
  vc_executor_free(&checker->shrinking);
}

static void tally(vc_checker *checker, const vc_traits *traits) {
  uint16_t *slot = tally_slot(checker, traits);
  if (*slot) {
    checker->tallies[*slot - 1].count++;
  } else if (checker->tally_count < VC_MOST_TALLIES) {
    checker->tallies[checker->tally_count++] = (vc_tally){*traits, 1};
    *slot = (uint16_t)checker->tally_count;
  }
}

static vc_traits traits_of(const vc_checker *checker, const vc_case *tried) {
  vc_traits traits = vc_batch_traits(&tried->batch, checker->executor.unit.dtype);
  vc_add_arrangement_traits(&traits, tried);
  return traits;
}

static int64_t size_of(const vc_case *tried) {
  int64_t elements = 0;
  for (int i = 0; i < tried->batch.sample->input_count; i++)
    elements += vc_input_count(&tried->batch.sample->inputs[i]);
  return (elements + 1) * (vc_lane_total(&tried->batch) + 1);
}

static bool is_worth_shrinking(const vc_checker *checker, vc_verdict verdict) {
  const vc_executor *executor = &checker->executor;
  return !executor->exhausted && verdict != VC_FAIL_SAMPLE &&
         !executor->unit.task->first_failure_only;
}

static void describe(vc_checker *checker, vc_executor *executor, vc_verdict verdict,
                     vc_failure *failure) {
  const vc_case *shown = &executor->tried;
  vc_explain(executor, verdict, failure);
  /* The case shown fails too, so the diagnosis must not name a trait that it lacks. */
  failure->always = vc_traits_in_both(failure->always, traits_of(checker, shown));
  failure->needs = vc_special_traits(failure->always);
  failure->size = size_of(shown);
  vc_writer id = VC_WRITER(failure->id);
  vc_put_case_id(&id, executor->unit, &checker->original, shown);
  json_t *attachments = verdict == VC_FAIL_PLAIN_CALL ? NULL : vc_attachments_of(executor, verdict);
  json_decref(failure->attachments);
  failure->attachments = attachments;
}

/* Describes the executor's latest case, and then any smaller one that fails in the same way. */
static void investigate(vc_checker *checker, vc_verdict verdict, vc_failure *failure) {
  vc_executor *shrinking = &checker->shrinking;
  describe(checker, &checker->executor, verdict, failure);
  if (!is_worth_shrinking(checker, verdict))
    return;
  vc_case smallest = vc_shrink(shrinking, &checker->space, &checker->executor.tried, verdict);
  /* One that does not fail again is not deterministic, and is left as it was first seen. */
  if (!shrinking->exhausted && vc_execute_case(shrinking, &smallest) == verdict) {
    describe(checker, shrinking, verdict, failure);
    vc_find_out(shrinking, failure);
  }
}

static void record_failure(vc_checker *checker, vc_verdict verdict, vc_traits traits) {
  vc_failure *failure = checker->failures;
  vc_failure *end = failure + checker->failure_count;
  while (failure < end && !vc_has_same_cause(failure, verdict, traits))
    failure++;
  if (failure == checker->failures + VC_MOST_FAILURES) {
    failure--;
  } else if (failure == end) {
    checker->failure_count++;
    *failure = (vc_failure){.always = traits, .sometimes = traits};
    if (!checker->scout)
      investigate(checker, verdict, failure);
  }
  failure->count++;
  failure->always = vc_traits_in_both(failure->always, traits);
  failure->sometimes = vc_traits_in_either(failure->sometimes, traits);
  /* Other dimensions try a batch of no lanes only if that dimension is planned. */
  bool is_empty = vc_has_trait(&traits, VC_TRAIT_NO_LANES);
  failure->dimensions |= VC_DIMENSION_BIT(is_empty ? VC_DIMENSION_EMPTY_BATCH : checker->dimension);
  checker->counts.failed++;
  checker->stalled = checker->executor.death && vc_is_stall(checker->executor.death->verdict);
  checker->counts.samples_given_up = checker->executor.exhausted || checker->shrinking.exhausted;
  checker->stopped =
      checker->counts.samples_given_up || checker->executor.unit.task->first_failure_only;
}

static void record(vc_checker *checker, vc_verdict verdict) {
  const vc_executor *executor = &checker->executor;
  vc_counts *counts = &checker->counts;
  vc_traits traits = checker->batch_traits;
  vc_add_arrangement_traits(&traits, &executor->tried);
  vc_add_trait(&traits, VC_TRAIT_REJECTED, executor->loop.error || verdict == VC_PASS_REJECTED);
  bool has_no_values = verdict == VC_PASS_NO_VALUES || verdict == VC_PASS_EXCUSED;
  vc_add_trait(&traits, VC_TRAIT_NO_VALUES,
               has_no_values && executor->unit.task->suite->needs_loop);
  counts->by_dimension[checker->dimension]++;
  counts->compared += verdict == VC_PASS_COMPARED;
  counts->compared_on_guesses += verdict == VC_PASS_COMPARED && checker->original.is_guess;
  counts->no_values += has_no_values;
  counts->lost_in_rounding += verdict == VC_PASS_EXCUSED;
  counts->rejected += verdict == VC_PASS_REJECTED;
  counts->skipped += verdict == VC_SKIPPED;
  counts->skipped_as_given += verdict == VC_SKIPPED && checker->dimension == VC_DIMENSION_POSITIONS;
  /* A case that passes with nothing to compare says nothing of its in-dims. */
  if (vc_is_failure(verdict) ||
      verdict == (executor->unit.task->suite->needs_loop ? VC_PASS_COMPARED : VC_PASS_NO_VALUES))
    vc_count_in_grid(&checker->grid, &executor->tried, vc_is_failure(verdict));
  if (vc_is_failure(verdict))
    record_failure(checker, verdict, traits);
  else if (verdict != VC_SKIPPED)
    tally(checker, &traits);
}

static vc_verdict set_batch(vc_checker *checker, const vc_batch *batch) {
  if (checker->stopped)
    return VC_SKIPPED;
  checker->batch_traits = vc_batch_traits(batch, checker->executor.unit.dtype);
  return vc_load_batch(&checker->executor, batch);
}

static vc_verdict call_plainly(vc_checker *checker, const vc_sample *sample) {
  return set_batch(checker,
                   &(vc_batch){.sample = sample, .level_count = 1, .sizes = {1}, .is_probe = true});
}

/* A variation that breaks the plain call is the plan's own invention, so it is dropped in silence,
 * unless it has cost the rest of the unit, or may not be to blame. A kernel that takes a call and
 * leaves its result unwritten would go unnoticed by anyone, so that is reported too. */
vc_verdict vc_probe(vc_checker *checker, const vc_sample *sample) {
  vc_verdict verdict = call_plainly(checker, sample);
  const vc_death *death = checker->executor.death;
  if (vc_is_failure(verdict) &&
      (checker->executor.exhausted || checker->executor.loop.left_unwritten ||
       (death && death->from_outside)))
    record(checker, verdict);
  return verdict;
}

bool vc_check_sample(vc_checker *checker) {
  const vc_sample *sample = &checker->original;
  if (sample->is_guess)
    return vc_probe(checker, sample) == VC_PASS_NO_VALUES;
  vc_verdict verdict = call_plainly(checker, sample);
  checker->counts.samples_rejected = verdict == VC_PASS_REJECTED && !sample->error;
  if (verdict == VC_PASS_NO_VALUES && sample->error &&
      checker->executor.unit.task->suite->needs_loop)
    record(checker, VC_FAIL_SAMPLE);
  if (vc_is_failure(verdict))
    record(checker, verdict);
  return !vc_is_failure(verdict);
}

bool vc_enter_batch(vc_checker *checker, const vc_batch *batch) {
  if (checker->scout)
    return vc_scout_batch(checker->scout, batch);
  vc_verdict verdict = set_batch(checker, batch);
  if (vc_is_failure(verdict))
    record(checker, verdict);
  return verdict < VC_SKIPPED;
}

void vc_check(vc_checker *checker, const vc_arrangement *arrangement) {
  if (checker->stopped)
    return;
  if (checker->scout) {
    vc_scout_case(checker->scout, arrangement);
    return;
  }
  const vc_executor *executor = &checker->executor;
  vc_verdict verdict = vc_execute_arrangement(&checker->executor, arrangement);
  if (vc_is_too_slow(executor)) {
    vc_count_cut_case(&checker->counts, checker->dimension);
    checker->counts.cases_too_slow++;
    return;
  }
  checker->counts.by_rule +=
      !executor->death && executor->outcome.used_rule && !executor->outcome.error;
  checker->counts.by_fallback += !executor->death && executor->outcome.fallback_uses > 0;
  record(checker, verdict);
}
