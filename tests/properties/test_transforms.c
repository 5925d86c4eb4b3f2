/* Random functions under random stacks of vmap, jvp and vjp. */
#include <inttypes.h>

#include "base/array.h"
#include "properties/random_function.h"

enum { SEEDS = SANITIZED ? 150 : 1000, MOST_LAYERS = 4, MOST_INPUTS = 2 + MOST_LAYERS };

typedef enum { VMAP, JVP, VJP } transform;

/* A transform of the function below it. A jvp takes one more input, the tangent of `chosen`, and
 * gives the output's; a vjp takes the output's cotangent, and gives the gradient of `chosen`. */
typedef struct {
  transform kind;
  vc_function below;
  int chosen;
  int in_dims[MOST_INPUTS];
  int out_dim;
  int64_t chunk_size;
  const bool *by_loop;
} layer;

typedef struct {
  uint64_t seed;
  bool by_loop; /* each vmap is a loop over slices */
  layer layers[MOST_LAYERS];
  int layer_count;
  vc_function top;
  vc_tensor *in[MOST_INPUTS];
} stack;

static vc_vmap_options options_of(const layer *l) {
  return (vc_vmap_options){
      .in_dims = l->in_dims, .out_dims = &l->out_dim, .chunk_size = l->chunk_size};
}

static vc_tensor *loop_over_lanes(vc_ctx *c, const layer *l, vc_tensor *const *in) {
  vc_tensor *results[3];
  int size = (int)vc_extent(in[l->chosen], l->in_dims[l->chosen]);
  for (int lane = 0; lane < size; lane++) {
    vc_tensor *slices[MOST_INPUTS];
    for (int i = 0; i < l->below.input_count; i++)
      slices[i] = l->in_dims[i] == VC_UNBATCHED ? in[i] : vc_select(c, in[i], l->in_dims[i], lane);
    l->below.run(c, slices, &results[lane], l->below.user);
  }
  return vc_stack(c, (vc_tensors){results, size}, l->out_dim);
}

static void run_layer(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  const layer *l = user;
  vc_tensor *const *extra = &in[l->below.input_count];
  if (l->kind == JVP) {
    vc_tensor *tangents[MOST_INPUTS] = {0};
    tangents[l->chosen] = *extra;
    vc_jvp(c, l->below, in, tangents, NULL, out);
  } else if (l->kind == VJP) {
    vc_pullback *pullback = vc_vjp(c, l->below, in, VC_INTS(l->chosen), NULL);
    vc_pull_back(c, pullback, extra, out);
    vc_pullback_free(pullback);
  } else if (*l->by_loop) {
    out[0] = loop_over_lanes(c, l, in);
  } else {
    vc_vmap(c, l->below, options_of(l), in, out);
  }
}

static vc_tensor *call(vc_ctx *c, vc_function function, vc_tensor *const *in) {
  vc_tensor *result = NULL;
  function.run(c, in, &result, function.user);
  return result;
}

static vc_tensor *draw(vc_ctx *c, vc_random *random, vc_ints shape) {
  return random_tensor(c, VC_F64, shape, vc_random_bits(random));
}

static int draw_position(vc_random *random, const vc_tensor *lane) {
  return (int)vc_random_below(random, vc_rank(lane) + 1);
}

static void batch_inputs(vc_ctx *c, vc_random *random, stack *s, layer *l) {
  int64_t size = 1 + vc_random_below(random, 3);
  l->chunk_size = vc_random_below(random, 3);
  for (int i = 0; i < l->below.input_count; i++) {
    bool is_batched = i == l->chosen || vc_random_below(random, 2);
    l->in_dims[i] = is_batched ? draw_position(random, s->in[i]) : VC_UNBATCHED;
    if (is_batched)
      s->in[i] = draw(c, random, vc_ints_insert(c, vc_shape(s->in[i]), l->in_dims[i], size));
  }
}

