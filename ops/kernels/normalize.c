#include "ops/kernels/normalize.h"

#include "ops/kernels/line_vectors.h"
#include "ops/kernels/math.h"

/* Lines of this many bytes together, and their results, fit any level-1 cache. */
enum { GROUP_BYTES = 8192 };

enum { BAND_RUNS = 4, BLOCK_VECTORS = 32 };

#define VC_TYPE f32
#include "ops/kernels/normalize.inc"
#define VC_TYPE f64
#include "ops/kernels/normalize.inc"

const vc_normalize_kernels VC_THIS_ISA(vc_normalizers) = {
    .softmax = VC_FOR_FLOATS(softmax),
    .log_softmax = VC_FOR_FLOATS(log_softmax),
    .layer_norm = VC_FOR_FLOATS(layer_norm),
    .variance = VC_FOR_FLOATS(variance),
    .logsumexp = VC_FOR_FLOATS(logsumexp),
};
