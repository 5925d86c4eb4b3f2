#include "verify/results/score.h"

#include <stdlib.h>
#include <string.h>

#include "base/hash.h"

void vc_clear_score(vc_score *score) {
  while (score->failure_count > 0)
    json_decref(score->failures[--score->failure_count].attachments);
  if (score->tally_count > 0)
    memset(score->tally_slots, 0, sizeof score->tally_slots);
  score->counts = (vc_counts){0};
  score->stalled = false;
  score->varied = 0;
  score->tally_count = score->grid.cell_count = 0;
  score->grid.names = (vc_input_names){0};
  score->names = (vc_argument_names){0};
}

static uint16_t *tally_slot(vc_score *score, const vc_traits *traits) {
  uint64_t hash = 0;
  for (int i = 0; i < VC_TRAIT_WORDS; i++)
    hash = vc_hash_word(hash, traits->words[i]);
  for (uint64_t at = hash >> 40;; at++) {
    uint16_t *slot = &score->tally_slots[at % (2 * (uint64_t)VC_MOST_TALLIES)];
    if (!*slot || memcmp(&score->tallies[*slot - 1].traits, traits, sizeof *traits) == 0)
      return slot;
  }
}

static void add_tally(vc_score *score, vc_tally tally) {
  uint16_t *slot = tally_slot(score, &tally.traits);
  if (*slot) {
    score->tallies[*slot - 1].count += tally.count;
  } else if (score->tally_count < VC_MOST_TALLIES) {
    score->tallies[score->tally_count++] = tally;
    *slot = (uint16_t)score->tally_count;
  }
}

static vc_scope_of_failure scope_of_case(vc_unit unit, vc_traits traits, vc_verdict verdict) {
  /* Other dimensions try a batch of no lanes only if that one is planned. */
  bool is_empty = vc_has_trait(&traits, VC_TRAIT_NO_LANES);
  return (vc_scope_of_failure){
      VC_DTYPE_BIT(unit.dtype), VC_KIND_BIT(verdict),
      VC_DIMENSION_BIT(is_empty ? VC_DIMENSION_EMPTY_BATCH : unit.dimension)};
}

int vc_place_of_cause(const vc_score *score, vc_unit unit, vc_traits traits, vc_verdict verdict) {
  vc_scope_of_failure scope = scope_of_case(unit, traits, verdict);
  const vc_excuse *excuse = vc_xfail_covering(unit.task, scope);
  int place = 0;
  for (; place < score->failure_count; place++) {
    const vc_failure *known = &score->failures[place];
    if (vc_has_same_cause(known, verdict, traits) &&
        vc_xfail_covering(unit.task, vc_scope_of(known, scope.dtypes)) == excuse)
      break;
  }
  return place;
}

static vc_failure *add_failing_case(vc_score *score, vc_unit unit, vc_traits traits,
                                    vc_verdict verdict) {
  vc_failure *failure = score->failures + vc_place_of_cause(score, unit, traits, verdict);
  vc_failure *end = score->failures + score->failure_count;
  if (failure == score->failures + VC_MOST_FAILURES) {
    failure--;
  } else if (failure == end) {
    score->failure_count++;
    *failure = (vc_failure){.always = traits};
  }
  failure->count++;
  failure->always = vc_traits_in_both(failure->always, traits);
  failure->sometimes = vc_traits_in_either(failure->sometimes, traits);
  failure->dimensions |= scope_of_case(unit, traits, verdict).dimensions;
  failure->kinds |= VC_KIND_BIT(verdict);
  score->counts.failed++;
  return failure;
}

vc_failure *vc_count_verdict(vc_score *score, const vc_executor *executor, vc_traits traits,
                             vc_verdict verdict) {
  vc_counts *counts = &score->counts;
  const vc_sample *sample = executor->tried.batch.sample;
  vc_dimension dimension = executor->unit.dimension;
  bool is_special = executor->tried.batch.special.kind;
  bool has_no_values = verdict == VC_PASS_NO_VALUES || verdict == VC_PASS_EXCUSED;
  vc_add_trait(&traits, VC_TRAIT_REJECTED, executor->loop.error || verdict == VC_PASS_REJECTED);
  vc_add_trait(&traits, VC_TRAIT_NO_VALUES, has_no_values && vc_needs_loop(executor));
  counts->by_dimension[dimension]++;
  counts->compared += verdict == VC_PASS_COMPARED;
  counts->compared_on_guesses += verdict == VC_PASS_COMPARED && (sample->is_guess || is_special ||
                                                                 vc_changes_from_example(sample));
  counts->no_values += has_no_values;
  counts->lost_in_rounding += verdict == VC_PASS_EXCUSED && !is_special;
  counts->rejected += verdict == VC_PASS_REJECTED;
  counts->skipped += verdict == VC_SKIPPED;
  counts->skipped_as_given += verdict == VC_SKIPPED && dimension == VC_DIMENSION_POSITIONS;
  counts->by_rule += !executor->death && executor->outcome.used_rule && !executor->outcome.error;
  counts->by_fallback += !executor->death && executor->outcome.fallback_uses > 0;
  /* A case that passes with nothing to compare says nothing of its in-dims. */
  if (vc_is_failure(verdict) ||
      verdict == (vc_needs_loop(executor) ? VC_PASS_COMPARED : VC_PASS_NO_VALUES))
    vc_count_in_grid(&score->grid, &executor->tried, vc_is_failure(verdict));
  if (verdict < VC_SKIPPED)
    add_tally(score, (vc_tally){traits, 1});
  return vc_is_failure(verdict) ? add_failing_case(score, executor->unit, traits, verdict) : NULL;
}

vc_sample_result *vc_result_of_score(const vc_score *score, int64_t sample) {
  vc_sample_result *result = vc_new_sample_result(sample, score->failure_count, score->tally_count,
                                                  score->grid.cell_count);
  if (!result)
    return NULL;
  result->counts = score->counts;
  result->stalled = score->stalled;
  result->names = score->names;
  result->input_names = score->grid.names;
  memcpy(vc_failures_of(result), score->failures, score->failure_count * sizeof(vc_failure));
  memcpy(vc_tallies_of(result), score->tallies, score->tally_count * sizeof(vc_tally));
  memcpy(vc_cells_of(result), score->grid.cells, score->grid.cell_count * sizeof(vc_cell));
  for (int i = 0; i < score->failure_count; i++)
    json_incref(score->failures[i].attachments);
  return result;
}

static void add_result(vc_score *score, const vc_sample_result *result) {
  vc_add_counts(&score->counts, &result->counts);
  score->stalled = result->stalled;
  for (int i = 0; i < result->tally_count; i++)
    add_tally(score, vc_tallies_of(result)[i]);
  vc_add_to_grid(&score->grid, &result->input_names, vc_cells_of(result), result->cell_count);
  score->failure_count = result->failure_count;
  memcpy(score->failures, vc_failures_of(result), result->failure_count * sizeof(vc_failure));
}

vc_sample_result *vc_join_results(const vc_sample_result *first) {
  vc_score *score = calloc(1, sizeof *score);
  if (!score)
    return NULL;
  score->names = first->names;
  score->grid.names = first->input_names;
  for (const vc_sample_result *part = first; part; part = part->next)
    add_result(score, part);
  vc_sample_result *joined = vc_result_of_score(score, first->sample);
  free(score);
  for (const vc_sample_result *part = first; part && joined; part = part->next) {
    joined->error = part->error;
    if (!vc_add_notes(&joined->notes, part->notes)) {
      vc_free_sample_result(joined);
      return NULL;
    }
  }
  return joined;
}
