/* Describing an op. Unlike `coverage`, this takes the descriptor at its word. */
#ifndef VC_SUBJECTS_OP_FACTS_H
#define VC_SUBJECTS_OP_FACTS_H

#include "subjects/op/subject.h"
#include "verify/report/ops.h"

/* The op's samples are run on types alone, so no kernel or rule is called. */
vc_op_facts vc_facts_of(const vc_op_subject *op);

/* Why the subject cannot be differentiated, whatever its samples are, or NULL. */
const char *vc_why_no_derivative(const vc_op_subject *subject);

#endif
