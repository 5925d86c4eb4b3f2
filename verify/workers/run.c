#include "verify/workers/run.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/common.h"
#include "base/cores.h"
#include "base/error.h"
#include "verify/workers/meter.h"
#include "verify/workers/retry.h"
#include "verify/workers/unit.h"

static vc_sample_result *run_sample(vc_worker *worker, vc_meter *meter, int64_t sample,
                                    vc_sample_state *state) {
  const vc_collector *collector = meter->collector;
  if (vc_collector_is_settled(collector, vc_collector_task_of(collector, sample)))
    return vc_new_sample_result(sample, 0, 0, 0);
  vc_claim claim = {
      .sample = sample, .began = vc_now(), .on_case = vc_read_meter, .listener = meter};
  return vc_run_claim(worker, vc_collector_sample(collector, sample), &claim, state);
}

static bool run_here(const vc_worker_options *options, vc_collector *collector) {
  vc_watch *watch = calloc(1, sizeof *watch);
  vc_shared_sample *samples = calloc((size_t)collector->sample_count + 1, sizeof *samples);
  vc_worker *worker = watch && samples ? vc_new_worker(watch) : NULL;
  bool goes_on = worker || vc_error_out_of_memory(collector->error);
  vc_meter meter = {options, collector, samples, 0, 0};
  for (int64_t sample = 0;
       goes_on && sample < collector->sample_count && !vc_is_interrupted(options); sample++)
    if (vc_shard_has(collector->shard, sample))
      goes_on =
          vc_collector_enter(collector, run_sample(worker, &meter, sample, &samples[sample].state));
  vc_free_worker(worker);
  free(samples);
  free(watch);
  return goes_on;
}

vc_worker_options vc_with_default_limits(vc_worker_options options) {
  options.workers =
      options.workers ? options.workers : vc_smaller(vc_usable_cores(), VC_MOST_WORKERS);
  options.timeout = options.timeout == 0 ? VC_DEFAULT_TIMEOUT : options.timeout;
  options.memory_limit = options.memory_limit ? options.memory_limit : VC_DEFAULT_MEMORY_MIB;
  options.launch = options.launch ? options.launch : vc_launch_by_fork;
  return options;
}

bool vc_run_units(const vc_run *run, vc_findings *findings, vc_error *error) {
  double start = vc_now();
  *findings = (vc_findings){0};
  vc_collector collector;
  bool ran = vc_collector_open(&collector, run->tasks, run->shard, findings, error);
  collector.recorder = run->recorder;
  vc_worker_options options = vc_with_default_limits(run->workers);
  collector.holds_back_failures = !options.in_process;
  if (options.starting)
    options.starting(options.user);
  ran = ran && (options.in_process ? run_here : vc_supervise)(&options, &collector);
  findings->interrupted = collector.progress.samples_done < collector.progress.samples;
  ran = ran && (findings->interrupted || vc_retry_failures(&options, &collector));
  if (options.finished)
    options.finished(options.user);
  ran = vc_collector_close(&collector) && ran;
  findings->seconds = vc_now() - start;
  return ran;
}
