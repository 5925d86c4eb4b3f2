/* Making one of the engine's runs in the runtime. */
#ifndef VC_SUBJECTS_OP_HOST_H
#define VC_SUBJECTS_OP_HOST_H

#include "subjects/op/subject.h"

/* The `run` of a vc_op_subject: it has the subject's `evaluate` do the work. */
void vc_run_on_host(void *self, const vc_subject_call *run, vc_outcome *outcome);

/* The `call` of a subject that no suite has derived. */
vc_evaluation vc_call_op_or_program;

static inline vc_tensors vc_call_subject(vc_ctx *c, const vc_running *running,
                                         vc_tensor *const *in) {
  return running->subject->call(c, running, in);
}

/* `body` under the run's levels. */
vc_tensors vc_under_levels(vc_ctx *c, const vc_running *running, vc_evaluation *body,
                           vc_tensor *const *in);

/* vc_call_subject under the run's levels. */
vc_evaluation vc_evaluate_directly;

/* The `promised_alias` of one of the op's results. */
int vc_promised_alias(const vc_op_subject *op, const vc_sample *sample, int result);

/* Gives a vc_function's outputs, of which there are as many as the run asks for. */
void vc_set_outputs(const vc_running *running, vc_tensors results, vc_tensor **out);

#endif
