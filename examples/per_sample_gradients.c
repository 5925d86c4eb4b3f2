/* Per-sample gradients of a small convolutional network, in three ways that must agree: by a loop,
 * by vmap, and by a prepared function. It prints how far the last two are from the first. */
#include <stdio.h>

#include <vmapcheck/vmapcheck.h>

enum { FILTERS, FILTER_BIAS, MATRIX, MATRIX_BIAS, IMAGE, LABEL, INPUTS, WEIGHTS = IMAGE };
enum { SAMPLES = 16, CHANNELS = 3, SIDE = 8, FEATURES = 4, CLASSES = 10, NO_CLASS = -100 };

static const double tolerance = 1e-10;

/* For one image, and its label. */
static void loss(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  vc_ints one = VC_INTS(1);
  vc_tensor *maps = vc_conv2d(c, in[IMAGE], in[FILTERS], in[FILTER_BIAS], one, one, one, 1);
  maps = vc_max_pool2d(c, vc_relu(c, maps), VC_INTS(2), VC_NO_INTS, VC_INTS(0), one, false);
  vc_tensor *logits = vc_linear(c, vc_reshape(c, maps, VC_INTS(-1)), in[MATRIX], in[MATRIX_BIAS]);
  out[0] = vc_cross_entropy(c, logits, in[LABEL], NULL, VC_LOSS_SUM, NO_CLASS, 0);
}

static void gradients(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  vc_grad(c, (vc_function){.run = loss, .input_count = INPUTS, .output_count = 1}, in,
          VC_INTS(FILTERS, FILTER_BIAS, MATRIX, MATRIX_BIAS), NULL, out);
}

static void make_inputs(vc_ctx *c, vc_tensor **in) {
  const vc_ints shapes[INPUTS] = {
      [FILTERS] = VC_INTS(FEATURES, CHANNELS, 3, 3),
      [FILTER_BIAS] = VC_INTS(FEATURES),
      [MATRIX] = VC_INTS(CLASSES, FEATURES * (SIDE / 2) * (SIDE / 2)),
      [MATRIX_BIAS] = VC_INTS(CLASSES),
      [IMAGE] = VC_INTS(SAMPLES, CHANNELS, SIDE, SIDE),
      [LABEL] = VC_INTS(SAMPLES, CLASSES),
  };
  vc_tensor *keys = vc_split_key(c, vc_arange(c, 2, VC_I64), INPUTS);
  for (int i = 0; i < INPUTS; i++)
    in[i] = vc_randn(c, vc_select(c, keys, 0, i), shapes[i], VC_F64);
  for (int i = 0; i < WEIGHTS; i++)
    in[i] = vc_mul_scalar(c, in[i], vc_real(0.1));
  in[LABEL] = vc_argmax(c, in[LABEL], 1, false);
}

static void gradients_by_loop(vc_ctx *c, vc_tensor *const *in, vc_tensor **out) {
  vc_tensor *lanes[WEIGHTS][SAMPLES];
  for (int sample = 0; sample < SAMPLES; sample++) {
    vc_tensor *one[INPUTS];
    for (int i = 0; i < INPUTS; i++)
      one[i] = i < WEIGHTS ? in[i] : vc_select(c, in[i], 0, sample);
    vc_tensor *own[WEIGHTS];
    gradients(c, one, own, NULL);
    for (int i = 0; i < WEIGHTS; i++)
      lanes[i][sample] = own[i];
  }
  for (int i = 0; i < WEIGHTS; i++)
    out[i] = vc_stack(c, (vc_tensors){lanes[i], SAMPLES}, 0);
}

static bool agree(vc_ctx *c, const char *way, vc_tensor *const *actual, vc_tensor *const *loop) {
  vc_tensor *most = vc_constant(c, VC_F64, vc_real(0));
  for (int i = 0; i < WEIGHTS; i++) {
    vc_tensor *differences = vc_abs(c, vc_sub(c, actual[i], loop[i]));
    most = vc_maximum(c, most, vc_amax(c, differences, VC_NO_INTS, false));
  }
  double difference = vc_item(c, most);
  if (!vc_failed(c))
    printf("%s differs from the loop by at most %.1e\n", way, difference);
  return difference <= tolerance;
}

int main(void) {
  vc_ctx *c = vc_ctx_create();
  if (!c) {
    fputs("per_sample_gradients: out of memory\n", stderr);
    return 2;
  }
  vc_tensor *in[INPUTS];
  make_inputs(c, in);
  vc_tensor *loop[WEIGHTS];
  gradients_by_loop(c, in, loop);

  /* The weights are shared, and each lane has an image and a label. No op may be looped over. */
  vc_function function = {.run = gradients, .input_count = INPUTS, .output_count = WEIGHTS};
  vc_vmap_options options = {
      .in_dims = VC_DIMS(VC_UNBATCHED, VC_UNBATCHED, VC_UNBATCHED, VC_UNBATCHED, 0, 0)};
  vc_set_fallback(c, NULL, false);
  vc_tensor *out[WEIGHTS];
  vc_vmap(c, function, options, in, out);
  bool all_agree = agree(c, "vmap", out, loop);

  /* Training would prepare once, and run on each batch. */
  vc_prepared *prepared = vc_prepare(c, function, options, in);
  vc_run_prepared(c, prepared, in, out);
  vc_prepared_free(prepared);
  all_agree = agree(c, "the prepared function", out, loop) && all_agree;

  vc_error error = vc_take_error(c);
  if (error.kind != VC_OK)
    fprintf(stderr, "per_sample_gradients: %s\n", error.message);
  vc_ctx_destroy(c);
  return error.kind != VC_OK ? 2 : !all_agree;
}
