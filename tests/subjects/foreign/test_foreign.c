/* Other libraries' ops, checked through subject.h and verify.h. */
#include <signal.h>
#include <string.h>

#include "base/array.h"
#include "support/command.h"
#include "support/folder.h"

static const vc_verify_options quick = {.profile = "quick"};

static void add(vc_ctx *c, const vc_foreign_op *op) {
  vc_register(c, &(vc_plugin)VC_PLUGIN_TABLE(.foreign_ops = VC_FOREIGN_OPS(op)));
}

/* What one level of vmap makes of a function that returns an input as it is. */
static void return_input(vc_foreign_call *call, int input, int result) {
  vc_array view = *vc_foreign_input(call, input);
  if (vc_foreign_level_count(call) > 0) {
    int from = vc_foreign_in_dim(call, 0, input);
    int to = vc_foreign_out_dim(call, 0, result);
    if (from == VC_UNBATCHED)
      vc_array_insert_axis(&view, from = 0, vc_foreign_batch_size(call, 0), 0);
    vc_array_move_axis(&view, from + (from < 0) * view.rank, to + (to < 0) * view.rank);
  }
  vc_foreign_return(call, &view);
}

static void identity(vc_foreign_call *call) { return_input(call, 0, 0); }

#define IDENTITY(...)                                                                              \
  {                                                                                                \
    .schema = "other::identity(Tensor(a) x) -> Tensor(a)", .samples = VC_SAMPLES("[2, 3]"),        \
    .skip = "nesting", __VA_ARGS__                                                                 \
  }

static void a_report_gives_counts_text_and_json(void **state) {
  vc_ctx *c = *state;
  vc_load_plugin(c, TINY_PLUGIN);
  const vc_report *report = vc_verify(c, "add", &quick);
  assert_true(vc_report_ok(report));
  assert_true(vc_report_count(report, VC_REPORT_CASES) > 20);
  assert_int_equal(vc_report_count(report, VC_REPORT_PASSED),
                   vc_report_count(report, VC_REPORT_CASES));
  assert_null(vc_report_failure_id(report, 0));
  assert_contains(vc_report_text(report), "PASSED");
  assert_contains(vc_report_json(report), "\"failed\": 0");
}

static void a_failure_is_the_same_in_workers_and_replays(void **state) {
  vc_ctx *c = *state;
  vc_load_plugin(c, TINY_PLUGIN);
  const vc_report *here = vc_verify(c, "cumsum", NULL);
  const vc_report *forked = vc_verify(c, "cumsum", &(vc_verify_options){.workers = 2});
  assert_false(vc_report_ok(here));
  assert_int_equal(vc_report_count(here, VC_REPORT_FAILED),
                   vc_report_count(forked, VC_REPORT_FAILED));
  const char *id = vc_report_failure_id(here, 0);
  assert_string_equal(id, vc_report_failure_id(forked, 0));
  assert_contains(vc_report_text(here), id);
  const vc_report *again = vc_replay(c, id);
  assert_int_equal(vc_report_count(again, VC_REPORT_FAILED), 1);
  assert_contains(vc_report_text(again), "FAIL tiny::cumsum");
  assert_true(vc_report_ok(vc_replay(c, "tiny::cumsum/f64/s0/in=0/b=2")));
}

static void crashing(vc_foreign_call *call) {
  if (vc_foreign_level_count(call) > 0)
    raise(SIGKILL);
  identity(call);
}

static void a_crash_in_a_worker_is_a_failure(void **state) {
  const vc_foreign_op op = IDENTITY(.run = crashing, .dtypes = VC_DTYPE_BIT(VC_F32));
  add(*state, &op);
  const vc_report *report =
      vc_verify(*state, NULL, &(vc_verify_options){.profile = "quick", .workers = 1});
  assert_contains(vc_report_text(report), "killed by signal 9");
}

static void any_dtype_and_all_axes_but_those_skipped_are_tried(void **state) {
  const vc_foreign_op op = {.schema = "other::first(Tensor(a) x, Tensor mask) -> Tensor(a)",
                            .samples = VC_SAMPLES("[2], u8[2]", "c64: [], u8[]"),
                            .run = identity,
                            .dtypes = VC_DTYPE_BIT(VC_BF16) | VC_DTYPE_BIT(VC_C64),
                            .skip = "nesting, large"};
  add(*state, &op);
  const vc_report *report = vc_verify(*state, NULL, NULL);
  assert_contains(vc_report_text(report), "PASSED");
}

static void refusing_chunks(vc_foreign_call *call) {
  if (vc_foreign_level_count(call) > 0 && vc_foreign_chunk_size(call, 0) > 0)
    vc_foreign_fail(call, VC_ERROR_BAD_RULE, "chunks of %d", (int)vc_foreign_chunk_size(call, 0));
  else
    identity(call);
}

