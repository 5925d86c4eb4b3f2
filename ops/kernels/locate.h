/* Kernels that give each line's greatest or least element and its index. They take one buffer. */
#ifndef VC_OPS_KERNELS_LOCATE_H
#define VC_OPS_KERNELS_LOCATE_H

#include "ops/isa.h"
#include "ops/kernels/lines.h"

VC_DECLARE_KERNELS(vc_line_kernels, vc_locate_max);
VC_DECLARE_KERNELS(vc_line_kernels, vc_locate_min);

#endif
