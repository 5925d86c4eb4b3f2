#include "subjects/derived.h"

static const vc_derivation *const derivations[VC_SUITE_COUNT] = {
    [VC_SUITE_MAKE_FX_EXHAUSTIVE] = &vc_traced,
    [VC_SUITE_DECOMPOSITION] = &vc_decomposed,
};

static bool describe(void *self, int index, vc_dtype dtype, vc_sample *sample, vc_error *error) {
  const vc_derived_subject *derived = self;
  const vc_subject *origin = &derived->origin->subject;
  if (!origin->describe(origin->self, index, dtype, sample, error))
    return false;
  for (int i = 0; derived->derivation->unbatched && i < sample->input_count; i++)
    sample->inputs[i].never_batched = true;
  return true;
}

void vc_derive_subject(vc_task *task, const vc_op_subject *origin, vc_derived_subject *room) {
  const vc_derivation *derivation = derivations[task->suite - vc_suites];
  task->subject = derivation ? &room->base.subject : &origin->subject;
  if (!derivation)
    return;
  *room = (vc_derived_subject){*origin, origin, derivation};
  room->base.subject.self = room;
  room->base.subject.describe = describe;
  room->base.evaluate = derivation->evaluate;
  task->inapplicable = derivation->objection ? derivation->objection(origin) : NULL;
}
