/* The patches of a panel form a matrix with a column for each output, and a row for each element of
 * a filter. Rows are filled a vector at a time from the left, so each has one to spare. */
#define PANEL_COLUMNS (VC_CONVOLUTION_PANEL_BYTES / (int64_t)sizeof(ELEMENT))
#define PATCH_STRIDE (VC_PATCH_BYTES / (int64_t)sizeof(ELEMENT))

/* Stores a vector for each channel: part of a row of the image, with zeros on either side. */
VC_INLINE void VC_TYPED(copy_tap)(const vc_convolution *job, ELEMENT *to, const ELEMENT *from,
                                  int64_t channels, inside part) {
  int64_t to_next = vc_filter_taps(job) * PATCH_STRIDE;
  int64_t from_next = job->input.strides[1];
  int64_t spacing = part.count > 1 ? job->horizontal.stride * job->input.strides[3] : 1;
  if (spacing == 1) {
    vc_permutation shift = vc_rotation(part.skipped * (int64_t)sizeof(ELEMENT));
    for (int64_t channel = 0; channel < channels; channel++)
      STORE(to + channel * to_next,
            VC_TYPED(vc_permute)(LOAD_FIRST(from + channel * from_next, part.count), shift));
    return;
  }
  for (int64_t channel = 0; channel < channels; channel++) {
    STORE(to + channel * to_next, (VECTOR){0});
    for (int64_t i = 0; i < part.count; i++)
      to[channel * to_next + part.skipped + i] = from[channel * from_next + i * spacing];
  }
}

/* For at most WIDTH outputs in one row. */
static void VC_TYPED(copy_patches)(const vc_convolution *job, ELEMENT *patches,
                                   const ELEMENT *image, int64_t channels, int64_t y, int64_t x,
                                   int64_t count) {
  const int64_t *strides = job->input.strides;
  for (int64_t j = 0; j < job->horizontal.taps; j++) {
    int64_t start = tap_index(&job->horizontal, x, j);
    inside part = find_inside(&job->horizontal, job->horizontal.inputs, start, count);
    int64_t column = start + part.skipped * job->horizontal.stride;
    for (int64_t i = 0; i < job->vertical.taps; i++) {
      int64_t row = tap_index(&job->vertical, y, i);
      ELEMENT *to = patches + (i * job->horizontal.taps + j) * PATCH_STRIDE;
      if (part.count > 0 && row >= 0 && row < job->vertical.inputs)
        VC_TYPED(copy_tap)(job, to, image + row * strides[2] + column * strides[3], channels, part);
      else
        VC_TYPED(copy_tap)(job, to, image, channels, (inside){0, 0});
    }
  }
}

static void VC_TYPED(fill_patches)(const vc_convolution *job, ELEMENT *patches,
                                   const ELEMENT *image, int64_t channels, int64_t pixel,
                                   int64_t columns) {
  int64_t width = job->horizontal.outputs;
  int64_t y = pixel / width;
  int64_t x = pixel % width;
  for (int64_t column = 0; column < columns;) {
    int64_t count = vc_smaller(vc_smaller(columns - column, width - x), WIDTH);
    VC_TYPED(copy_patches)(job, patches + column, image, channels, y, x, count);
    column += count;
    x += count;
    if (x == width) {
      x = 0;
      y++;
    }
  }
}

static void VC_TYPED(fill_with_bias)(const vc_matrix_run *run, const ELEMENT *bias,
                                     int64_t stride) {
  for (int64_t row = 0; row < run->rows; row++)
    for (int64_t column = 0; column < run->columns; column += WIDTH)
      STORE_FIRST(AT(run->out, 0, row, column), SPLAT(bias[row * stride]),
                  vc_smaller(run->columns - column, WIDTH));
}

static void VC_TYPED(convolve_panel)(const vc_convolution *job, int64_t group, int64_t image,
                                     int64_t pixel, ELEMENT *patches) {
  int64_t pixels = vc_output_pixels(job);
  int64_t filter = group * job->filters;
  vc_matrix_run run = {
      .count = 1,
      .rows = job->filters,
      .columns = vc_smaller(pixels - pixel, PANEL_COLUMNS),
      .a = {(ELEMENT *)job->weight.data + filter * job->weight.strides[0], 0,
            job->weight.strides[0], 1},
      .b = {patches, 0, PATCH_STRIDE, 1},
      .out = {(ELEMENT *)job->out.data + (image * job->out.shape[1] + filter) * pixels + pixel, 0,
              pixels, 1},
  };
  const ELEMENT *bias = job->bias.data;
  if (bias)
    VC_TYPED(fill_with_bias)(&run, bias + filter * job->bias.strides[0], job->bias.strides[0]);
  const int64_t *strides = job->input.strides;
  const ELEMENT *input =
      (const ELEMENT *)job->input.data + image * strides[0] + group * job->channels * strides[1];
  int64_t block = vc_channels_at_a_time(job);
  for (int64_t channel = 0; channel < job->channels; channel += block) {
    int64_t channels = vc_smaller(job->channels - channel, block);
    run.depth = channels * vc_filter_taps(job);
    const ELEMENT *planes = input + channel * strides[1];
    VC_TYPED(fill_patches)(job, patches, planes, channels, pixel, run.columns);
    VC_TYPED(vc_multiply_tiles)(&run, bias || channel > 0);
    run.a.data = AT(run.a, 0, 0, run.depth);
  }
}

static void VC_TYPED(convolve_panels)(const vc_convolution *job, int64_t begin, int64_t end,
                                      void *patches) {
  int64_t images = job->out.shape[0];
  int64_t per_image = vc_divide_up(vc_output_pixels(job), PANEL_COLUMNS);
  for (int64_t panel = begin; panel < end; panel++) {
    int64_t plane = panel / per_image;
    int64_t pixel = panel % per_image * PANEL_COLUMNS;
    VC_TYPED(convolve_panel)(job, plane / images, plane % images, pixel, patches);
  }
}
