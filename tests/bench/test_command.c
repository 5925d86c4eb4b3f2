#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/common.h"
#include "base/text.h"
#include "support/command.h"
#include "support/folder.h"

#define bench(...) run_vmapcheck("bench", "--time", "1e-4", "--threads", "1", __VA_ARGS__)
#define bench_plugin(...) bench("--plugin", TEST_PLUGIN("bench_ops"), __VA_ARGS__)

/* Each row as name/batch/status. Only a row that was timed may have figures. */
static void assert_rows(command *run, const char *expected) {
  static const char *const figures[] = {"batched_us", "fallback_us", "loop_us", "speed_up"};
  char rows[4096];
  vc_writer writer = VC_WRITER(rows);
  for (size_t i = 0; i < json_array_size(json_at(run, "workloads")); i++) {
    json_t *row = json_array_get(json_at(run, "workloads"), i);
    const char *status = json_string_value(json_object_get(row, "status"));
    vc_put(&writer, "%s%s/%d/%s", i ? " " : "", json_string_value(json_object_get(row, "name")),
           (int)json_integer_value(json_object_get(row, "batch")), status);
    for (int k = 0; k < VC_LENGTH(figures); k++) {
      json_t *figure = json_object_get(row, figures[k]);
      assert_true(strcmp(status, "timed") == 0 ? json_real_value(figure) > 0
                                               : json_is_null(figure));
    }
  }
  assert_string_equal(rows, expected);
}

static void without_operands_it_runs_the_twenty_workloads(void **state) {
  command *run = bench("--json", "--batch", "7");
  assert_status(run, 0);
  assert_int_equal(json_array_size(json_at(run, "workloads")), 21);
  assert_string_equal(json_text_at(run, "workloads.19.name"), "pairwise_dist");
}

static void a_workload_has_one_size_and_an_op_a_sweep(void **state) {
  assert_rows(bench("--json", "tiny_add", "neg", "tiny*"),
              "tiny_add/3/timed vc::neg/1/timed vc::neg/8/timed vc::neg/64/timed "
              "vc::neg/512/timed vc::neg/4096/timed vc::neg grown/64/timed");
  assert_rows(bench("--json", "--sweep", "tiny_add"),
              "tiny_add/1/timed tiny_add/3/timed tiny_add/12/timed");
}

static void a_workload_wins_a_name_that_an_op_has_too(void **state) {
  assert_rows(bench("--json", "--batch", "2,5", "tanh", "vc::tanh"),
              "tanh/2/timed tanh/5/timed vc::tanh/2/timed vc::tanh/5/timed vc::tanh grown/5/timed");
}

static void the_header_names_the_machine_and_the_columns(void **state) {
  command *run = bench("--isa", "baseline", "tiny_add");
  assert_status(run, 0);
  assert_contains(run->out, ", 1 thread, baseline; BLAS kernel ");
  assert_contains(run->out, "batch         rule     fallback         loop  speed-up\ntiny_add ");
}

static void every_built_in_op_is_timed_or_says_why_not(void **state) {
  command *run = bench("--batch", "7", "vc::*");
  assert_status(run, 0);
  assert_contains(run->out, "skipped: it takes no tensor");
  assert_contains(run->out, "it cannot be batched");
  assert_contains(run->out, "(in place)");
  assert_contains(run->out, "(the rule gives a view; the others copy)");
}

static void an_op_is_also_timed_grown_with_each_choice_of_shared_tensors(void **state) {
  command *run = bench("--json", "--batch", "3", "vc::mv");
  assert_rows(run, "vc::mv/3/timed vc::mv grown/3/timed vc::mv grown/3/timed vc::mv grown/3/timed");
  assert_string_equal(json_text_at(run, "workloads.0.shapes"), "f32[B, 3, 4], f32[B, 4]");
  assert_string_equal(json_text_at(run, "workloads.1.shapes"), "f32[B, 192, 128], f32[B, 128]");
  assert_string_equal(json_text_at(run, "workloads.2.shapes"), "f32[192, 128], f32[B, 128]");
  assert_string_equal(json_text_at(run, "workloads.3.shapes"), "f32[B, 192, 128], f32[128]");
  assert_contains(bench("--batch", "3", "--in-dims", "None,-1", "vc::mv")->out,
                  "f32[3, 4], f32[4, B]\n");
}

