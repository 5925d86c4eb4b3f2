/* Printing and parsing programs that have no mistake. */
#include <stdio.h>
#include <stdlib.h>

#include "tensor/context.h"
#include "trace/text_checks.h"
#include "trace/tracer.h"

static void copy_first(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = vc_clone(c, vc_tensor_arg(call, 0));
}

#define COPYING_OP(text) (&(const vc_op){.schema = (text), .decompose = copy_first})

static const vc_op *const odd_ops[] = {
    COPYING_OP("demo::mix(Tensor x, Tensor? y=None, Tensor? z=None, Tensor?[] items, "
               "bool flag=False, int[] ints=[1], float real=0.0, Scalar scalar=1, "
               "ScalarType? dtype=None, str mode='mean', int? count=3) -> Tensor"),
    COPYING_OP("demo::neg(Tensor x) -> Tensor"),
    COPYING_OP("demo::max(Tensor x) -> Tensor"),
    COPYING_OP("neg(Tensor x) -> Tensor"),
    COPYING_OP("vc::loop(Tensor x) -> Tensor"),
    NULL};

static vc_ctx *with_odd_ops(void **state) {
  vc_register(*state, &(vc_plugin)VC_PLUGIN_TABLE(.ops = odd_ops));
  return *state;
}

static void a_printed_program_prints_as_itself(void **state) {
  assert_round_trip(
      *state,
      "func predict(%x: f32[3], %w: f32[3, 4] positive, %i: i64[2] index(4)) -> (f32[2], i64[]) {\n"
      "  %hidden: f32[4] = matmul(%x, %w)\n"
      "  %0: f32[], %1: i64[] = max.dim(%hidden, dim=0)\n"
      "  %2: f32[2] = const [1.0, -inf]\n"
      "  %3: f32[8] = cat([%hidden, %hidden])\n"
      "  %4: f32[5], %5: f32[3] = split.Tensor(%3, split_size=5)\n"
      "  %6: f64[2] = full(size=[2], fill_value=True, dtype=f64)\n"
      "  %7: f32[2] = gather(%hidden, dim=0, index=%i)\n"
      "  return %7, %1\n"
      "}\n");
}

static void types_layout_and_numbers_are_free_on_input(void **state) {
  assert_prints_as(*state,
                   "version 1 func f(%9:f32[2,3,],)->(f32[2]){%007=vc::add(other=%9,self=%9,\n"
                   "alpha=1,) # it's a \"comment\n"
                   "%1st = sum(%007, [ # here too\n 1], False) add_(%1st, %1st) return %1st}",
                   "func f(%0: f32[2, 3]) -> f32[2] {\n"
                   "  %1: f32[2, 3] = add(%0, %0)\n"
                   "  %1st: f32[2] = sum(%1, dim=[1])\n"
                   "  %2: f32[2] = add_(%1st, %1st)\n"
                   "  return %1st\n"
                   "}\n");
}

static void every_kind_of_argument_round_trips(void **state) {
  assert_round_trip(
      with_odd_ops(state),
      "func f(%x: f32[2], %y: f32[]) -> f32[2] {\n"
      "  %0: f32[2] = demo::mix(%x, items=[])\n"
      "  %1: f32[2] = demo::mix(%x, %y, %x, [None, %y, %0], flag=True, ints=[], real=-0.0)\n"
      "  %2: f32[2] = demo::mix(%x, z=%y, items=[None], ints=[-9223372036854775808, 2])\n"
      "  %3: f32[2] = demo::mix(%x, items=[], real=1e-05, scalar=1.0, dtype=bool, count=None)\n"
      "  %4: f32[2] = demo::mix(%x, items=[], real=nan, scalar=True, mode='')\n"
      "  %5: f32[2] = demo::mix(%x, items=[], scalar=-inf, mode='it\\'s # \"\\\\\\012\\3037')\n"
      "  return %5\n"
      "}\n");
}

