/* Carrying out the engine's calls in the runtime. The host borrows the engine's arrays as tensors,
 * has a subject compute on them, and tells the engine what came of it. */
#ifndef VC_SUBJECTS_OP_HOST_H
#define VC_SUBJECTS_OP_HOST_H

#include <vmapcheck/trace.h>

#include "subjects/op/sample.h"
#include "verify/case/subject.h"
#include "vmap/level.h"

/* What the subjects of one context share. Only one of them is called at a time, and what it has
 * returned lasts until any of them is next called. */
typedef struct {
  vc_ctx *c;
  vc_rule_probe probe;
  vc_arena sample_memory;
  vc_arena foreign_memory; /* what the latest call of a foreign op has returned */
  vc_output *notes; /* optional: what the latest call says of each output, beside its values */
  vc_error error;
  bool scope_is_open;
  bool prepares; /* the outermost vmap of a call is a prepared function */
} vc_op_host;

/* Gives the context guarded buffers, and at least two threads, so that threaded kernels run. */
void vc_op_host_open(vc_op_host *host, vc_ctx *c);
void vc_op_host_close(vc_op_host *host);

typedef struct vc_op_subject vc_op_subject;

/* A call that the engine has asked for, and the subject that is to answer it. */
typedef struct {
  const vc_op_subject *subject;
  const vc_subject_call *call;
} vc_op_request;

/* Gives the outputs for these inputs, which stand for the call's. */
typedef vc_tensors vc_evaluation(vc_ctx *c, const vc_op_request *request, vc_tensor *const *in);

/* A subject that is computed with the runtime's ops. A variant of one, such as its derivative or a
 * mutant, is a struct that begins with a copy of it, and replaces `lane` or `evaluate`. */
struct vc_op_subject {
  vc_subject subject;
  vc_op_host *host;
  vc_entry *entry;           /* NULL for a program */
  const vc_program *program; /* NULL for an op */
  const int *in_dims;      /* optional, for a program: one that is VC_UNBATCHED is never batched */
  vc_evaluation *lane;     /* the function itself */
  vc_evaluation *evaluate; /* a whole call, with any vmaps around the function */
  bool writes_an_input;
  bool is_derivative;
  bool prepares;     /* even if the host does not */
  bool reads_values; /* so `lane` cannot be traced, and is never prepared */
  /* The subject's samples are the op's own, and then these. */
  int own_sample_count;
  vc_reform reforms[VC_MOST_REFORMS];
};

/* The engine's way into every vc_op_subject. It has the subject's `evaluate` do the work. */
void vc_call_on_host(void *self, const vc_subject_call *call, vc_outcome *outcome);

static inline vc_tensors vc_call_lane(vc_ctx *c, const vc_op_request *request,
                                      vc_tensor *const *in) {
  return request->subject->lane(c, request, in);
}

/* Calls `body` under one vmap for each of the call's levels. */
vc_tensors vc_under_levels(vc_ctx *c, const vc_op_request *request, vc_evaluation *body,
                           vc_tensor *const *in);

/* Calls the subject's `lane` under the call's levels. This is the usual `evaluate`. */
vc_evaluation vc_evaluate_directly;
/* The same as a function to transform, which gives as many outputs as the call asks for. */
vc_function vc_direct_function(const vc_op_request *request);

/* Tensors that have only the dtypes and shapes of the sample's inputs, or NULL after an error. */
vc_tensor **vc_declare_inputs(vc_ctx *c, const vc_sample *sample);

/* Whether the op's results must be views just where its schema says. */
static inline bool vc_promises_aliasing(const vc_entry *entry) {
  return !(entry->op.flags & VC_OP_MAY_COPY) && !entry->op.canonical;
}

/* The `promised_alias` of one of the subject's results. */
int vc_promised_alias(const vc_op_subject *op, const vc_sample *sample, int result);

#endif
