/* This folder takes a call of an op to the code that serves it. Each transform in progress (vmap, a
 * trace or forward mode) is a level on a stack. A call goes to the innermost level that one of its
 * tensors belongs to, or to a trace inside that. With no level it goes to the op's kernel. A level
 * unwraps its own tensors and calls ops again, so it need not know which levels are outside it.
 *
 * No level, kernel or rule sees a call before its arguments have been checked against the schema,
 * and the op's infer function has accepted them and declared the results. */
#ifndef VC_DISPATCH_LEVEL_H
#define VC_DISPATCH_LEVEL_H

#include "dispatch/call.h"
#include "dispatch/looped.h"

typedef struct vc_level vc_level;

/* Sets out[] for a call that infer has passed, and blames the call for any error. */
typedef void vc_level_fn(vc_level *level, const vc_call *call, vc_tensor **out);

typedef void vc_looped_fn(vc_level *level, const vc_looped *call, vc_tensor **out);

typedef struct {
  vc_level_fn *handle;
  vc_looped_fn *handle_looped;
} vc_transform;

/* A transform makes this the first member of its own state. */
struct vc_level {
  const vc_transform *transform;
  uint64_t serial; /* never reused, and greater for an inner level */
  vc_level *outer;
};

void vc_level_push(vc_ctx *c, vc_level *level, const vc_transform *transform);
/* Call it in the scope that owns the level's tensors, once their contents have been taken out. */
void vc_level_pop(vc_ctx *c);

/* Where an op goes if the greatest level among its tensors is `serial`: NULL for its kernel, and
 * after an error. */
vc_level *vc_level_for(vc_ctx *c, uint64_t serial);

/* Fills `bound` with a value of the right type for every parameter, and gives the call's level. */
vc_level *vc_bind(vc_ctx *c, const vc_signature *signature, const vc_value *args, int count,
                  vc_value *bound);

/* Like vc_apply_all, with a value for every parameter. After an error `args` may be NULL. */
vc_tensors vc_apply_entry(vc_ctx *c, vc_entry *entry, const vc_value *args);
/* The same, but through the decomposition, which the op must have. */
vc_tensors vc_apply_decomposed(vc_ctx *c, vc_entry *entry, const vc_value *args);
/* The same, but the results are only dtypes and shapes. */
vc_tensors vc_infer_results(vc_ctx *c, vc_entry *entry, const vc_value *args);

/* Runs the op's kernel, in the current scope, which must be a frame. `out` starts as all NULL. */
void vc_run_kernel(const vc_call *call, vc_tensor **out);
/* Runs the op's decomposition, and holds its results against what infer declared. */
void vc_run_decomposition(const vc_call *call, vc_tensor **out);

/* Fails unless `result`, which `source` returned, can be used. */
bool vc_require_result(vc_ctx *c, const vc_tensor *result, int index, const char *source);

#endif
