#include "verify/report/expectations.h"

#include "base/json.h"

static void show_entry(const vc_terminal *terminal, const vc_expectations *expectations,
                       const vc_expectation *entry) {
  char text[VC_MESSAGE_SIZE];
  vc_writer writer = VC_WRITER(text);
  vc_put_expectation(&writer, expectations, entry);
  vc_show(terminal, VC_PLAIN, "%s", text);
}

void vc_show_unused_entries(const vc_terminal *terminal, const vc_findings *findings) {
  const vc_expectations *expectations = vc_expectations_of(findings);
  int unjudged = 0;
  for (int i = 0; i < expectations->count; i++) {
    const vc_expectation *entry = &expectations->items[i];
    vc_entry_status status = vc_status_of_entry(entry, findings);
    unjudged += status == VC_ENTRY_UNJUDGED;
    if (status != VC_ENTRY_EXPIRED && status != VC_ENTRY_IDLE)
      continue;
    vc_show_label(terminal, entry->has_expired ? "expired" : "idle");
    show_entry(terminal, expectations, entry);
    if (entry->has_expired)
      vc_show(terminal, VC_YELLOW, " held until %s, and no longer applies",
              vc_spell_date(entry->until).text);
    else
      vc_show(terminal, VC_YELLOW, " has no cases to apply to");
    vc_end_line(terminal);
  }
  if (unjudged) {
    vc_show_label(terminal, "unjudged");
    vc_show(terminal, VC_PLAIN, "%d of the entries in %s, whose cases are not all in this run",
            unjudged, expectations->source.name);
    vc_end_line(terminal);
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
    show_entry(terminal, expectations, entry);
    vc_show(terminal, VC_PLAIN, ": all its cases passed; delete line %d", entry->line);
    vc_end_line(terminal);
    stale++;
  }
  return stale;
}

json_t *vc_expectations_json(const vc_findings *findings) {
  static const char *const statuses[] = {[VC_ENTRY_UNJUDGED] = "unjudged",
                                         [VC_ENTRY_USED] = "used",
                                         [VC_ENTRY_STALE] = "stale",
                                         [VC_ENTRY_IDLE] = "idle",
                                         [VC_ENTRY_EXPIRED] = "expired"};
  const vc_expectations *expectations = vc_expectations_of(findings);
  json_t *entries = json_array();
  for (int i = 0; i < expectations->count; i++) {
    const vc_expectation *entry = &expectations->items[i];
    entries = vc_json_append(
        entries,
        json_pack("{so si ss ss so so ss? so ss}", "file", vc_json_text(expectations->source.name),
                  "line", entry->line, "kind", entry->skips ? "skip" : "xfail", "suite",
                  entry->suite->name, "op", vc_json_text(entry->op), "variant",
                  entry->variant ? vc_json_text(entry->variant) : json_null(), "until",
                  entry->until == VC_NEVER ? NULL : vc_spell_date(entry->until).text, "reason",
                  vc_json_text(entry->reason), "standing",
                  statuses[vc_status_of_entry(entry, findings)]));
  }
  return entries;
}
