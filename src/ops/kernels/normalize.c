#include "ops/kernels/normalize.h"

#include "ops/kernels/line_vectors.h"
#include "ops/kernels/math.h"

typedef struct {
  int fraction_bits;
  int exponent_bias;
  int degree;   /* of the Taylor series, which is then within about an ULP */
  double least; /* whose exponential is a normal number */
  /* log(2) as a sum, whose first term times any exponent is exact. */
  double log2_high;
  double log2_low;
} exp_constants;

static const exp_constants exp_constants_f32 = {23,    127,         6,
                                                -87.3, 0x1.62e4p-1, 0x1.7f7d1cf79abcap-20};
static const exp_constants exp_constants_f64 = {
    52, 1023, 12, -708.3, 0x1.62e42feep-1, 0x1.a39ef35793c76p-33};

static const double inverse_factorials[] = {
    1,         1,          1. / 2,      1. / 6,       1. / 24,       1. / 120,      1. / 720,
    1. / 5040, 1. / 40320, 1. / 362880, 1. / 3628800, 1. / 39916800, 1. / 479001600};

typedef uint32_t bits_f32 __attribute__((vector_size(VC_VECTOR_BYTES)));
typedef uint64_t bits_f64 __attribute__((vector_size(VC_VECTOR_BYTES)));

/* Lines of this many bytes together, and their results, fit any level-1 cache. */
enum { GROUP_BYTES = 8192 };

#define VC_TYPE f32
#include "ops/kernels/normalize.inc"
#define VC_TYPE f64
#include "ops/kernels/normalize.inc"

const vc_normalize_kernels VC_THIS_ISA(vc_normalizers) = {
    .softmax = VC_FOR_FLOATS(softmax),
    .log_softmax = VC_FOR_FLOATS(log_softmax),
    .layer_norm = VC_FOR_FLOATS(layer_norm),
};
