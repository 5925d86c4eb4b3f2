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

/* The outputs of one band. Those at the bottom or the right may be fewer than in the others. */
typedef struct {
  int64_t y;
  int64_t x;
  int64_t rows;
  int64_t columns;
} region;

static region region_of(const vc_convolution *job, int64_t band) {
  int64_t across = vc_divide_up(job->horizontal.outputs, job->band.columns);
  int64_t y = band / across * job->band.rows;
  int64_t x = band % across * job->band.columns;
  return (region){y, x, vc_smaller(job->vertical.outputs - y, job->band.rows),
                  vc_smaller(job->horizontal.outputs - x, job->band.columns)};
}

/* Where in the strips each element of a filter finds its inputs. */
static void list_patch_rows(const vc_convolution *job, int64_t *offsets) {
  vc_band band = job->band;
  int64_t height = job->vertical.taps;
  int64_t width = job->horizontal.taps;
  for (int64_t channel = 0; channel < band.channels; channel++)
    for (int64_t i = 0; i < height; i++)
      for (int64_t j = 0; j < width; j++)
        *offsets++ = (channel * width + j) * band.strip + i * band.tap_rows * band.columns;
}

enum { FLAT_VECTORS = 4, WORD_BITS = VC_PIXELS_IN_MASK };

/* For a plane that is taken as a flat run. */
typedef struct {
  int64_t count;
  int64_t pixels;
  const int64_t *offsets; /* of each tap's input from the output */
  const uint64_t *masks;  /* by word of pixels, and then by tap: where that input is no padding */
} tap_table;

static void set_bits(uint64_t *words, int64_t stride, int64_t begin, int64_t end) {
  while (begin < end) {
    int64_t count = vc_smaller(end - begin, WORD_BITS - begin % WORD_BITS);
    words[begin / WORD_BITS * stride] |= UINT64_MAX >> (WORD_BITS - count) << begin % WORD_BITS;
    begin += count;
  }
}

static tap_table list_taps(const vc_convolution *job, int64_t *scratch) {
  int64_t count = vc_filter_taps(job), width = job->horizontal.inputs;
  uint64_t *masks = (uint64_t *)scratch + count;
  memset(masks, 0, (size_t)(count * vc_mask_words(job)) * sizeof *masks);
  for (int64_t tap = 0; tap < count; tap++) {
    int64_t down = tap_index(&job->vertical, 0, tap / job->horizontal.taps);
    int64_t right = tap_index(&job->horizontal, 0, tap % job->horizontal.taps);
    inside rows = find_inside(&job->vertical, job->vertical.inputs, down, job->vertical.inputs);
    inside columns = find_inside(&job->horizontal, width, right, width);
    scratch[tap] = rows.count > 0 && columns.count > 0 ? down * width + right : 0;
    for (int64_t y = rows.skipped; y < rows.skipped + rows.count; y++)
      set_bits(masks + tap, count, y * width + columns.skipped,
               y * width + columns.skipped + columns.count);
  }
  return (tap_table){count, vc_output_pixels(job), scratch, masks};
}

#define VC_TYPE f32
#include "convolution.inc"
#include "convolution_flat.inc"
#include "convolution_transposed.inc"
#undef VC_TYPE
#define VC_TYPE f64
#include "convolution.inc"
#include "convolution_flat.inc"
#include "convolution_transposed.inc"

const vc_convolution_kernels VC_THIS_ISA(vc_convolutions) = {
    .bands = {[VC_F32] = convolve_bands_f32, [VC_F64] = convolve_bands_f64},
    .planes = {[VC_F32] = convolve_planes_f32, [VC_F64] = convolve_planes_f64},
    .transposed = {[VC_F32] = spread_blocks_f32, [VC_F64] = spread_blocks_f64},
};
