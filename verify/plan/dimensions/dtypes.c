/* One input in another dtype than the rest. An example has only its own dtype, so its inputs also
 * change together. */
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

enum { EVERY_INPUT = -1 };

/* Whether it is data in the example's leading dtype, and not an index or a mask. */
static bool is_data(const vc_planning *plan, int input) {
  const vc_input *given = &plan->sample->inputs[input];
  return given->dtype == plan->unit.dtype && !(given->domain.words & VC_DOMAIN_INDEX);
}

static void plan_example_in(vc_planning *plan, int chosen, vc_dtype dtype) {
  vc_sample *sample = vc_variation_of(plan, plan->sample);
  for (int i = 0; i < sample->input_count; i++)
    if (chosen == EVERY_INPUT ? is_data(plan, i) : i == chosen)
      sample->inputs[i].dtype = dtype;
  if (!vc_dtype_in(dtype, sample->other_dtypes) || vc_samples_equal(sample, plan->sample) ||
      !vc_is_accepted(plan, sample))
    return;
  vc_sweep_variation(plan, sample, 0, 2);
  if (chosen != EVERY_INPUT && vc_dtype_is_float(dtype) &&
      vc_dtype_size(dtype) < vc_dtype_size(plan->unit.dtype))
    vc_poison_once(plan, sample, VC_POISON_ZERO, chosen);
}

/* f64 comes first: a kernel that takes no heed of the dtype stays within its memory, and
 * the subject can tell from the results not to try the others. */
static void plan_dtypes_of_example(vc_planning *plan) {
  bool is_double = plan->unit.dtype == VC_F64 || plan->unit.dtype == VC_C64;
  const vc_dtype dtypes[] = {VC_F64, VC_F32, VC_F16, is_double ? VC_C128 : VC_C64, VC_I32, VC_BF16};
  const vc_sample *sample = plan->sample;
  int data_count = 0;
  for (int i = 0; i < sample->input_count; i++)
    data_count += is_data(plan, i);
  for (int k = 0; k < VC_LENGTH(dtypes); k++)
    plan_example_in(plan, EVERY_INPUT, dtypes[k]);
  for (int k = 0; data_count > 1 && dtypes[k] != VC_BF16; k++)
    for (int i = 0; i < sample->input_count; i++)
      if (is_data(plan, i))
        plan_example_in(plan, i, dtypes[k]);
  for (int i = 0; i < sample->input_count; i++) {
    vc_dtype dtype = sample->inputs[i].dtype;
    if ((dtype == VC_I32 || dtype == VC_I64) && (dtype == VC_I32 || !is_data(plan, i)))
      plan_example_in(plan, i, dtype == VC_I32 ? VC_I64 : VC_I32);
  }
}

void vc_plan_dtypes(vc_planning *plan) {
  const vc_sample *sample = plan->sample;
  if (sample->example)
    plan_dtypes_of_example(plan);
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
