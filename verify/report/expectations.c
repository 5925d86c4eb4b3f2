/* What the text of a run says of its expectations. */
#include "verify/expect/status.h"
#include "verify/report/findings.h"

void vc_show_unused_entries(const vc_terminal *terminal, const vc_findings *findings) {
  const vc_expectations *expectations = vc_expectations_of(findings);
  int unjudged = 0;
  for (int i = 0; i < expectations->count; i++) {
    const vc_expectation *entry = &expectations->items[i];
    vc_entry_status status = vc_status_of_entry(entry, findings);
    unjudged += status == VC_ENTRY_UNJUDGED;
    if (status != VC_ENTRY_EXPIRED && status != VC_ENTRY_IDLE)
      continue;
    vc_show_row(terminal, entry->has_expired ? "expired" : "idle", "%s",
                vc_spell_entry(expectations, entry).text);
    if (entry->has_expired)
      vc_show(terminal, VC_YELLOW, " held until %s, and no longer applies\n",
              vc_spell_date(entry->until).text);
    else
      vc_show(terminal, VC_YELLOW, " has no cases to apply to\n");
  }
  if (unjudged) {
    vc_show_row(terminal, "unjudged",
                "%d of the entries in %s, whose cases are not all in this run\n", unjudged,
                expectations->source.name);
  }
}

int vc_show_stale_entries(const vc_terminal *terminal, const vc_findings *findings) {
  const vc_expectations *expectations = vc_expectations_of(findings);
  int stale = 0;
  for (int i = 0; i < expectations->count; i++) {
    const vc_expectation *entry = &expectations->items[i];
    if (vc_status_of_entry(entry, findings) != VC_ENTRY_STALE)
      continue;
    vc_show(terminal, VC_RED, "STALE ");
    vc_show(terminal, VC_PLAIN, "%s: all its cases passed; delete line %d\n",
            vc_spell_entry(expectations, entry).text, entry->line);
    stale++;
  }
  return stale;
}
