/* Computing a convolution or its transpose: the tuned way, and the plain one that judges it. */
#include "base/array.h"
#include "base/common.h"
#include "ops/convolution/convolution.h"
#include "ops/linalg/multiply.h"
#include "ops/view.h"
#include "tensor/parallel.h"

enum {
  /* The most outputs in a band: as a rule, and where threads have to share an image. */
  BAND_PIXELS = 256,
  SHARED_BAND_PIXELS = 64,
  /* More filters in a group than this repay the copies into strips. */
  FEW_FILTERS = 4,
  MOST_MASK_WORDS = 16384, /* for all taps */
};

typedef struct {
  vc_convolution convolution;
  vc_convolve_fn *kernel;
  char *scratch;
  int64_t scratch_bytes; /* for each thread */
} shared_job;

static void convolve_range(int64_t begin, int64_t end, int thread, void *user) {
  const shared_job *job = user;
  job->kernel(&job->convolution, begin, end, job->scratch + thread * job->scratch_bytes);
}

static void make_row_major_after(vc_ctx *c, vc_array *array, int leading_axes) {
  vc_array rest = *array;
  for (int i = 0; i < leading_axes; i++)
    vc_array_remove_axis(&rest, 0);
  if (vc_array_is_row_major(&rest))
    return;
  vc_array original = *array;
  void *copy = vc_scratch(c, vc_array_count(array), vc_dtype_size(array->dtype));
  vc_array_init(array, copy, original.dtype, vc_array_shape(&original));
  if (copy)
    vc_copy_view(c, array, &original);
}

static int64_t product_count(const vc_convolution *convolution) {
  return convolution->groups * convolution->out.shape[0];
}

/* The kernel does one group of one image in `parts`, with `rows` of scratch memory. */
static void share_parts(vc_ctx *c, shared_job *job, int threads, int64_t parts, int64_t rows,
                        int64_t row_bytes) {
  parts *= product_count(&job->convolution);
  threads = (int)vc_smaller(threads, parts);
  job->scratch = vc_scratch(c, rows, (size_t)(threads * row_bytes));
  if (vc_failed(c))
    return;
  job->scratch_bytes = rows * row_bytes;
  vc_parallel_for(threads, parts, 1, convolve_range, job);
}

static int64_t whole_vectors(int64_t bytes) {
  return vc_divide_up(bytes, VC_WIDEST_VECTOR) * VC_WIDEST_VECTOR;
}

/* Its size changes no bit of the result. */
static vc_band choose_band(const vc_convolution *convolution, int threads) {
  const vc_window *vertical = &convolution->vertical;
  int64_t size = vc_dtype_table[convolution->out.dtype].size;
  int64_t pixels = product_count(convolution) < threads ? SHARED_BAND_PIXELS : BAND_PIXELS;
  vc_band band = {
      .columns = vc_smaller(convolution->horizontal.outputs, pixels),
      .channels = vc_smaller(convolution->channels, vc_channels_at_a_time(convolution)),
  };
  band.rows = vc_smaller(pixels / band.columns, vertical->outputs);
  band.tap_rows = vertical->stride == 1 ? vc_smaller(vertical->dilation, band.rows) : band.rows;
  int64_t rows = band.rows + (vertical->taps - 1) * band.tap_rows;
  band.strip = (whole_vectors(rows * band.columns * size) + VC_WIDEST_VECTOR) / size;
  return band;
}

static bool keeps_extent(const vc_window *window) {
  return window->stride == 1 && window->outputs == window->inputs;
}

/* The baseline has no masked loads. */
static bool suits_flat_planes(const vc_ctx *c, const vc_convolution *convolution) {
  return convolution->filters <= FEW_FILTERS && keeps_extent(&convolution->vertical) &&
         keeps_extent(&convolution->horizontal) && vc_get_isa(c) != VC_ISA_BASELINE &&
         vc_mask_words(convolution) <= MOST_MASK_WORDS / vc_filter_taps(convolution);
}

void vc_convolve(vc_ctx *c, const vc_convolution *convolution) {
  vc_dtype dtype = convolution->out.dtype;
  shared_job job = {.convolution = *convolution,
                    .kernel = VC_KERNELS(c, vc_convolutions)->bands[dtype]};
  vc_matrix_run product = {.rows = convolution->filters,
                           .columns = vc_output_pixels(convolution),
                           .depth = convolution->channels * vc_filter_taps(convolution)};
  /* Once a filter is in memory, the size of its strips cannot overflow. */
  make_row_major_after(c, &job.convolution.weight, 1);
  if (vc_failed(c))
    return;
  int threads = vc_threads_for_products(c, &product, product_count(convolution));
  if (suits_flat_planes(c, convolution)) {
    job.kernel = VC_KERNELS(c, vc_convolutions)->planes[dtype];
    make_row_major_after(c, &job.convolution.input, 2);
    share_parts(c, &job, threads, 1, vc_filter_taps(convolution),
                whole_vectors((1 + vc_mask_words(convolution)) * (int64_t)sizeof(uint64_t)));
    return;
  }
  job.convolution.band = choose_band(convolution, threads);
  int64_t strip_bytes = job.convolution.band.strip * vc_dtype_table[dtype].size;
  int64_t list_bytes = whole_vectors(convolution->vertical.taps * (int64_t)sizeof(int64_t));
  share_parts(c, &job, threads, vc_band_count(&job.convolution), vc_strip_count(&job.convolution),
              strip_bytes + list_bytes);
}

