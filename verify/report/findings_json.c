#include "base/common.h"
#include "base/json.h"
#include "verify/expect/status.h"
#include "verify/report/findings.h"
#include "verify/results/stored/fields.h"
#include "verify/results/suite_tally.h"

static json_t *remarks_json(const vc_failure *failure) {
  json_t *remarks = json_array();
  for (int i = 0; i < failure->remark_count; i++)
    remarks = vc_json_append(remarks, json_pack("{ss so}", "label", failure->remarks[i].label,
                                                "text", vc_json_text(failure->remarks[i].text)));
  return remarks;
}

static json_t *failure_json(const vc_failure *failure) {
  return json_pack(
      "{ss so so sb ss sI sI so so so so so so ss* sO*}", "kind", vc_verdict_name(failure->verdict),
      "kinds", vc_kinds_json(failure->kinds), "sources", vc_sources_json(failure->sources),
      "cut_short", failure->is_cut_short, "headline", failure->headline, "count",
      (json_int_t)failure->count, "as_given", (json_int_t)failure->as_given, "id",
      vc_json_text(failure->id), "finding", vc_json_text(failure->finding), "pattern",
      vc_json_text(failure->pattern), "remarks", remarks_json(failure), "axes",
      vc_dimensions_json(failure->dimensions), "dtypes", vc_dtypes_json(vc_failing_dtypes(failure)),
      "afresh", vc_afresh_name(failure->afresh), "attachments", failure->attachments);
}

static json_t *with_counts(json_t *object, const vc_counts *counts) {
  const struct {
    const char *name;
    int64_t count;
  } fields[] = {
      {"cases", vc_case_count(counts)},
      {"passed", vc_passed_count(counts)},
      {"failed", counts->failed},
      {"xfailed", counts->xfailed},
      {"tolerated", counts->tolerated},
      {"skipped", counts->skipped},
      {"compared", counts->compared},
      {"rejected", counts->rejected},
      {"by_fallback", counts->by_fallback},
      {"capped", counts->samples_capped + counts->samples_too_large},
      {"cut", counts->cases_cut},
      {"in_pairs", counts->samples_in_pairs},
      {"in_triples", counts->samples_in_triples},
      {"over_budget", counts->cases_over_budget},
      {"needless", counts->cases_needless},
      {"out_of_time", counts->cases_out_of_time},
      {"leaks_unseen", counts->samples_leaks_unseen},
      {"given_up", counts->samples_given_up},
      {"valid_but_rejected", counts->samples_rejected},
  };
  for (int i = 0; i < VC_LENGTH(fields); i++)
    object = vc_json_set(object, fields[i].name, json_integer(fields[i].count));
  return object;
}

static json_t *name_task(const vc_task *task) {
  return json_pack("{so ss ss*}", "op", vc_json_text(task->subject->name), "suite",
                   task->suite->name, "device_type", task->subject->device_type);
}

json_t *vc_replayed_json(const vc_task *task, const char *id, const vc_failure *result) {
  return vc_json_join(name_task(task),
                      json_pack("{so sb ss ss so}", "id", vc_json_text(id), "ok",
                                result->verdict < VC_SKIPPED, "kind",
                                vc_verdict_name(result->verdict), "headline", result->headline,
                                "remarks", remarks_json(result)));
}

static json_t *suites_json(const vc_findings *findings) {
  vc_suite_tally tallies[VC_SUITE_COUNT];
  int count = vc_tally_suites(findings, tallies);
  json_t *suites = json_array();
  for (const vc_suite_tally *tally = tallies; tally < tallies + count; tally++) {
    json_t *reasons = json_array();
    for (int i = 0; i < tally->reason_count; i++)
      reasons = vc_json_append(reasons,
                               json_pack("{so si}", "reason", vc_json_text(tally->reasons[i].text),
                                         "ops", tally->reasons[i].count));
    suites = vc_json_append(suites,
                            json_pack("{ss sb si si si sI so}", "name", tally->suite->name,
                                      "prepared", tally->prepared, "ops_passed", tally->passed,
                                      "ops_failed", tally->failed, "ops_xfailed", tally->xfailed,
                                      "cases", (json_int_t)tally->cases, "not_applied", reasons));
  }
  return suites;
}

static json_t *unchecked_json(const vc_findings *findings) {
  json_t *list = json_array();
  for (int i = 0; i < findings->summary_count; i++) {
    const vc_summary *summary = &findings->summaries[i];
    const char *reason = summary->finished ? vc_why_unchecked(summary) : NULL;
    if (reason)
      list = vc_json_append(list,
                            vc_json_set(name_task(summary->task), "reason", vc_json_text(reason)));
  }
  return list;
}

