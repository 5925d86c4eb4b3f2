/* Convolution of whole planes as flat runs. Where the output is as large as the input, each tap
 * reads the run at a fixed offset, and a mask clears what lies beyond an edge. Nothing is copied,
 * which is what counts where there are too few filters to repay strips. */

/* For `vectors` vectors of outputs from `pixel` on. */
VC_INLINE void VC_TYPED(convolve_run)(const vc_convolution *job, const tap_table *taps,
                                      ELEMENT *out, const ELEMENT *image, const ELEMENT *weights,
                                      ELEMENT bias, int64_t pixel, int vectors) {
  VECTOR sums[FLAT_VECTORS];
  for (int i = 0; i < vectors; i++)
    sums[i] = SPLAT(bias);
  const uint64_t *masks = taps->masks + pixel / WORD_BITS * taps->count;
  for (int64_t channel = 0; channel < job->channels; channel++) {
    const ELEMENT *from = image + channel * job->input.strides[1] + pixel;
    for (int64_t tap = 0; tap < taps->count; tap++) {
      VECTOR weight = SPLAT(*weights++);
      uint64_t bits = masks[tap] >> (pixel & (WORD_BITS - 1));
      for (int i = 0; i < vectors; i++)
        sums[i] =
            FMA(weight,
                LOAD_WHERE(from + taps->offsets[tap] + i * WIDTH, (uint32_t)(bits >> i * WIDTH)),
                sums[i]);
    }
  }
  for (int i = 0; i < vectors; i++)
    STORE_FIRST(out + pixel + i * WIDTH, sums[i],
                vc_smaller(taps->pixels - pixel - i * WIDTH, WIDTH));
}

static void VC_TYPED(convolve_planes)(const vc_convolution *job, int64_t begin, int64_t end,
                                      void *scratch) {
  const tap_table taps = list_taps(job, scratch);
  int64_t image = begin / job->groups, group = begin % job->groups;
  for (int64_t part = begin; part < end; part++) {
    const ELEMENT *input = (const ELEMENT *)job->input.data + image * job->input.strides[0] +
                           group * job->channels * job->input.strides[1];
    for (int64_t filter = group * job->filters; filter < (group + 1) * job->filters; filter++) {
      ELEMENT *out = (ELEMENT *)job->out.data + (image * job->out.shape[1] + filter) * taps.pixels;
      const ELEMENT *weights = (const ELEMENT *)job->weight.data + filter * job->weight.strides[0];
      ELEMENT bias =
          job->bias.data ? ((const ELEMENT *)job->bias.data)[filter * job->bias.strides[0]] : 0;
      int64_t pixel = 0;
      for (; pixel + (FLAT_VECTORS - 1) * WIDTH < taps.pixels; pixel += FLAT_VECTORS * WIDTH)
        VC_TYPED(convolve_run)(job, &taps, out, input, weights, bias, pixel, FLAT_VECTORS);
      for (; pixel + WIDTH < taps.pixels; pixel += 2 * WIDTH)
        VC_TYPED(convolve_run)(job, &taps, out, input, weights, bias, pixel, 2);
      if (pixel < taps.pixels)
        VC_TYPED(convolve_run)(job, &taps, out, input, weights, bias, pixel, 1);
    }
    if (++group == job->groups) {
      group = 0;
      image++;
    }
  }
}