void vc_convolve_transposed(vc_ctx *c, const vc_convolution *convolution) {
  shared_job job = {.convolution = *convolution,
                    .kernel = VC_KERNELS(c, vc_convolutions)->transposed[convolution->out.dtype]};
  vc_matrix_run product = {.rows = convolution->filters * vc_filter_taps(convolution),
                           .columns = vc_input_pixels(convolution),
                           .depth = convolution->channels};
  make_row_major_after(c, &job.convolution.input, 2);
  make_row_major_after(c, &job.convolution.weight, 1);
  share_parts(c, &job, vc_threads_for_products(c, &product, product_count(convolution)),
              vc_transposed_blocks(convolution),
              vc_channels_at_a_time(convolution) * vc_filter_taps(convolution),
              VC_TRANSPOSED_PATCH_BYTES);
}

static double element_at(const vc_array *array, int64_t i, int64_t j, int64_t row, int64_t column) {
  if (row < 0 || row >= array->shape[2] || column < 0 || column >= array->shape[3])
    return 0;
  const int64_t *strides = array->strides;
  int64_t offset = i * strides[0] + j * strides[1] + row * strides[2] + column * strides[3];
  return vc_load_real(vc_array_offset(array, offset), array->dtype);
}

static double apply_filter(const vc_convolution *job, int64_t image, int64_t filter, int64_t y,
                           int64_t x) {
  int64_t first_channel = filter / job->filters * job->channels;
  int64_t top = y * job->vertical.stride - job->vertical.padding;
  int64_t left = x * job->horizontal.stride - job->horizontal.padding;
  double sum = job->bias.data ? vc_read(&job->bias, filter) : 0;
  for (int64_t channel = 0; channel < job->channels; channel++)
    for (int64_t i = 0; i < job->vertical.taps; i++)
      for (int64_t j = 0; j < job->horizontal.taps; j++)
        sum += element_at(&job->weight, filter, channel, i, j) *
               element_at(&job->input, image, first_channel + channel,
                          top + i * job->vertical.dilation, left + j * job->horizontal.dilation);
  return sum;
}

/* An input of the transpose, and the tap that carries it to some output. */
typedef struct {
  int64_t input;
  int64_t tap;
} source;

/* The first source of `output` from `tap` on. If there is none, its input is -1. */
static source find_source(const vc_window *window, int64_t output, int64_t tap) {
  int64_t padded = output + window->padding;
  int64_t beyond_last_input = padded - (window->inputs - 1) * window->stride;
  tap = vc_larger(tap, vc_divide_up(vc_larger(beyond_last_input, 0), window->dilation));
  for (; tap < window->taps && tap * window->dilation <= padded; tap++)
    if ((padded - tap * window->dilation) % window->stride == 0)
      return (source){(padded - tap * window->dilation) / window->stride, tap};
  return (source){-1, 0};
}

static double apply_transposed_filter(const vc_convolution *job, int64_t image, int64_t filter,
                                      int64_t y, int64_t x) {
  int64_t first_channel = filter / job->filters * job->channels;
  double sum = job->bias.data ? vc_read(&job->bias, filter) : 0;
  for (source row = find_source(&job->vertical, y, 0); row.input >= 0;
       row = find_source(&job->vertical, y, row.tap + 1))
    for (source column = find_source(&job->horizontal, x, 0); column.input >= 0;
         column = find_source(&job->horizontal, x, column.tap + 1))
      for (int64_t channel = first_channel; channel < first_channel + job->channels; channel++)
        sum += element_at(&job->weight, channel, filter % job->filters, row.tap, column.tap) *
               element_at(&job->input, image, channel, row.input, column.input);
  return sum;
}

typedef double output_fn(const vc_convolution *job, int64_t image, int64_t filter, int64_t y,
                         int64_t x);

static void compute_each_output(const vc_convolution *job, output_fn *compute) {
  const vc_array *out = &job->out;
  int64_t position = 0;
  for (int64_t image = 0; image < out->shape[0]; image++)
    for (int64_t filter = 0; filter < out->shape[1]; filter++)
      for (int64_t y = 0; y < out->shape[2]; y++)
        for (int64_t x = 0; x < out->shape[3]; x++)
          vc_write(out, position++, compute(job, image, filter, y, x));
}

void vc_convolve_plainly(const vc_convolution *job) { compute_each_output(job, apply_filter); }

void vc_convolve_transposed_plainly(const vc_convolution *job) {
  compute_each_output(job, apply_transposed_filter);
}
