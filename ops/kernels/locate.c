#include "ops/kernels/locate.h"

#include "ops/kernels/line_vectors.h"

#define VC_TYPE f32
#include "ops/kernels/locate.inc"
#define VC_TYPE f64
#include "ops/kernels/locate.inc"
#define VC_TYPE i64
#include "ops/kernels/locate.inc"

const vc_line_kernels VC_THIS_ISA(vc_locate_max) = VC_FOR_WIDE_DTYPES(locate_max);
const vc_line_kernels VC_THIS_ISA(vc_locate_min) = VC_FOR_WIDE_DTYPES(locate_min);
