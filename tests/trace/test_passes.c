/* That the passes keep a program's meaning. tests/programs/ pins the forms that they give. */
#include <string.h>

#include "support/ops.h"
#include "trace/interpreter.h"
#include "trace/pass.h"

enum { INPUTS = 2, OUTPUTS = 4, STEPS = 40, BATCH = 5 };

/* A function of random ops, which are the same each time that it runs from the same seed. Every
 * value has 12 elements, in some shape. */
typedef struct {
  uint64_t state;
  bool writes;
} recipe;

static int pick(recipe *r, int count) {
  r->state = r->state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
  return (int)((r->state >> 33) % (uint64_t)count);
}

static int64_t any_axis(recipe *r, int rank) { return pick(r, 2 * rank) - rank; }

static vc_tensor *rotate_axes(vc_ctx *c, vc_tensor *x, int by) {
  int64_t axes[VC_MAX_RANK];
  for (int i = 0; i < vc_rank(x); i++)
    axes[i] = (i + by) % vc_rank(x) - (i % 2 ? vc_rank(x) : 0);
  return vc_permute(c, x, (vc_ints){axes, vc_rank(x)});
}

static vc_tensor *random_view(vc_ctx *c, recipe *r, vc_tensor *x) {
  const vc_ints shapes[] = {VC_INTS(12), VC_INTS(3, 4), VC_INTS(2, 3, 2), VC_INTS(2, 1, -1)};
  int rank = vc_rank(x);
  int64_t a = any_axis(r, rank), b = any_axis(r, rank);
  switch (pick(r, 7)) {
  case 0:
    return vc_transpose(c, x, a, b);
  case 1:
    return vc_movedim(c, x, a, b);
  case 2:
    return rotate_axes(c, x, pick(r, rank));
  case 3:
    return rank < 5 ? vc_unsqueeze(c, x, a) : x;
  case 4:
    return vc_squeeze(c, x, a);
  case 5:
    return vc_expand(c, x, vc_shape(x));
  default:
    return vc_reshape(c, x, shapes[pick(r, 4)]);
  }
}

static vc_tensor *random_op(vc_ctx *c, recipe *r, vc_tensor *x, vc_tensor *y) {
  switch (pick(r, 12)) {
  case 0:
    return vc_neg(c, x);
  case 1:
    return vc_mul_scalar(c, x, vc_real(pick(r, 2) ? 0.5 : 2));
  case 2:
    return vc_add(c, x, vc_reshape(c, y, vc_shape(x)));
  case 3:
    return vc_sub(c, x, vc_mean(c, y, VC_NO_INTS, false));
  case 4:
    return r->writes ? vc_add_(c, x, vc_constant(c, VC_F64, vc_int(pick(r, 2) + 1))) : x;
  case 5:
    return vc_add(c, x, vc_constant(c, VC_F64, vc_int(pick(r, 2))));
  default:
    return random_view(c, r, x);
  }
}

static void cook(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  recipe r = *(const recipe *)user;
  vc_tensor *made[STEPS] = {in[0], in[1]};
  for (int i = INPUTS; i < STEPS; i++) {
    vc_tensor *x = made[pick(&r, 2) ? i - 1 : pick(&r, i)];
    vc_tensor *y = made[pick(&r, i)];
    recipe before = r;
    made[i] = random_op(c, &r, x, y);
    if (i + 1 < STEPS && pick(&r, 4) == 0)
      made[++i] = random_op(c, &before, x, y);
  }
  for (int i = 0; i < OUTPUTS; i++)
    out[i] = made[STEPS - 1 - pick(&r, STEPS / 2)];
}

typedef struct {
  vc_tensor *in[INPUTS];
  vc_tensor *out[OUTPUTS];
} outcome;

static outcome fresh_inputs(vc_ctx *c, vc_ints shape, bool aliased) {
  vc_tensor *first = random_tensor(c, VC_F64, shape, 1);
  return (outcome){.in = {first, aliased ? first : random_tensor(c, VC_F64, shape, 2)}};
}

