#include "verify/execute/rerun.h"

#include <math.h>

#include "verify/case/random.h"
#include "verify/execute/nudge.h"

/* The first word of a random stream's name. data.c has the others. */
enum { NUDGING = 2 };

vc_rerun vc_begin_rerun(const vc_reference *reference, int64_t lane, int number) {
  const vc_batch *batch = reference->batch;
  int count = batch->sample->input_count;
  vc_rerun rerun = {.reference = reference,
                    .number = number,
                    .batch = *batch,
                    .inputs = vc_take(reference->space, count, sizeof(vc_lanes)),
                    .margin = vc_rounding_margin(VC_F64)};
  bool alone = !reference->loop->are_lanes_coupled;
  if (alone)
    rerun.batch = (vc_batch){.sample = batch->sample,
                             .level_count = 1,
                             .sizes = {1},
                             .mode = batch->mode,
                             .on_reference = batch->on_reference,
                             .is_traced = batch->is_traced,
                             .is_draft = batch->is_draft || batch->is_probe,
                             .draw = batch->draw};
  for (int i = 0; i < count; i++) {
    const vc_lanes *input = &reference->inputs[i];
    int64_t own_lane = vc_input_lane(reference->loop, batch, i, lane);
    rerun.inputs[i] = alone ? vc_some_lanes(input, own_lane, 1) : *input;
    vc_dtype dtype = vc_computed_in(reference->loop, input->first.dtype);
    rerun.margin = fmin(rerun.margin, vc_rounding_margin(dtype));
    rerun.epsilon = fmax(rerun.epsilon, vc_dtype_table[dtype].epsilon);
  }
  return rerun;
}

static vc_lanes moved_input(const vc_rerun *rerun, int index, double relative, double absolute) {
  const vc_lanes *input = &rerun->inputs[index];
  if (vc_dtype_is_discrete(input->first.dtype))
    return *input;
  vc_random random =
      vc_random_stream(rerun->reference->seed, NUDGING, (uint32_t)index, (uint32_t)rerun->number);
  uint64_t key = vc_random_bits(&random) << 1 | (rerun->number % 2);
  vc_lanes moved = vc_moved(rerun->reference->space, input, relative, absolute, key);
  unsigned words = rerun->batch.sample->inputs[index].domain.words;
  if (words & VC_DOMAINS_SYMMETRIC)
    vc_restore_symmetry(&moved);
  if (words & VC_DOMAIN_WHOLE)
    vc_move_outwards(&moved, input);
  return moved;
}

const vc_lanes *vc_nudged_inputs(const vc_rerun *rerun, double factor) {
  int count = rerun->batch.sample->input_count;
  vc_lanes *moved = vc_take(rerun->reference->space, count, sizeof *moved);
  for (int i = 0; i < count; i++) {
    vc_dtype dtype = vc_computed_in(rerun->reference->loop, rerun->inputs[i].first.dtype);
    /* A 16-bit float moves by one unit at most. A finer one makes up for a smaller margin. */
    double margin = vc_rounding_margin(dtype);
    double units = margin < vc_rounding_margin(VC_F64) ? 0.75 : 2.5 * margin / rerun->margin;
    moved[i] = moved_input(rerun, i, factor * units * vc_dtype_table[dtype].epsilon, 0);
  }
  return moved;
}

double vc_step_size(double epsilon, double power) { return fmin(pow(epsilon, power), 1.0 / 16); }

const vc_lanes *vc_stepped_inputs(const vc_rerun *rerun, double power, int steps) {
  int count = rerun->batch.sample->input_count;
  vc_lanes *moved = vc_take(rerun->reference->space, count, sizeof *moved);
  for (int i = 0; i < count; i++) {
    vc_dtype dtype = vc_computed_in(rerun->reference->loop, rerun->inputs[i].first.dtype);
    double size = steps * vc_step_size(vc_dtype_table[dtype].epsilon, power);
    moved[i] = moved_input(rerun, i, size, size);
  }
  return moved;
}

static const vc_expected *run(const vc_rerun *rerun, const vc_batch *batch,
                              const vc_lanes *inputs) {
  const vc_reference *reference = rerun->reference;
  vc_loop_outcome other;
  vc_run_loop(reference->space, reference->watch, reference->subject, batch, inputs, NULL, &other);
  if (!vc_has_results(&other) || other.result_count != reference->loop->result_count)
    return NULL;
  for (int i = 0; i < other.result_count; i++)
    if (vc_part_count(&other.results[i].lanes) != vc_part_count(&reference->loop->results[i].lanes))
      return NULL;
  return other.results;
}

const vc_expected *vc_run_on(const vc_rerun *rerun, const vc_lanes *inputs) {
  return run(rerun, &rerun->batch, inputs);
}

const vc_expected *vc_run_with_jitter(const vc_rerun *rerun, const vc_lanes *inputs, bool of_all) {
  vc_batch batch = rerun->batch;
  batch.jitter = (vc_jitter){2 + (uint32_t)rerun->number, of_all};
  return run(rerun, &batch, inputs);
}

const vc_expected *vc_run_in_higher_precision(const vc_rerun *rerun, const vc_lanes *inputs) {
  vc_workspace *space = rerun->reference->space;
  vc_batch batch = rerun->batch;
  if (rerun->reference->loop->is_lowered) {
    batch.mode = VC_MODE_EAGER;
    return run(rerun, &batch, inputs);
  }
  vc_sample *sample = vc_sample_copy(space, batch.sample);
  vc_lanes *wide = vc_take(space, sample->input_count, sizeof *wide);
  bool widened = false;
  for (int i = 0; i < sample->input_count; i++) {
    vc_dtype dtype = vc_wider_than(sample->inputs[i].dtype);
    wide[i] = inputs[i];
    if (dtype == sample->inputs[i].dtype ||
        !vc_dtype_in(dtype, rerun->reference->subject->wider_floats))
      continue;
    sample->inputs[i].dtype = dtype;
    wide[i] = vc_converted(space, &inputs[i], dtype);
    widened = true;
  }
  batch.sample = sample;
  return widened ? run(rerun, &batch, wide) : NULL;
}
