#include "cli/conclusion.h"

#include "verify/report/proposals.h"

void vc_list_conclusion(const vc_runner_options *options, const vc_conclusion *conclusion) {
  vc_list_input("--expect", options->expect_path);
  vc_list_input("--timings", conclusion->timings_path);
  vc_list_output("--junit", options->junit_path, VC_OTHER_FILE);
  vc_list_output("--html", options->html_path, VC_OTHER_FILE);
}

static int choices_of_plots(const vc_conclusion *conclusion) {
  return (conclusion->plots.count > 0) + (conclusion->timings_path != NULL) + conclusion->no_plot;
}

static void free_timings(void *timings) { vc_timings_free(timings); }

void vc_prepare_plots(vc_conclusion *conclusion, const vc_runner *runner,
                      const vc_library_settings *library) {
  conclusion->library = library;
  conclusion->timings = vc_lasting_object(sizeof(vc_timings), free_timings);
  if (choices_of_plots(conclusion) > 0 && !runner->options.html_path)
    vc_cannot_run("--plot, --timings and --no-plot need --html");
  if (choices_of_plots(conclusion) > 1)
    vc_cannot_run("--plot, --timings and --no-plot each choose the plots; give one of them");
  vc_error error;
  if (conclusion->timings_path)
    vc_require(
        vc_timings_parse(conclusion->timings, vc_read_input(conclusion->timings_path), &error),
        &error);
  if (conclusion->plots.count > 0)
    vc_time_named(conclusion->timings, library, &conclusion->plots);
}

static bool complain_unless(bool success, const vc_error *error) {
  if (!success)
    vc_complain(error->message);
  return success;
}

/* A report that fails must not cost the others, which took a whole run. */
static bool write_reports(vc_conclusion *conclusion, const vc_runner *runner) {
  vc_error error;
  bool all_well = complain_unless(vc_runner_write_junit(runner, &error), &error);
  if (runner->options.html_path && choices_of_plots(conclusion) == 0)
    all_well &= complain_unless(
        vc_time_a_few(conclusion->timings, conclusion->library, &runner->findings, &error), &error);
  all_well &= complain_unless(vc_runner_write_html(runner, conclusion->timings, &error), &error);
  return all_well;
}

void vc_answer_with_proposals(vc_proposals *proposals, bool json) {
  vc_settle_proposals(proposals);
  if (json)
    vc_answer_in_json(vc_proposals_json(proposals));
  else
    vc_write_proposals_for_output(stdout, proposals);
  fflush(stdout);
  vc_show_caveats(VC_TERMINAL(stderr), proposals);
}

static void free_proposals(void *proposals) { vc_proposals_free(proposals); }

static void list_missing_rules(const vc_findings *findings, bool json) {
  vc_proposals *proposals = vc_lasting_object(sizeof *proposals, free_proposals);
  vc_require_memory(vc_propose_for_findings(proposals, findings, true));
  vc_answer_with_proposals(proposals, json);
  int count = 0;
  for (int i = 0; i < findings->summary_count; i++)
    for (int k = 0; k < findings->summaries[i].failure_count; k++)
      count += findings->summaries[i].failures[k].verdict != VC_FAIL_NO_RULE;
  if (count)
    fprintf(stderr, "no missing rule explains %d other failure%s; leave out --dry-run to see why\n",
            count, vc_plural(count));
}

vc_exit vc_conclude(vc_conclusion *conclusion, const vc_runner *runner) {
  vc_error why;
  vc_run_status outcome = vc_runner_status(runner, &why);
  bool all_well = write_reports(conclusion, runner);
  all_well &= complain_unless(outcome != VC_RUN_CHECKED_NOTHING, &why);
  if (conclusion->dry_run) {
    if (all_well)
      list_missing_rules(&runner->findings, conclusion->json);
    outcome = VC_RUN_PASSED;
  } else if (conclusion->json) {
    vc_answer_in_json(vc_runner_json(runner));
  } else {
    vc_runner_show(runner, VC_TERMINAL(stdout));
  }
  return !all_well ? VC_EXIT_CANNOT_RUN : outcome == VC_RUN_FAILED ? VC_EXIT_FOUND : VC_EXIT_OK;
}
