/* The list of the ops that have needed the fallback. */
#include <string.h>

#include "verify/report/html/parts.h"
#include "verify/results/suite_tally.h"

/* Empty if the task never needed the fallback. */
static vc_phrase describe_need(const vc_summary *summary) {
  const vc_failure *refusal = vc_find_missing_rule(summary->failures, summary->failure_count);
  for (int i = 0; i < summary->xfail_count && !refusal; i++)
    refusal = vc_find_missing_rule(summary->xfails[i].failures, summary->xfails[i].failure_count);
  int64_t count = refusal ? refusal->count : summary->counts.by_fallback;
  if (count == 0)
    return (vc_phrase){""};
  bool is_for_other = refusal && refusal->lacking_rule[0] &&
                      strcmp(refusal->lacking_rule, summary->task->subject->name) != 0;
  return vc_spell("%s of %s cases need the fallback%s", vc_spell_count(count).text,
                  vc_spell_count(vc_case_count(&summary->counts)).text,
                  is_for_other ? vc_spell(", for %s,", refusal->lacking_rule).text : "");
}

void vc_html_missing_rules(FILE *page, const vc_findings *findings) {
  int count = 0;
  vc_markup(page, "<h2 id=\"missing\">Missing rules</h2>\n");
  VC_FOR_EACH_OP (op, findings) {
    const vc_summary *summary = op.begin;
    while (summary < op.end && !describe_need(summary).text[0])
      summary++;
    if (summary == op.end)
      continue;
    if (count++ == 0)
      vc_markup(page,
                "<p class=\"note\">For want of a rule, vmap runs these one lane at a time. "
                "<code>%s</code> says what that costs.</p><dl class=\"list\">",
                summary->task->must_compare || summary->task->survey ? "vmapcheck.bench"
                                                                     : "coverage --rank");
    vc_markup(page, "<dt><code>%s</code><dd>%s in <code>%s</code>\n", op.name,
              describe_need(summary).text, summary->task->suite->name);
  }
  vc_markup(page,
            count ? "</dl>\n" : "<p class=\"note\">No case of this run needed the fallback.</p>\n");
}
