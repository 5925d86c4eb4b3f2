/* What one command wrote for another to read, on through the reports that are made of it. */
#include <stdlib.h>

#include "fuzz/fuzz.h"
#include "verify/report/findings.h"
#include "verify/report/html/page.h"
#include "verify/report/html/parts.h"
#include "verify/report/proposals.h"
#include "verify/runner/runner.h"

static void write_reports(const vc_findings *findings, const char *const *replay) {
  capture output;
  vc_show_findings(&(vc_terminal){.stream = start_capture(&output)}, findings, replay);
  require_printable(&output);
  vc_write_junit(start_capture(&output), findings, replay);
  require_printable(&output);
  vc_write_html(start_capture(&output), findings, replay, &(vc_timings){0});
  require_printable(&output);
  vc_write_html_section(start_capture(&output), findings, replay, "");
  require_printable(&output);
}

/* From the findings themselves, and from their JSON. */
static void suggest(const vc_findings *findings) {
  vc_proposals proposals = {0};
  REQUIRE(vc_propose_for_findings(&proposals, findings, false));
  require_sound_proposals(&proposals);
  char *json = require_json(vc_findings_json(findings));
  vc_error error;
  proposals = (vc_proposals){.is_narrow = true};
  bool has_any = false;
  if (!vc_propose_for_json(&proposals, "findings", json, &has_any, &error))
    violated("%s\nin:\n%s", error.message, json);
  REQUIRE(has_any);
  require_sound_proposals(&proposals);
  free(json);
}

static bool merge(vc_runner *runner, char *text, vc_error *error) {
  vc_text_file file = lines_of(text);
  REQUIRE(vc_runner_open(runner, &(vc_runner_options){0}, error));
  runner->resolved.today = FUZZ_TODAY;
  if (!vc_results_add(&runner->results, &file, error))
    return false;
  /* `suggest` goes on without the shards that are missing. */
  vc_error missing = {0};
  accepted(vc_results_require_all(&runner->results, &missing), &missing);
  return vc_runner_merge(runner, error);
}

void fuzz_results(fuzz_input input) {
  vc_runner runner;
  vc_error error = {0};
  vc_find_results(input.text);
  if (accepted(merge(&runner, input.text, &error), &error)) {
    write_reports(&runner.findings, runner.subjects.replay);
    suggest(&runner.findings);
  }
  vc_runner_close(&runner);
}

/* As the output of `verify --json`, and as that of `bench --json`. */
void fuzz_json_reports(fuzz_input input) {
  vc_proposals proposals = {0};
  vc_error error = {0};
  accepted(vc_propose_for_json(&proposals, "input", input.text, &(bool){false}, &error), &error);
  require_sound_proposals(&proposals);

  vc_text_file file = lines_of(input.text);
  vc_timings timings = {0};
  error = (vc_error){0};
  if (accepted(vc_timings_parse(&timings, &file, &error), &error)) {
    capture page;
    vc_html_plots(start_capture(&page), &timings);
    require_printable(&page);
  }
  vc_timings_free(&timings);
}
