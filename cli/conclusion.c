#include "cli/conclusion.h"

#include <sys/stat.h>
#include <unistd.h>

#include "verify/expect/status.h"
#include "verify/report/findings.h"
#include "verify/report/proposals.h"
#include "verify/results/suite_tally.h"

void vc_list_conclusion(vc_files *files, const vc_conclusion *conclusion) {
  vc_list_input(files, "--expect", conclusion->expecting.path);
  vc_list_input(files, "--timings", conclusion->reports.timings_path);
  vc_list_output(files, "--junit", conclusion->reports.junit_path, VC_OTHER_FILE);
  vc_list_output(files, "--html", conclusion->reports.html_path, VC_OTHER_FILE);
}

/* If the list that this is appended to has no final line break, a heading that began there would be
 * a remark on its last entry. */
static bool is_appending(void) {
  struct stat output;
  return fstat(STDOUT_FILENO, &output) == 0 && S_ISREG(output.st_mode) && output.st_size > 0;
}

vc_exit vc_answer_with_proposals(vc_proposals *proposals, bool json) {
  vc_settle_proposals(proposals);
  vc_exit status = VC_EXIT_OK;
  if (!json && proposals->count > 0 && is_appending())
    putchar('\n');
  if (json)
    status = vc_answer_in_json(vc_proposals_json(proposals), status);
  else
    vc_write_proposals(stdout, proposals);
  fflush(stdout);
  vc_terminal terminal = vc_terminal_on(stderr);
  vc_show_caveats(&terminal, proposals);
  return status;
}

static void mention_other_failures(const vc_findings *findings) {
  int count = 0;
  for (int i = 0; i < findings->summary_count; i++)
    for (int k = 0; k < findings->summaries[i].failure_count; k++)
      count += findings->summaries[i].failures[k].verdict != VC_FAIL_NO_RULE;
  if (count)
    fprintf(stderr, "no missing rule explains %d other failure%s; leave out --dry-run to see why\n",
            count, vc_plural(count));
}

static vc_exit list_missing_rules(const vc_findings *findings, bool json) {
  vc_proposals proposals = {0};
  vc_exit status = vc_propose_for_findings(&proposals, findings, true)
                       ? vc_answer_with_proposals(&proposals, json)
                       : vc_cannot_run("out of memory");
  vc_proposals_free(&proposals);
  mention_other_failures(findings);
  return status;
}

vc_exit vc_conclude(const vc_conclusion *conclusion, const vc_findings *findings,
                    const char *const *replay) {
  bool is_red = findings->counts.failed || vc_count_entries(findings, VC_ENTRY_STALE);
  vc_exit status = is_red ? VC_EXIT_FOUND : VC_EXIT_OK;
  if (!vc_write_reports(&conclusion->reports, findings, replay))
    status = VC_EXIT_CANNOT_RUN;
  if (vc_checked_nothing(findings))
    status = vc_cannot_run("%s", vc_explain_empty_run(findings).text);
  if (conclusion->dry_run)
    return status == VC_EXIT_CANNOT_RUN ? status : list_missing_rules(findings, conclusion->json);
  if (conclusion->json)
    return vc_answer_in_json(vc_findings_json(findings), status);
  vc_terminal terminal = vc_terminal_on(stdout);
  vc_show_findings(&terminal, findings, replay);
  return status;
}
