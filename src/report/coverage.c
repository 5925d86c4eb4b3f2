#include "report/coverage.h"

#include <string.h>

#include "base/common.h"
#include "report/json.h"

vc_ink vc_status_ink(vc_status status) {
  static const vc_ink inks[VC_STATUS_COUNT] = {VC_GREEN, VC_GREEN, VC_RED, VC_YELLOW};
  return inks[status];
}

void vc_show_coverage(const vc_terminal *terminal, const vc_findings *findings, bool gaps_only) {
  int width = 0;
  for (int i = 0; i < findings->summary_count; i++)
    width = (int)vc_larger(width, (int64_t)strlen(findings->summaries[i].task->subject->name));
  int counts[VC_STATUS_COUNT] = {0};
  for (int i = 0; i < findings->summary_count; i++) {
    vc_coverage op = vc_coverage_of(&findings->summaries[i]);
    counts[op.status]++;
    if (gaps_only && op.status != VC_STATUS_FALLBACK)
      continue;
    vc_show(terminal, VC_PLAIN, "%-*s  ", width, op.name);
    vc_show(terminal, vc_status_ink(op.status), "%s", vc_status_name(op.status));
    if (op.note[0])
      vc_show(terminal, VC_PLAIN, "  (%s)", op.note);
    vc_end_line(terminal);
  }
  int ops = findings->summary_count;
  int gaps = counts[VC_STATUS_FALLBACK];
  if (gaps_only)
    vc_show(terminal, VC_BOLD, "%d of %d op%s lack%s a rule", gaps, ops, vc_plural(ops),
            gaps == 1 ? "s" : "");
  else
    vc_show(terminal, VC_BOLD, "%d op%s:", ops, vc_plural(ops));
  for (vc_status status = 0; !gaps_only && status < VC_STATUS_COUNT; status++)
    vc_show(terminal, VC_PLAIN, "%s %d %s", status ? "," : "", counts[status],
            vc_status_name(status));
  vc_end_line(terminal);
}

json_t *vc_coverage_json(const vc_findings *findings, bool gaps_only) {
  json_t *ops = json_array();
  for (int i = 0; i < findings->summary_count; i++) {
    vc_coverage op = vc_coverage_of(&findings->summaries[i]);
    if (!gaps_only || op.status == VC_STATUS_FALLBACK)
      ops = vc_json_append(ops, json_pack("{so ss sb so}", "name", vc_json_text(op.name), "status",
                                          vc_status_name(op.status), "partial", op.partial, "note",
                                          vc_json_text(op.note)));
  }
  return json_pack("{so}", "ops", ops);
}
