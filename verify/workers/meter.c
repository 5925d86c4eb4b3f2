#include "verify/workers/meter.h"

#include <math.h>

#include "base/clock.h"
#include "base/common.h"

static const double seconds_between_readings = 0.1;

typedef struct {
  double samples_planned, samples_unplanned;
  int64_t cases_planned, cases_done;
} tally;

/* The later samples of a user's function only repeat a few cases of its first. */
static bool is_slight(const vc_task *task, int sample) {
  return task->subject->is_function && !task->survey && sample > 0;
}

static void add_task(const vc_meter *meter, int index, tally *sum, vc_progress *progress) {
  const vc_collector *collector = meter->collector;
  const vc_task *task = &collector->tasks.items[index];
  const struct vc_account *account = &collector->accounts[index];
  for (int64_t i = account->first_sample; i < account[1].first_sample; i++) {
    const vc_sample_state *state = &meter->samples[i].state;
    int64_t planned = state->cases_planned;
    int64_t taken = vc_smaller(state->cases_taken, planned);
    bool is_over = !account->awaited || collector->results[i] || !vc_shard_has(collector->shard, i);
    sum->cases_planned += planned;
    sum->cases_done += is_over ? planned : taken;
    sum->samples_planned += planned > 0;
    sum->samples_unplanned +=
        !planned && !is_over && !is_slight(task, (int)(i - account->first_sample));
    if (!is_over && planned) {
      progress->cases += taken;
      progress->task = task;
    }
  }
}

/* A sample that has no plan yet is taken to be like the mean of those that have. */
void vc_read_meter(void *self) {
  vc_meter *meter = self;
  if (!meter->options->progress || vc_now() < meter->next_reading)
    return;
  vc_progress progress = meter->collector->progress;
  tally sum = {0};
  for (int i = 0; i < meter->collector->tasks.count; i++)
    add_task(meter, i, &sum, &progress);
  if (!sum.cases_planned || !progress.task)
    return;
  double cases = (double)sum.cases_planned * (1 + sum.samples_unplanned / sum.samples_planned);
  meter->share = fmax(meter->share, (double)sum.cases_done / cases);
  meter->next_reading = vc_now() + seconds_between_readings;
  meter->options->progress(&progress, meter->share, meter->options->user);
}
