/* Kernels that combine the elements of each line. */
#ifndef VC_OPS_KERNELS_FOLD_H
#define VC_OPS_KERNELS_FOLD_H

#include "ops/isa.h"
#include "ops/kernels/lines.h"

typedef struct {
  vc_line_kernels fold[VC_FOLD_COUNT];
  vc_line_kernels locate_max; /* takes one buffer */
  vc_line_kernels running_sum;
} vc_fold_kernels;

VC_DECLARE_KERNELS(vc_fold_kernels, vc_folds);

#endif
