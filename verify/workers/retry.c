#include "verify/workers/retry.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "base/error.h"
#include "verify/case/case_id.h"
#include "verify/explain/earlier.h"
#include "verify/results/summary.h"
#include "verify/workers/shared.h"
#include "verify/workers/supervisor.h"

/* One sample, and what its latest fresh worker has shown. */
typedef struct {
  vc_worker_options options;
  const vc_collector *collector;
  int64_t sample;
  bool is_broken; /* by an error or an interruption, so that nothing more is run */
  bool has_passed;
  vc_failure failure; /* if its count is not 0 */
  json_t *notes;

  /* The calls that lead up to the sample's first failure, as an id: where each part begins, and
   * where one after the last would. */
  json_t *history;
  const char **parts;
  int last;
  char id[VC_LONGEST_RETRY];
} retrying;

static bool take_result(void *self, vc_unit unit, const vc_sample_result *result, vc_error *error) {
  retrying *r = self;
  r->has_passed = !result->failure_count && vc_case_count(&result->counts) > 0;
  r->failure = result->failure_count ? *vc_failures_of(result) : (vc_failure){0};
  json_decref(r->notes);
  r->notes = json_incref(result->notes);
  return true;
}

/* Whether it fails. The empty id stands for the sample's plan. */
static bool fails_afresh(retrying *r, const char *id) {
  const vc_collector *run = r->collector;
  vc_shard only = {1, (int)run->sample_count};
  while (!vc_shard_has(only, r->sample))
    only.number++;
  r->options.retried = id;
  r->has_passed = false;
  r->failure.count = 0;
  if (r->is_broken)
    return false;
  vc_findings findings = {0};
  vc_collector collector;
  bool ran = vc_collector_open(&collector, run->tasks, only, &findings, run->error);
  collector.recorder = (vc_recorder){take_result, r};
  ran = ran && vc_supervise(&r->options, &collector);
  r->is_broken = !vc_collector_close(&collector) || !ran || !collector.progress.samples_done;
  vc_findings_free(&findings);
  return r->failure.count > 0;
}

/* False if the plan has no failure in a fresh worker. */
static bool learn_history(retrying *r) {
  const char *id = fails_afresh(r, "") ? json_string_value(json_array_get(r->notes, 0)) : NULL;
  r->parts = id ? calloc(strlen(id) / strlen(VC_THEN) + 2, sizeof *r->parts) : NULL;
  if (!r->parts)
    return false;
  r->history = json_incref(r->notes);
  r->parts[0] = id + vc_case_id_name_length(id);
  for (const char *next; (next = strstr(r->parts[r->last], VC_THEN "/"));)
    r->parts[++r->last] = next + strlen(VC_THEN);
  r->parts[r->last + 1] = id + strlen(id) + strlen(VC_THEN);
  return true;
}

enum { MOST_NEEDED = 4 };

/* Some parts of the history: the first so many, and then these, which are listed from the last. */
typedef struct {
  int prefix;
  int count;
  int parts[MOST_NEEDED];
} sequence;

static sequence after(sequence calls, int part) {
  calls.parts[calls.count++] = part;
  return calls;
}

static sequence after_prefix(sequence calls, int prefix) {
  calls.prefix = prefix;
  return calls;
}

static const char *id_of(retrying *r, sequence calls) {
  vc_writer id = VC_WRITER(r->id);
  vc_put_text(&id, vc_collector_sample(r->collector, r->sample).task->subject->name);
  for (int i = 0; i < calls.prefix + calls.count; i++) {
    int part = i < calls.prefix ? i : calls.parts[calls.prefix + calls.count - 1 - i];
    int length = (int)(r->parts[part + 1] - r->parts[part] - strlen(VC_THEN));
    vc_put(&id, "%s%.*s", i ? VC_THEN : "", length, r->parts[part]);
  }
  return r->id;
}

static bool fails(retrying *r, sequence calls) { return fails_afresh(r, id_of(r, calls)); }

