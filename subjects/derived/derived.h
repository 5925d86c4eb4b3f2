/* The subject that a suite checks, made from an op's or a program's. Its plain call is the suite's
 * reference and its call under levels the candidate, so the engine needs to know no more. */
#ifndef VC_SUBJECTS_DERIVED_DERIVED_H
#define VC_SUBJECTS_DERIVED_DERIVED_H

#include "subjects/op/host.h"
#include "verify/case/task.h"

/* The inputs that a derivative adds to a sample. */
enum {
  VC_ADD_TANGENTS = 1 << 0,   /* one for each floating input */
  VC_ADD_COTANGENTS = 1 << 1, /* one for each floating output */
};

typedef enum {
  VC_BATCH_FREELY,
  VC_BATCH_IN_PAIRS, /* each tangent where its primal is */
  VC_BATCH_ADDED_ONLY,
  VC_BATCH_NOTHING,
} vc_batched_inputs;

typedef struct {
  /* The function on one lane, and how a run is made of it. NULL keeps the origin's. */
  vc_evaluation *call;
  vc_evaluation *evaluate;
  /* Optional: why the suite does not apply, or NULL. It must run none of the op's code. */
  const char *(*objection)(const vc_op_subject *origin);
  unsigned added;
  vc_batched_inputs batched;
  bool in_f64;
} vc_derivation;

typedef struct {
  vc_op_subject base;
  const vc_op_subject *origin;
  const vc_derivation *derivation;
} vc_derived_layer;

/* A second derivative is derived from the first. */
typedef struct {
  vc_derived_layer layers[2];
} vc_derived_subject;

/* Sets the subject of a task that has its suite, in `room` if a new one is needed, and says in the
 * task if the suite does not apply. */
void vc_derive_subject(vc_task *task, const vc_op_subject *origin, vc_derived_subject *room);

extern const vc_derivation vc_traced, vc_decomposed;
/* To hold against their loops. */
extern const vc_derivation vc_its_vjp, vc_its_jvp, vc_its_paired_jvp, vc_vjp_of_its_vmap,
    vc_its_pullback;
/* To differentiate again. */
extern const vc_derivation vc_its_unbatched_vjp;
/* To hold against differences. */
extern const vc_derivation vc_grad_by_differences, vc_vjp_by_differences, vc_jvp_by_differences;

#endif
