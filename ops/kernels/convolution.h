/* Convolution, as products of the filters with image patches. */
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

/* A band is some whole rows of outputs, or part of one row, for every filter of one group of one
 * image. For each channel and horizontal tap, the inputs that it needs are copied into a strip,
 * whose rows are as long as the band's. Each vertical tap reads as many of these rows as the band
 * has. With a stride of 1 most are the same for neighbouring taps, and are copied only once. */
typedef struct {
  int64_t rows;
  int64_t columns;
  int64_t channels; /* whose strips are held at one time */
  int64_t tap_rows; /* of a strip, from where one vertical tap begins to where the next does */
  int64_t strip;    /* its elements: whole vectors, with one to spare */
} vc_band;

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
  vc_band band; /* chosen by vc_convolve */
} vc_convolution;

/* Computes the parts from `begin` up to `end`, counted by group, then image, then position.
 * `weight` must be row-major after its first axis. */
typedef void vc_convolve_fn(const vc_convolution *convolution, int64_t begin, int64_t end,
                            void *scratch);

typedef struct {
  /* `scratch` is room for the strips, then an int64_t for each tap of their channels. */
  vc_convolve_fn *bands[VC_RUNTIME_DTYPE_COUNT];
  /* For strides of 1, and an output as large as the input, whose planes must be row-major. Its
   * parts are groups, counted by image. `scratch` is room for 1 + vc_mask_words words for each tap.
   */
  vc_convolve_fn *planes[VC_RUNTIME_DTYPE_COUNT];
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

static inline int64_t vc_strip_count(const vc_convolution *convolution) {
  return convolution->band.channels * convolution->horizontal.taps;
}

/* For one group of one image. */
static inline int64_t vc_band_count(const vc_convolution *convolution) {
  return vc_divide_up(convolution->vertical.outputs, convolution->band.rows) *
         vc_divide_up(convolution->horizontal.outputs, convolution->band.columns);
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

enum { VC_PIXELS_IN_MASK = 64 };

static inline int64_t vc_mask_words(const vc_convolution *convolution) {
  return vc_divide_up(vc_output_pixels(convolution), VC_PIXELS_IN_MASK);
}

/* The transpose takes a panel of adjacent inputs at a time. Its `scratch` is room for a patch for
 * each tap of vc_channels_at_a_time filters. */
enum {
  VC_TRANSPOSED_PANEL_BYTES = 256,
  VC_TRANSPOSED_PATCH_BYTES = VC_TRANSPOSED_PANEL_BYTES + 64
};

VC_DECLARE_KERNELS(vc_convolution_kernels, vc_convolutions);

#endif
