#include "verify/plan/scout.h"

#include <stdlib.h>

#include "base/text.h"
#include "verify/execute/judge.h"
#include "verify/plan/plan.h"

void vc_scout_plan(vc_scout *scout, vc_checker *checker) {
  if (!checker->walker)
    checker->walker = calloc(1, sizeof *checker->walker);
  if (!checker->walker)
    longjmp(*checker->space.out_of_memory, 1);
  vc_checker *walker = scout->walker = checker->walker;
  vc_checker_reset(walker, checker->executor.unit, checker->executor.watch,
                   checker->space.out_of_memory);
  walker->original = checker->original;
  walker->scout = scout;
  vc_follow_plan(walker);
  walker->scout = NULL;
  checker->stalled = checker->stalled || walker->stalled;
  checker->counts.samples_too_large = walker->counts.samples_too_large;
  checker->counts.cases_cut = walker->counts.cases_cut;
  checker->counts.dimensions_cut = walker->counts.dimensions_cut;
  checker->counts.samples_capped = walker->counts.samples_capped;
  checker->counts.samples_leaks_unseen = walker->counts.samples_leaks_unseen;
  checker->counts.in_dims_possible = walker->counts.in_dims_possible;
  checker->counts.in_dims_tried = walker->counts.in_dims_tried;
}

vc_key vc_key_of_attribute(const vc_attribute *attribute) {
  vc_value value = attribute->value;
  if (value.kind == VC_VALUE_INTS)
    return vc_key_then_ints(0, value.ints.items, value.ints.count);
  if (value.kind == VC_VALUE_TEXT)
    return vc_key_then_text(0, vc_whole(value.text));
  if (value.kind == VC_VALUE_INT && attribute->role == VC_ROLE_DTYPE && value.integer >= 0 &&
      value.integer < VC_DTYPE_COUNT)
    return vc_key_then_word(0, vc_whole(vc_dtype_name((vc_dtype)value.integer)));
  char spelling[48];
  vc_writer writer = VC_WRITER(spelling);
  vc_put_value(&writer, value);
  return vc_key_then_word(0, vc_whole(spelling));
}

static vc_key key_of_sample(const vc_sample *sample) {
  vc_key key = 1;
  for (int i = 0; i < sample->input_count; i++) {
    const vc_input *input = &sample->inputs[i];
    key = vc_key_then(vc_key_then(key, input->dtype), (uint64_t)input->domain.extent);
    key = vc_key_then_ints(key, input->shape, input->rank);
  }
  for (int i = 0; i < sample->attribute_count; i++)
    key = vc_key_then(key, vc_key_of_attribute(&sample->attributes[i]));
  return key;
}

/* A batch whose plain call is broken still has its cases, so that running them reports it. */
bool vc_scout_batch(vc_scout *scout, const vc_batch *batch) {
  vc_checker *walker = scout->walker;
  vc_executor *executor = &walker->executor;
  if (walker->stopped || !vc_inputs_fit(batch))
    return false;
  vc_key sample = key_of_sample(batch->sample);
  const vc_batch *latest = &executor->tried.batch;
  if (!vc_needs_loop(executor))
    executor->loop = (vc_loop_outcome){0};
  else if (latest->is_probe ? latest->sample != batch->sample : sample != scout->sample)
    vc_probe(walker, batch->sample);
  scout->sample = sample;
  scout->in_new_batch = true;
  executor->tried = (vc_case){.batch = *batch};
  return vc_judge_loop(executor) != VC_SKIPPED;
}

void vc_scout_case(vc_scout *scout, const vc_arrangement *arrangement) {
  scout->walker->executor.tried.arrangement = *arrangement;
  scout->walker->stopped = !scout->visit(scout);
  scout->in_new_batch = false;
}
