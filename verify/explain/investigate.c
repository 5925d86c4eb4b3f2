#include "verify/explain/investigate.h"

#include <string.h>

#include "verify/case/case_id.h"
#include "verify/explain/experiments.h"
#include "verify/explain/explain.h"
#include "verify/explain/shrink.h"

/* An extent of 1 shows less than one of 2, so it counts as no smaller. */
static int64_t size_of(const vc_batch *batch) {
  int64_t elements = 0;
  for (int i = 0; i < batch->sample->input_count; i++) {
    const vc_input *input = &batch->sample->inputs[i];
    int64_t count = vc_input_count(input);
    for (int axis = 0; axis < input->rank; axis++)
      count *= input->shape[axis] == 1 ? 2 : 1;
    elements += count;
  }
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
                   vc_traits in_question, vc_trials *trials) {
  const vc_task *task = found->unit.task;
  if (trials->verdict == VC_FAIL_SAMPLE || task->first_failure_only || task->only_plans)
    return false;
  /* The subject's memory is about to be used again. */
  if (found->outcome.message)
    found->outcome.message =
        vc_kept_text(space, found->outcome.message, strlen(found->outcome.message));
  if (found->exhausted) {
    vc_try_ordinary_batch(trials, spare, &found->tried);
    return false;
  }
  /* Each variation of a compiled case would be compiled anew. */
  vc_case smallest = found->tried;
  if (vc_is_compiled(smallest.batch.mode)) {
    smallest.batch.mode = VC_MODE_EAGER;
    if (vc_run_trial(trials, spare, &smallest) != trials->verdict)
      return false;
  }
  /* Shrinking may undo the variation that a trial has found simpler, so the turns are counted. */
  enum { MOST_TURNS = 4 };
  for (int turn = 1;; turn++) {
    vc_clear_trials(trials);
    smallest = vc_shrink(spare, space, &smallest, trials);
    in_question = vc_traits_in_both(in_question, vc_case_traits(&smallest, spare->unit.dtype));
    if (turn == MOST_TURNS || !vc_try_variations(trials, spare, space, in_question, &smallest))
      break;
  }
  if (!spare->exhausted && vc_execute_case(spare, &smallest) == trials->verdict)
    return true;
  vc_clear_trials(trials);
  return false;
}

static void take_in(vc_failure *failure, const vc_trials *trials) {
  failure->untested = vc_traits_in_both(failure->always, vc_untested_traits(trials));
  failure->always = vc_traits_in_both(failure->always, trials->failing_alike);
  /* The shrinker leaves empty lanes as they are, so only a trial shows that they are needed. */
  vc_add_trait(&failure->needs, VC_TRAIT_EMPTY_LANES,
               vc_has_trait(&failure->always, VC_TRAIT_EMPTY_LANES) &&
                   !vc_has_trait(&failure->untested, VC_TRAIT_EMPTY_LANES));
}

void vc_investigate(vc_executor *found, vc_executor *spare, vc_workspace *space,
                    const vc_sample *original, vc_verdict verdict, vc_failure *failure) {
  describe(found, original, verdict, failure);
  vc_trials trials = {.verdict = verdict,
                      .is_rejected = found->loop.error || verdict == VC_FAIL_SHARED_WRITE};
  vc_clear_trials(&trials);
  if (!shrink(found, spare, space, failure->always, &trials)) {
    take_in(failure, &trials);
    failure->attachments = vc_attachments_of(found, original, verdict);
    return;
  }
  verdict = trials.verdict;
  describe(spare, original, verdict, failure);
  take_in(failure, &trials);
  failure->as_given = failure->as_given || vc_is_as_given(spare, original);
  failure->attachments = vc_attachments_of(spare, original, verdict);
  vc_find_out(spare, failure);
}
