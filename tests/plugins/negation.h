/* A kernel for plugins whose point lies elsewhere. */
#ifndef VC_TESTS_NEGATION_H
#define VC_TESTS_NEGATION_H

#include <vmapcheck/vmapcheck.h>

static inline void negate(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  const vc_array *x = vc_array_arg(call, 0);
  for (int64_t i = 0; i < vc_array_count(x); i++)
    vc_write(vc_array_of(c, out[0]), i, -vc_read(x, i));
}

#endif