/* The last part of the shortest prefix after which the calls fail, as they do after `longest`. */
static int bisect(retrying *r, sequence calls, int longest) {
  int passing = 0;
  while (longest - passing > 1) {
    int middle = (passing + longest) / 2;
    *(fails(r, after_prefix(calls, middle)) ? &longest : &passing) = middle;
  }
  return passing;
}

/* A state is mostly set by the first call, or left by the latest. Where many calls are needed, as
 * to fill a pool, all are kept. */
static sequence needed_calls(retrying *r, sequence alone) {
  if (fails(r, after(alone, 0)))
    return after(alone, 0);
  if (fails(r, after(alone, r->last - 1)))
    return after(alone, r->last - 1);
  sequence calls = alone;
  while (calls.count < MOST_NEEDED && calls.parts[calls.count - 1] > 0 &&
         fails(r, after_prefix(calls, calls.parts[calls.count - 1]))) {
    calls = after(calls, bisect(r, calls, calls.parts[calls.count - 1]));
    if (fails(r, calls))
      return calls;
  }
  return after_prefix(alone, r->last);
}

static bool is_essential(const char *field) {
  static const char *const starts[] = {"/in=", "/b=", "/seed=", "/suite=", "/no-fallback"};
  for (int i = 0; i < VC_LENGTH(starts); i++)
    if (strncmp(field, starts[i], strlen(starts[i])) == 0)
      return true;
  return false;
}

/* Shrinks the cases of an id by taking out each field that the failure does not need. */
static void drop_fields(retrying *r, char *id) {
  enum { DTYPE_AND_SAMPLE = 2 };
  int place = 0;
  for (char *field = id + vc_case_id_name_length(id); *field;) {
    char *rest = field + 1 + strcspn(field + 1, "/");
    place = strncmp(field, VC_THEN "/", strlen(VC_THEN "/")) == 0 ? 0 : place + 1;
    snprintf(r->id, sizeof r->id, "%.*s%s", (int)(field - id), id, rest);
    if (place > DTYPE_AND_SAMPLE && !is_essential(field) && fails_afresh(r, r->id))
      memmove(field, rest, strlen(rest) + 1);
    else
      field = rest;
  }
}

/* A rule that fails by chance could seem to need any call, so the experiment is repeated, and more
 * often where workers are quick to start. */
static bool needs_its_earlier_calls(retrying *r, const vc_task *task, const char *id) {
  const char *last = id;
  for (const char *next; (next = strstr(last, VC_THEN "/"));)
    last = next + strlen(VC_THEN);
  snprintf(r->id, sizeof r->id, "%s%s", task->subject->name, last);
  for (int rounds = task->most_crashes ? 1 : 4; rounds > 0; rounds--)
    if (fails_afresh(r, r->id) || !r->has_passed || !fails_afresh(r, id))
      return false;
  return true;
}

/* Sets an id that fails in a fresh worker, and leaves that failure in `r`. */
static bool find_earlier_calls(retrying *r, const vc_task *task, char *id) {
  if (!learn_history(r) || r->last == 0)
    return false;
  sequence calls = needed_calls(r, after((sequence){0}, r->last));
  if (snprintf(id, VC_ID_SIZE, "%s", id_of(r, calls)) >= VC_ID_SIZE)
    return false;
  if (calls.prefix == 0)
    drop_fields(r, id);
  return needs_its_earlier_calls(r, task, id);
}

/* What was concluded from the worker's calls on the smallest case holds no longer. */
static void withdraw_diagnosis(vc_failure *failure, const char *headline, const char *finding) {
  snprintf(failure->headline, sizeof failure->headline, "%s", headline);
  snprintf(failure->finding, sizeof failure->finding, "%s", finding);
  failure->untested = failure->always;
}