static void domains_round_trip(void **state) {
  assert_round_trip(*state, "func f(%a: f64[2, 2] nonzero range(-0.5, 2.0) lower invertible, "
                            "%b: i32[0] index(0) distinct sorted) -> () {\n"
                            "  return\n"
                            "}\n");
}

static void loops_nest(void **state) {
  const char *text =
      "func f(%x: f32[2, 3], %y: f32[3]) -> f32[3, 2] {\n"
      "  %0: f32[3, 2] = loop(size=3, in_dims=[1, 0]) loop(size=2, in_dims=[0, None]) add(%x, %y)\n"
      "  return %0\n"
      "}\n";
  assert_round_trip(*state, text);
  vc_ctx *c = *state;
  vc_program *program = vc_parse_program(c, text, "f");
  vc_tensor *in[] = {counting_tensor(c, VC_F32, VC_INTS(2, 3)),
                     tensor_of(c, VC_F32, VC_INTS(3), VALUES(10, 20, 30))};
  vc_tensor *out;
  vc_run_program(c, program, in, &out);
  vc_program_free(program);
  assert_tensor(c, out, VC_F32, VC_INTS(3, 2), VALUES(10, 13, 21, 24, 32, 35));
}

static void a_plugin_cannot_change_what_a_name_means(void **state) {
  assert_prints_as(with_odd_ops(state),
                   "func f(%x: f32[2]) { %0 = neg(%x) %1 = demo::neg(%x) %2 = ::neg(%x)\n"
                   "%3, %4 = max(%x, 0) %5 = vc::loop(%x) %6 = mix(%x, items=[]) return }",
                   "func f(%x: f32[2]) -> () {\n"
                   "  %0: f32[2] = neg(%x)\n"
                   "  %1: f32[2] = demo::neg(%x)\n"
                   "  %2: f32[2] = ::neg(%x)\n"
                   "  %3: f32[], %4: i64[] = max.dim(%x, dim=0)\n"
                   "  %5: f32[2] = vc::loop(%x)\n"
                   "  %6: f32[2] = demo::mix(%x, items=[])\n"
                   "  return\n"
                   "}\n");
}

static void a_function_is_chosen_by_name(void **state) {
  vc_ctx *c = *state;
  const char *two = "func a() { return } func b() { return }";
  assert_contains(text_of(c, vc_parse_program(c, two, "a")), "func a(");
  assert_contains(text_of(c, vc_parse_program(c, two, "b")), "func b(");
  assert_contains(
      text_of(
          c, vc_parse_program(c, "func a() {return} func main() {return} func z() {return}", NULL)),
      "func main(");
  assert_mistake(c, two, "has no function `main`, so one must be named; it has a, b");
  assert_null(vc_parse_program(c, "func a() { return }", "main"));
  assert_error(c, VC_ERROR_ARGUMENT, "<text> has no function `main`; it has a");
}

static void any_function_name_prints_as_one_that_parses(void **state) {
  vc_tracer tracer;
  vc_tracer_begin(*state, &tracer, "2d::f.x", NULL);
  const char *text = text_of(*state, vc_tracer_end(&tracer, (vc_tensors){NULL, 0}));
  assert_prints_as(*state, text, "func _2d__f_x() -> () {\n  return\n}\n");
}

static void add_captured(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  out[0] = vc_add(c, in[0], user);
}

static void print_a_trace_of_the_lane(vc_ctx *c, vc_tensor *const *in, vc_tensor **out,
                                      void *user) {
  vc_program *program = vc_trace(c, (vc_function){add_captured, 1, 1, in[0]}, in);
  assert_non_null(program);
  assert_string_equal(vc_program_text(c, program), "");
  vc_program_free(program);
  out[0] = in[0];
}