static json_t *xfails_json(const vc_findings *findings) {
  json_t *list = json_array();
  for (int i = 0; i < findings->summary_count; i++) {
    const vc_summary *summary = &findings->summaries[i];
    for (int x = 0; x < summary->xfail_count; x++) {
      const vc_xfail *xfail = &summary->xfails[x];
      for (int k = 0; k < xfail->failure_count; k++) {
        json_t *item = vc_json_join(name_task(summary->task), failure_json(&xfail->failures[k]));
        list = vc_json_append(
            list, vc_json_join(
                      item, json_pack("{si si}", "line", xfail->entry->line, "entry",
                                      (int)(xfail->entry - vc_expectations_of(findings)->items))));
      }
    }
  }
  return list;
}

static json_t *expectations_json(const vc_findings *findings) {
  static const char *const statuses[] = {[VC_ENTRY_UNJUDGED] = "unjudged",
                                         [VC_ENTRY_USED] = "used",
                                         [VC_ENTRY_STALE] = "stale",
                                         [VC_ENTRY_IDLE] = "idle",
                                         [VC_ENTRY_EXPIRED] = "expired"};
  const vc_expectations *expectations = vc_expectations_of(findings);
  json_t *entries = json_array();
  for (int i = 0; i < expectations->count; i++) {
    const vc_expectation *entry = &expectations->items[i];
    vc_scope_of_failure scope = entry->scope;
    vc_entry_status status = vc_status_of_entry(entry, findings);
    entries = vc_json_append(
        entries,
        json_pack("{so si ss ss so so ss? so ss so so so}", "file",
                  vc_json_text(expectations->source.name), "line", entry->line, "kind",
                  entry->skips ? "skip" : "xfail", "suite", entry->suite->name, "op",
                  vc_json_text(entry->op), "variant",
                  entry->variant ? vc_json_text(entry->variant) : json_null(), "until",
                  entry->until == VC_NEVER ? NULL : vc_spell_date(entry->until).text, "reason",
                  vc_json_text(entry->reason), "standing", statuses[status], "kinds",
                  scope.kinds == VC_EVERY_KIND ? json_null() : vc_kinds_json(scope.kinds), "axes",
                  scope.dimensions == VC_EVERY_DIMENSION ? json_null()
                                                         : vc_dimensions_json(scope.dimensions),
                  "text",
                  vc_json_text((status == VC_ENTRY_STALE ? vc_explain_stale
                                                         : vc_spell_entry)(expectations, entry)
                                   .text)));
  }
  return entries;
}

json_t *vc_findings_json(const vc_findings *findings) {
  json_t *dimensions = json_object(), *reasons = json_object();
  for (vc_dimension dimension = 0; dimension < VC_DIMENSION_COUNT; dimension++) {
    const char *name = vc_dimension_name(dimension);
    dimensions =
        vc_json_set(dimensions, name, json_integer(findings->counts.by_dimension[dimension]));
    reasons = vc_json_join(reasons,
                           json_pack("{ss*}", name, vc_why_untried(&findings->counts, dimension)));
  }
  json_t *results = json_array(), *failures = json_array();
  for (int i = 0; i < findings->summary_count; i++) {
    const vc_summary *summary = &findings->summaries[i];
    results = vc_json_append(results,
                             vc_json_join(with_counts(name_task(summary->task), &summary->counts),
                                          json_pack("{sO*}", "notes", summary->notes)));
    for (int k = 0; k < summary->failure_count; k++)
      failures = vc_json_append(
          failures, vc_json_join(name_task(summary->task), failure_json(&summary->failures[k])));
  }
  const vc_task *first = findings->summaries[0].task;
  json_t *document = vc_json_join(
      with_counts(json_pack("{si}", "ops", vc_subject_count(findings)), &findings->counts),
      json_pack("{sf ss sI sb so so so so so so so}", "seconds", findings->seconds, "profile",
                first->profile->name, "seed", (json_int_t)first->seed, "interrupted",
                findings->interrupted, "axes", dimensions, "left_out",
                vc_dimensions_json(~vc_planned_dimensions(findings)), "failures", failures,
                "results", results, "suites", suites_json(findings), "unchecked",
                unchecked_json(findings), "why_left_out", reasons));
  document = vc_json_set(document, "axes_out_of_time",
                         vc_dimensions_json(findings->counts.dimensions_out_of_time));
  if (findings->shard_count)
    document = vc_json_join(
        document, json_pack("{si si}", "shard", findings->shard, "shards", findings->shard_count));
  if (vc_checked_nothing(findings))
    document = vc_json_set(document, "error", vc_json_text(vc_explain_empty_run(findings).text));
  vc_narrowing selection = vc_whole_selection(findings);
  if (selection.criteria)
    document = vc_json_set(document, "selection",
                           json_pack("{so sI sI}", "criteria", vc_json_text(selection.criteria),
                                     "total", (json_int_t)selection.total, "selected",
                                     (json_int_t)selection.selected));
  return vc_json_join(
      document, json_pack("{si si so so}", "stale", vc_count_entries(findings, VC_ENTRY_STALE),
                          "expired", vc_count_entries(findings, VC_ENTRY_EXPIRED), "expectations",
                          expectations_json(findings), "expected_failures", xfails_json(findings)));
}
