/* Linear algebra. */
#ifndef VMAPCHECK_OPS_LINALG_H
#define VMAPCHECK_OPS_LINALG_H

#include "../tensor.h"

VC_API vc_tensor *vc_dot(vc_ctx *c, vc_tensor *self, vc_tensor *other);
VC_API vc_tensor *vc_matmul(vc_ctx *c, vc_tensor *self, vc_tensor *other);
VC_API vc_tensor *vc_solve(vc_ctx *c, vc_tensor *a, vc_tensor *b);
VC_API vc_tensor *vc_cholesky(vc_ctx *c, vc_tensor *self, bool upper);

#endif
