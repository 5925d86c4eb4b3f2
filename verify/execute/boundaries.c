#include "verify/execute/boundaries.h"

#include <fenv.h>
#include <math.h>

#include "verify/execute/nudge.h"

/* Scaling by these takes a value off its boundary, and keeps an input's equal values equal. So the
 * order of ties, which is the op's to declare, is never taken for a boundary. */
static const double JUST_BELOW = 1 - 0x1p-18, JUST_ABOVE = 1 + 0x1p-18;

typedef struct {
  vc_executor *executor;
  vc_vmap_runner *run_vmap;
  vc_mismatch at;
  int input; /* the one that is scaled */
} probing;

/* Gives one side's value at that place, or NaN. */
typedef double side(const probing *p, double scale, int rounding_mode);

static void scale_floats(const vc_array *array, double scale) {
  for (int64_t i = 0; !vc_dtype_is_discrete(array->dtype) && i < vc_array_count(array); i++)
    vc_write(array, i, scale * vc_read(array, i));
}

static double loop_value(const probing *p, double scale, int rounding_mode) {
  vc_rerun rerun = vc_begin_rerun(&p->executor->rounding.reference, p->at.lane, 0);
  vc_lanes *input = &rerun.inputs[p->input];
  *input = vc_converted(rerun.reference->space, input, input->first.dtype);
  scale_floats(&input->first, scale);
  fesetround(rounding_mode);
  const vc_expected *results = vc_run_on(&rerun, rerun.inputs);
  fesetround(FE_TONEAREST);
  return results ? vc_part_value(&results[p->at.result].lanes, 0, p->at.part) : NAN;
}

static double vmap_value(const probing *p, double scale, int rounding_mode) {
  vc_executor *executor = p->executor;
  int input_count = executor->tried.batch.sample->input_count;
  scale_floats(&executor->placed[p->input]->physical, scale);
  fesetround(rounding_mode);
  p->run_vmap(executor);
  fesetround(FE_TONEAREST);
  bool has_results = vc_gather_again(executor, executor->actual);
  for (int i = 0; i < input_count; i++)
    vc_restore(executor->placed[i]);
  return has_results ? vc_part_value(&executor->actual[p->at.result], p->at.lane, p->at.part) : NAN;
}

static bool is_near(double a, double b, double gap) { return fabs(a - b) < gap / 8; }

/* `rint` follows the rounding mode on purpose, which shows in that it does so off a boundary too.
 */
typedef enum { BY_ROUNDING, BY_RINT, EXACTLY } decision;

static decision decision_of(const probing *p, side *value_of, double value, double gap) {
  if (is_near(value_of(p, 1, FE_UPWARD), value, gap) &&
      is_near(value_of(p, 1, FE_DOWNWARD), value, gap))
    return EXACTLY;
  double spread = value_of(p, JUST_BELOW, FE_UPWARD) - value_of(p, JUST_BELOW, FE_DOWNWARD);
  return is_near(fabs(spread), gap, gap) ? BY_RINT : BY_ROUNDING;
}

/* Finds an input by which the loop crosses over to what vmap gives. */
static bool crosses_over(probing *p, double actual, double gap) {
  for (p->input = 0; p->input < p->executor->tried.batch.sample->input_count; p->input++)
    if (is_near(loop_value(p, JUST_BELOW, FE_TONEAREST), actual, gap) ||
        is_near(loop_value(p, JUST_ABOVE, FE_TONEAREST), actual, gap))
      return true;
  return false;
}

static bool has_other_convention(probing *p, double expected, double actual) {
  double gap = fabs(expected - actual);
  if (!crosses_over(p, actual, gap))
    return false;
  decision loop = decision_of(p, loop_value, expected, gap);
  decision vmap = decision_of(p, vmap_value, actual, gap);
  vmap_value(p, 1, FE_TONEAREST);
  return loop != BY_ROUNDING && vmap != BY_ROUNDING && (loop == EXACTLY || vmap == EXACTLY);
}

/* Random values never lie on a boundary. What a user allows of values is not for this to judge. */
static bool has_boundaries(const vc_batch *batch) {
  const vc_sample *sample = batch->sample;
  if (sample->has_own_comparison || sample->rtol > 0 || sample->atol > 0 || sample->randomness)
    return false;
  return batch->special.kind == VC_SPECIAL_BOUNDARIES ||
         ((batch->whole_numbers || sample->is_example) && !vc_has_odd_values(batch));
}

/* Conversions to 16 bits round to the nearest in any mode. */
static bool has_short_floats(const vc_executor *executor) {
  vc_dtypes dtypes = 0;
  for (int i = 0; i < executor->tried.batch.sample->input_count; i++)
    dtypes |= VC_DTYPE_BIT(executor->inputs[i].first.dtype);
  for (int i = 0; i < executor->loop.result_count; i++)
    dtypes |= VC_DTYPE_BIT(executor->loop.results[i].lanes.first.dtype);
  return vc_dtype_in(VC_F16, dtypes) || vc_dtype_in(VC_BF16, dtypes);
}

/* Other threads do not follow a change of the mode, and no kernel shares out so little. */
static bool can_probe(const vc_executor *executor) {
  enum { MOST_BYTES = 96 << 10 };
  const vc_batch *batch = &executor->tried.batch;
  return vc_subject_of(executor)->obeys_rounding_mode && has_boundaries(batch) &&
         !has_short_floats(executor) && !executor->unreached &&
         !executor->unit.task->suite->candidate && !executor->loop.are_lanes_coupled &&
         batch->mode == VC_MODE_EAGER && batch->level_count == 1 && vc_batched_anywhere(batch) &&
         batch->sizes[0] <= VC_LONG_BATCH && executor->watch->measures.batch_size <= MOST_BYTES;
}

bool vc_differs_at_boundary(vc_executor *executor, vc_vmap_runner *run_vmap) {
  enum { MOST_PROBED = 4 };
  probing p = {.executor = executor, .run_vmap = run_vmap};
  vc_mismatch *at = &p.at;
  int probed = can_probe(executor) ? 0 : MOST_PROBED;
  for (; probed < MOST_PROBED && at->result < executor->loop.result_count; at->result++) {
    const vc_lanes *loop = &executor->loop.results[at->result].lanes;
    for (int64_t i = 0; i < loop->count * vc_part_count(loop) && probed < MOST_PROBED; i++) {
      *at = (vc_mismatch){at->result, i / vc_part_count(loop), i % vc_part_count(loop)};
      double expected = vc_part_value(loop, 0, i);
      double actual = vc_part_value(&executor->actual[at->result], 0, i);
      if (!isfinite(expected - actual) || fabs(expected - actual) <= fmax(fabs(expected), 1) / 64)
        continue;
      probed++;
      executor->mismatch = *at;
      if (has_other_convention(&p, expected, actual))
        return true;
    }
  }
  return false;
}