static void assert_same_outcome(vc_ctx *c, const outcome *actual, const outcome *expected) {
  for (int i = 0; i < OUTPUTS; i++)
    assert_close(c, actual->out[i], expected->out[i], 256);
  for (int i = 0; i < INPUTS; i++)
    assert_close(c, actual->in[i], expected->in[i], 0);
}

static bool writes_to_inputs(const vc_program *program) { return vc_is_mutated(program, 0); }

/* Gives how many instructions the pipeline removed. */
static int check_pipeline(vc_ctx *c, recipe r, const char *pipeline, bool aliased) {
  outcome expected = fresh_inputs(c, VC_INTS(3, 4), aliased);
  outcome actual = fresh_inputs(c, VC_INTS(3, 4), aliased);
  vc_program *program = vc_trace(c, (vc_function){cook, INPUTS, OUTPUTS, &r}, actual.in);
  vc_program *passed = vc_apply_passes(c, program, pipeline);
  cook(c, expected.in, expected.out, &r);
  vc_run_program(c, passed, actual.in, actual.out);
  assert_same_outcome(c, &actual, &expected);
  for (int i = 0; writes_to_inputs(program) && i < INPUTS * OUTPUTS; i++)
    assert_int_equal(vc_shares_storage(actual.out[i / INPUTS], actual.in[i % INPUTS]),
                     vc_shares_storage(expected.out[i / INPUTS], expected.in[i % INPUTS]));
  int removed = program->instruction_count - passed->instruction_count;
  vc_program_free(passed);
  vc_program_free(program);
  return removed;
}

static void every_pass_keeps_the_meaning_of_random_programs(void **state) {
  static const char *const pipelines[] = {"dce", "cse", "simplify", "decompose",
                                          "decompose, simplify, cse, simplify, dce"};
  for (size_t i = 0; i < sizeof pipelines / sizeof *pipelines; i++) {
    int changed = 0;
    for (int seed = 0; seed < 150; seed++) {
      vc_scope_begin(*state);
      changed += check_pipeline(*state, (recipe){seed, seed % 3}, pipelines[i], seed % 5 == 0) != 0;
      vc_scope_end(*state);
    }
    assert_true(changed > 50);
  }
}

static void the_vmap_pass_equals_vmap_on_random_programs(void **state) {
  vc_ctx *c = *state;
  vc_vmap_options dims = {.in_dims = VC_DIMS(1, 1), .out_dims = VC_DIMS(0, -1, 1, 0)};
  for (int seed = 0; seed < 150; seed++) {
    vc_scope_begin(c);
    vc_function function = {cook, INPUTS, OUTPUTS, &(recipe){seed, seed % 2}};
    vc_program *program = vc_trace(c, function, fresh_inputs(c, VC_INTS(3, 4), false).in);
    vc_program *batched = vc_apply_passes(
        c, program, "vmap(in_dims=-2, out_dims=[0, -1, 1, 0], batch_size=5), simplify, cse");
    outcome expected = fresh_inputs(c, VC_INTS(3, BATCH, 4), false);
    outcome actual = fresh_inputs(c, VC_INTS(3, BATCH, 4), false);
    vc_vmap(c, function, dims, expected.in, expected.out);
    vc_run_program(c, batched, actual.in, actual.out);
    assert_same_outcome(c, &actual, &expected);
    vc_program_free(batched);
    vc_program_free(program);
    vc_scope_end(c);
  }
}

static const char *after(vc_ctx *c, const char *text, const char *pipeline) {
  vc_program *program = vc_parse_program(c, text, NULL);
  vc_program *passed = vc_apply_passes(c, program, pipeline);
  const char *result = vc_program_text(c, passed);
  vc_program_free(passed);
  vc_program_free(program);
  return result;
}

