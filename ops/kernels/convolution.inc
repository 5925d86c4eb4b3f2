/* Convolution, a band of outputs at a time. convolution.h describes bands and their strips. */

/* At most WIDTH columns of the strips for one horizontal tap. */
typedef struct {
  inside part;
  int64_t spacing; /* between the inputs of adjacent outputs */
  vc_permutation shift;
} VC_TYPED(slice);

/* Part of a row of the image, with zeros on either side. */
VC_INLINE VECTOR VC_TYPED(load_slice)(const ELEMENT *from, VC_TYPED(slice) slice) {
  int64_t count = slice.part.count;
  VECTOR inputs = {0};
  if (slice.spacing == 1) {
    inputs = LOAD_FIRST(from, count);
  } else if (slice.spacing == 2) {
    int64_t first = vc_smaller(2 * count - 1, WIDTH);
    inputs = VC_TYPED(vc_evens)(LOAD_FIRST(from, first),
                                LOAD_FIRST(from + first, 2 * count - 1 - first));
  } else {
    ELEMENT gathered[VC_TYPED(vc_width)] = {0};
    for (int64_t i = 0; i < count; i++)
      gathered[i] = from[i * slice.spacing];
    inputs = LOAD(gathered);
  }
  return VC_TYPED(vc_permute)(inputs, slice.shift);
}

/* Stores a whole vector in each row of a strip, for each channel. `first` is the band's first row.
 */
static void VC_TYPED(copy_slice)(const vc_convolution *job, ELEMENT *to, const ELEMENT *image,
                                 int64_t channels, int64_t first, int64_t rows,
                                 VC_TYPED(slice) slice) {
  const vc_band band = job->band;
  const vc_window vertical = job->vertical;
  int64_t to_next = job->horizontal.taps * band.strip;
  int64_t from_next = job->input.strides[1];
  int64_t row_stride = job->input.strides[2];
  for (int64_t tap = 0; tap < vertical.taps; tap++) {
    /* The tap before has copied all but the last few. */
    for (int64_t y = tap > 0 ? vc_larger(rows - band.tap_rows, 0) : 0; y < rows; y++) {
      int64_t row = tap_index(&vertical, first + y, tap);
      ELEMENT *place = to + (tap * band.tap_rows + y) * band.columns;
      if (slice.part.count == 0 || row < 0 || row >= vertical.inputs)
        for (int64_t channel = 0; channel < channels; channel++)
          STORE(place + channel * to_next, (VECTOR){0});
      else
        for (int64_t channel = 0; channel < channels; channel++)
          STORE(place + channel * to_next,
                VC_TYPED(load_slice)(image + row * row_stride + channel * from_next, slice));
    }
  }
}

/* The last vector of a row may run over into the next, so the slices go from right to left. */
static void VC_TYPED(fill_strips)(const vc_convolution *job, ELEMENT *strips, const ELEMENT *image,
                                  int64_t channels, region outputs) {
  const vc_window *window = &job->horizontal;
  int64_t stride = job->input.strides[3];
  for (int64_t x = (outputs.columns - 1) / WIDTH * WIDTH; x >= 0; x -= WIDTH) {
    for (int64_t tap = 0; tap < window->taps; tap++) {
      int64_t start = tap_index(window, outputs.x + x, tap);
      inside part =
          find_inside(window, window->inputs, start, vc_smaller(outputs.columns - x, WIDTH));
      VC_TYPED(slice)
      slice = {part, part.count > 1 ? window->stride * stride : 1,
               vc_rotation(part.skipped * (int64_t)sizeof(ELEMENT))};
      int64_t column = part.count > 0 ? start + part.skipped * window->stride : 0;
      VC_TYPED(copy_slice)
      (job, strips + tap * job->band.strip + x, image + column * stride, channels, outputs.y,
       outputs.rows, slice);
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

static void VC_TYPED(convolve_band)(const vc_convolution *job, int64_t group, int64_t image,
                                    region outputs, ELEMENT *strips, const int64_t *patch_rows) {
  int64_t pixels = vc_output_pixels(job);
  int64_t pixel = outputs.y * job->horizontal.outputs + outputs.x;
  int64_t filter = group * job->filters;
  vc_matrix_run run = {
      .count = 1,
      .rows = job->filters,
      .columns = outputs.rows * outputs.columns,
      .a = {(ELEMENT *)job->weight.data + filter * job->weight.strides[0], 0,
            job->weight.strides[0], 1},
      .b = {strips, 0, 0, 1},
      .out = {(ELEMENT *)job->out.data + (image * job->out.shape[1] + filter) * pixels + pixel, 0,
              pixels, 1},
  };
  const ELEMENT *bias = job->bias.data;
  if (bias)
    VC_TYPED(fill_with_bias)(&run, bias + filter * job->bias.strides[0], job->bias.strides[0]);
  const int64_t *strides = job->input.strides;
  const ELEMENT *input =
      (const ELEMENT *)job->input.data + image * strides[0] + group * job->channels * strides[1];
  for (int64_t channel = 0; channel < job->channels; channel += job->band.channels) {
    int64_t channels = vc_smaller(job->channels - channel, job->band.channels);
    run.depth = channels * vc_filter_taps(job);
    VC_TYPED(fill_strips)(job, strips, input + channel * strides[1], channels, outputs);
    VC_TYPED(vc_multiply_listed_rows)(&run, patch_rows, bias || channel > 0);
    run.a.data = AT(run.a, 0, 0, run.depth);
  }
}

static void VC_TYPED(convolve_bands)(const vc_convolution *job, int64_t begin, int64_t end,
                                     void *scratch) {
  ELEMENT *strips = scratch;
  int64_t *patch_rows = (int64_t *)(strips + vc_strip_count(job) * job->band.strip);
  list_patch_rows(job, patch_rows);
  int64_t images = job->out.shape[0];
  int64_t per_image = vc_band_count(job);
  for (int64_t band = begin; band < end; band++) {
    int64_t plane = band / per_image;
    VC_TYPED(convolve_band)
    (job, plane / images, plane % images, region_of(job, band % per_image), strips, patch_rows);
  }
}
