/* Computing a chain of pointwise calls in one pass. The ops supply this to the context. */
#ifndef VC_TRACE_PREPARED_FUSION_H
#define VC_TRACE_PREPARED_FUSION_H

#include "base/walk.h"
#include "dispatch/call.h"

/* A leaf is an operand that no link of the chain computes. */
enum { VC_MOST_LINKS = 16, VC_MOST_LEAVES = VC_WALK_OPERANDS - 1 };

typedef struct vc_fusion {
  /* Whether the call can be a link, and then of a chain that computes in which dtype. */
  bool (*can_link)(const vc_call *call, vc_dtype *dtype);
  /* The links' results are all of one shape. Only the last has memory, which this fills with the
   * very bits that the calls would give one by one. */
  void (*run)(vc_ctx *c, const vc_call *links, int count);
} vc_fusion;

#endif
