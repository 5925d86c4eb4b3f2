/* The subject that a suite checks, made from an op's or a program's. Its plain call is the suite's
 * reference and its call under levels the candidate, so the engine needs to know no more. */
#ifndef VC_SUBJECTS_DERIVED_H
#define VC_SUBJECTS_DERIVED_H

#include "subjects/running.h"
#include "verify/task.h"

typedef struct vc_derived_subject vc_derived_subject;

typedef struct {
  vc_evaluation *evaluate;
  /* Optional: why the suite does not apply, or NULL. It must run none of the op's code. */
  const char *(*objection)(const vc_op_subject *origin);
  bool unbatched; /* no input is ever batched */
} vc_derivation;

struct vc_derived_subject {
  vc_op_subject base;
  const vc_op_subject *origin;
  const vc_derivation *derivation;
};

/* Sets the subject of a task that has its suite, in `room` if a new one is needed, and says in the
 * task if the suite does not apply. */
void vc_derive_subject(vc_task *task, const vc_op_subject *origin, vc_derived_subject *room);

extern const vc_derivation vc_traced, vc_decomposed;

#endif
