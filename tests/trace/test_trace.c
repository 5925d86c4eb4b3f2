/* Tracing, alone and with vmap, and running what it records. */
#include "support/ops.h"
#include "tensor/context.h"
#include "trace/pipeline.h"

static const vc_op ruleless_op = DOUBLING("test::ruleless(Tensor x) -> Tensor");

static void layer(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  out[0] = vc_tanh(c, vc_matmul(c, in[0], in[1]));
}

static const char *name_at(const vc_program *program, int index) {
  const vc_entry *entry = program->instructions[index].entry;
  return entry ? entry->signature.name : "const";
}

static vc_tensor *run_on(vc_ctx *c, const vc_program *program, vc_tensors in) {
  vc_tensor *result = NULL;
  vc_run_program(c, program, in.items, &result);
  return result;
}

static void a_program_does_on_fresh_inputs_what_the_function_does(void **state) {
  vc_ctx *c = *state;
  vc_tensor *examples[] = {vc_empty(c, VC_F32, VC_INTS(3)), vc_empty(c, VC_F32, VC_INTS(3, 2))};
  vc_program *program = vc_trace(c, (vc_function){layer, 2, 1, NULL}, examples);
  assert_int_equal(program->instruction_count, 2);
  assert_string_equal(name_at(program, 0), "vc::matmul");
  assert_true(vc_validate_program(c, program));
  vc_tensor *x = random_tensor(c, VC_F32, VC_INTS(3), 1);
  vc_tensor *w = random_tensor(c, VC_F32, VC_INTS(3, 2), 2);
  assert_close(c, run_on(c, program, VC_TENSORS(x, w)), vc_tanh(c, vc_matmul(c, x, w)), 0);
  run_on(c, program, VC_TENSORS(w, w));
  assert_error(c, VC_ERROR_ARGUMENT, "input 0 of `main` is f32[3, 2], but the parameter is f32[3]");
  vc_program_free(program);
}

static void trace_and_run(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *function) {
  vc_program *program = vc_trace(c, *(vc_function *)function, in);
  vc_run_program(c, program, in, out);
  vc_program_free(program);
}

static void map_first(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *function) {
  vc_vmap(c, *(vc_function *)function, (vc_vmap_options){.in_dims = VC_DIMS(0, VC_UNBATCHED)}, in,
          out);
}

static void tracing_and_vmap_compose_in_either_order(void **state) {
  vc_ctx *c = *state;
  vc_tensor *in[] = {random_tensor(c, VC_F32, VC_INTS(4, 3), 1),
                     random_tensor(c, VC_F32, VC_INTS(3, 2), 2)};
  vc_function plain = {layer, 2, 1, NULL};
  vc_tensor *expected, *result;
  layer(c, in, &expected, NULL);
  trace_and_run(c, in, &result, &(vc_function){map_first, 2, 1, &plain});
  assert_close(c, result, expected, 8);
  map_first(c, in, &result, &(vc_function){trace_and_run, 2, 1, &plain});
  assert_close(c, result, expected, 8);
  trace_and_run(c, in, &result, &(vc_function){trace_and_run, 2, 1, &plain});
  assert_close(c, result, expected, 0);
}

static void add_captured(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *captured) {
  out[0] = vc_add(c, vc_add(c, in[0], captured), captured);
}

static void capture_lane(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  trace_and_run(c, &in[1], out, &(vc_function){add_captured, 1, 1, in[0]});
}

static void a_lane_of_an_outer_vmap_can_be_a_constant(void **state) {
  vc_ctx *c = *state;
  vc_tensor *in[] = {vc_arange(c, 3, VC_F32), vc_constant(c, VC_F32, vc_int(10))};
  vc_tensor *result;
  map_first(c, in, &result, &(vc_function){capture_lane, 2, 1, NULL});
  assert_tensor(c, result, VC_F32, VC_INTS(3), VALUES(10, 12, 14));
}

