#include "verify/workers/run.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/error.h"
#include "verify/workers/supervisor.h"
#include "verify/workers/unit.h"

static bool run_here(vc_ledger *ledger) {
  const vc_job *job = ledger->job;
  vc_checker *checker = calloc(1, sizeof *checker);
  vc_watch *watch = calloc(1, sizeof *watch);
  bool going = (checker && watch) || vc_error_out_of_memory(ledger->error);
  for (int64_t number = 0; going && number < ledger->unit_count && !vc_is_interrupted(job);
       number++) {
    if (!vc_shard_has(job->shard, number))
      continue;
    int task = vc_ledger_task_of(ledger, number);
    vc_unit unit = vc_ledger_unit(ledger, number);
    going = vc_ledger_enter(ledger, vc_ledger_is_settled(ledger, task)
                                        ? vc_new_unit_result(number, 0, 0, 0)
                                        : vc_run_unit(checker, unit, number, watch));
  }
  if (checker)
    vc_checker_free(checker);
  free(checker);
  free(watch);
  return going;
}

bool vc_run_job(const vc_job *job, vc_findings *findings, vc_error *error) {
  double start = vc_now();
  *findings = (vc_findings){0};
  vc_ledger ledger;
  bool ran = vc_ledger_open(&ledger, job, findings, error) &&
             (job->workers > 0 ? vc_supervise(&ledger) : run_here(&ledger));
  findings->interrupted = ledger.progress.units_done < ledger.progress.units;
  ran = vc_ledger_close(&ledger) && ran;
  findings->seconds = vc_now() - start;
  return ran;
}

void vc_findings_free(vc_findings *findings) {
  for (int i = 0; i < findings->summary_count; i++)
    vc_summary_free(&findings->summaries[i]);
  free(findings->summaries);
  *findings = (vc_findings){0};
}

int vc_subject_count(const vc_findings *findings) {
  const vc_summary *summaries = findings->summaries;
  int count = 0;
  for (int i = 0; i < findings->summary_count; i++)
    count += i == 0 || !vc_share_subject(summaries[i].task, summaries[i - 1].task);
  return count;
}

vc_narrowing vc_whole_selection(const vc_findings *findings) {
  vc_narrowing whole = {0};
  for (int i = 0; i < findings->summary_count; i++) {
    const vc_narrowing *part = &findings->summaries[i].task->selection;
    whole.criteria = part->criteria;
    whole.total += part->total;
    whole.selected += part->selected;
  }
  return whole;
}

unsigned vc_planned_axes(const vc_findings *findings) {
  unsigned planned = 0;
  for (int i = 0; i < findings->summary_count; i++)
    planned |= vc_task_axes(findings->summaries[i].task);
  for (vc_axis axis = 0; axis < VC_AXIS_COUNT; axis++)
    if (vc_why_untried(&findings->counts, axis))
      planned &= ~VC_AXIS_BIT(axis);
  return planned;
}
