/* vc_verify and vc_replay: the engine, run from a program. */
#include <string.h>

#include "base/sized.h"
#include "dispatch/names.h"
#include "subjects/derived/derived.h"
#include "subjects/foreign/report.h"
#include "subjects/foreign/subject.h"
#include "tensor/context.h"
#include "verify/case/case_id.h"
#include "verify/runner/replay.h"
#include "verify/workers/run.h"
#include "verify/workers/shared.h"

enum { MOST_MIB = 1 << 30 };

static bool init_subject(vc_op_subject *subject, vc_op_host *host, vc_entry *entry) {
  vc_error error;
  if (!vc_foreign_subject_init(subject, host, entry, &error))
    vc_fail_with(host->c, &error);
  return !vc_failed(host->c);
}

static bool take_subject(vc_ctx *c, vc_task *task, const vc_op_subject *subject) {
  /* The suites that would derive a subject are those that do not apply, so none needs room. */
  vc_derive_subject(task, subject, &(vc_derived_subject){0});
  if (task->inapplicable)
    vc_fail(c, VC_ERROR_ARGUMENT, "%s does not apply to %s: %s", task->suite->name,
            subject->subject.name, task->inapplicable);
  return !task->inapplicable;
}

static vc_task task_for(vc_ctx *c, const vc_verify_options *options) {
  const char *suite = options->suite ? options->suite : vc_suites[VC_SUITE_VMAP_EXHAUSTIVE].name;
  const char *profile = options->profile ? options->profile : vc_profiles[VC_PROFILE_DEFAULT].name;
  vc_task task = {.suite = vc_find_suite(suite, strlen(suite)),
                  .profile = vc_find_profile(profile),
                  .seed = options->seed ? options->seed : VC_DEFAULT_SEED};
  if (!task.suite)
    vc_fail(c, VC_ERROR_ARGUMENT, "unknown suite '%.100s'", suite);
  if (!task.profile)
    vc_fail(c, VC_ERROR_ARGUMENT, "unknown profile '%.100s'", profile);
  if (task.seed > INT64_MAX)
    vc_fail(c, VC_ERROR_ARGUMENT, "the seed must be below 2^63");
  return task;
}

static vc_run job_for(vc_ctx *c, const vc_verify_options *options) {
  if (options->workers < 0 || options->workers > VC_MOST_WORKERS)
    vc_fail(c, VC_ERROR_ARGUMENT, "there can be from 0 to %d workers", VC_MOST_WORKERS);
  if (!(options->timeout >= 0))
    vc_fail(c, VC_ERROR_ARGUMENT, "the timeout must be 0 or more");
  if (options->memory_limit < 0 || options->memory_limit > MOST_MIB)
    vc_fail(c, VC_ERROR_ARGUMENT, "the memory limit must be from 0 to %d MiB", MOST_MIB);
  if (vc_failed(c))
    return (vc_run){0};
  int64_t mib = options->memory_limit ? options->memory_limit : VC_DEFAULT_MEMORY_MIB;
  return (vc_run){.workers = (int)options->workers,
                  .launch = vc_launch_by_fork,
                  .timeout = options->timeout > 0 ? options->timeout : VC_DEFAULT_TIMEOUT,
                  .memory_limit = mib << 20};
}

static vc_tasks tasks_for(vc_op_host *host, const char *pattern, vc_task task) {
  vc_ctx *c = host->c;
  const vc_registry *registry = c->registry;
  vc_op_subject *subjects = vc_scratch(c, registry->foreign_count, sizeof *subjects);
  vc_task *tasks = vc_scratch(c, registry->foreign_count, sizeof *tasks);
  int count = 0;
  for (int i = 0; i < registry->foreign_count && !vc_failed(c); i++) {
    vc_entry *entry = registry->foreign_entries[i];
    if (vc_entry_matches(entry, pattern) && init_subject(&subjects[count], host, entry) &&
        take_subject(c, &task, &subjects[count]))
      tasks[count++] = task;
  }
  if (count == 0)
    vc_fail(c, VC_ERROR_ARGUMENT, "no foreign op that is registered matches '%.200s'", pattern);
  return (vc_tasks){tasks, count};
}

static const vc_report *run_job(vc_ctx *c, const vc_run *job) {
  vc_findings findings;
  vc_error error;
  if (!vc_run_units(job, &findings, &error))
    vc_fail_with(c, &error);
  const vc_report *report = vc_failed(c) ? NULL : vc_report_of_findings(c, &findings);
  vc_findings_free(&findings);
  return report;
}

const vc_report *vc_verify_sized(vc_ctx *c, const char *pattern, const vc_verify_options *options,
                                 size_t options_size) {
  vc_verify_options whole = {0};
  if (options && !vc_read_sized(&whole, sizeof whole, options, options_size))
    vc_fail(c, VC_ERROR_ARGUMENT, "the options set a field of a later vmapcheck; upgrade this one");
  vc_task task = task_for(c, &whole);
  vc_run job = job_for(c, &whole);
  vc_op_host host = {.c = c};
  c->ran_short = false;
  job.tasks = tasks_for(&host, pattern ? pattern : "*", task);
  const vc_report *report = vc_failed(c) ? NULL : run_job(c, &job);
  vc_op_host_close(&host);
  return report;
}

static const vc_report *replay(vc_op_host *host, vc_entry *entry, const char *id) {
  vc_op_subject subject;
  vc_task task = {.suite = vc_case_id_suite(id)};
  if (!init_subject(&subject, host, entry) || !take_subject(host->c, &task, &subject))
    return NULL;
  vc_failure result;
  vc_error error;
  if (vc_replay_case(task.subject, id, NULL, &result, &error))
    return vc_report_of_replay(host->c, &task, id, &result);
  vc_fail_with(host->c, &error);
  return NULL;
}

const vc_report *vc_replay(vc_ctx *c, const char *id) {
  id = id ? id : "";
  vc_entry *entry = vc_find_foreign_entry(c->registry, id, vc_case_id_name_length(id));
  if (!entry)
    vc_fail(c, VC_ERROR_ARGUMENT, "'%.200s' is no case of a foreign op that is registered", id);
  if (!entry || vc_failed(c))
    return NULL;
  vc_op_host host = {.c = c};
  c->ran_short = false;
  const vc_report *report = replay(&host, entry, id);
  vc_op_host_close(&host);
  return report;
}
