/* vc_verify and vc_replay: the engine, run from a program, and the report that they give. */
#include <stdlib.h>
#include <string.h>

#include <vmapcheck/verify.h>

#include "base/error.h"
#include "base/sized.h"
#include "dispatch/names.h"
#include "subjects/derived/derived.h"
#include "subjects/foreign/subject.h"
#include "tensor/context.h"
#include "verify/case/case_id.h"
#include "verify/runner/runner.h"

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
  if (!text)
    vc_fail_out_of_memory(c);
  char *copy = text ? vc_scratch(c, (int64_t)strlen(text) + 1, 1) : NULL;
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

/* It lasts to the end of the scope, and is NULL after an error. */
static const vc_report *report_of(vc_ctx *c, const vc_runner *runner) {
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

/* The suites that would derive a subject are those that do not apply, so none needs room. */
static void fill_task(void *subjects, int index, vc_task *task) {
  vc_derive_subject(task, (vc_op_subject *)subjects + index, &(vc_derived_subject){0});
}

/* The reports give a failure's id with no command before it. */
static const char *const no_words[] = {NULL};

static bool find_subjects(vc_op_host *host, const char *pattern, const vc_suite *suite,
                          vc_subjects *found, vc_error *error) {
  const vc_registry *registry = host->c->registry;
  vc_op_subject *subjects = vc_scratch(host->c, registry->foreign_count, sizeof *subjects);
  *found = (vc_subjects){.fill_task = fill_task, .self = subjects, .replay = no_words};
  for (int i = registry->count; subjects && i < vc_count_with_foreign(registry); i++) {
    if (!vc_entry_matches(registry->entries[i], pattern))
      continue;
    if (!vc_foreign_subject_init(&subjects[found->count], host, registry->entries[i], error))
      return false;
    vc_task task = {.suite = suite};
    fill_task(subjects, found->count++, &task);
    if (!vc_require_applicable(&task, error))
      return false;
  }
  return found->count > 0 ||
         vc_error_set(error, VC_ERROR_ARGUMENT, "no foreign op that is registered matches '%.200s'",
                      pattern);
}

static bool verify(vc_runner *runner, vc_op_host *host, const char *pattern,
                   const vc_verify_options *options, vc_error *error) {
  const char *name = options->suite ? options->suite : vc_suites[VC_SUITE_VMAP_EXHAUSTIVE].name;
  const vc_suite *suite = vc_find_suite(name, strlen(name));
  if (!suite)
    return vc_error_set(error, VC_ERROR_ARGUMENT, "unknown suite '%.100s'", name);
  vc_runner_options wanted = {.profile = options->profile,
                              .suites = (const char *[]){name, NULL},
                              .seed = (int64_t)options->seed,
                              .workers = {.in_process = options->workers == 0,
                                          .workers = options->workers,
                                          .timeout = options->timeout,
                                          .memory_limit = options->memory_limit}};
  vc_subjects subjects;
  return vc_runner_open(runner, &wanted, error) &&
         find_subjects(host, pattern, suite, &subjects, error) &&
         vc_runner_make_tasks(runner, &subjects, error) && vc_runner_run(runner, error);
}

/* Closes the runner and the host. */
static const vc_report *conclude(vc_runner *runner, vc_op_host *host, bool ran,
                                 const vc_error *error) {
  if (!ran)
    vc_fail_with(host->c, error);
  const vc_report *report = vc_failed(host->c) ? NULL : report_of(host->c, runner);
  vc_runner_close(runner);
  vc_op_host_close(host);
  return report;
}

const vc_report *vc_verify_sized(vc_ctx *c, const char *pattern, const vc_verify_options *options,
                                 size_t options_size) {
  vc_verify_options whole = {0};
  if (options && !vc_read_sized(&whole, sizeof whole, options, options_size))
    vc_fail(c, VC_ERROR_ARGUMENT, "the options set a field of a later vmapcheck; upgrade this one");
  if (vc_failed(c))
    return NULL;
  c->ran_short = false;
  vc_op_host host = {.c = c};
  vc_runner runner = {0};
  vc_error error;
  bool ran = verify(&runner, &host, pattern ? pattern : "*", &whole, &error);
  return conclude(&runner, &host, ran, &error);
}

const vc_report *vc_replay(vc_ctx *c, const char *id) {
  id = id ? id : "";
  vc_entry *entry = vc_find_foreign_entry(c->registry, id, vc_case_id_name_length(id));
  if (!entry)
    vc_fail(c, VC_ERROR_ARGUMENT, "'%.200s' is no case of a foreign op that is registered", id);
  if (!entry || vc_failed(c))
    return NULL;
  c->ran_short = false;
  vc_op_host host = {.c = c};
  vc_op_subject subject;
  vc_subjects subjects = {.count = 1, .fill_task = fill_task, .self = &subject};
  vc_runner runner;
  vc_error error;
  bool ran = vc_runner_open(&runner, &(vc_runner_options){0}, &error) &&
             vc_foreign_subject_init(&subject, &host, entry, &error) &&
             vc_runner_replay(&runner, &subjects, 0, id, NULL, &error);
  return conclude(&runner, &host, ran, &error);
}
