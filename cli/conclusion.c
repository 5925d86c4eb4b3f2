#include "cli/conclusion.h"

#include <sys/stat.h>
#include <unistd.h>

#include "cli/plots.h"
#include "verify/report/proposals.h"

void vc_list_conclusion(vc_files *files, const vc_runner_options *options,
                        const vc_conclusion *conclusion) {
  vc_list_input(files, "--expect", options->expect_path);
  vc_list_input(files, "--timings", conclusion->timings_path);
  vc_list_output(files, "--junit", options->junit_path, VC_OTHER_FILE);
  vc_list_output(files, "--html", options->html_path, VC_OTHER_FILE);
}

static int choices_of_plots(const vc_conclusion *conclusion) {
  return (conclusion->plots.count > 0) + (conclusion->timings_path != NULL) + conclusion->no_plot;
}

static bool read_timings(vc_timings *timings, const char *path) {
  vc_error error;
  vc_text_file file;
  bool is_read = vc_text_file_read(&file, path, &error) && vc_timings_parse(timings, &file, &error);
  vc_text_file_free(&file);
  return vc_succeeded(is_read, &error);
}

bool vc_prepare_plots(vc_conclusion *conclusion, const vc_runner *runner,
                      const vc_library_settings *library) {
  conclusion->library = library;
  if (choices_of_plots(conclusion) > 0 && !runner->options.html_path)
    vc_cannot_run("--plot, --timings and --no-plot need --html");
  else if (choices_of_plots(conclusion) > 1)
    vc_cannot_run("--plot, --timings and --no-plot each choose the plots; give one of them");
  else if (conclusion->timings_path)
    return read_timings(&conclusion->timings, conclusion->timings_path);
  else
    return conclusion->plots.count == 0 ||
           vc_time_named(&conclusion->timings, library, &conclusion->plots);
  return false;
}

static bool write_reports(vc_conclusion *conclusion, const vc_runner *runner) {
  vc_error error;
  bool all_well = vc_succeeded(vc_runner_write_junit(runner, &error), &error);
  if (runner->options.html_path && choices_of_plots(conclusion) == 0)
    all_well &= vc_time_a_few(&conclusion->timings, conclusion->library, &runner->findings);
  return vc_succeeded(vc_runner_write_html(runner, &conclusion->timings, &error), &error) &&
         all_well;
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

vc_exit vc_conclude(vc_conclusion *conclusion, const vc_runner *runner) {
  vc_error why;
  vc_run_status outcome = vc_runner_status(runner, &why);
  vc_exit status = outcome == VC_RUN_FAILED ? VC_EXIT_FOUND : VC_EXIT_OK;
  if (!write_reports(conclusion, runner))
    status = VC_EXIT_CANNOT_RUN;
  if (outcome == VC_RUN_CHECKED_NOTHING)
    status = vc_cannot_run("%s", why.message);
  if (conclusion->dry_run && status == VC_EXIT_CANNOT_RUN)
    return status;
  if (conclusion->dry_run)
    return list_missing_rules(&runner->findings, conclusion->json);
  if (conclusion->json)
    return vc_answer_in_json(vc_runner_json(runner), status);
  vc_terminal terminal = vc_terminal_on(stdout);
  vc_runner_show(runner, &terminal);
  return status;
}