static void a_batched_constant_cannot_be_printed(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = counting_tensor(c, VC_F32, VC_INTS(2, 3));
  vc_tensor *out;
  vc_vmap(c, (vc_function){print_a_trace_of_the_lane, 1, 1, NULL}, (vc_vmap_options){0}, &x, &out);
  assert_error(c, VC_ERROR_ARGUMENT, "its constant f32[3] has no values of its own");
}

static void an_earlier_error_is_passed_along(void **state) {
  vc_ctx *c = *state;
  vc_fail(c, VC_ERROR_DATA, "earlier");
  assert_string_equal(vc_program_text(c, vc_parse_program(c, "nonsense", NULL)), "");
  vc_error error = vc_take_error(c);
  assert_string_equal(error.message, "earlier");
  assert_null(vc_parse_program(c, NULL, NULL));
  assert_error(c, VC_ERROR_ARGUMENT, "is NULL");
}

/* Work that grew with the square of these sizes would take minutes. */
static void long_programs_and_lists_round_trip(void **state) {
  enum { COUNT = SANITIZED ? 5000 : 100000 };
  char *text = NULL;
  size_t length = 0;
  FILE *stream = open_memstream(&text, &length);
  fprintf(stream, "func f(%%v0: f32[1]) -> f32[%d] {\n", COUNT);
  for (int i = 1; i < COUNT; i++)
    fprintf(stream, "  %%v%d: f32[1] = add(%%v%d, %%v%d)\n", i, i - 1, i / 2);
  fprintf(stream, "  %%0: f32[%d] = cat([%%v0", COUNT);
  for (int i = 1; i < COUNT; i++)
    fprintf(stream, ", %%v%d", i);
  fprintf(stream, "])\n  return %%0\n}\n");
  fclose(stream);
  assert_int_equal(strcmp(text_of(*state, vc_parse_program(*state, text, NULL)), text), 0);
  free(text);
}

static void parsing_and_batching_keep_no_handle_for_each_variable(void **state) {
  enum { COUNT = 2000 };
  vc_ctx *c = *state;
  char *text = vc_scratch(c, COUNT, 32);
  vc_writer writer = vc_writer_over(text, (size_t)COUNT * 32);
  vc_put_text(&writer, "func f(%0: f32[1]) {");
  for (int i = 1; i <= COUNT; i++)
    vc_put(&writer, "%%%d = neg(%%%d)", i, i - 1);
  vc_put(&writer, "return %%%d}", COUNT);
  vc_program *lane = vc_parse_program(c, text, NULL);
  assert_contains(text_of(c, vc_apply_passes(c, lane, "vmap(batch_size=2)")), "-> f32[2, 1]");
  vc_program_free(lane);
  int spare = 0;
  for (const vc_tensor *handle = c->spare_handles; handle; handle = handle->inner)
    spare++;
  assert_in_range(spare, 1, 50);
}

static void one_of_many_functions_is_found(void **state) {
  enum { COUNT = SANITIZED ? 1000 : 10000 };
  vc_ctx *c = *state;
  char *text = vc_scratch(c, COUNT, 32);
  for (int i = 0, length = 0; i < COUNT; i++)
    length += snprintf(text + length, 32, "func f%d() { return }\n", i);
  assert_contains(text_of(c, vc_parse_program(c, text, "f777")), "func f777(");
  assert_mistake(c, text, "f10, f11 and 9");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      context_test(a_printed_program_prints_as_itself),
      context_test(types_layout_and_numbers_are_free_on_input),
      context_test(every_kind_of_argument_round_trips),
      context_test(domains_round_trip),
      context_test(loops_nest),
      context_test(a_plugin_cannot_change_what_a_name_means),
      context_test(a_function_is_chosen_by_name),
      context_test(any_function_name_prints_as_one_that_parses),
      context_test(a_batched_constant_cannot_be_printed),
      context_test(an_earlier_error_is_passed_along),
      context_test(long_programs_and_lists_round_trip),
      context_test(parsing_and_batching_keep_no_handle_for_each_variable),
      context_test(one_of_many_functions_is_found),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
