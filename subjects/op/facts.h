/* Describing an op. Unlike `coverage`, this takes the descriptor at its word. */
#ifndef VC_SUBJECTS_OP_FACTS_H
#define VC_SUBJECTS_OP_FACTS_H

#include "subjects/op/subject.h"

/* What an op's descriptor says of it, in words. */
typedef struct {
  const char *name;
  const char *schema;
  vc_dtypes dtypes;
  const char *batching;
  const char *derivative;
  const char *const *samples; /* as the descriptor has them */
} vc_op_facts;

/* The op's samples are run on types alone, so no kernel or rule is called. */
vc_op_facts vc_facts_of(const vc_op_subject *op);

/* Why the subject cannot be differentiated, whatever its samples are, or NULL. */
const char *vc_why_no_derivative(const vc_op_subject *subject);

#endif