static void a_constant_is_recorded_once_and_outlasts_its_scope(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = vc_arange(c, 2, VC_F32);
  vc_scope_begin(c);
  vc_program *program =
      vc_trace(c, (vc_function){add_captured, 1, 1, vc_constant(c, VC_F32, vc_int(5))}, &x);
  vc_scope_end(c);
  assert_int_equal(program->instruction_count, 3);
  assert_string_equal(name_at(program, 0), "const");
  assert_tensor(c, run_on(c, program, VC_TENSORS(x)), VC_F32, VC_INTS(2), VALUES(10, 11));
  vc_program_free(program);
}

static void give_captured(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *captured) {
  out[0] = captured;
}

static void writing_to_a_result_leaves_the_constants_alone(void **state) {
  vc_ctx *c = *state;
  vc_program *program =
      vc_trace(c, (vc_function){give_captured, 0, 1, vc_arange(c, 2, VC_F32)}, NULL);
  vc_add_(c, run_on(c, program, (vc_tensors){0}), vc_constant(c, VC_F32, vc_int(7)));
  assert_tensor(c, run_on(c, program, (vc_tensors){0}), VC_F32, VC_INTS(2), VALUES(0, 1));
  vc_program_free(program);
}

static void accumulate(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *destination) {
  out[0] = destination ? destination : vc_full(c, VC_INTS(2), vc_int(1), VC_F32);
  vc_add_(c, vc_select(c, out[0], 0, 1), in[0]);
}

static void ops_without_tensors_are_recorded_and_so_fresh_in_each_run(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = vc_constant(c, VC_F32, vc_int(3));
  vc_program *program = vc_trace(c, (vc_function){accumulate, 1, 1, NULL}, &x);
  assert_string_equal(name_at(program, 0), "vc::full");
  assert_true(vc_touches_mutated(program, &program->instructions[0]));
  assert_false(vc_is_mutated(program, 0));
  for (int run = 0; run < 2; run++)
    assert_tensor(c, run_on(c, program, VC_TENSORS(x)), VC_F32, VC_INTS(2), VALUES(1, 4));
  vc_program_free(program);
  assert_null(vc_trace(c, (vc_function){accumulate, 1, 1, vc_arange(c, 2, VC_F32)}, &x));
  assert_error(c, VC_ERROR_UNBATCHABLE, "`self` is a constant");
}

static void look_at_value(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  out[0] = vc_item(c, in[0]) > 0 ? in[0] : vc_neg(c, in[0]);
}

static void leak(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *place) {
  out[0] = *(vc_tensor **)place = vc_neg(c, in[0]);
}

static void what_needs_values_is_refused(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = vc_arange(c, 1, VC_F32);
  assert_null(vc_trace(c, (vc_function){look_at_value, 1, 1, NULL}, &x));
  assert_error(c, VC_ERROR_UNBATCHABLE, "cannot be read while it is traced");
  assert_null(vc_trace(c, (vc_function){run_op, 1, 1, (void *)vc_find_op(c, "nonzero")}, &x));
  assert_error(c, VC_ERROR_UNBATCHABLE, "vc::nonzero(self: f32[1]): it cannot be traced");
  vc_tensor *escaped;
  vc_program_free(vc_trace(c, (vc_function){leak, 1, 1, &escaped}, &x));
  vc_neg(c, escaped);
  assert_error(c, VC_ERROR_ARGUMENT, "after the vmap or trace that it belongs to has ended");
}

static void map_ruleless(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  out[0] = vmap_op(c, &ruleless_op, in[0]);
}

static void map_twice(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  vc_vmap(c, (vc_function){map_ruleless, 1, 1, NULL}, (vc_vmap_options){.in_dims = VC_DIMS(1)}, in,
          out);
}

