#include "verify/workers/run.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/error.h"
#include "verify/workers/supervisor.h"
#include "verify/workers/unit.h"

static bool run_here(vc_collector *collector) {
  const vc_run *run = collector->run;
  vc_checker *checker = calloc(1, sizeof *checker);
  vc_watch *watch = calloc(1, sizeof *watch);
  bool going = (checker && watch) || vc_error_out_of_memory(collector->error);
  for (int64_t number = 0; going && number < collector->unit_count && !vc_is_interrupted(run);
       number++) {
    if (!vc_shard_has(run->shard, number))
      continue;
    int task = vc_collector_task_of(collector, number);
    vc_unit unit = vc_collector_unit(collector, number);
    going = vc_collector_enter(collector, vc_collector_is_settled(collector, task)
                                              ? vc_new_sample_result(number, 0, 0, 0)
                                              : vc_run_unit(checker, unit, number, watch));
  }
  if (checker)
    vc_checker_free(checker);
  free(checker);
  free(watch);
  return going;
}

bool vc_run_units(const vc_run *run, vc_findings *findings, vc_error *error) {
  double start = vc_now();
  *findings = (vc_findings){0};
  vc_collector collector;
  bool ran = vc_collector_open(&collector, run, findings, error) &&
             (run->workers > 0 ? vc_supervise(&collector) : run_here(&collector));
  findings->interrupted = collector.progress.units_done < collector.progress.units;
  ran = vc_collector_close(&collector) && ran;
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

unsigned vc_planned_dimensions(const vc_findings *findings) {
  unsigned planned = 0;
  for (int i = 0; i < findings->summary_count; i++)
    planned |= vc_task_dimensions(findings->summaries[i].task);
  for (vc_dimension dimension = 0; dimension < VC_DIMENSION_COUNT; dimension++)
    if (vc_why_untried(&findings->counts, dimension))
      planned &= ~VC_DIMENSION_BIT(dimension);
  return planned;
}
