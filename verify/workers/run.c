#include "verify/workers/run.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/error.h"
#include "verify/workers/supervisor.h"
#include "verify/workers/unit.h"

static bool run_here(const vc_run *run, vc_collector *collector) {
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
    vc_show_progress(run, collector);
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
  bool ran = vc_collector_open(&collector, run->tasks, run->shard, findings, error);
  collector.recorder = run->recorder;
  ran = ran && (run->workers > 0 ? vc_supervise : run_here)(run, &collector);
  findings->interrupted = collector.progress.units_done < collector.progress.units;
  ran = vc_collector_close(&collector) && ran;
  findings->seconds = vc_now() - start;
  return ran;
}
