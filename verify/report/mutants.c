#include "verify/report/mutants.h"

#include "base/json.h"
#include "verify/results/suite_tally.h"

static int count_with(const vc_mutation_report *report, vc_fate fate) {
  int count = 0;
  for (int i = 0; i < report->mutant_count; i++)
    count += report->mutants[i].fate == fate;
  return count;
}

bool vc_mutation_passed(const vc_mutation_report *report) {
  return !report->real.counts.failed && !count_with(report, VC_MUTANT_SURVIVED) &&
         !report->stale_count;
}

static void show_survivor(const vc_terminal *terminal, const vc_mutant_result *mutant) {
  vc_show(terminal, VC_RED, "SURVIVED ");
  vc_show(terminal, VC_BOLD, "%s %s", mutant->op, mutant->name);
  vc_show(terminal, VC_PLAIN, ": %s\n", mutant->effect);
  vc_show(terminal, VC_YELLOW, "  add a sample: %s\n", mutant->hint);
}

static void show_stale(const vc_terminal *terminal, const vc_stale_entry *entry) {
  vc_show(terminal, VC_RED, "STALE ");
  vc_show(terminal, VC_BOLD, "%s %s", entry->op, entry->mutant);
  vc_show(terminal, VC_PLAIN, ": %s; remove line %d of %s\n", entry->cause, entry->line,
          entry->file);
}

static void show_counts(const vc_terminal *terminal, const vc_mutation_report *report) {
  static const char *const fates[VC_MUTANT_FATE_COUNT] = {
      [VC_MUTANT_KILLED] = "killed",
      [VC_MUTANT_SURVIVED] = "survived",
      [VC_MUTANT_EQUIVALENT] = "listed as equivalent",
      [VC_MUTANT_LEFT_OUT] = "beyond this profile",
      [VC_MUTANT_NOT_TRIED] = "not tried",
  };
  vc_show_row(terminal, "mutants", "%s", vc_spell_count(report->mutant_count).text);
  for (vc_fate fate = 0; fate < VC_MUTANT_FATE_COUNT; fate++)
    if (fate == 0 || count_with(report, fate))
      vc_show(terminal, VC_PLAIN, "%s %s %s", fate == 0 ? ":" : ",",
              vc_spell_count(count_with(report, fate)).text, fates[fate]);
  vc_end_line(terminal);
  if (report->ops_without_rule_count == 0)
    return;
  vc_show_label(terminal, "no rule");
  for (int i = 0; i < report->ops_without_rule_count; i++)
    vc_show(terminal, VC_PLAIN, "%s%s", i ? ", " : "", report->ops_without_rule[i]);
  vc_end_line(terminal);
}

static void show_verdict(const vc_terminal *terminal, const vc_mutation_report *report) {
  int survivors = count_with(report, VC_MUTANT_SURVIVED);
  if (report->interrupted)
    vc_show(terminal, VC_YELLOW, "INTERRUPTED ");
  else if (vc_checked_nothing(&report->real))
    vc_show(terminal, VC_RED, "NOTHING CHECKED ");
  else if (vc_mutation_passed(report))
    vc_show(terminal, VC_GREEN, "PASSED ");
  else
    vc_show(terminal, VC_RED, "FAILED ");
  vc_show(terminal, VC_PLAIN, "with %d survivor%s", survivors, vc_plural(survivors));
  if (report->stale_count)
    vc_show(terminal, VC_PLAIN, " and %d stale line%s", report->stale_count,
            vc_plural(report->stale_count));
  if (report->real.counts.failed)
    vc_show(terminal, VC_PLAIN, "; an op that fails as it is cannot be mutated, so fix it first");
  vc_end_line(terminal);
}

void vc_show_mutation(const vc_terminal *terminal, const vc_mutation_report *report,
                      const char *const *replay) {
  if (report->real.counts.failed) {
    vc_show_findings(terminal, &report->real, replay);
    vc_end_line(terminal);
  }
  for (int i = 0; i < report->mutant_count; i++)
    if (report->mutants[i].fate == VC_MUTANT_SURVIVED)
      show_survivor(terminal, &report->mutants[i]);
  for (int i = 0; i < report->stale_count; i++)
    show_stale(terminal, &report->stale[i]);
  if (report->stale_count || count_with(report, VC_MUTANT_SURVIVED))
    vc_end_line(terminal);
  const vc_task *first = report->real.summaries[0].task;
  int ops = vc_subject_count(&report->real);
  vc_show(terminal, VC_BOLD, "mutation");
  vc_show(terminal, VC_PLAIN, " of %d op%s, profile %s, seed %llu, %.2f s\n", ops, vc_plural(ops),
          first->profile->name, (unsigned long long)first->seed, report->seconds);
  show_counts(terminal, report);
  show_verdict(terminal, report);
}

static json_t *mutants_json(const vc_mutation_report *report, vc_fate fate) {
  json_t *list = json_array();
  for (int i = 0; i < report->mutant_count; i++) {
    const vc_mutant_result *mutant = &report->mutants[i];
    if (mutant->fate == fate)
      list = vc_json_append(list, json_pack("{so so ss ss}", "op", vc_json_text(mutant->op),
                                            "mutant", vc_json_text(mutant->name), "effect",
                                            mutant->effect, "hint", mutant->hint));
  }
  return list;
}

static json_t *stale_json(const vc_mutation_report *report) {
  json_t *list = json_array();
  for (int i = 0; i < report->stale_count; i++) {
    const vc_stale_entry *entry = &report->stale[i];
    list = vc_json_append(list, json_pack("{so so ss si}", "op", vc_json_text(entry->op), "mutant",
                                          vc_json_text(entry->mutant), "cause", entry->cause,
                                          "line", entry->line));
  }
  return list;
}

json_t *vc_mutation_json(const vc_mutation_report *report) {
  json_t *without_rule = json_array();
  for (int i = 0; i < report->ops_without_rule_count; i++)
    without_rule = vc_json_append(without_rule, vc_json_text(report->ops_without_rule[i]));
  return vc_json_join(vc_findings_json(&report->real),
                      json_pack("{sf sb si si si si si so so so}", "seconds", report->seconds,
                                "interrupted", report->interrupted, "mutants", report->mutant_count,
                                "killed", count_with(report, VC_MUTANT_KILLED), "equivalent",
                                count_with(report, VC_MUTANT_EQUIVALENT), "beyond_profile",
                                count_with(report, VC_MUTANT_LEFT_OUT), "not_tried",
                                count_with(report, VC_MUTANT_NOT_TRIED), "survivors",
                                mutants_json(report, VC_MUTANT_SURVIVED), "stale_equivalents",
                                stale_json(report), "without_rule", without_rule));
}
