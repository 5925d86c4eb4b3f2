/* One input in another dtype than the rest. */
#include "verify/plan/poisoning.h"
#include "verify/plan/variation.h"

/* Another of the subject's dtypes, each in turn. */
static vc_dtype other_dtype(vc_planning *plan, vc_dtype dtype, int turn) {
  vc_dtypes others = plan->subject->dtypes & ~VC_DTYPE_BIT(dtype);
  if (!others)
    return dtype;
  for (int skip = turn % __builtin_popcount(others); skip > 0; skip--)
    others &= others - 1;
  return (vc_dtype)__builtin_ctz(others);
}

static void plan_mixed_dtypes(vc_planning *plan, int input, vc_dtype dtype) {
  vc_sample *sample = vc_variation_of(plan, plan->sample);
  sample->inputs[input].dtype = dtype;
  vc_verdict verdict = vc_ask(plan, sample).verdict;
  if (verdict < VC_SKIPPED)
    vc_sweep_variation(plan, sample, 0, 2);
  /* The coarser float's rounding would excuse rounding the finer ones as well. A lane in
   * which it is zero has none. */
  if (verdict == VC_PASS_NO_VALUES && vc_dtype_is_float(dtype) &&
      vc_dtype_size(dtype) < vc_dtype_size(plan->unit.dtype))
    vc_poison_once(plan, sample, VC_POISON_ZERO, input);
}

void vc_plan_dtypes(vc_planning *plan) {
  const vc_sample *sample = plan->sample;
  int following = 0;
  for (int i = 0; i < sample->input_count; i++)
    following += !sample->inputs[i].fixed_dtype;
  for (int input = 0; following > 1 && input < sample->input_count; input++) {
    if (sample->inputs[input].fixed_dtype)
      continue;
    vc_dtype dtype = sample->inputs[input].dtype;
    /* The two floats always meet, since that is where precision is lost unseen. */
    vc_dtype twin = dtype == VC_F32 ? VC_F64 : dtype == VC_F64 ? VC_F32 : dtype;
    vc_dtype other = other_dtype(plan, dtype, plan->unit.sample + input);
    if (twin != dtype && vc_dtype_in(twin, plan->subject->dtypes))
      plan_mixed_dtypes(plan, input, twin);
    if (other != dtype && other != twin)
      plan_mixed_dtypes(plan, input, other);
  }
}
