#include "verify/explain/investigate.h"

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
  failure->size = size_of(&shown->batch);
  vc_writer id = VC_WRITER(failure->id);
  vc_put_case_id(&id, executor->unit, original, shown);
  json_t *attachments = verdict == VC_FAIL_PLAIN_CALL ? NULL : vc_attachments_of(executor, verdict);
  json_decref(failure->attachments);
  failure->attachments = attachments;
}

void vc_investigate(vc_executor *found, vc_executor *spare, vc_workspace *space,
                    const vc_sample *original, vc_verdict verdict, vc_failure *failure) {
  const vc_task *task = found->unit.task;
  describe(found, original, verdict, failure);
  if (found->exhausted || verdict == VC_FAIL_SAMPLE || task->first_failure_only || task->only_plans)
    return;
  vc_case smallest = vc_shrink(spare, space, &found->tried, verdict);
  /* One that does not fail again is not deterministic, and is left as it was first seen. */
  if (!spare->exhausted && vc_execute_case(spare, &smallest) == verdict) {
    describe(spare, original, verdict, failure);
    vc_find_out(spare, failure);
  }
}