static void add_layer(vc_ctx *c, vc_random *random, stack *s, transform kind) {
  vc_tensor *output = call(c, s->top, s->in);
  layer *l = &s->layers[s->layer_count++];
  *l = (layer){.kind = kind, .below = s->top, .by_loop = &s->by_loop};
  int count = l->below.input_count;
  l->chosen = (int)vc_random_below(random, count);
  l->out_dim = draw_position(random, output);
  if (kind == VMAP)
    batch_inputs(c, random, s, l);
  else
    s->in[count++] = draw(c, random, vc_shape(kind == JVP ? s->in[l->chosen] : output));
  s->top = (vc_function){.run = run_layer, .input_count = count, .output_count = 1, .user = l};
}

/* At least one layer is a vmap. */
static void build_stack(vc_ctx *c, stack *s, uint64_t seed) {
  *s = (stack){
      .seed = seed,
      .top = {.run = random_function, .input_count = 2, .output_count = 1, .user = &s->seed}};
  vc_random random = vc_random_stream(seed, 1, 0, 0);
  int64_t extents[3];
  for (int axis = 0; axis < 3; axis++)
    extents[axis] = 1 + vc_random_below(&random, 4);
  for (int i = 0; i < 2; i++) {
    int rank = (int)vc_random_below(&random, 4);
    s->in[i] = draw(c, &random, (vc_ints){extents + 3 - rank, rank});
  }
  int64_t count = 1 + vc_random_below(&random, MOST_LAYERS);
  int64_t surely_vmap = vc_random_below(&random, count);
  for (int i = 0; i < count; i++)
    add_layer(c, &random, s, i == surely_vmap ? VMAP : (transform)vc_random_below(&random, 3));
}

static vc_tensor *by_loops_on_ref(vc_ctx *c, stack *s) {
  s->by_loop = true;
  vc_set_device(c, VC_REF);
  vc_tensor *result = call(c, s->top, s->in);
  vc_set_device(c, VC_CPU);
  s->by_loop = false;
  return result;
}

/* A derivative may cancel to nothing, so the allowance is never relative to less than 1. */
static void require_agreement(vc_ctx *c, const stack *s, vc_tensor *actual, vc_tensor *expected) {
  vc_tensor *scale =
      vc_add_scalar(c, vc_amax(c, vc_abs(c, expected), VC_NO_INTS, false), vc_int(1));
  double error = vc_item(
      c, vc_div(c, vc_amax(c, vc_abs(c, vc_sub(c, actual, expected)), VC_NO_INTS, false), scale));
  if (vc_failed(c) || !vc_ints_equal(vc_shape(actual), vc_shape(expected)) || !(error < 1e-12))
    fail_msg("seed %" PRIu64 ": off by %g. %s", s->seed, error, vc_take_error(c).message);
}

static void for_each_seed(vc_ctx *c, void (*check)(vc_ctx *c, stack *s)) {
  for (uint64_t seed = 1; seed <= SEEDS; seed++) {
    stack s;
    vc_scope_begin(c);
    build_stack(c, &s, seed);
    check(c, &s);
    vc_scope_end(c);
  }
}

static void check_against_loops(vc_ctx *c, stack *s) {
  vc_tensor *expected = by_loops_on_ref(c, s);
  require_agreement(c, s, call(c, s->top, s->in), expected);
  const layer *top = &s->layers[s->layer_count - 1];
  if (top->kind != VMAP)
    return;
  vc_prepared *prepared = vc_prepare(c, top->below, options_of(top), s->in);
  vc_tensor *result = NULL;
  vc_run_prepared(c, prepared, s->in, &result);
  vc_prepared_free(prepared);
  require_agreement(c, s, result, expected);
}

static void any_stack_agrees_with_loops_on_ref(void **state) {
  for_each_seed(*state, check_against_loops);
}

static void check_text(vc_ctx *c, stack *s) {
  vc_program *traced = vc_trace(c, s->top, s->in);
  const char *text = vc_program_text(c, traced);
  vc_program *parsed = vc_parse_program(c, text, NULL);
  require_agreement(c, s, call(c, vc_program_function(parsed), s->in), call(c, s->top, s->in));
  assert_string_equal(vc_program_text(c, parsed), text);
  vc_program_free(parsed);
  vc_program_free(traced);
}

static void printing_then_parsing_is_the_identity(void **state) {
  for_each_seed(*state, check_text);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      context_test(any_stack_agrees_with_loops_on_ref),
      context_test(printing_then_parsing_is_the_identity),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
