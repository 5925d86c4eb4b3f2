/* The findings as JUnit XML: a testsuite for each suite, and in it a testcase for each op. */
#include <inttypes.h>

#include "verify/report/findings.h"
#include "verify/report/markup.h"
#include "verify/report/status.h"
#include "verify/results/suite_tally.h"

typedef enum { PASS, FAILURE, ERROR, SKIPPED, RESULT_COUNT } result;

static const char *const elements[RESULT_COUNT] = {
    [FAILURE] = "failure", [ERROR] = "error", [SKIPPED] = "skipped"};

static const struct {
  result result;
  const char *type; /* if NULL, the kind of failure */
} by_status[VC_TASK_COUNT] = {
    [VC_TASK_CRASHED] = {ERROR, NULL},
    [VC_TASK_FAILED] = {FAILURE, NULL},
    [VC_TASK_STALE] = {FAILURE, "stale_xfail"},
    [VC_TASK_EXPECTED] = {SKIPPED, "xfail"},
    [VC_TASK_UNFINISHED] = {SKIPPED, "unfinished"},
    [VC_TASK_SKIPPED] = {SKIPPED, "skip"},
    [VC_TASK_NOT_APPLIED] = {SKIPPED, "not_applicable"},
};

typedef struct {
  int tests;
  int with[RESULT_COUNT];
  double seconds;
} totals;

/* Of every suite, if that is NULL. */
static totals totals_of(const vc_findings *findings, const vc_suite *suite) {
  totals sum = {0};
  for (int i = 0; i < findings->summary_count; i++) {
    if (suite && findings->summaries[i].task->suite != suite)
      continue;
    sum.tests++;
    sum.seconds += findings->summaries[i].counts.seconds;
    sum.with[by_status[vc_status_of_task(findings, &findings->summaries[i])].result]++;
  }
  return sum;
}

static void write_totals(FILE *stream, const char *name, totals sum) {
  vc_markup(stream, " name=\"%s\" tests=\"%d\" failures=\"%d\" errors=\"%d\"", name, sum.tests,
            sum.with[FAILURE], sum.with[ERROR]);
}

static void write_failure(FILE *stream, const vc_summary *summary, const vc_failure *failure,
                          const char *const *replay) {
  vc_terminal text = vc_markup_terminal(stream);
  vc_show_failure(&text, summary, failure, replay);
  const char *name;
  json_t *attachment;
  json_object_foreach (failure->attachments, name, attachment) {
    if (!json_string_length(attachment))
      continue;
    vc_markup(stream, "%s:\n", name);
    vc_show_block(&text, json_string_value(attachment), json_string_length(attachment));
    vc_markup(stream, "\n\n");
  }
}

static void write_case(FILE *stream, const vc_findings *findings, const vc_summary *summary,
                       const char *const *replay) {
  vc_task_status status = vc_status_of_task(findings, summary);
  const char *element = elements[by_status[status].result];
  const char *type = by_status[status].type;
  vc_markup(stream, "    <testcase classname=\"vmapcheck.%s\" name=\"%s\" time=\"%.3f\"",
            summary->task->suite->name, summary->task->subject->name, summary->counts.seconds);
  if (!element) {
    vc_markup(stream, "/>\n");
    return;
  }
  vc_phrase message = vc_explain_status(findings, summary);
  vc_markup(stream, ">\n      <%s type=\"%s\" message=\"%s\">", element,
            type ? type : vc_verdict_name(vc_gravest_failure(summary)->verdict), message.text);
  /* Some readers show only the text, and not the message. */
  if (type)
    vc_markup(stream, "%s", message.text);
  for (int i = 0; i < summary->failure_count && !type; i++)
    write_failure(stream, summary, &summary->failures[i], replay);
  vc_markup(stream, "</%s>\n    </testcase>\n", element);
}

static void write_selection(FILE *stream, const vc_findings *findings) {
  vc_narrowing selection = vc_whole_selection(findings);
  if (!selection.criteria)
    return;
  vc_markup(stream,
            "    <properties>\n      <property name=\"selection.criteria\" value=\"%s\"/>\n",
            selection.criteria);
  fprintf(stream,
          "      <property name=\"selection.total\" value=\"%" PRId64 "\"/>\n"
          "      <property name=\"selection.selected\" value=\"%" PRId64 "\"/>\n"
          "    </properties>\n",
          selection.total, selection.selected);
}

/* No op may have failed, and the run must still not look green. */
static void write_run_error(FILE *stream, const char *type, const char *message) {
  vc_markup(stream,
            "  <testsuite name=\"run\" tests=\"1\" failures=\"0\" errors=\"1\" "
            "skipped=\"0\" time=\"0\">\n"
            "    <testcase classname=\"vmapcheck.run\" name=\"finished\" time=\"0\">\n"
            "      <error type=\"%s\" message=\"%s\"/>\n"
            "    </testcase>\n"
            "  </testsuite>\n",
            type, message);
}

void vc_write_junit(FILE *stream, const vc_findings *findings, const char *const *replay) {
  totals all = totals_of(findings, NULL);
  bool is_empty = vc_checked_nothing(findings);
  all.tests += findings->interrupted + is_empty;
  all.with[ERROR] += findings->interrupted + is_empty;
  vc_markup(stream, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites");
  write_totals(stream, "vmapcheck", all);
  vc_markup(stream, " time=\"%.3f\">\n", findings->seconds);
  for (const vc_suite *suite = vc_suites; suite < vc_suites + VC_SUITE_COUNT; suite++) {
    totals sum = totals_of(findings, suite);
    if (sum.tests == 0)
      continue;
    vc_markup(stream, "  <testsuite");
    write_totals(stream, suite->name, sum);
    vc_markup(stream, " skipped=\"%d\" time=\"%.3f\">\n", sum.with[SKIPPED], sum.seconds);
    write_selection(stream, findings);
    for (int i = 0; i < findings->summary_count; i++)
      if (findings->summaries[i].task->suite == suite)
        write_case(stream, findings, &findings->summaries[i], replay);
    vc_markup(stream, "  </testsuite>\n");
  }
  if (findings->interrupted)
    write_run_error(stream, "interrupted", "the run was interrupted");
  if (is_empty)
    write_run_error(stream, "nothing_checked", vc_explain_empty_run(findings).text);
  vc_markup(stream, "</testsuites>\n");
}
