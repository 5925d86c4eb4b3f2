#include "verify/explain/investigate.h"

#include <string.h>

#include "verify/case/case_id.h"
#include "verify/explain/experiments.h"
#include "verify/explain/explain.h"
#include "verify/explain/shrink.h"

static int64_t size_of(const vc_batch *batch) {
  int64_t elements = 0;
  for (int i = 0; i < batch->sample->input_count; i++)
    elements += vc_input_count(&batch->sample->inputs[i]);
  return (elements + 1) * (vc_lane_total(batch) + 1);
}

static void describe(vc_executor *executor, const vc_sample *original, vc_verdict verdict,
                     vc_failure *failure) {
  const vc_case *shown = &executor->tried;
  vc_explain(executor, verdict, failure);
  /* The case shown fails too, so the diagnosis must not name a trait that it lacks. */
  failure->always = vc_traits_in_both(failure->always, vc_case_traits(shown, executor->unit.dtype));
  failure->needs = vc_special_traits(failure->always);
  failure->is_off_form = original->is_off_form;
  failure->size = size_of(&shown->batch);
  vc_writer id = VC_WRITER(failure->id);
  vc_put_case_id(&id, executor->unit, original, shown);
}

/* False if there is no smaller case to show. One that does not fail again is not deterministic. */
static bool shrink(vc_executor *found, vc_executor *spare, vc_workspace *space,
                   vc_verdict verdict) {
  const vc_task *task = found->unit.task;
  if (found->exhausted || verdict == VC_FAIL_SAMPLE || task->first_failure_only || task->only_plans)
    return false;
  /* The subject's memory is about to be used again. */
  if (found->outcome.message) {
    size_t size = strlen(found->outcome.message) + 1;
    found->outcome.message = memcpy(vc_take(space, 1, size), found->outcome.message, size);
  }
  vc_case smallest = vc_shrink(spare, space, &found->tried, verdict);
  return !spare->exhausted && vc_execute_case(spare, &smallest) == verdict;
}

void vc_investigate(vc_executor *found, vc_executor *spare, vc_workspace *space,
                    const vc_sample *original, vc_verdict verdict, vc_failure *failure) {
  describe(found, original, verdict, failure);
  if (!shrink(found, spare, space, verdict)) {
    failure->attachments = vc_attachments_of(found, original, verdict);
    return;
  }
  describe(spare, original, verdict, failure);
  failure->as_given = failure->as_given || vc_is_as_given(spare, original);
  failure->attachments = vc_attachments_of(spare, original, verdict);
  /* The experiments on a wrong shape read vmap's output, which attaching may have ended. */
  vc_case smallest = spare->tried;
  if (verdict != VC_FAIL_SHAPE || !vc_subject_of(spare)->attach ||
      vc_execute_case(spare, &smallest) == verdict)
    vc_find_out(spare, failure);
}