static void growing_keeps_what_an_op_requires(void **state) {
  command *run = bench("--json", "--batch", "3", "vc::cross", "vc::add_");
  assert_status(run, 0);
  assert_string_equal(json_text_at(run, "workloads.1.shapes"), "f32[B, 4096, 3], f32[B, 4096, 3]");
  assert_int_equal(json_array_size(json_at(run, "workloads")), 4 + 3); /* no lanes share a write */
}

static void a_call_is_timed_as_it_is_written(void **state) {
  command *run =
      bench("--json", "--limits", "--batch", "5", "--in-dims", "-1,None", "add([7, 3], [3])");
  assert_rows(run, "add([7, 3], [3])/5/timed");
  assert_true(json_real_value(json_at(run, "workloads.0.limit.bytes")) == 4 * (2 * 5 * 21 + 3));
  /* These have results that are unique only up to signs, and one that writes to its input. */
  assert_status(bench("--batch", "9", "eigh([4, 4] symmetric)", "svd([6, 3])", "add_([3], [3])"),
                0);
}

static void a_malformed_call_is_named(void **state) {
  command *run = bench("add([3], [3]");
  assert_status(run, 2);
  assert_contains(run->err, "the call 'add([3], [3]' does not end in ')'");
  run = bench("add([3], [4])");
  assert_status(run, 2);
  assert_contains(run->out, "do not broadcast");
}

static void an_op_without_a_rule_is_timed_and_marked(void **state) {
  command *run = bench_plugin("--json", "--batch", "4", "no_rule", "no_valid_sample");
  assert_status(run, 0);
  assert_rows(run, "timed::no_rule/4/timed timed::no_rule grown/4/timed "
                   "timed::no_valid_sample/4/skipped");
  assert_contains(json_text_at(run, "workloads.0.note"), "no rule");
}

static void a_wrong_rule_gets_no_times_and_stops_no_other_op(void **state) {
  command *run = bench_plugin("--json", "--batch", "1,20,30", "wrong", "mixes", "lazy_",
                              "no_result", "wrong_for_many", "crashes", "exits", "tiny_add");
  assert_status(run, 1);
  assert_rows(run, "timed::wrong/1/wrong timed::mixes/1/wrong timed::lazy_/1/wrong "
                   "timed::no_result/1/wrong "
                   "timed::wrong_for_many/1/timed timed::wrong_for_many/20/wrong "
                   "timed::crashes/1/wrong timed::exits/1/wrong "
                   "tiny_add/1/timed tiny_add/20/timed tiny_add/30/timed");
  assert_contains(bench_plugin("wrong")->out, "WRONG: in lane 0 of 7 the rule gives ");
}

static void a_rule_with_right_values_must_also_leave_its_input_alone(void **state) {
  command *run = bench_plugin("overwrites", "aliases");
  assert_status(run, 1);
  assert_contains(run->out, "WRONG: an input is overwritten: the rule changes input 0");
  assert_contains(run->out, "not as promised: the rule gives a view of input 0");
}

static void rounding_is_judged_as_verify_judges_it(void **state) {
  assert_rows(bench_plugin("--json", "--batch", "100", "timed::small", "cancels"),
              "timed::small/100/wrong timed::cancels/100/timed timed::cancels grown/100/timed");
  command *run = run_vmapcheck("verify", "--plugin", TEST_PLUGIN("bench_ops"), "--profile", "quick",
                               "--json", "timed::small", "cancels");
  assert_status(run, 1);
  for (size_t i = 0; i < json_array_size(json_at(run, "failures")); i++)
    assert_string_equal(
        json_string_value(json_object_get(json_array_get(json_at(run, "failures"), i), "op")),
        "timed::small");
}

/* One that nobody has reaped has no program any more. */
static void assert_ends(int pid) {
  char path[64];
  snprintf(path, sizeof path, "/proc/%d/exe", pid);
  for (int i = 0; i < 2000 && access(path, F_OK) == 0; i++)
    usleep(10000);
  assert_int_not_equal(access(path, F_OK), 0);
}

