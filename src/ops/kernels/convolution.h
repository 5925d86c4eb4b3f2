/* Convolution, as products of the filters with panels of image patches. */
#ifndef VC_OPS_KERNELS_CONVOLUTION_H
#define VC_OPS_KERNELS_CONVOLUTION_H

#include "base/common.h"
#include "ops/isa.h"
#include "ops/kernels/matrices.h"

/* How a filter slides along one axis. Output i reads the inputs i * stride - padding + tap *
 * dilation, and zero where there is none. In the transpose, input i is added to those outputs. */
typedef struct {
  int64_t inputs;
  int64_t outputs;
  int64_t taps;
  int64_t stride;
  int64_t padding;
  int64_t dilation;
} vc_window;

/* For the kernels, no extent is 0. */
typedef struct {
  vc_array input; /* [images, groups * channels, height, width] */
  vc_array
      weight; /* [groups * filters, channels, ...]; transposed, [groups * channels, filters, ...] */
  vc_array bias; /* [groups * filters]; its data is NULL if there is none */
  vc_array out;  /* [images, groups * filters, height, width], row-major */
  int64_t groups;
  int64_t channels; /* in each group */
  int64_t filters;  /* in each group */
  vc_window vertical;
  vc_window horizontal;
} vc_convolution;

/* A panel is this many bytes of adjacent outputs, for every filter of one group of one image. */
enum { VC_CONVOLUTION_PANEL_BYTES = 256 };

/* Computes the parts from `begin` up to `end`, counted by group, then image, then position.
 * `weight` must be row-major after its first axis. */
typedef void vc_convolve_fn(const vc_convolution *convolution, int64_t begin, int64_t end,
                            void *patches);

typedef struct {
  vc_convolve_fn *panels[VC_RUNTIME_DTYPE_COUNT];
  /* Its parts are blocks of whole output planes. The planes of `input` must be row-major. */
  vc_convolve_fn *transposed[VC_RUNTIME_DTYPE_COUNT];
} vc_convolution_kernels;

static inline int64_t vc_filter_taps(const vc_convolution *convolution) {
  return convolution->vertical.taps * convolution->horizontal.taps;
}

/* Few enough that their patches stay in the level-1 cache. */
static inline int64_t vc_channels_at_a_time(const vc_convolution *convolution) {
  enum { MOST_PATCH_ROWS = 80 };
  return vc_larger(MOST_PATCH_ROWS / vc_filter_taps(convolution), 1);
}

/* For one group of one image. */
static inline int64_t vc_transposed_blocks(const vc_convolution *convolution) {
  return vc_divide_up(convolution->filters, vc_channels_at_a_time(convolution));
}

static inline int64_t vc_input_pixels(const vc_convolution *convolution) {
  return convolution->vertical.inputs * convolution->horizontal.inputs;
}

static inline int64_t vc_output_pixels(const vc_convolution *convolution) {
  return convolution->vertical.outputs * convolution->horizontal.outputs;
}

/* `patches` is room for this many bytes for each tap of that many channels. */
enum { VC_PATCH_BYTES = VC_CONVOLUTION_PANEL_BYTES + 64 };

VC_DECLARE_KERNELS(vc_convolution_kernels, vc_convolutions);

#endif