static const char negation[] = "func f(%x: f32[3]) { %y = neg(%x) return %y }";

static void a_mistake_in_a_pipeline_has_its_column_and_the_nearest_name(void **state) {
  static const char *const mistakes[][2] = {
      {"dce, simplfy", "column 6: unknown pass 'simplfy'; nearest: simplify"},
      {"vmap(batchsize=2)", "column 6: unknown option 'batchsize'; nearest: batch_size"},
      {"dce, vmap", "column 6: vmap needs the option `batch_size`"},
      {"vmap(batch_size=-1)", "column 17: `batch_size` takes a whole number from 0, not -1"},
      {"vmap(batch_size=1, batch_size=1)", "column 20: `batch_size` is given twice"},
      {"vmap(in_dims=[0, [1]])", "column 14: `in_dims` takes an axis or None"},
      {"vmap(in_dims=4294967296)", "column 14: `in_dims` takes an axis or None"},
      {"vmap(fallback=0)", "`fallback` takes True or False, not 0"},
      {"vmap(4)", "column 6: expected the name of the option, found '4'"},
      {"vmap(batch_size=2", "column 18: expected ',' or ')', found the end"},
      {"decompose(ops=['maen'])", "column 16: unknown op 'maen'; nearest: vc::mean"},
      {"dce(all=True)", "column 5: dce has no options"},
      {"dce cse", "column 5: expected ',' before the next pass"},
      {"dce,,cse", "column 5: expected the name of the pass"},
      {"vmap(in_dims=7, batch_size=2), nothing", "unknown pass 'nothing'"},
  };
  for (size_t i = 0; i < sizeof mistakes / sizeof *mistakes; i++) {
    after(*state, negation, mistakes[i][0]);
    assert_error(*state, VC_ERROR_ARGUMENT, mistakes[i][1]);
  }
}

static void options_that_do_not_fit_the_program_fail_their_pass(void **state) {
  static const char *const mistakes[][2] = {
      {"vmap(in_dims=[0, 0], batch_size=2)",
       "the pass vmap failed on `f`: `in_dims` is a list of 2, but the function has 1 parameter"},
      {"vmap(out_dims=[], batch_size=2)", "the function has 1 result"},
      {"vmap(in_dims=-3, batch_size=2)", "in-dim -3 is out of range for input 0"},
      {"vmap(in_dims=None, batch_size=2)", "nothing is batched"},
      {"vmap(out_dims=None, batch_size=2)", "needs an out-dim"},
      {"vmap(batch_size=9223372036854775807)", "the pass vmap failed"},
      {"decompose(ops=['neg'])", "vc::neg has no decomposition"},
  };
  for (size_t i = 0; i < sizeof mistakes / sizeof *mistakes; i++) {
    after(*state, negation, mistakes[i][0]);
    assert_error(*state, VC_ERROR_ARGUMENT, mistakes[i][1]);
  }
}

static void an_empty_pipeline_copies_the_program(void **state) {
  assert_contains(after(*state, negation, " "), "%y: f32[3] = neg(%x)");
}

static void call_self_twice(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = apply_to(c, vc_call_op(call), apply_to(c, vc_call_op(call), vc_tensor_arg(call, 0)));
}

static void return_argument(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = vc_tensor_arg(call, 0);
}

static void take_mean(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = vc_mean(c, vc_tensor_arg(call, 0), VC_NO_INTS, false);
}

static void register_decomposing_ops(vc_ctx *c) {
  static const vc_op endless =
      DOUBLING("t::endless(Tensor x) -> Tensor", .decompose = call_self_twice);
  static const vc_op same = DOUBLING("t::same(Tensor x) -> Tensor", .decompose = return_argument);
  static const vc_op middle = {.schema = "t::middle(Tensor x) -> Tensor", .decompose = take_mean};
  register_ops(c, &endless, &same, &middle);
}

