#include "verify/results/collector.h"

#include <stdlib.h>

#include "base/error.h"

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
      account->awaited += vc_shard_has(shard, collector->unit_count++);
    account[1].first_unit = collector->unit_count;
    collector->progress.units += account->awaited;
  }
  if (shard.count > 1) {
    findings->shard = shard.number;
    findings->shard_count = shard.count;
  }
  collector->results = calloc((size_t)collector->unit_count + 1, sizeof(vc_sample_result *));
  if (!collector->results)
    return vc_error_out_of_memory(error);
  findings->summary_count = count;
  return true;
}

int vc_collector_task_of(const vc_collector *collector, int64_t unit) {
  int low = 0;
  for (int high = collector->tasks.count; high - low > 1;) {
    int middle = low + (high - low) / 2;
    *(collector->accounts[middle].first_unit <= unit ? &low : &high) = middle;
  }
  return low;
}

vc_unit vc_collector_unit(const vc_collector *collector, int64_t unit) {
  int task = vc_collector_task_of(collector, unit);
  return vc_sample_at(&collector->tasks.items[task],
                      (int)(unit - collector->accounts[task].first_unit));
}

bool vc_collector_is_settled(const vc_collector *collector, int task) {
  const struct vc_account *account = &collector->accounts[task];
  return account->stalls >= VC_MOST_STALLS ||
         (account->failed && collector->tasks.items[task].first_failure_only);
}

static bool settle(vc_collector *collector, int index) {
  const vc_task *task = &collector->tasks.items[index];
  vc_summary *summary = &collector->findings->summaries[index];
  /* A task without units is dealt as if it were one, so that only one shard reports on it. */
  if (vc_count_samples(task) == 0 && !task->inapplicable &&
      !vc_shard_has(collector->shard, index)) {
    *summary = (vc_summary){.task = task};
    return true;
  }
  vc_sample_result **units = collector->results + collector->accounts[index].first_unit;
  bool summarized = vc_summarize(task, units, vc_count_samples(task), summary);
  vc_add_counts(&collector->findings->counts, &summary->counts);
  for (int i = 0; i < vc_count_samples(task); i++) {
    vc_free_sample_result(units[i]);
    units[i] = NULL;
  }
  return summarized || vc_error_out_of_memory(collector->error);
}

bool vc_collector_enter(vc_collector *collector, vc_sample_result *result) {
  if (!result)
    return vc_error_out_of_memory(collector->error);
  int index = vc_collector_task_of(collector, result->unit);
  struct vc_account *account = &collector->accounts[index];
  /* A worker that died just after sending a result has had its unit run again, and one that was
   * killed as it passed over another shard's unit has been blamed on that. */
  if (collector->results[result->unit] || collector->findings->summaries[index].task ||
      !vc_shard_has(collector->shard, result->unit)) {
    vc_free_sample_result(result);
    return true;
  }
  collector->results[result->unit] = result;
  if (result->error.kind) {
    *collector->error = result->error;
    return false;
  }
  const vc_recorder *recorder = &collector->recorder;
  if (recorder->record &&
      !recorder->record(recorder->self, vc_collector_unit(collector, result->unit), result,
                        collector->error))
    return false;
  account->stalls += result->stalled;
  account->failed = account->failed || result->counts.failed > 0;
  vc_progress *progress = &collector->progress;
  progress->units_done++;
  progress->cases += vc_case_count(&result->counts);
  progress->failed += result->counts.failed;
  progress->task = &collector->tasks.items[index];
  return --account->awaited > 0 || settle(collector, index);
}

bool vc_collector_close(vc_collector *collector) {
  bool settled = true;
  for (int i = 0; i < collector->findings->summary_count; i++)
    if (!collector->findings->summaries[i].task)
      settled = settle(collector, i) && settled;
  free(collector->results);
  free(collector->accounts);
  return settled;
}