static void no_process_outlives_a_signal(void **state) {
  static const int signals[] = {SIGINT, SIGTERM, SIGKILL};
  signal(SIGINT, SIG_DFL); /* A shell's background job inherits it as ignored. */
  for (int i = 0; i < VC_LENGTH(signals); i++) {
    command *run =
        start_command(WORDS(VMAPCHECK, "bench", "--plugin", TEST_PLUGIN("bench_ops"), "spawns"));
    await_output(run, " wait\n");
    kill(run->pid, signals[i]);
    assert_int_equal(finish_command(run)->signal, signals[i]);
    char *rest = strstr(run->err, "rule in ");
    assert_non_null(rest);
    int measuring = (int)strtol(rest + strlen("rule in "), &rest, 10);
    int spawned = (int)strtol(rest, NULL, 10);
    assert_ends(measuring);
    if (signals[i] == SIGKILL) /* which leaves the command no time to stop the whole group */
      kill(spawned, SIGKILL);
    assert_ends(spawned);
  }
}

static void results_that_are_not_unique_are_compared_in_canonical_form(void **state) {
  assert_rows(bench_plugin("--json", "--batch", "4", "either_sign"),
              "timed::either_sign/4/timed timed::either_sign grown/4/timed");
}

static void what_cannot_run_is_an_error_of_its_own_row(void **state) {
  command *run = bench_plugin("--json", "--batch", "2", "--timeout", "0.5", "refuses", "hangs");
  assert_status(run, 2);
  assert_rows(run, "timed::refuses/2/error timed::hangs/2/error");
  assert_contains(json_text_at(run, "workloads.0.note"), "no value will do");
  assert_contains(json_text_at(run, "workloads.1.note"), "--timeout");
}

static void what_a_plugin_prints_stays_out_of_the_json(void **state) {
  command *run = bench_plugin("--json", "--batch", "2", "chatty");
  assert_rows(run, "timed::chatty/2/timed timed::chatty grown/2/timed");
  assert_contains(run->err, "chatter");
}

static void methods_that_are_not_asked_for_have_no_figures(void **state) {
  command *run = bench("--json", "--methods", "loop,rule", "tiny_add");
  assert_true(json_real_value(json_at(run, "workloads.0.speed_up")) > 0);
  assert_true(json_is_null(json_at(run, "workloads.0.fallback_us")));
  assert_contains(bench("--methods", "rule", "tiny_add")->out, "-            -         -  f32[");
  assert_status(bench_plugin("--methods", "rule", "wrong"), 1);
}

static void a_limit_counts_the_bytes_and_flops_of_the_whole_batch(void **state) {
  command *run =
      bench("--json", "--limits", "--dtype", "f64", "--batch", "3", "pairwise_dist", "neg");
  assert_true(json_real_value(json_at(run, "workloads.0.limit.bytes")) == 8 * (2 * 3 * 16 + 3 * 3));
  assert_true(json_real_value(json_at(run, "workloads.0.limit.flops")) == 3 * 3 * 48);
  assert_true(json_real_value(json_at(run, "workloads.0.limit.us")) > 0);
  assert_true(json_real_value(json_at(run, "workloads.1.limit.bytes")) == 8 * 2 * 3 * 12);
  assert_true(json_real_value(json_at(run, "workloads.1.limit.flops")) == 0);
}

static void a_rule_that_is_slower_than_its_fallback_is_listed(void **state) {
  command *run = bench_plugin("--json", "--batch", "8,64", "dawdles", "no_rule");
  assert_status(run, 0);
  assert_int_equal(json_array_size(json_at(run, "slower_than_fallback")), 2);
  assert_string_equal(json_text_at(run, "slower_than_fallback.0.name"), "timed::dawdles");
  assert_string_equal(json_text_at(run, "slower_than_fallback.1.name"), "timed::dawdles grown");
  assert_contains(bench_plugin("--batch", "64", "dawdles")->out,
                  "slower than their fallback:\n  timed::dawdles        takes ");
  assert_contains(bench("--batch", "512", "neg")->out, "\nNo rule is slower than its fallback");
}

static void inputs_and_results_are_saved_in_the_dtype_asked_for(void **state) {
  assert_status(
      bench("--no-prepared", "--save", "data", "--dtype", "f64", "--batch", "5", "dot16", "neg"),
      0);
  static const char *const files[][2] = {
      {"data/dot16-5-input1.npy", "(5, 16)"},
      {"data/dot16-5-result0.npy", "(5,)"},
      {"data/vc::neg-5-result0.npy", "(5,"},
  };
  for (int i = 0; i < VC_LENGTH(files); i++) {
    char bytes[1 << 14];
    get_file(files[i][0], bytes, sizeof bytes);
    const char *header = bytes + 10; /* past the magic string, the version and the length */
    assert_contains(header, "<f8");
    assert_contains(header, files[i][1]);
  }
}

