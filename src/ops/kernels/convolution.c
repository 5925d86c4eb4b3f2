#include "ops/kernels/convolution.h"

#include "base/common.h"
#include "ops/kernels/product_tiles.h"
#include "ops/kernels/shorthand.h"
#include "ops/kernels/shuffle.h"

/* Of `count` pixels from `start` on, a stride apart, those that are not padding. */
typedef struct {
  int64_t skipped;
  int64_t count;
} inside;

static inside find_inside(const vc_window *window, int64_t extent, int64_t start, int64_t count) {
  int64_t begin = vc_larger(-start, 0);
  int64_t end = vc_larger(extent - start, 0);
  if (window->stride > 1) {
    begin = vc_divide_up(begin, window->stride);
    end = vc_divide_up(end, window->stride);
  }
  end = vc_smaller(end, count);
  return begin < end ? (inside){begin, end - begin} : (inside){0, 0};
}

/* Where a tap lies when the filter has taken `steps`. */
static int64_t tap_index(const vc_window *window, int64_t steps, int64_t tap) {
  return steps * window->stride - window->padding + tap * window->dilation;
}

#define VC_TYPE f32
#include "convolution.inc"
#include "convolution_transposed.inc"
#undef VC_TYPE
#define VC_TYPE f64
#include "convolution.inc"
#include "convolution_transposed.inc"

const vc_convolution_kernels VC_THIS_ISA(vc_convolutions) = {
    .panels = {[VC_F32] = convolve_panels_f32, [VC_F64] = convolve_panels_f64},
    .transposed = {[VC_F32] = spread_blocks_f32, [VC_F64] = spread_blocks_f64},
};
