#include "cli/conclusion.h"

#include "report/findings.h"

vc_exit vc_conclude(const vc_conclusion *conclusion, const vc_findings *findings,
                    const char *const *replay) {
  vc_exit status = findings->counts.failed ? VC_EXIT_FOUND : VC_EXIT_OK;
  if (!vc_write_reports(&conclusion->reports, findings, replay))
    status = VC_EXIT_CANNOT_RUN;
  if (conclusion->json)
    return vc_answer_in_json(vc_findings_json(findings), status);
  vc_terminal terminal = vc_terminal_on(stdout);
  vc_show_findings(&terminal, findings, replay);
  return status;
}