static void saved_results_are_compared_with_the_loop(void **state) {
  assert_status(bench("--save", ".", "--batch", "5", "tanh", "softmax", "dot16"), 0);
  command *run = bench("--json", "--compare", ".", "--batch", "5", "tanh", "softmax");
  assert_status(run, 0);
  assert_rows(run, "tanh/5/agrees softmax/5/agrees");
  assert_int_equal(rename("tanh-5-result0.npy", "softmax-5-result0.npy"), 0);
  assert_int_equal(rename("dot16-5-result0.npy", "sort64-5-result0.npy"), 0);
  run = bench("--json", "--compare", ".", "--batch", "5", "softmax", "sort64", "tanh");
  assert_status(run, 1);
  assert_rows(run, "softmax/5/wrong sort64/5/wrong tanh/5/error");
  assert_contains(json_text_at(run, "workloads.0.note"), "in lane 0 of 5 the saved result gives ");
  assert_contains(json_text_at(run, "workloads.1.note"), "gives f32[5], the loop f32[5, 64]");
  assert_contains(json_text_at(run, "workloads.2.note"), "tanh-5-result0.npy");
}

static void bad_input_gets_one_message_and_no_report(void **state) {
  static const char *const cases[][3] = {
      {"--json", "dot61", "unknown op or workload 'dot61'; nearest: dot16"},
      {"--json", "cumsun", "nearest: vc::cumsum"},
      {"--isa", "mmx", "--isa takes baseline, avx2 or avx512, not 'mmx'"},
      {"--batch", "0", "--batch takes"},
      {"--batch", "1,", "--batch takes"},
      {"--batch", "4x", "--batch takes"},
      {"--batch", "99999999999999999999", "--batch takes"},
      {"--dtype", "f16", "--dtype takes f32 or f64, not 'f16'"},
      {"--dtype=f64", "some.vc", "--dtype is for workloads and ops"},
      {"--methods", "rule,", "--methods takes"},
      {"--methods", "rules", "--methods takes"},
      {"--save", "/dev/null/folder", "cannot make the folder"},
      {"--save=a", "--compare=b", "nothing for --save to write"},
      {"--batch=4", "--sweep", "give one of them"},
  };
  for (int i = 0; i < VC_LENGTH(cases); i++) {
    command *run = bench(cases[i][0], cases[i][1]);
    assert_status(run, 2);
    assert_string_equal(run->out, "");
    assert_contains(run->err, cases[i][2]);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(without_operands_it_runs_the_twenty_workloads),
      cmocka_unit_test(a_workload_has_one_size_and_an_op_a_sweep),
      cmocka_unit_test(a_workload_wins_a_name_that_an_op_has_too),
      cmocka_unit_test(the_header_names_the_machine_and_the_columns),
      cmocka_unit_test(every_built_in_op_is_timed_or_says_why_not),
      cmocka_unit_test(an_op_is_also_timed_grown_with_each_choice_of_shared_tensors),
      cmocka_unit_test(growing_keeps_what_an_op_requires),
      cmocka_unit_test(a_call_is_timed_as_it_is_written),
      cmocka_unit_test(a_malformed_call_is_named),
      cmocka_unit_test(an_op_without_a_rule_is_timed_and_marked),
      cmocka_unit_test(a_wrong_rule_gets_no_times_and_stops_no_other_op),
      cmocka_unit_test(a_rule_with_right_values_must_also_leave_its_input_alone),
      cmocka_unit_test(rounding_is_judged_as_verify_judges_it),
      cmocka_unit_test(no_process_outlives_a_signal),
      cmocka_unit_test(results_that_are_not_unique_are_compared_in_canonical_form),
      cmocka_unit_test(what_cannot_run_is_an_error_of_its_own_row),
      cmocka_unit_test(what_a_plugin_prints_stays_out_of_the_json),
      cmocka_unit_test(methods_that_are_not_asked_for_have_no_figures),
      cmocka_unit_test(a_limit_counts_the_bytes_and_flops_of_the_whole_batch),
      cmocka_unit_test(a_rule_that_is_slower_than_its_fallback_is_listed),
      folder_test(inputs_and_results_are_saved_in_the_dtype_asked_for),
      folder_test(saved_results_are_compared_with_the_loop),
      cmocka_unit_test(bad_input_gets_one_message_and_no_report),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
