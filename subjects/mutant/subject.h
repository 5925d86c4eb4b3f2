/* An op whose rule is wrapped in one fault, presented to the engine. */
#ifndef VC_SUBJECTS_MUTANT_SUBJECT_H
#define VC_SUBJECTS_MUTANT_SUBJECT_H

#include "subjects/mutant/faults.h"
#include "subjects/op/subject.h"

typedef struct {
  vc_rule_probe probe; /* first, so that the context's probe leads the wrapper here */
  vc_subject subject;
  const vc_op_subject *op;
  vc_rule_fn *real_rule;
  const vc_fault *fault;
  int index;      /* of the argument or result */
  char name[128]; /* "reset(keepdim)" */
} vc_mutant;

/* The op must have a rule. A mutant points to itself, so it must not be moved. */
void vc_mutant_init(vc_mutant *mutant, const vc_op_subject *op, const vc_fault *fault, int index);

/* Makes every mutant that the op's schema has room for, and gives their number. With `mutants`
 * NULL it only counts them. An op without a rule has none. */
int vc_make_mutants(const vc_op_subject *op, vc_mutant *mutants);

#endif
