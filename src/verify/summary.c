#include "verify/summary.h"

#include <stdio.h>
#include <stdlib.h>

#include "verify/diagnosis.h"

/* Of two cases with one cause: the one that needs less, then explains more, then is smaller. */
static bool shows_better(const vc_failure *a, const vc_failure *b) {
  if (!vc_traits_include(a->needs, b->needs) || !vc_traits_include(b->needs, a->needs))
    return vc_traits_include(b->needs, a->needs);
  if (!a->finding[0] != !b->finding[0])
    return a->finding[0];
  return a->verdict != b->verdict ? a->verdict < b->verdict : a->size < b->size;
}

static void absorb(vc_failure *kept, const vc_failure *other) {
  int64_t count = kept->count + other->count;
  vc_traits always = vc_traits_in_both(kept->always, other->always);
  vc_traits sometimes = vc_traits_in_either(kept->sometimes, other->sometimes);
  unsigned axes = kept->axes | other->axes;
  if (shows_better(other, kept))
    *kept = *other;
  kept->count = count;
  kept->always = always;
  kept->sometimes = sometimes;
  kept->axes = axes;
}

/* Some needs are different ways to one end: any poison shows that lanes affect each other, and
 * either long lanes or many of them make an input large. */
static bool need_alike(const vc_failure *a, const vc_failure *b) {
  vc_traits shared = vc_traits_in_both(a->always, b->always);
  vc_set alike = 0;
  if (vc_has_trait(&shared, VC_TRAIT_POISONED) && a->finding[0] && b->finding[0])
    alike |= vc_only(VC_TRAIT_HUGE) | vc_only(VC_TRAIT_NOT_FINITE) | vc_only(VC_TRAIT_SPOILED);
  if (vc_has_trait(&shared, VC_TRAIT_MANY_ELEMENTS))
    alike |= vc_only(VC_TRAIT_WIDE_BATCH) | vc_only(VC_TRAIT_LONG_LANES);
  vc_traits either = {{alike}};
  return vc_has_same_cause(a, b->verdict, vc_traits_in_either(b->needs, either)) &&
         vc_has_same_cause(b, a->verdict, vc_traits_in_either(a->needs, either));
}

/* A failure that needs less than another of its family is taken to explain that one too. */
static bool are_related(const vc_failure *a, const vc_failure *b) {
  return vc_has_same_cause(a, b->verdict, b->needs) || vc_has_same_cause(b, a->verdict, a->needs) ||
         need_alike(a, b);
}

static bool add_failure(vc_summary *summary, const vc_failure *failure) {
  vc_failure *failures =
      realloc(summary->failures, (size_t)(summary->failure_count + 1) * sizeof *failures);
  if (!failures)
    return false;
  summary->failures = failures;
  int home = summary->failure_count;
  failures[summary->failure_count++] = *failure;
  for (int i = home - 1; i >= 0; i--) {
    if (!are_related(&failures[i], &failures[home]))
      continue;
    absorb(&failures[i], &failures[home]);
    for (summary->failure_count--; home < summary->failure_count; home++)
      failures[home] = failures[home + 1];
    home = i;
  }
  return true;
}

static bool require_comparisons(vc_summary *summary) {
  const vc_counts *counts = &summary->counts;
  const vc_task *task = summary->task;
  if (!summary->finished || !task->suite->needs_loop || task->survey || task->inapplicable ||
      (counts->units == 0 && summary->why_untried[0]) ||
      counts->compared > counts->compared_on_guesses || counts->failed || counts->skipped ||
      counts->units_too_large)
    return true;
  vc_failure failure = {.verdict = VC_FAIL_UNVERIFIED, .count = 1, .remark_count = 0};
  snprintf(failure.headline, sizeof failure.headline, "%s", vc_verdict_headline(failure.verdict));
  snprintf(failure.finding, sizeof failure.finding, "%s",
           counts->units == 0       ? "it has no samples"
           : counts->units_rejected ? "the plain call rejects the samples that are given as valid; "
                                      "an input may need a domain, such as index(n)"
           : task->suite->needed_sample ? task->suite->needed_sample
                                        : "it needs a valid sample whose result is not empty");
  summary->counts.failed++;
  return add_failure(summary, &failure);
}

static bool add_grid(vc_summary *summary, vc_unit_result *const *units, int unit_count) {
  if (summary->failure_count == 0)
    return true;
  summary->grid = calloc(1, sizeof *summary->grid);
  for (int i = 0; i < unit_count && summary->grid; i++)
    if (units[i])
      vc_add_to_grid(summary->grid, &units[i]->input_names, vc_cells_of(units[i]),
                     units[i]->cell_count);
  return summary->grid;
}

bool vc_summarize(const vc_task *task, vc_unit_result *const *units, int unit_count,
                  vc_summary *summary) {
  *summary = (vc_summary){.task = task, .finished = true};
  /* Workers may have gone on past the point of giving up. Dropping that keeps verdicts the same at
   * any number of them. */
  int counted = 0;
  for (int stalls = 0; counted < unit_count && stalls < VC_MOST_STALLS; counted++) {
    const vc_unit_result *unit = units[counted];
    summary->finished = summary->finished && unit;
    if (!unit)
      continue;
    stalls += unit->stalled;
    if (!summary->why_untried[0])
      snprintf(summary->why_untried, sizeof summary->why_untried, "%.95s", unit->error.message);
    vc_add_counts(&summary->counts, &unit->counts);
    for (int i = 0; i < unit->failure_count; i++)
      if (!add_failure(summary, &vc_failures_of(unit)[i]))
        return false;
  }
  summary->counts.units_given_up += unit_count - counted;
  for (int i = 0; i < summary->failure_count && !task->first_failure_only; i++)
    vc_diagnose(&summary->failures[i], units, counted);
  return add_grid(summary, units, counted) && require_comparisons(summary);
}
