/* What a vc_call holds in a derivative rule. */
#ifndef VC_AUTODIFF_RULE_H
#define VC_AUTODIFF_RULE_H

#include <vmapcheck/derivative.h>

#include "dispatch/call.h"

/* The arrays have an item for each operand. */
typedef struct vc_differentials {
  vc_tensors operands;
  vc_tensor **derivatives; /* tangents for a jvp rule to read, or cotangents for a transpose */
  bool *owed;              /* only in a transpose: it is linear, and has yet to be given its own */
  const bool *linear;      /* only in a transpose */
} vc_differentials;

#endif
