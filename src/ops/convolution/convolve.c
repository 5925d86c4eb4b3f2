/* Computing a convolution: the tuned way, and the plain one that judges it. */
#include "base/array.h"
#include "base/common.h"
#include "ops/convolution/convolution.h"
#include "ops/linalg/multiply.h"
#include "ops/parallel.h"

typedef struct {
  vc_convolution convolution;
  const vc_convolution_kernels *kernels;
  char *patches;
  int64_t patch_bytes; /* for each thread */
} panel_job;

static void convolve_range(int64_t begin, int64_t end, int thread, void *user) {
  const panel_job *job = user;
  job->kernels->panels[job->convolution.out.dtype](&job->convolution, begin, end,
                                                   job->patches + thread * job->patch_bytes);
}

static void make_filters_row_major(vc_ctx *c, vc_array *weight) {
  vc_array filter = *weight;
  vc_array_remove_axis(&filter, 0);
  if (vc_array_is_row_major(&filter))
    return;
  vc_array original = *weight;
  void *copy = vc_scratch(c, vc_array_count(weight), vc_dtype_size(weight->dtype));
  vc_array_init(weight, copy, original.dtype, vc_array_shape(&original));
  if (copy)
    vc_array_copy(weight, &original);
}

void vc_convolve(vc_ctx *c, const vc_convolution *convolution) {
  vc_matrix_run product = {.rows = convolution->filters,
                           .columns = vc_output_pixels(convolution),
                           .depth = convolution->channels * vc_filter_taps(convolution)};
  int64_t products = convolution->groups * convolution->out.shape[0];
  int64_t plane_bytes = product.columns * vc_dtype_table[convolution->out.dtype].size;
  int64_t panels = products * vc_divide_up(plane_bytes, VC_CONVOLUTION_PANEL_BYTES);
  int threads = (int)vc_smaller(vc_threads_for_products(c, &product, products), panels);
  panel_job job = {.convolution = *convolution, .kernels = VC_KERNELS(c, vc_convolutions)};
  make_filters_row_major(c, &job.convolution.weight);
  int64_t patch_rows = vc_channels_at_a_time(convolution) * vc_filter_taps(convolution);
  job.patches = vc_scratch(c, patch_rows, (size_t)threads * VC_PATCH_BYTES);
  if (vc_failed(c))
    return;
  job.patch_bytes = patch_rows * VC_PATCH_BYTES;
  vc_parallel_for(threads, panels, 1, convolve_range, &job);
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

void vc_convolve_plainly(const vc_convolution *job) {
  const vc_array *out = &job->out;
  int64_t position = 0;
  for (int64_t image = 0; image < out->shape[0]; image++)
    for (int64_t filter = 0; filter < out->shape[1]; filter++)
      for (int64_t y = 0; y < out->shape[2]; y++)
        for (int64_t x = 0; x < out->shape[3]; x++)
          vc_write(out, position++, apply_filter(job, image, filter, y, x));
}
