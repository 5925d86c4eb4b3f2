/* Kernels that sort each line. They take two buffers, and as settings a bool: whether to descend.
 */
#ifndef VC_OPS_KERNELS_SORT_H
#define VC_OPS_KERNELS_SORT_H

#include "ops/isa.h"
#include "ops/kernels/lines.h"

VC_DECLARE_KERNELS(vc_line_kernels, vc_sorts);

#endif
