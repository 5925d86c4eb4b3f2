#include "subjects/foreign/report.h"

#include <stdlib.h>
#include <string.h>

#include "tensor/context.h"

enum { TOTALS = VC_REPORT_FAILURES + 1 };

struct vc_report {
  bool ok;
  int64_t totals[TOTALS];
  const char **ids;
  const char *text;
  const char *json;
};

/* NULL stands for text that there was no memory for. */
static const char *kept(vc_ctx *c, const char *text) {
  if (!text) {
    vc_fail_out_of_memory(c);
    return NULL;
  }
  char *copy = vc_scratch(c, (int64_t)strlen(text) + 1, 1);
  return copy ? memcpy(copy, text, strlen(text) + 1) : NULL;
}

static const char *taken_over(vc_ctx *c, char *text) {
  const char *copy = kept(c, text);
  free(text);
  return copy;
}

static void count_findings(vc_ctx *c, vc_report *report, const vc_findings *findings) {
  int64_t *totals = report->totals;
  totals[VC_REPORT_CASES] = vc_case_count(&findings->counts);
  totals[VC_REPORT_PASSED] = vc_passed_count(&findings->counts);
  totals[VC_REPORT_FAILED] = findings->counts.failed;
  totals[VC_REPORT_SKIPPED] = findings->counts.skipped;
  for (int i = 0; i < findings->summary_count; i++)
    totals[VC_REPORT_FAILURES] += findings->summaries[i].failure_count;
  const char **id = report->ids = vc_scratch(c, totals[VC_REPORT_FAILURES], sizeof *id);
  for (int i = 0; id && i < findings->summary_count; i++)
    for (int k = 0; k < findings->summaries[i].failure_count; k++)
      *id++ = kept(c, findings->summaries[i].failures[k].id);
}

static void count_replay(vc_ctx *c, vc_report *report, const char *id, vc_run_status status) {
  int64_t *totals = report->totals;
  totals[VC_REPORT_CASES] = 1;
  totals[VC_REPORT_PASSED] = status == VC_RUN_PASSED;
  totals[VC_REPORT_FAILED] = totals[VC_REPORT_FAILURES] = status == VC_RUN_FAILED;
  totals[VC_REPORT_SKIPPED] = status == VC_RUN_CHECKED_NOTHING;
  report->ids = vc_scratch(c, 1, sizeof *report->ids);
  if (report->ids)
    report->ids[0] = kept(c, id);
}

const vc_report *vc_report_of(vc_ctx *c, const vc_runner *runner) {
  vc_report *report = vc_scratch(c, 1, sizeof *report);
  if (!report)
    return NULL;
  vc_run_status status = vc_runner_status(runner, &(vc_error){0});
  *report = (vc_report){.ok = status == VC_RUN_PASSED,
                        .text = taken_over(c, vc_runner_text(runner, (vc_terminal){0})),
                        .json = taken_over(c, vc_runner_json_text(runner))};
  if (runner->replayed.id)
    count_replay(c, report, runner->replayed.id, status);
  else
    count_findings(c, report, &runner->findings);
  return vc_failed(c) ? NULL : report;
}

bool vc_report_ok(const vc_report *report) { return report && report->ok; }

int64_t vc_report_count(const vc_report *report, vc_report_total total) {
  return report && (unsigned)total < TOTALS ? report->totals[total] : 0;
}

const char *vc_report_failure_id(const vc_report *report, int64_t failure) {
  return failure >= 0 && failure < vc_report_count(report, VC_REPORT_FAILURES)
             ? report->ids[failure]
             : NULL;
}

const char *vc_report_text(const vc_report *report) { return report ? report->text : ""; }

const char *vc_report_json(const vc_report *report) { return report ? report->json : ""; }
