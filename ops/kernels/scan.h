/* Kernels that give the running sums, products and maxima of each line. */
#ifndef VC_OPS_KERNELS_SCAN_H
#define VC_OPS_KERNELS_SCAN_H

#include "ops/isa.h"
#include "ops/kernels/lines.h"

VC_DECLARE_KERNELS(vc_line_kernels, vc_running_sum);
VC_DECLARE_KERNELS(vc_line_kernels, vc_running_product);
/* It gives the indices too: those of the last of equals. NaN is greatest. */
VC_DECLARE_KERNELS(vc_line_kernels, vc_running_max);

#endif
