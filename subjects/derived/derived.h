/* This folder makes the subject that each suite checks, out of an op's or a program's. The engine
 * knows just one check: what a subject gives under vmap must equal a loop of its plain calls. Every
 * suite is put in that form, so one engine serves them all.
 *
 * For a suite such as vmapvjp, the new subject is simply the op's vjp. A suite that is not about
 * batching has a subject that answers in two ways. To check a jvp, for example, the plain call
 * gives finite differences as the expected result, and the call under vmap gives the jvp. No input
 * is batched then, so that only those two are compared. */
#ifndef VC_SUBJECTS_DERIVED_DERIVED_H
#define VC_SUBJECTS_DERIVED_DERIVED_H

#include "subjects/derived/derivation.h"
#include "verify/case/task.h"

/* A second derivative is derived from the first. */
typedef struct {
  vc_derived_layer layers[2];
} vc_derived_subject;

/* Sets the subject of a task that has its suite, in `room` if a new one is needed, and says in the
 * task if the suite does not apply. */
void vc_derive_subject(vc_task *task, const vc_op_subject *origin, vc_derived_subject *room);

#endif