static void retry(retrying *r, const vc_task *task, vc_failure *failure) {
  failure->afresh = VC_AFRESH_FAILS;
  if (fails_afresh(r, failure->id) || !r->has_passed)
    return;
  char id[VC_ID_SIZE];
  if (!find_earlier_calls(r, task, id)) {
    failure->afresh = VC_AFRESH_PASSES;
    withdraw_diagnosis(failure, vc_verdict_headline(failure->verdict),
                       "it passes in a fresh worker, so it depends on chance or on earlier calls, "
                       "and cannot be replayed");
    return;
  }
  failure->afresh = VC_AFRESH_FAILS_LATER;
  failure->verdict = r->failure.verdict;
  failure->needs = (vc_traits){{0}};
  failure->remark_count = r->failure.remark_count;
  memcpy(failure->remarks, r->failure.remarks, sizeof failure->remarks);
  memcpy(failure->id, id, sizeof id);
  withdraw_diagnosis(
      failure, "state is kept between calls",
      "the last call passes in a fresh worker, and fails there after what comes first");
}

/* A stall would take as long again, a leak is a state by its nature, and the later verdicts are not
 * of vmap. */
static bool is_worth_retrying(const vc_subject *subject, const vc_failure *failure) {
  return failure->id[0] && failure->afresh == VC_AFRESH_UNTRIED &&
         failure->verdict <= VC_FAIL_CRASH && failure->verdict != VC_FAIL_LEAK &&
         !(subject->is_stateless && subject->is_stateless(failure->attachments));
}

static bool is_among(const vc_failure *failure, const vc_failure *shown, int count) {
  for (int i = 0; i < count; i++)
    if (shown[i].afresh == failure->afresh && strcmp(shown[i].id, failure->id) == 0)
      return true;
  return false;
}

static bool is_shown(const vc_summary *summary, const vc_failure *failure) {
  bool is = is_among(failure, summary->failures, summary->failure_count);
  for (int i = 0; i < summary->xfail_count; i++)
    is = is || is_among(failure, summary->xfails[i].failures, summary->xfails[i].failure_count);
  return is;
}

/* Retries those that stand for their cause. Gives whether one of them has passed, after which
 * others may be shown. */
static bool retry_those_shown(retrying *r, const vc_task *task, vc_sample_result **results) {
  vc_summary summary;
  bool has_changed = false;
  r->is_broken = !vc_summarize(task, results, vc_count_samples(task), &summary) &&
                 !vc_error_out_of_memory(r->collector->error);
  for (int i = 0; i < vc_count_samples(task) && !r->is_broken; i++) {
    for (int k = 0; results[i] && k < results[i]->failure_count && !has_changed; k++) {
      vc_failure *failure = &vc_failures_of(results[i])[k];
      if (!is_worth_retrying(task->subject, failure) || !is_shown(&summary, failure) ||
          vc_is_past(task->deadline))
        continue;
      r->sample = results[i]->sample;
      retry(r, task, failure);
      has_changed = failure->afresh != VC_AFRESH_FAILS;
      json_decref(r->history);
      free((void *)r->parts);
      r->history = NULL;
      r->parts = NULL;
      r->last = 0;
    }
  }
  vc_summary_free(&summary);
  return has_changed && !r->is_broken;
}

bool vc_retry_failures(const vc_worker_options *options, vc_collector *collector) {
  retrying *r = collector->progress.failed ? calloc(1, sizeof *r) : NULL;
  if (!r)
    return !collector->progress.failed || vc_error_out_of_memory(collector->error);
  r->options = *options;
  r->options.workers = 1;
  r->options.progress = NULL;
  r->options.launch = options->launch_fresh ? options->launch_fresh : options->launch;
  r->collector = collector;
  for (int i = 0; i < collector->tasks.count && !r->is_broken; i++)
    while (vc_collector_holds_back(collector, i) &&
           retry_those_shown(r, &collector->tasks.items[i],
                             collector->results + collector->accounts[i].first_sample))
      continue;
  bool is_done = !r->is_broken;
  json_decref(r->notes);
  free(r);
  collector->findings->interrupted = !is_done && vc_is_interrupted(options);
  return is_done || collector->findings->interrupted;
}
