#include "verify/results/summary.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/common.h"
#include "verify/explain/causes.h"
#include "verify/explain/diagnosis.h"

static vc_xfail *xfail_for(vc_summary *summary, const struct vc_expectation *entry) {
  for (int i = 0; i < summary->xfail_count; i++)
    if (summary->xfails[i].entry == entry)
      return &summary->xfails[i];
  vc_xfail *xfails = realloc(summary->xfails, (size_t)(summary->xfail_count + 1) * sizeof *xfails);
  if (!xfails)
    return NULL;
  summary->xfails = xfails;
  xfails[summary->xfail_count] = (vc_xfail){.entry = entry};
  return &xfails[summary->xfail_count++];
}

/* A failure that is expected, or has been ruled on, is never joined to another of the same cause,
 * which it would hide. `excuse` may be NULL. */
static bool add_failure(vc_summary *summary, const vc_failure *failure, vc_dtypes dtypes,
                        const vc_excuse *excuse) {
  vc_rulings rulings = summary->task->rulings;
  /* A function that fails only on what the plan made up has still to be verified on the rest. */
  summary->has_telling_failure |= failure->as_given || !summary->task->must_compare;
  rulings.warnings |= summary->task->survey && vc_pardon_of(failure) ? failure->sources : 0;
  if (failure->sources & (rulings.warnings | rulings.waived)) {
    summary->counts.failed -= failure->count;
    summary->counts.tolerated += failure->id[0] ? failure->count : 0;
    return !(failure->sources & rulings.warnings) ||
           vc_add_cause(&summary->warnings, &summary->warning_count, failure);
  }
  summary->dtypes.failed |= dtypes;
  if (!excuse)
    return vc_add_cause(&summary->failures, &summary->failure_count, failure);
  summary->counts.failed -= failure->count;
  summary->counts.xfailed += failure->count;
  vc_xfail *xfail = xfail_for(summary, excuse->entry);
  return xfail && vc_add_cause(&xfail->failures, &xfail->failure_count, failure);
}

static bool lacks_comparisons(const vc_summary *summary) {
  const vc_counts *counts = &summary->counts;
  const vc_task *task = summary->task;
  if (!summary->finished || !task->suite->needs_loop || task->survey ||
      task->selection.drops_valid_cases || task->inapplicable || summary->skip ||
      summary->telling_as_given || summary->has_telling_failure)
    return false;
  if (task->is_replay)
    return counts->skipped;
  bool has_reason = counts->skipped || counts->samples_too_large ||
                    (counts->samples == 0 && summary->why_untried[0]);
  return task->must_compare || !has_reason;
}

static const char *why_nothing_compared(const vc_summary *summary) {
  const vc_counts *counts = &summary->counts;
  if (counts->first_cases_out_of_time)
    return "the time limit came before the first few cases of every axis had run";
  if (counts->skipped)
    return "no case compared any values, since its shapes depend on the values";
  if (counts->samples_too_large)
    return VC_TOO_LARGE;
  if (counts->samples == 0)
    return summary->why_untried[0] ? summary->why_untried : "it has no samples";
  if (counts->samples_rejected)
    return "the plain call rejects the samples that are given as valid; an input may need a "
           "domain, "
           "such as index(n)";
  const char *needed = summary->task->suite->needed_sample;
  if (needed)
    return needed;
  if (counts->lost_in_rounding > counts->compared)
    return "vmap and the loop differ, but no further than a change in the last place of an input "
           "moves the results, so a wrong rule would pass too; check a part that is better "
           "conditioned";
  if (counts->compared > counts->compared_on_guesses)
    return "only samples with no tensor to batch had any values compared";
  return "it needs a valid sample whose result is not empty, and not all NaN or infinite; an "
         "input may need a domain, such as range(-1, 1)";
}

static bool require_comparisons(vc_summary *summary) {
  bool is_out_of_time = summary->counts.first_cases_out_of_time > 0;
  if (!is_out_of_time && !lacks_comparisons(summary))
    return true;
  const vc_task *task = summary->task;
  vc_failure failure = {.verdict = summary->counts.skipped && !is_out_of_time ? VC_FAIL_UNBATCHABLE
                                                                              : VC_FAIL_UNVERIFIED,
                        .sources = 1,
                        .count = 1};
  failure.kinds = VC_KIND_BIT(failure.verdict);
  snprintf(failure.headline, sizeof failure.headline, "%s",
           is_out_of_time ? "not verified: the time ran out"
                          : vc_verdict_headline(failure.verdict));
  snprintf(failure.finding, sizeof failure.finding, "%s", why_nothing_compared(summary));
  summary->counts.failed++;
  return add_failure(summary, &failure, ~(vc_dtypes)0,
                     vc_xfail_covering(task, vc_scope_of(&failure, task->subject->dtypes)));
}

