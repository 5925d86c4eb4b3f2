/* Kernels that combine the elements of each line into one. */
#ifndef VC_OPS_KERNELS_FOLD_H
#define VC_OPS_KERNELS_FOLD_H

#include "ops/isa.h"
#include "ops/kernels/lines.h"

/* Lines of bools may be up to INT16_MAX long. Their sums are i64. */
typedef vc_line_kernels vc_fold_kernels[VC_FOLD_COUNT];

VC_DECLARE_KERNELS(vc_fold_kernels, vc_folds);

#endif