static void an_op_that_decomposes_into_itself_is_expanded_once(void **state) {
  register_decomposing_ops(*state);
  assert_contains(after(*state, "func f(%x: f32[3]) { %y = endless(%x) return %y }", "decompose"),
                  "{\n  %0: f32[3] = t::endless(%x)\n  %y: f32[3] = t::endless(%0)\n  return");
}

static void decomposing_goes_on_through_the_chosen_ops_only(void **state) {
  register_decomposing_ops(*state);
  const char *text = "func f(%x: f32[3]) { %y = middle(%x) return %y }";
  assert_contains(after(*state, text, "decompose"), "= sum(%x");
  assert_contains(after(*state, text, "decompose(ops=['middle'])"), "= mean(%x");
  assert_contains(after(*state, text, "decompose(ops=['mean'])"), "= t::middle(%x");
}

static void a_decomposition_cannot_make_a_new_result_an_alias(void **state) {
  register_decomposing_ops(*state);
  assert_contains(after(*state, "func f(%x: f32[3]) { %y = same(%x) return %y }", "decompose"),
                  "%y: f32[3] = clone(%x)");
}

static vc_program *misstate_a_type(vc_ctx *c, const vc_program *program,
                                   const vc_literal *const *options) {
  vc_program *copy = vc_rewrite(c, program, vc_execute, NULL);
  copy->variables[copy->variable_count - 1].dtype = VC_I8;
  return copy;
}

static void what_a_registered_pass_makes_is_validated(void **state) {
  static const vc_pass spoil = {.name = "spoil", .run = misstate_a_type};
  vc_register_passes(*state, (const vc_pass *const[]){&spoil, NULL});
  after(*state, negation, "spoil, dce");
  assert_error(*state, VC_ERROR_BAD_RULE, "the pass spoil made an invalid program of `f`");
}

static void a_long_chain(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  out[0] = in[0];
  for (int i = 0; i < 10000; i++)
    out[0] = vc_transpose(c, out[0], 0, 1);
}

static void a_chain_of_any_length_cancels_in_one_run(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = counting_tensor(c, VC_F32, VC_INTS(2, 3));
  vc_program *program = vc_trace(c, (vc_function){a_long_chain, 1, 1, NULL}, &x);
  vc_program *passed = vc_apply_passes(c, program, "cse, dce, simplify");
  assert_int_equal(passed->instruction_count, 0);
  vc_program_free(passed);
  vc_program_free(program);
}

static void the_search_for_a_derivatives_name_is_bounded(void **state) {
  vc_ctx *c = *state;
  char text[1000];
  vc_writer writer = VC_WRITER(text);
  vc_put_text(&writer, "func f(%x: f32[]) { return %x");
  for (int results = 1; results < 100; results++)
    vc_put_text(&writer, ", %x");
  vc_put_text(&writer, " }");
  vc_program *program = vc_parse_program(c, text, NULL);
  vc_program *passed = vc_apply_passes(c, program, "vjp");
  assert_contains(vc_program_text(c, passed), "%d99_x: f32[], %0: f32[])");
  vc_program_free(passed);
  vc_program_free(program);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      context_test(every_pass_keeps_the_meaning_of_random_programs),
      context_test(the_vmap_pass_equals_vmap_on_random_programs),
      context_test(a_mistake_in_a_pipeline_has_its_column_and_the_nearest_name),
      context_test(options_that_do_not_fit_the_program_fail_their_pass),
      context_test(an_empty_pipeline_copies_the_program),
      context_test(an_op_that_decomposes_into_itself_is_expanded_once),
      context_test(decomposing_goes_on_through_the_chosen_ops_only),
      context_test(a_decomposition_cannot_make_a_new_result_an_alias),
      context_test(what_a_registered_pass_makes_is_validated),
      context_test(a_chain_of_any_length_cancels_in_one_run),
      context_test(the_search_for_a_derivatives_name_is_bounded),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
