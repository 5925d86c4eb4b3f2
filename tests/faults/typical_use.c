#include "typical_use.h"

#include <string.h>

/* Enough for a prepared function to have several tiles. */
enum { FEW_LANES = 3, MANY_LANES = 2048, WIDTH = 64 };

static const char source[] = "func scores(%x: f32[64], %w: f32[64, 64]) -> f32[64] {\n"
                             "  %bias: f32[1] = const [0.5]\n"
                             "  %product = matmul(%w, %x)\n"
                             "  %shifted = add(%product, %bias)\n"
                             "  %active = tanh(%shifted)\n"
                             "  %unused = exp(%active)\n"
                             "  %weights = softmax(%active, dim=0)\n"
                             "  return %weights\n"
                             "}\n";

static vc_tensor *wave(vc_ctx *c, vc_ints shape) {
  vc_tensor *tensor = vc_empty(c, VC_F32, shape);
  const vc_array *array = vc_array_of(c, tensor);
  for (int64_t i = 0, count = vc_array_count(array); i < count; i++)
    ((float *)array->data)[i] = (float)(i % 17 - 8) / 16;
  return tensor;
}

static double digest(vc_ctx *c, vc_tensor *tensor) {
  return vc_item(c, vc_sum(c, vc_mul(c, tensor, tensor), VC_NO_INTS, false));
}

static vc_tensor *apply(vc_ctx *c, const char *op, vc_tensor *x) {
  return vc_apply(c, vc_find_op(c, op), VC_ARGS(vc_operand(x)));
}

static void loss(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  vc_tensor *steps = apply(c, "demo::diff", vc_tanh(c, vc_matmul(c, in[1], in[0])));
  out[0] = vc_sum(c, vc_mul(c, steps, steps), VC_NO_INTS, false);
}

/* demo::diff has a rule, and demo::total goes through the fallback. */
static void total_gradient(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  vc_tensor *gradient;
  vc_grad(c, (vc_function){loss, 2, 1, NULL}, in, VC_INTS(1), NULL, &gradient);
  out[0] = apply(c, "demo::total", gradient);
}

static double trace_and_batch(vc_ctx *c, vc_vmap_options options, vc_tensor *weights) {
  vc_function function = {total_gradient, 2, 1, NULL};
  vc_tensor *lane[] = {wave(c, VC_INTS(WIDTH)), weights};
  vc_tensor *batch[] = {wave(c, VC_INTS(FEW_LANES, WIDTH)), weights};
  vc_tensor *direct = NULL, *traced = NULL;
  vc_vmap(c, function, options, batch, &direct);
  vc_program *program = vc_trace(c, function, lane);
  options.chunk_size = 2;
  vc_vmap(c, vc_program_function(program), options, batch, &traced);
  vc_program_free(program);
  return digest(c, direct) + digest(c, traced);
}

static double transform(vc_ctx *c, const vc_program *program) {
  vc_program *batched =
      vc_apply_passes(c, program, "vmap(in_dims=[0, None], batch_size=8), cse, dce");
  size_t length = strlen(vc_program_text(c, batched));
  vc_program_free(batched);
  return (double)length;
}

static vc_tensor *run_in_tiles(vc_ctx *c, const vc_program *program, vc_vmap_options options,
                               vc_tensor *weights) {
  vc_tensor *batch[] = {wave(c, VC_INTS(MANY_LANES, WIDTH)), weights};
  vc_tensor *result = NULL;
  vc_prepared *prepared = vc_prepare(c, vc_program_function(program), options, batch);
  vc_run_prepared(c, prepared, batch, &result);
  vc_prepared_free(prepared);
  return result;
}

double use_the_library(vc_ctx *c, const char *plugin_path, const char *npy_path) {
  vc_vmap_options options = {.in_dims = VC_DIMS(0, VC_UNBATCHED)};
  vc_load_plugin(c, plugin_path);
  vc_tensor *weights = wave(c, VC_INTS(WIDTH, WIDTH));
  double total = trace_and_batch(c, options, weights);
  vc_program *program = vc_parse_program(c, source, NULL);
  total += transform(c, program);
  vc_save_npy(c, npy_path, run_in_tiles(c, program, options, weights));
  vc_program_free(program);
  return total + digest(c, vc_load_npy(c, npy_path));
}
