#include "ops/kernels/scan.h"

#include "ops/kernels/line_vectors.h"

/* What a running sum or product is kept in. */
typedef double running_f32;
typedef double running_f64;
typedef uint64_t running_i64;

#define VC_TYPE f32
#include "ops/kernels/scan.inc"
#define VC_TYPE f64
#include "ops/kernels/scan.inc"
#define VC_TYPE i64
#include "ops/kernels/scan.inc"

const vc_line_kernels VC_THIS_ISA(vc_running_sum) = VC_FOR_WIDE_DTYPES(running_sum);
const vc_line_kernels VC_THIS_ISA(vc_running_product) = VC_FOR_WIDE_DTYPES(running_product);
const vc_line_kernels VC_THIS_ISA(vc_running_max) = VC_FOR_WIDE_DTYPES(running_max);
