#include "subjects/foreign/report.h"

#include <stdlib.h>
#include <string.h>

#include "base/text_stream.h"
#include "tensor/context.h"
#include "verify/report/findings.h"
#include "verify/results/suite_tally.h"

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

/* json_dumps would leave out a key that it had no memory for. */
static const char *kept_json(vc_ctx *c, const json_t *document) {
  size_t length = json_dumpb(document, NULL, 0, JSON_REAL_PRECISION(6));
  char *text = length ? vc_scratch(c, (int64_t)length + 1, 1) : NULL;
  if (!text || json_dumpb(document, text, length, JSON_REAL_PRECISION(6)) != length)
    return kept(c, NULL);
  text[length] = '\0';
  return text;
}

/* Takes the page and the document over. */
static const vc_report *finish(vc_ctx *c, vc_report report, vc_text_stream *page,
                               json_t *document) {
  char *text = vc_text_stream_close(page);
  report.text = kept(c, text);
  report.json = kept_json(c, document);
  free(text);
  json_decref(document);
  vc_report *whole = vc_scratch(c, 1, sizeof *whole);
  if (!whole || vc_failed(c))
    return NULL;
  *whole = report;
  return whole;
}

const vc_report *vc_report_of_findings(vc_ctx *c, const vc_findings *findings) {
  const vc_counts *counts = &findings->counts;
  vc_report report = {.ok = !counts->failed && !vc_checked_nothing(findings),
                      .totals = {[VC_REPORT_CASES] = vc_case_count(counts),
                                 [VC_REPORT_PASSED] = vc_passed_count(counts),
                                 [VC_REPORT_FAILED] = counts->failed,
                                 [VC_REPORT_SKIPPED] = counts->skipped}};
  for (int i = 0; i < findings->summary_count; i++)
    report.totals[VC_REPORT_FAILURES] += findings->summaries[i].failure_count;
  const char **id = report.ids = vc_scratch(c, report.totals[VC_REPORT_FAILURES], sizeof *id);
  for (int i = 0; id && i < findings->summary_count; i++)
    for (int k = 0; k < findings->summaries[i].failure_count; k++)
      *id++ = kept(c, findings->summaries[i].failures[k].id);
  vc_text_stream page;
  if (vc_text_stream_open(&page))
    vc_show_findings(&(vc_terminal){.stream = page.stream}, findings, (const char *[]){NULL});
  return finish(c, report, &page, vc_findings_json(findings));
}

const vc_report *vc_report_of_replay(vc_ctx *c, const vc_task *task, const char *id,
                                     const vc_failure *result) {
  bool failed = vc_is_failure(result->verdict);
  bool skipped = result->verdict == VC_SKIPPED;
  vc_report report = {.ok = !failed && !skipped,
                      .totals = {[VC_REPORT_CASES] = 1,
                                 [VC_REPORT_PASSED] = !failed && !skipped,
                                 [VC_REPORT_FAILED] = failed,
                                 [VC_REPORT_SKIPPED] = skipped,
                                 [VC_REPORT_FAILURES] = failed},
                      .ids = vc_scratch(c, 1, sizeof(const char *))};
  if (report.ids)
    report.ids[0] = kept(c, id);
  vc_text_stream page;
  if (vc_text_stream_open(&page))
    vc_show_replayed(&(vc_terminal){.stream = page.stream}, task->subject->name, result);
  return finish(c, report, &page, vc_replayed_json(task, id, result));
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
