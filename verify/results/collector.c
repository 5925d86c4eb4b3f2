#include "verify/results/collector.h"

#include <stdlib.h>

#include "base/error.h"

bool vc_ledger_open(vc_ledger *ledger, const vc_job *job, vc_findings *findings, vc_error *error) {
  int count = job->work.task_count;
  *ledger = (vc_ledger){.job = job, .findings = findings, .error = error};
  findings->summaries = calloc((size_t)count + 1, sizeof *findings->summaries);
  ledger->accounts = calloc((size_t)count + 1, sizeof *ledger->accounts);
  if (!findings->summaries || !ledger->accounts)
    return vc_error_out_of_memory(error);
  for (int i = 0; i < count; i++) {
    struct vc_account *account = &ledger->accounts[i];
    for (int left = vc_unit_count(&job->work.tasks[i]); left > 0; left--)
      account->awaited += vc_shard_has(job->shard, ledger->unit_count++);
    account[1].first_unit = ledger->unit_count;
    ledger->progress.units += account->awaited;
  }
  if (job->shard.count > 1) {
    findings->shard = job->shard.number;
    findings->shard_count = job->shard.count;
  }
  ledger->results = calloc((size_t)ledger->unit_count + 1, sizeof(vc_unit_result *));
  if (!ledger->results)
    return vc_error_out_of_memory(error);
  findings->summary_count = count;
  return true;
}

int vc_ledger_task_of(const vc_ledger *ledger, int64_t unit) {
  int low = 0;
  for (int high = ledger->job->work.task_count; high - low > 1;) {
    int middle = low + (high - low) / 2;
    *(ledger->accounts[middle].first_unit <= unit ? &low : &high) = middle;
  }
  return low;
}

vc_unit vc_ledger_unit(const vc_ledger *ledger, int64_t unit) {
  int task = vc_ledger_task_of(ledger, unit);
  return vc_unit_at(&ledger->job->work.tasks[task],
                    (int)(unit - ledger->accounts[task].first_unit));
}

bool vc_ledger_is_settled(const vc_ledger *ledger, int task) {
  const struct vc_account *account = &ledger->accounts[task];
  return account->stalls >= VC_MOST_STALLS ||
         (account->failed && ledger->job->work.tasks[task].first_failure_only);
}

static bool settle(vc_ledger *ledger, int index) {
  const vc_task *task = &ledger->job->work.tasks[index];
  vc_summary *summary = &ledger->findings->summaries[index];
  /* A task without units is dealt as if it were one, so that only one shard reports on it. */
  if (vc_unit_count(task) == 0 && !task->inapplicable && !vc_shard_has(ledger->job->shard, index)) {
    *summary = (vc_summary){.task = task};
    return true;
  }
  vc_unit_result **units = ledger->results + ledger->accounts[index].first_unit;
  bool summarized = vc_summarize(task, units, vc_unit_count(task), summary);
  vc_add_counts(&ledger->findings->counts, &summary->counts);
  for (int i = 0; i < vc_unit_count(task); i++) {
    free(units[i]);
    units[i] = NULL;
  }
  return summarized || vc_error_out_of_memory(ledger->error);
}

bool vc_ledger_enter(vc_ledger *ledger, vc_unit_result *result) {
  if (!result)
    return vc_error_out_of_memory(ledger->error);
  int index = vc_ledger_task_of(ledger, result->unit);
  struct vc_account *account = &ledger->accounts[index];
  /* A worker that died just after sending a result has had its unit run again, and one that was
   * killed as it passed over another shard's unit has been blamed on that. */
  if (ledger->results[result->unit] || ledger->findings->summaries[index].task ||
      !vc_shard_has(ledger->job->shard, result->unit)) {
    free(result);
    return true;
  }
  ledger->results[result->unit] = result;
  if (result->error.kind) {
    *ledger->error = result->error;
    return false;
  }
  const vc_recorder *recorder = &ledger->job->recorder;
  if (recorder->record && !recorder->record(recorder->self, vc_ledger_unit(ledger, result->unit),
                                            result, ledger->error))
    return false;
  account->stalls += result->stalled;
  account->failed = account->failed || result->counts.failed > 0;
  vc_progress *progress = &ledger->progress;
  progress->units_done++;
  progress->cases += vc_case_count(&result->counts);
  progress->failed += result->counts.failed;
  progress->task = &ledger->job->work.tasks[index];
  if (ledger->job->progress)
    ledger->job->progress(progress, ledger->job->user);
  return --account->awaited > 0 || settle(ledger, index);
}

bool vc_ledger_close(vc_ledger *ledger) {
  bool settled = true;
  for (int i = 0; i < ledger->findings->summary_count; i++)
    if (!ledger->findings->summaries[i].task)
      settled = settle(ledger, i) && settled;
  free(ledger->results);
  free(ledger->accounts);
  return settled;
}
