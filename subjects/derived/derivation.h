/* A derivation makes a new subject out of another, its origin: the origin's vjp, say. */
#ifndef VC_SUBJECTS_DERIVED_DERIVATION_H
#define VC_SUBJECTS_DERIVED_DERIVATION_H

#include "subjects/op/facts.h"

/* The inputs that a derivative adds to a sample. */
enum {
  VC_ADD_TANGENTS = 1 << 0,   /* one for each floating input */
  VC_ADD_COTANGENTS = 1 << 1, /* one for each floating output */
  /* These add none: the derivative makes a vector for each element. */
  VC_ADD_BASIS_OF_INPUTS = 1 << 2,
  VC_ADD_BASIS_OF_OUTPUTS = 1 << 3,
};

/* Which inputs the plan may batch. */
typedef enum {
  VC_BATCH_FREELY,
  VC_BATCH_IN_PAIRS, /* each tangent where its primal is */
  VC_BATCH_ALIKE,    /* and at that one's position */
  VC_BATCH_ADDED_ONLY,
  VC_BATCH_NOTHING,
} vc_batched_inputs;

typedef struct {
  /* As in vc_op_subject. NULL keeps the origin's. */
  vc_evaluation *lane;
  vc_evaluation *evaluate;
  /* Optional: why the suite does not apply, or NULL. It must run none of the op's code. */
  const char *(*objection)(const vc_op_subject *origin);
  unsigned added;
  vc_batched_inputs batched;
  bool in_f64;    /* every floating input is made f64, as differences need */
  bool is_light;  /* its cases are costly, and those of other suites vary the in-dims */
  bool has_parts; /* see of_vmap.c */
} vc_derivation;

typedef struct {
  vc_op_subject base;
  const vc_op_subject *origin;
  const vc_derivation *derivation;
} vc_derived_layer;

/* To hold against the origin's plain call. */
extern const vc_derivation vc_traced, vc_decomposed;
/* To hold against their loops. */
extern const vc_derivation vc_its_vjp, vc_its_jvp, vc_its_paired_jvp, vc_its_pullback,
    vc_its_jacrev, vc_its_jacfwd;
extern const vc_derivation vc_vjp_of_its_vmap, vc_jvp_of_its_vmap;
/* The same two without their parts, for a second derivative. */
extern const vc_derivation vc_whole_vjp_of_its_vmap, vc_whole_jvp_of_its_vmap;
/* To differentiate again. */
extern const vc_derivation vc_its_unbatched_vjp;
/* To hold against differences. */
extern const vc_derivation vc_grad_by_differences, vc_vjp_by_differences, vc_jvp_by_differences;

#endif
