/* What a runner says of its findings, or of the case that it has replayed. */
#include <stdlib.h>

#include "base/error.h"
#include "base/output_file.h"
#include "base/text_stream.h"
#include "verify/expect/status.h"
#include "verify/report/findings.h"
#include "verify/report/html/page.h"
#include "verify/results/suite_tally.h"
#include "verify/runner/runner.h"

vc_run_status vc_runner_status(const vc_runner *runner, vc_error *why) {
  const vc_findings *findings = &runner->findings;
  const vc_failure *replayed = runner->replayed.id ? &runner->replayed.result : NULL;
  if (replayed && replayed->verdict != VC_SKIPPED)
    return vc_is_failure(replayed->verdict) ? VC_RUN_FAILED : VC_RUN_PASSED;
  if (replayed || vc_checked_nothing(findings)) {
    vc_error_set(why, VC_ERROR_ARGUMENT, "%s%s", replayed ? "nothing was checked: " : "",
                 replayed ? replayed->headline : vc_explain_empty_run(findings).text);
    return VC_RUN_CHECKED_NOTHING;
  }
  bool has_failed = findings->counts.failed || vc_count_entries(findings, VC_ENTRY_STALE);
  return has_failed ? VC_RUN_FAILED : VC_RUN_PASSED;
}

void vc_runner_show(const vc_runner *runner, const vc_terminal *terminal) {
  if (runner->replayed.id)
    vc_show_replayed(terminal, runner->replayed.task.subject->name, &runner->replayed.result);
  else
    vc_show_findings(terminal, &runner->findings, runner->subjects.replay);
}

json_t *vc_runner_json(const vc_runner *runner) {
  return runner->replayed.id ? vc_replayed_json(&runner->replayed.task, runner->replayed.id,
                                                &runner->replayed.result)
                             : vc_findings_json(&runner->findings);
}

char *vc_runner_text(const vc_runner *runner, vc_terminal look) {
  vc_text_stream text;
  look.stream = vc_text_stream_open(&text);
  if (look.stream)
    vc_runner_show(runner, &look);
  return vc_text_stream_close(&text);
}

/* json_dumps would leave out a key that it had no memory for. */
char *vc_runner_json_text(const vc_runner *runner) {
  json_t *document = vc_runner_json(runner);
  vc_text_stream text;
  bool is_whole =
      vc_text_stream_open(&text) && json_dumpf(document, text.stream, JSON_REAL_PRECISION(6)) == 0;
  json_decref(document);
  char *spelled = vc_text_stream_close(&text);
  if (is_whole)
    return spelled;
  free(spelled);
  return NULL;
}

char *vc_runner_html_section(const vc_runner *runner, const char *caption) {
  vc_text_stream text;
  if (vc_text_stream_open(&text))
    vc_write_html_section(text.stream, &runner->findings, runner->subjects.replay, caption);
  return vc_text_stream_close(&text);
}

static void write_junit(FILE *stream, void *user) {
  const vc_runner *runner = user;
  vc_write_junit(stream, &runner->findings, runner->subjects.replay);
}

bool vc_runner_write_junit(const vc_runner *runner, vc_error *error) {
  const char *path = runner->options.junit_path;
  return !path || vc_write_file(path, write_junit, (void *)runner, error);
}

typedef struct {
  const vc_runner *runner;
  const vc_timings *timings;
} page;

static void write_html(FILE *stream, void *user) {
  const page *shown = user;
  vc_write_html(stream, &shown->runner->findings, shown->runner->subjects.replay, shown->timings);
}

bool vc_runner_write_html(const vc_runner *runner, const vc_timings *timings, vc_error *error) {
  const char *path = runner->options.html_path;
  page shown = {runner, timings};
  return !path || vc_write_file(path, write_html, &shown, error);
}