static void a_library_is_told_the_chunk_size(void **state) {
  const vc_foreign_op op = IDENTITY(.run = refusing_chunks, .dtypes = VC_DTYPE_BIT(VC_F32));
  add(*state, &op);
  const vc_report *report = vc_verify(*state, NULL, NULL);
  assert_contains(vc_report_failure_id(report, 0), "chunk=2");
  assert_contains(vc_report_text(report), "chunks of 2");
}

static void results_must_alias_as_the_schema_says(void **state) {
  vc_foreign_op op = IDENTITY(.run = identity);
  op.schema = "other::copy(Tensor x) -> Tensor";
  add(*state, &op);
  assert_contains(vc_report_text(vc_verify(*state, NULL, &quick)), "aliasing");
}

/* The tensors that are there, in the order of the arguments. */
static void gathering(vc_foreign_call *call) {
  if (strcmp(vc_foreign_arg(call, 0).text, "word") != 0 ||
      vc_foreign_arg(call, 2).kind != VC_VALUE_NONE) {
    vc_foreign_fail(call, VC_ERROR_ARGUMENT, "it takes only the sample's arguments");
    return;
  }
  vc_ints items = vc_foreign_arg(call, 1).ints;
  int results = 0;
  for (int i = 0; i < items.count; i++)
    if (items.items[i] >= 0)
      return_input(call, (int)items.items[i], results++);
  assert_int_equal(vc_foreign_arg(call, 3).integer, results);
  return_input(call, results, results);
}

static void tensor_arguments_are_given_as_numbers_of_inputs(void **state) {
  const vc_foreign_op op = {
      .schema = "other::all(str name, Tensor?[] some, Tensor? absent, Tensor last) -> Tensor[]",
      .samples = VC_SAMPLES("'word', ([2], None, [3]), None, []"),
      .run = gathering,
      .dtypes = VC_DTYPE_BIT(VC_F32),
      .flags = VC_OP_MAY_COPY,
      .skip = "nesting"};
  add(*state, &op);
  assert_contains(vc_report_text(vc_verify(*state, NULL, &quick)), "PASSED");
}

static void looping(vc_foreign_call *call) {
  if (vc_foreign_level_count(call) == 0 || vc_foreign_fall_back(call))
    identity(call);
}

static void a_fallback_fails_only_where_it_is_switched_off(void **state) {
  const vc_foreign_op op = IDENTITY(.run = looping);
  add(*state, &op);
  assert_true(vc_report_ok(vc_verify(*state, NULL, &quick)));
  const vc_verify_options options = {.suite = "op_has_batch_rule", .profile = "quick"};
  assert_contains(vc_report_text(vc_verify(*state, NULL, &options)), "has no batching rule");
}

static void silent(vc_foreign_call *call) {}
static void asking_too_much(vc_foreign_call *call) { return_input(call, 1, 0); }
static void without_data(vc_foreign_call *call) { vc_foreign_return(call, &(vc_array){0}); }

static void returning_twice(vc_foreign_call *call) {
  identity(call);
  identity(call);
}

static void a_run_function_that_breaks_its_contract_fails(void **state) {
  static const struct {
    vc_foreign_fn *run;
    const char *message;
  } cases[] = {{silent, "neither returns result 0 nor fails"},
               {asking_too_much, "asks for input 1, of 1"},
               {without_data, "result 0 has no data"},
               {returning_twice, "result 1 is not in the schema"}};
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    vc_ctx *c = vc_ctx_create();
    add(c, &(vc_foreign_op)IDENTITY(.run = cases[i].run));
    const vc_report *report = vc_verify(c, NULL, &quick);
    assert_false(vc_report_ok(report));
    assert_contains(vc_report_text(report), cases[i].message);
    vc_ctx_destroy(c);
  }
}

static void a_check_that_cannot_run_is_an_error(void **state) {
  static const struct {
    vc_verify_options options;
    const char *message;
  } cases[] = {{{.suite = "grad"}, "grad does not apply to other::identity"},
               {{.suite = "vmap"}, "unknown suite 'vmap'"},
               {{.profile = "fast"}, "unknown profile 'fast'"},
               {{.workers = -1}, "workers"},
               {{.timeout = -1}, "timeout"},
               {{.memory_limit = INT64_MAX}, "memory limit"},
               {{.seed = UINT64_MAX}, "seed"},
               {{0}, "cannot skip 'nestin'"}};
  vc_ctx *c = *state;
  assert_false(vc_report_ok(vc_verify(c, "vc::add", NULL)));
  assert_error(c, VC_ERROR_ARGUMENT, "no foreign op that is registered matches 'vc::add'");
  add(c, &(vc_foreign_op)IDENTITY(.run = NULL));
  assert_error(c, VC_ERROR_ARGUMENT, "other::identity has no run function");
  const vc_foreign_op op = IDENTITY(.run = identity);
  add(c, &op);
  add(c, &op);
  assert_error(c, VC_ERROR_ARGUMENT, "other::identity is already registered");
  add(c,
      &(vc_foreign_op){.schema = "other::f(Tensor x) -> Tensor", .run = silent, .skip = "nestin"});
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    assert_null(vc_verify(c, NULL, &cases[i].options));
    assert_error(c, VC_ERROR_ARGUMENT, cases[i].message);
  }
  assert_null(vc_replay(c, "vc::add/f32/s0/in=0,0/b=2"));
  assert_error(c, VC_ERROR_ARGUMENT, "is no case of a foreign op");
  assert_null(vc_replay(c, "other::identity/f32/s7/in=0/b=2"));
  assert_error(c, VC_ERROR_ARGUMENT, "has no sample 7");
}

