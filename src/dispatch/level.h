/* The stack of transform levels. An op goes to the innermost level that one of its tensors belongs
 * to. That level unwraps its own tensors and calls ops again, so no level knows of another. */
#ifndef VC_DISPATCH_LEVEL_H
#define VC_DISPATCH_LEVEL_H

#include "dispatch/call.h"

typedef struct vc_level vc_level;

/* Sets out[] for a call that infer has passed, and blames the call for any error. */
typedef void vc_level_fn(vc_level *level, const vc_call *call, vc_tensor **out);

/* A transform makes this the first member of its own state. */
struct vc_level {
  vc_level_fn *handle;
  uint64_t serial; /* never reused, and greater for an inner level */
  vc_level *outer;
};

void vc_level_push(vc_ctx *c, vc_level *level, vc_level_fn *handle);
/* Call it in the scope that owns the level's tensors, once their contents have been taken out. */
void vc_level_pop(vc_ctx *c);

/* Runs the op's decomposition, and holds its results against what infer declared. */
void vc_run_decomposition(const vc_call *call, vc_tensor **out);

/* Fails unless `result`, which `source` returned, can be used. */
bool vc_require_result(vc_ctx *c, const vc_tensor *result, int index, const char *source);

#endif
