/* The transpose of convolution.inc. A product turns a panel of inputs into patches, which are then
 * added to the outputs. No zero is put between the inputs, so a stride costs no multiplications. */
#define PANEL_COLUMNS (VC_TRANSPOSED_PANEL_BYTES / (int64_t)sizeof(ELEMENT))
#define PATCH_STRIDE (VC_TRANSPOSED_PATCH_BYTES / (int64_t)sizeof(ELEMENT))

/* For the usual stride. Half a vector of patches is spread over each vector of outputs. */
VC_INLINE void VC_TYPED(add_to_evens)(ELEMENT *to, int64_t to_next, const ELEMENT *from,
                                      int64_t from_next, int64_t filters, int64_t count) {
  vc_permutation spread = {0};
  for (int i = 0; i < WIDTH; i++)
    vc_set_source(&spread, sizeof(ELEMENT), i, i / 2);
  for (int64_t i = 0; i < count; i += WIDTH / 2) {
    int64_t lanes = vc_smaller(count - i, WIDTH / 2);
    uint32_t evens = 0x55555555U & ((1U << 2 * lanes) - 1);
    for (int64_t filter = 0; filter < filters; filter++) {
      ELEMENT *sums = to + filter * to_next + 2 * i;
      VECTOR patches =
          VC_TYPED(vc_permute)(LOAD_FIRST(from + filter * from_next + i, lanes), spread);
      STORE_WHERE(sums, LOAD_WHERE(sums, evens) + patches, evens);
    }
  }
}

/* Adds a row of patches, for each filter, to outputs that are a stride apart. */
VC_INLINE void VC_TYPED(add_tap)(const vc_convolution *job, ELEMENT *to, const ELEMENT *from,
                                 int64_t filters, int64_t count) {
  int64_t to_next = vc_output_pixels(job);
  int64_t from_next = vc_filter_taps(job) * PATCH_STRIDE;
  int64_t stride = job->horizontal.stride;
  if (stride == 2) {
    VC_TYPED(add_to_evens)(to, to_next, from, from_next, filters, count);
    return;
  }
  if (stride > 1) {
    for (int64_t filter = 0; filter < filters; filter++)
      for (int64_t i = 0; i < count; i++)
        to[filter * to_next + i * stride] += from[filter * from_next + i];
    return;
  }
  for (int64_t i = 0; i < count; i += WIDTH) {
    int64_t lanes = vc_smaller(count - i, WIDTH);
    for (int64_t filter = 0; filter < filters; filter++) {
      ELEMENT *sums = to + filter * to_next + i;
      STORE_FIRST(sums, LOAD_FIRST(sums, lanes) + LOAD_FIRST(from + filter * from_next + i, lanes),
                  lanes);
    }
  }
}

/* For inputs in one row. */
static void VC_TYPED(add_patches)(const vc_convolution *job, ELEMENT *planes,
                                  const ELEMENT *patches, int64_t filters, int64_t y, int64_t x,
                                  int64_t count) {
  int64_t width = job->horizontal.outputs;
  for (int64_t j = 0; j < job->horizontal.taps; j++) {
    int64_t start = tap_index(&job->horizontal, x, j);
    inside part = find_inside(&job->horizontal, width, start, count);
    int64_t column = start + part.skipped * job->horizontal.stride;
    for (int64_t i = 0; part.count > 0 && i < job->vertical.taps; i++) {
      int64_t row = tap_index(&job->vertical, y, i);
      const ELEMENT *from = patches + (i * job->horizontal.taps + j) * PATCH_STRIDE + part.skipped;
      if (row >= 0 && row < job->vertical.outputs)
        VC_TYPED(add_tap)(job, planes + row * width + column, from, filters, part.count);
    }
  }
}

static void VC_TYPED(add_panel)(const vc_convolution *job, ELEMENT *planes, const ELEMENT *patches,
                                int64_t filters, int64_t pixel, int64_t columns) {
  int64_t width = job->horizontal.inputs;
  int64_t x = pixel % width;
  for (int64_t column = 0, y = pixel / width; column < columns; y++, x = 0) {
    int64_t count = vc_smaller(columns - column, width - x);
    VC_TYPED(add_patches)(job, planes, patches + column, filters, y, x, count);
    column += count;
  }
}

/* `first` is the block's first filter within its group. */
static void VC_TYPED(spread_block)(const vc_convolution *job, int64_t group, int64_t image,
                                   int64_t first, ELEMENT *patches) {
  int64_t filter = group * job->filters + first;
  int64_t pixels = vc_output_pixels(job);
  vc_matrix_run planes = {
      .rows = vc_smaller(job->filters - first, vc_channels_at_a_time(job)),
      .columns = pixels,
      .out = {(ELEMENT *)job->out.data + (image * job->out.shape[1] + filter) * pixels, 0, pixels,
              1},
  };
  const ELEMENT *bias = job->bias.data;
  if (bias)
    VC_TYPED(fill_with_bias)(&planes, bias + filter * job->bias.strides[0], job->bias.strides[0]);
  else
    VC_TYPED(fill_with_bias)(&planes, &(ELEMENT){0}, 0);
  int64_t channel = group * job->channels;
  int64_t taps = vc_filter_taps(job);
  const int64_t *strides = job->input.strides;
  ELEMENT *input = (ELEMENT *)job->input.data + image * strides[0] + channel * strides[1];
  vc_matrix_run run = {
      .count = 1,
      .rows = planes.rows * taps,
      .depth = job->channels,
      .a = {(ELEMENT *)job->weight.data + channel * job->weight.strides[0] + first * taps, 0, 1,
            job->weight.strides[0]},
      .out = {patches, 0, PATCH_STRIDE, 1},
  };
  for (int64_t pixel = 0; pixel < vc_input_pixels(job); pixel += PANEL_COLUMNS) {
    run.columns = vc_smaller(vc_input_pixels(job) - pixel, PANEL_COLUMNS);
    run.b = (vc_matrices){input + pixel, 0, strides[1], 1};
    VC_TYPED(vc_multiply_tiles)(&run);
    VC_TYPED(add_panel)(job, planes.out.data, patches, planes.rows, pixel, run.columns);
  }
}

static void VC_TYPED(spread_blocks)(const vc_convolution *job, int64_t begin, int64_t end,
                                    void *patches) {
  int64_t images = job->out.shape[0];
  int64_t per_image = vc_transposed_blocks(job);
  for (int64_t block = begin; block < end; block++) {
    int64_t plane = block / per_image;
    int64_t first = block % per_image * vc_channels_at_a_time(job);
    VC_TYPED(spread_block)(job, plane / images, plane % images, first, patches);
  }
}
