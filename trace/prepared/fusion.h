/* Computing a chain of pointwise calls in one pass. The ops supply this to the context. */
#ifndef VC_TRACE_PREPARED_FUSION_H
#define VC_TRACE_PREPARED_FUSION_H

#include "base/walk.h"
#include "dispatch/call.h"

/* A leaf is an operand that no link of the chain computes. */
enum { VC_MOST_LINKS = 16, VC_MOST_LEAVES = VC_WALK_OPERANDS - 1 };

typedef enum {
  VC_NO_LINK,
  VC_POINTWISE_LINK,
  VC_REDUCING_LINK, /* it can only end a chain, whose shape is that of its one operand */
} vc_link_role;

typedef struct vc_fusion {
  /* What the call can be, and then in a chain that computes in which dtype. */
  vc_link_role (*role_of)(const vc_call *call, vc_dtype *dtype);
  /* The pointwise links' results are all of one shape. Only the last link's has memory, which this
   * fills. Except for a sum of products, it has the very bits that the calls would give one by one.
   */
  void (*run)(vc_ctx *c, const vc_call *links, int count);
} vc_fusion;

#endif