static bool add_grid(vc_summary *summary, vc_sample_result *const *samples, int sample_count) {
  if (!summary->dtypes.failed && !summary->warning_count)
    return true;
  summary->grid = calloc(1, sizeof *summary->grid);
  for (int i = 0; i < sample_count && summary->grid; i++)
    if (samples[i])
      vc_add_to_grid(summary->grid, &samples[i]->input_names, vc_cells_of(samples[i]),
                     samples[i]->cell_count);
  return summary->grid;
}

static vc_dtypes dtype_of(const vc_task *task, int sample) {
  return VC_DTYPE_BIT(vc_sample_at(task, sample).dtype);
}

/* Workers may have gone on past the point of giving up. Dropping that keeps verdicts the same at
 * any number of them. */
static int samples_that_count(vc_sample_result *const *samples, int sample_count) {
  int counted = 0;
  for (int stalls = 0; counted < sample_count && stalls < VC_MOST_STALLS; counted++)
    stalls += samples[counted] && samples[counted]->stalled;
  return counted;
}

static void add_skipped_sample(vc_summary *summary, vc_dtypes dtype,
                               const struct vc_expectation *skip) {
  summary->skip = summary->skip ? summary->skip : skip;
  summary->counts.samples_excused++;
  summary->dtypes.skipped |= dtype;
  summary->counts.skipped++;
  summary->counts.by_dimension[VC_DIMENSION_POSITIONS]++;
}

static bool takes_tensors(vc_sample_result *const *samples, int sample_count) {
  for (int i = 0; i < sample_count; i++)
    if (samples[i] && samples[i]->counts.samples > samples[i]->counts.samples_without_inputs)
      return true;
  return false;
}

/* A sample with no tensor to batch shows nothing of a rule, so it counts only if all are such. Nor
 * does one that is mostly lost in rounding: any rule may agree on the rest, such as a lone lane. */
static void add_comparisons(vc_summary *summary, const vc_counts *counts, bool can_be_batched) {
  if (can_be_batched && counts->samples_without_inputs && !summary->task->suite->reference)
    return;
  if (counts->lost_in_rounding > counts->compared)
    return;
  summary->telling += counts->compared;
  summary->telling_as_given += counts->compared - counts->compared_on_guesses;
}

static bool add_texts(vc_summary *summary, const vc_sample_result *result) {
  for (int i = 0; i < result->failure_count; i++) {
    json_t *attachments = vc_failures_of(result)[i].attachments;
    if (attachments && !summary->attachments)
      summary->attachments = json_array();
    if (attachments && json_array_append(summary->attachments, attachments) != 0)
      return false;
  }
  return vc_add_notes(&summary->notes, result->notes);
}

/* `earlier` counts the failures of the task's samples before this one. */
static bool add_failures(vc_summary *summary, vc_dtypes dtype, const vc_sample_result *sample,
                         int earlier, bool may_be_expected) {
  unsigned skipped = vc_skipped_dimensions(summary->task, (vc_dtype)__builtin_ctz(dtype));
  for (int i = 0; i < sample->failure_count; i++) {
    vc_failure failure = vc_failures_of(sample)[i];
    failure.sources = UINT64_C(1) << vc_smaller(1 + earlier + i, VC_MOST_SOURCES - 1);
    vc_scope_of_failure scope = vc_scope_of(&failure, dtype);
    /* `merge` may have such an entry where the shard had none. A sample that fails before it is
     * planned is counted on `positions`, which therefore excuses nothing. */
    if (!(scope.dimensions & ~skipped) &&
        failure.dimensions != VC_DIMENSION_BIT(VC_DIMENSION_POSITIONS)) {
      summary->counts.failed -= failure.count;
      summary->counts.tolerated += failure.count;
      summary->counts.dimensions_skipped |= scope.dimensions;
    } else if (!add_failure(summary, &failure, dtype,
                            may_be_expected ? vc_xfail_covering(summary->task, scope) : NULL)) {
      return false;
    }
  }
  return true;
}