static void without_own_data(vc_foreign_call *call) {
  assert_null(vc_foreign_data(call));
  identity(call);
}

static void structs_of_other_releases_are_read_by_their_size(void **state) {
  vc_ctx *c = *state;
  const vc_foreign_op op = IDENTITY(.run = without_own_data, .data = "beyond the end");
  vc_plugin table = VC_PLUGIN_TABLE(.foreign_ops = VC_FOREIGN_OPS(&op));
  table.foreign_op_size = offsetof(vc_foreign_op, data);
  vc_register(c, &table);
  const vc_verify_options older = {.profile = "quick", .workers = -1};
  assert_true(vc_report_ok(vc_verify_sized(c, NULL, &older, offsetof(vc_verify_options, workers))));
  struct {
    vc_verify_options known;
    int64_t added;
  } newer = {quick, 0};
  assert_true(vc_report_ok(vc_verify_sized(c, NULL, &newer.known, sizeof newer)));
  newer.added = 1;
  assert_null(vc_verify_sized(c, NULL, &newer.known, sizeof newer));
  assert_error(c, VC_ERROR_ARGUMENT, "a later vmapcheck");
}

#define verify_tiny(...) run_vmapcheck("verify", "--plugin", TINY_PLUGIN, __VA_ARGS__)

static void the_command_verifies_and_replays_them(void **state) {
  command *run = verify_tiny("tiny::cumsum", "--suite", "all", "--json", "--html", "report.html");
  assert_status(run, 1);
  run = run_vmapcheck("replay", "--plugin", TINY_PLUGIN, json_text_at(run, "failures.0.id"));
  assert_status(run, 1);
  assert_contains(run->out, "FAIL tiny::cumsum");
}

static void a_misspelled_name_gets_theirs(void **state) {
  command *run = verify_tiny("tiny::summ");
  assert_status(run, 2);
  assert_contains(run->err, "nearest: tiny::sum");
}

static void they_get_expectations_and_shards(void **state) {
  static const char known[] = "xfail('tiny::cumsum')\n";
  put_file("known.txt", known, strlen(known));
  verify_tiny("tiny::cumsum", "--expect", "known.txt", "--shard", "1/2", "--results", "1.jsonl");
  verify_tiny("tiny::cumsum", "--expect", "known.txt", "--shard", "2/2", "--results", "2.jsonl");
  command *run = run_vmapcheck("merge", "1.jsonl", "2.jsonl", "--json");
  assert_status(run, 0);
  assert_true(json_int_at(run, "xfailed") > 0);
}

static void commands_that_need_the_runtime_refuse_them(void **state) {
  command *runs[] = {
      verify_tiny("tiny::sum", "--mutate"), verify_tiny("tiny::sum", "--prepared"),
      run_vmapcheck("replay", "--plugin", TINY_PLUGIN, "--prepared", "tiny::sum/f32/s0/in=0/b=2"),
      run_vmapcheck("bench", "--plugin", TINY_PLUGIN, "tiny::*"),
      run_vmapcheck("coverage", "--plugin", TINY_PLUGIN, "tiny::*")};
  for (size_t i = 0; i < sizeof runs / sizeof *runs; i++) {
    assert_status(runs[i], 2);
    assert_contains(runs[i]->err, "belongs to another library");
  }
}

static void a_prepared_run_skips_them(void **state) {
  command *run = verify_tiny("tiny::cumsum", "vc::neg", "--prepared", "--profile=quick");
  assert_status(run, 0);
  assert_contains(run->out, "does not apply to 1: it belongs to another library");
  assert_contains(run->out, "PASSED 1 op, and 1 skipped");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      context_test(a_report_gives_counts_text_and_json),
      context_test(a_failure_is_the_same_in_workers_and_replays),
      context_test(a_crash_in_a_worker_is_a_failure),
      context_test(any_dtype_and_all_axes_but_those_skipped_are_tried),
      context_test(a_library_is_told_the_chunk_size),
      context_test(results_must_alias_as_the_schema_says),
      context_test(tensor_arguments_are_given_as_numbers_of_inputs),
      context_test(a_fallback_fails_only_where_it_is_switched_off),
      cmocka_unit_test(a_run_function_that_breaks_its_contract_fails),
      context_test(a_check_that_cannot_run_is_an_error),
      context_test(structs_of_other_releases_are_read_by_their_size),
      folder_test(the_command_verifies_and_replays_them),
      folder_test(a_misspelled_name_gets_theirs),
      folder_test(they_get_expectations_and_shards),
      folder_test(commands_that_need_the_runtime_refuse_them),
      cmocka_unit_test(a_prepared_run_skips_them),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
