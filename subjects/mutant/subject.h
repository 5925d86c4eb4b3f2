/* This folder tests the samples of an op, by presenting the op to the engine with a fault put into
 * its batching rule. Such a subject is a mutant. If the engine finds nothing wrong with one, the
 * samples would miss a real mistake of that kind.
 *
 * A fault only wraps the real rule, changing what goes in or comes out, so it fits any op. It is in
 * place just for the length of one call, and the op is as it was afterwards. */
#ifndef VC_SUBJECTS_MUTANT_SUBJECT_H
#define VC_SUBJECTS_MUTANT_SUBJECT_H

#include "subjects/mutant/faults.h"
#include "subjects/op/subject.h"

typedef struct {
  const char *const *texts;
  int count;
} vc_guesses;

typedef struct {
  vc_op_subject base;
  vc_rule_fn *real_rule;
  const vc_fault *fault;
  int index;          /* of the argument or result */
  char name[128];     /* "reset(keepdim)" */
  vc_guesses guesses; /* its samples, once it has survived the op's own; see guesses.h */
} vc_mutant;

/* The op must have a rule. A mutant points to itself, so it must not be moved. */
void vc_mutant_init(vc_mutant *mutant, const vc_op_subject *op, const vc_fault *fault, int index);

/* Makes every mutant that the op's schema has room for, and gives their number. With `mutants`
 * NULL it only counts them. An op without a rule has none. */
int vc_make_mutants(const vc_op_subject *op, vc_mutant *mutants);

#endif
