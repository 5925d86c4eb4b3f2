/* A call of one op inside loops over lanes: what the fallback makes of an op without a rule. Levels
 * are handed it whole, so that a trace shows one instruction however many lanes there are. */
#ifndef VC_DISPATCH_LOOPED_H
#define VC_DISPATCH_LOOPED_H

#include "dispatch/registry.h"

typedef struct {
  int64_t size;
  /* For each operand: from 0, counted without the axes of outer loops; or VC_UNBATCHED. */
  const int *in_dims;
} vc_loop_axis;

typedef struct {
  const vc_loop_axis *axes; /* outermost first */
  int depth;
} vc_loops;

/* Each result gains the loops' axes in front, except one marked (a!), which is that argument. */
typedef struct {
  vc_ctx *c;
  vc_entry *entry;
  const vc_value *args; /* one for each parameter */
  vc_tensors operands;  /* the tensors in them */
  vc_loops loops;
  vc_tensors lane_results; /* only dtypes and shapes */
} vc_looped;

/* An ordinary call with these arguments, as one in no loops. */
vc_looped vc_in_no_loops(const vc_call *call, const vc_value *args);

/* A handle that is only the dtype and shape of a result of the whole call. */
vc_tensor *vc_declare_looped_result(const vc_looped *call, int index);

/* As vc_blame, for an error in the whole call. */
void vc_blame_loop(const vc_looped *call);

#endif