static bool add_sample(vc_summary *summary, vc_dtypes dtype, const vc_sample_result *sample,
                       int earlier_failures, bool may_stall) {
  const vc_counts *counts = &sample->counts;
  if (!summary->why_untried[0])
    snprintf(summary->why_untried, sizeof summary->why_untried, "%.191s", sample->error.message);
  vc_add_counts(&summary->counts, counts);
  summary->dtypes.passed |= vc_passed_count(counts) ? dtype : 0;
  summary->dtypes.unfinished |= counts->samples_too_large || counts->samples_given_up ? dtype : 0;
  return add_failures(summary, dtype, sample, earlier_failures, may_stall || !sample->stalled) &&
         add_texts(summary, sample);
}

/* Gives whether nothing is lost by that: a hang that is expected in one dtype must not pass if it
 * has kept another from being checked. */
static bool give_up_from(vc_summary *summary, vc_sample_result *const *samples, int first,
                         int sample_count) {
  bool is_harmless = true;
  for (int i = first; i < sample_count; i++) {
    vc_dtypes dtype = dtype_of(summary->task, i);
    summary->dtypes.unfinished |= dtype;
    summary->counts.samples_given_up += samples[i] != NULL;
    is_harmless =
        is_harmless && (vc_find_xfail(summary->task, dtype) || vc_find_skip(summary->task, dtype));
  }
  return is_harmless;
}

static bool diagnose(vc_summary *summary, vc_sample_result *const *samples, int sample_count) {
  vc_passing_cases *passing = calloc((size_t)sample_count + 1, sizeof *passing);
  if (!passing)
    return false;
  vc_traits shared = {{UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX}};
  for (int i = 0; i < sample_count; i++)
    for (int k = 0; samples[i] && k < samples[i]->failure_count; k++)
      shared = vc_traits_in_both(shared, vc_failures_of(samples[i])[k].always);
  int count = 0;
  for (int i = 0; i < sample_count; i++)
    if (samples[i])
      passing[count++] = (vc_passing_cases){vc_tallies_of(samples[i]), samples[i]->tally_count,
                                            &samples[i]->names};
  for (int i = 0; i < summary->failure_count; i++)
    vc_diagnose(&summary->failures[i], shared, passing, count);
  for (int i = 0; i < summary->xfail_count; i++)
    for (int k = 0; k < summary->xfails[i].failure_count; k++)
      vc_diagnose(&summary->xfails[i].failures[k], shared, passing, count);
  for (int i = 0; i < summary->warning_count; i++)
    vc_diagnose(&summary->warnings[i], shared, passing, count);
  free(passing);
  return true;
}

bool vc_summarize(const vc_task *task, vc_sample_result *const *samples, int sample_count,
                  vc_summary *summary) {
  *summary = (vc_summary){.task = task, .finished = true};
  if (sample_count == 0 && !task->inapplicable)
    summary->skip = vc_find_skip(task, task->subject->dtypes);
  int counted = samples_that_count(samples, sample_count);
  bool may_stall = give_up_from(summary, samples, counted, sample_count);
  bool can_be_batched = takes_tensors(samples, counted);
  for (int i = 0, failures = 0; i < counted; i++) {
    summary->finished = summary->finished && samples[i];
    if (!samples[i])
      continue;
    failures += samples[i]->failure_count;
    vc_dtypes dtype = dtype_of(task, i);
    const struct vc_expectation *skip = vc_find_skip(task, dtype);
    /* `merge` may have other entries, or another date, than the shard had. */
    if (skip || samples[i]->counts.samples_excused) {
      add_skipped_sample(summary, dtype, skip);
      continue;
    }
    add_comparisons(summary, &samples[i]->counts, can_be_batched);
    if (!add_sample(summary, dtype, samples[i], failures - samples[i]->failure_count, may_stall))
      return false;
  }
  return (task->first_failure_only || diagnose(summary, samples, counted)) &&
         add_grid(summary, samples, counted) && require_comparisons(summary);
}

void vc_summary_free(vc_summary *summary) {
  for (int i = 0; i < summary->xfail_count; i++)
    free(summary->xfails[i].failures);
  free(summary->xfails);
  free(summary->failures);
  free(summary->warnings);
  free(summary->grid);
  json_decref(summary->notes);
  json_decref(summary->attachments);
}
