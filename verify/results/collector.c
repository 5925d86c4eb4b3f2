#include "verify/results/collector.h"

#include <stdlib.h>

#include "base/error.h"
#include "verify/results/score.h"

bool vc_collector_open(vc_collector *collector, vc_tasks tasks, vc_shard shard,
                       vc_findings *findings, vc_error *error) {
  int count = tasks.count;
  *collector = (vc_collector){.tasks = tasks, .shard = shard, .findings = findings, .error = error};
  findings->summaries = calloc((size_t)count + 1, sizeof *findings->summaries);
  collector->accounts = calloc((size_t)count + 1, sizeof *collector->accounts);
  if (!findings->summaries || !collector->accounts)
    return vc_error_out_of_memory(error);
  for (int i = 0; i < count; i++) {
    struct vc_account *account = &collector->accounts[i];
    for (int left = vc_count_samples(&tasks.items[i]); left > 0; left--)
      account->awaited += vc_shard_has(shard, collector->sample_count++);
    account[1].first_sample = collector->sample_count;
    collector->progress.samples += account->awaited;
  }
  if (shard.count > 1) {
    findings->shard = shard.number;
    findings->shard_count = shard.count;
  }
  collector->results = calloc((size_t)collector->sample_count + 1, sizeof(vc_sample_result *));
  collector->parts = calloc((size_t)collector->sample_count + 1, sizeof(vc_sample_result *));
  if (!collector->results || !collector->parts)
    return vc_error_out_of_memory(error);
  findings->summary_count = count;
  return true;
}

int vc_collector_task_of(const vc_collector *collector, int64_t sample) {
  int low = 0;
  for (int high = collector->tasks.count; high - low > 1;) {
    int middle = low + (high - low) / 2;
    *(collector->accounts[middle].first_sample <= sample ? &low : &high) = middle;
  }
  return low;
}

vc_unit vc_collector_sample(const vc_collector *collector, int64_t sample) {
  int task = vc_collector_task_of(collector, sample);
  return vc_sample_at(&collector->tasks.items[task],
                      (int)(sample - collector->accounts[task].first_sample));
}

bool vc_collector_is_settled(const vc_collector *collector, int task) {
  const struct vc_account *account = &collector->accounts[task];
  return account->stalls >= VC_MOST_STALLS ||
         (account->failed && collector->tasks.items[task].first_failure_only);
}

bool vc_collector_holds_back(const vc_collector *collector, int task) {
  const vc_task *held = &collector->tasks.items[task];
  return collector->holds_back_failures && collector->accounts[task].failed &&
         !held->first_failure_only && !held->only_plans;
}

static bool record(const vc_collector *collector, const vc_sample_result *result) {
  const vc_recorder *recorder = &collector->recorder;
  return !recorder->record ||
         recorder->record(recorder->self, vc_collector_sample(collector, result->sample), result,
                          collector->error);
}

static bool settle(vc_collector *collector, int index) {
  const vc_task *task = &collector->tasks.items[index];
  vc_summary *summary = &collector->findings->summaries[index];
  /* A task without samples is dealt as if it were one, so that only one shard reports on it. */
  if (vc_count_samples(task) == 0 && !task->inapplicable &&
      !vc_shard_has(collector->shard, index)) {
    *summary = (vc_summary){.task = task};
    return true;
  }
  vc_sample_result **samples = collector->results + collector->accounts[index].first_sample;
  bool summarized = vc_summarize(task, samples, vc_count_samples(task), summary);
  vc_add_counts(&collector->findings->counts, &summary->counts);
  bool recorded = true;
  for (int i = 0; i < vc_count_samples(task); i++) {
    if (samples[i] && samples[i]->counts.failed && vc_collector_holds_back(collector, index))
      recorded = recorded && record(collector, samples[i]);
    vc_free_sample_result(samples[i]);
    samples[i] = NULL;
  }
  return recorded && (summarized || vc_error_out_of_memory(collector->error));
}

static bool enter_whole(vc_collector *collector, vc_sample_result *result) {
  if (!result)
    return vc_error_out_of_memory(collector->error);
  int index = vc_collector_task_of(collector, result->sample);
  struct vc_account *account = &collector->accounts[index];
  collector->results[result->sample] = result;
  if (result->error.kind) {
    *collector->error = result->error;
    return false;
  }
  account->stalls += result->stalled;
  account->failed = account->failed || result->counts.failed > 0;
  bool is_held_back = vc_collector_holds_back(collector, index);
  if (!(is_held_back && result->counts.failed) && !record(collector, result))
    return false;
  vc_progress *progress = &collector->progress;
  progress->samples_done++;
  progress->cases += vc_case_count(&result->counts);
  progress->failed += result->counts.failed;
  progress->task = &collector->tasks.items[index];
  return --account->awaited > 0 || is_held_back || settle(collector, index);
}

static void free_parts(vc_sample_result **list) {
  while (*list) {
    vc_sample_result *part = *list;
    *list = part->next;
    vc_free_sample_result(part);
  }
}

/* The list is in the order of the units. A worker that meets a failure runs all the later units
 * itself, so what others have made of those is dropped here. */
static bool enter_part(vc_collector *collector, vc_sample_result *result) {
  vc_sample_result **list = &collector->parts[result->sample];
  vc_sample_result **place = list;
  while (*place && (*place)->first_unit < result->first_unit)
    place = &(*place)->next;
  if (*place && (*place)->first_unit == result->first_unit) {
    vc_free_sample_result(result);
    return true;
  }
  result->next = *place;
  *place = result;
  int covered = 0;
  for (place = list; *place && (*place)->first_unit == covered; place = &(*place)->next)
    covered = (*place)->end_unit;
  if (covered < VC_UNITS_IN_SAMPLE)
    return true;
  free_parts(place);
  vc_sample_result *whole = *list;
  if (whole->next) {
    whole = vc_join_results(*list);
    free_parts(list);
  }
  *list = NULL;
  return enter_whole(collector, whole);
}

bool vc_collector_enter(vc_collector *collector, vc_sample_result *result) {
  if (!result)
    return vc_error_out_of_memory(collector->error);
  /* A worker that died just after sending a result has had its units run again, and one that was
   * killed as it passed over another shard's sample has been blamed on that. */
  int task = vc_collector_task_of(collector, result->sample);
  if (!collector->results[result->sample] && !collector->findings->summaries[task].task &&
      vc_shard_has(collector->shard, result->sample))
    return enter_part(collector, result);
  vc_free_sample_result(result);
  return true;
}

bool vc_collector_close(vc_collector *collector) {
  bool settled = true;
  for (int i = 0; i < collector->findings->summary_count; i++)
    if (!collector->findings->summaries[i].task)
      settled = settle(collector, i) && settled;
  for (int64_t i = 0; collector->parts && i < collector->sample_count; i++)
    free_parts(&collector->parts[i]);
  free(collector->parts);
  free(collector->results);
  free(collector->accounts);
  return settled;
}