static void the_fallback_is_one_instruction_at_any_depth(void **state) {
  vc_ctx *c = *state;
  register_ops(c, &ruleless_op);
  vc_tensor *x = counting_tensor(c, VC_I32, VC_INTS(2, 3));
  vc_program *program = vc_trace(c, (vc_function){map_twice, 1, 1, NULL}, &x);
  assert_int_equal(program->instruction_count, 1);
  vc_loops loops = program->instructions[0].loops;
  assert_int_equal(loops.depth, 2);
  assert_true(loops.axes[0].size == 3 && loops.axes[0].in_dims[0] == 1);
  assert_true(loops.axes[1].size == 2 && loops.axes[1].in_dims[0] == 0);
  assert_true(vc_validate_program(c, program));
  assert_tensor(c, run_on(c, program, VC_TENSORS(x)), VC_I32, VC_INTS(3, 2),
                VALUES(0, 6, 2, 8, 4, 10));
  vc_program_free(program);
}

static void map_in_chunks(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  vc_vmap(c, (vc_function){run_op, 1, 1, (void *)vc_find_op(c, "neg")},
          (vc_vmap_options){.chunk_size = 2}, in, out);
}

static void chunks_are_joined_without_writes(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = vc_arange(c, 3, VC_F32);
  vc_program *program = vc_trace(c, (vc_function){map_in_chunks, 1, 1, NULL}, &x);
  assert_string_equal(name_at(program, program->instruction_count - 1), "vc::cat");
  assert_tensor(c, run_on(c, program, VC_TENSORS(x)), VC_F32, VC_INTS(3), VALUES(0, -1, -2));
  vc_program_free(program);
}

static void long_chain(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  out[0] = in[0];
  for (int i = 0; i < 50; i++)
    out[0] = vc_neg(c, out[0]);
  out[0] = apply_to(c, user, out[0]);
}

static void report_live_bytes(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_copy_(c, out[0], vc_constant(c, VC_F32, vc_int((int64_t)c->buffers.live_bytes)));
}

static void a_value_is_freed_after_its_last_use(void **state) {
  static const vc_op gauge = {.schema = "test::gauge(Tensor x) -> Tensor",
                              .infer = vc_infer_like_first,
                              .kernel = report_live_bytes};
  vc_ctx *c = *state;
  register_ops(c, &gauge);
  vc_tensor *x = vc_arange(c, 10000, VC_F32);
  vc_program *program = vc_trace(c, (vc_function){long_chain, 1, 1, (void *)&gauge}, &x);
  assert_true(vc_read(vc_array_of(c, run_on(c, program, VC_TENSORS(x))), 0) < 4 * 40000);
  vc_program_free(program);
}

static void validation_finds_a_wrong_type_and_a_use_before_definition(void **state) {
  vc_ctx *c = *state;
  vc_tensor *examples[] = {vc_empty(c, VC_F32, VC_INTS(3)), vc_empty(c, VC_F32, VC_INTS(3, 2))};
  vc_program *program = vc_trace(c, (vc_function){layer, 2, 1, NULL}, examples);
  program->variables[3].dtype = VC_F64;
  assert_false(vc_validate_program(c, program));
  assert_error(c, VC_ERROR_BAD_RULE, "result 0 of vc::tanh should be f32[2]");
  program->instructions[1].operands = (const int[]){3};
  assert_false(vc_validate_program(c, program));
  assert_error(c, VC_ERROR_BAD_RULE, "where it is not defined");
  vc_program_free(program);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      context_test(a_program_does_on_fresh_inputs_what_the_function_does),
      context_test(tracing_and_vmap_compose_in_either_order),
      context_test(a_lane_of_an_outer_vmap_can_be_a_constant),
      context_test(a_constant_is_recorded_once_and_outlasts_its_scope),
      context_test(writing_to_a_result_leaves_the_constants_alone),
      context_test(ops_without_tensors_are_recorded_and_so_fresh_in_each_run),
      context_test(what_needs_values_is_refused),
      context_test(the_fallback_is_one_instruction_at_any_depth),
      context_test(chunks_are_joined_without_writes),
      context_test(a_value_is_freed_after_its_last_use),
      context_test(validation_finds_a_wrong_type_and_a_use_before_definition),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
