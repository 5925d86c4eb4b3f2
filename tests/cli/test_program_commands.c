/* `coverage`, `bench` and `--in-dims` on .vc files. */
#include <stdio.h>
#include <string.h>

#include "support/command.h"
#include "support/folder.h"

#define ATTEND (VC_SOURCE_DIR "/examples/attend.vc")
#define FEATURES (VC_SOURCE_DIR "/examples/features.vc")
#define WRONG_RULES "--plugin", DEMO_PLUGIN
#define STATUSES "--plugin", TEST_PLUGIN("statuses")

/* The body begins on line 2. */
static void put_function(const char *parameters, const char *body) {
  char text[1024];
  int length = snprintf(text, sizeof text, "func f(%s) {\n%s\n}\n", parameters, body);
  put_file("f.vc", text, (size_t)length);
}

static void put_one_of_each_status(void) {
  put_function("%x: f32[2, 3], %w: f32[2, 3]", "%a = status::rule(%x)\n"
                                               "%b = status::composite(%a)\n"
                                               "%c = status::fallback(%b)\n"
                                               "%d = status::indirect(%c)\n"
                                               "%e = status::fallback(%w)\n"
                                               "%f = add_(%e, %d)\n"
                                               "%g = status::fallback(%f)\n"
                                               "return %g");
}

static void each_instruction_gets_the_status_that_running_it_shows(void **state) {
  static const char *const expected[] = {"rule", "composite",   "fallback", "fallback",
                                         "rule", "unbatchable", "fallback"};
  put_one_of_each_status();
  command *run = run_vmapcheck("coverage", STATUSES, "f.vc", "--in-dims", "0,None", "--json");
  assert_status(run, 0);
  assert_int_equal(json_array_size(json_at(run, "ops")), 7);
  for (size_t i = 0; i < 7; i++) {
    json_t *op = json_array_get(json_at(run, "ops"), i);
    assert_string_equal(json_string_value(json_object_get(op, "status")), expected[i]);
    assert_int_equal(json_integer_value(json_object_get(op, "line")), i + 2);
    assert_int_equal(json_is_true(json_object_get(op, "batched")), i != 4);
  }
  assert_string_equal(json_text_at(run, "ops.3.name"), "status::indirect");
  assert_string_equal(json_text_at(run, "ops.3.fallbacks.0"), "status::fallback");
  assert_contains(json_text_at(run, "ops.5.note"), "every lane would write to the same");
  assert_int_equal(json_int_at(run, "copied_bytes"), 0);
}

static void missing_lists_only_the_instructions_that_fall_back(void **state) {
  put_one_of_each_status();
  command *run = run_vmapcheck("coverage", STATUSES, "f.vc", "--in-dims", "0,None", "--missing");
  assert_status(run, 1);
  assert_contains(run->out, "f.vc:5  fallback     %d: f32[2, 3] = status::indirect(%c)\n");
  assert_contains(run->out, "it calls status::fallback, which runs once for each lane\n");
  assert_contains(run->out,
                  "of 7 instructions, 1 cannot be batched, 3 fall back and 0 make copies\n");
  assert_null(strstr(run->out, "status::rule"));
  assert_status(run_vmapcheck("coverage", ATTEND, "--missing"), 0);
}

static void a_partial_rule_falls_back_only_at_the_in_dims_that_it_lacks(void **state) {
  put_function("%x: f32[2, 3]", "%y = status::partial(%x)\nreturn %y");
  assert_status(run_vmapcheck("coverage", STATUSES, "f.vc", "--missing"), 0);
  assert_status(run_vmapcheck("coverage", STATUSES, "f.vc", "--missing", "--in-dims", "1"), 1);
}

static void a_reshape_copies_only_if_the_batch_splits_its_axes(void **state) {
  put_function("%x: f32[2, 3]", "%y = reshape(%x, shape=[6])\nreturn %y");
  assert_int_equal(json_int_at(run_vmapcheck("coverage", "f.vc", "--json"), "copied_bytes"), 0);
  command *run = run_vmapcheck("coverage", "f.vc", "--in-dims=1", "--batch=5", "--json");
  assert_int_equal(json_array_size(json_at(run, "ops.0.copies")), 1);
  assert_string_equal(json_text_at(run, "ops.0.copies.0.op"), "vc::reshape");
  assert_int_equal(json_int_at(run, "ops.0.copies.0.bytes"), 5 * 6 * sizeof(float));
  assert_false(json_is_true(json_at(run, "ops.0.copies.0.repeats")));
}

static void a_copy_that_spells_out_repeats_says_so(void **state) {
  put_function("%x: f32[3]", "%wide = expand(%x, size=[4, 3])\n"
                             "%y = reshape(%wide, shape=[12])\n"
                             "return %y");
  command *run = run_vmapcheck("coverage", "f.vc", "--batch=100");
  assert_contains(run->out, "vc::reshape copies 4,800 bytes to repeat an operand\n");
  assert_contains(run->out, "0 fall back and 1 makes copies (4,800 bytes)\n");
}

static void the_result_that_an_instruction_asks_for_is_no_copy(void **state) {
  put_function("%x: f32[2, 3] positive", "%a = clone(%x)\n"
                                         "%b = relu(%a)\n"
                                         "%c = copy_(%a, %b)\n"
                                         "%d = cat([%c])\n"
                                         "return %d");
  command *run = run_vmapcheck("coverage", "f.vc", "--in-dims=1", "--json");
  assert_int_equal(json_int_at(run, "copied_bytes"), 0);
}

static void inputs_follow_their_domains(void **state) {
  put_function("%a: f32[3, 3]", "%l = cholesky(%a)\nreturn %l");
  command *run = run_vmapcheck("coverage", "f.vc");
  assert_status(run, 2);
  assert_contains(run->err, "at f.vc:2; the inputs are random, so a parameter may need a domain");
  put_function("%a: f32[3, 3] positive_definite", "%l = cholesky(%a)\nreturn %l");
  assert_status(run_vmapcheck("coverage", "f.vc"), 0);
}

static void options_and_operands_that_do_not_go_together_are_refused(void **state) {
  static const char *const cases[][4] = {
      {"coverage", ATTEND, "tanh", "either ops or one .vc file"},
      {"coverage", "tanh", "--in-dims=0", "are for a .vc file"},
      {"coverage", ATTEND, "--in-dims=0,0", "`attend` has 3 parameters"},
      {"bench", "tanh", "--in-dims=0", "is for a .vc file"},
      {"bench", ATTEND, "--in-dims=None", "nothing is batched"},
      {"bench", "tanh", "absent.vc", "absent.vc"},
  };
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    command *run = run_vmapcheck(cases[i][0], cases[i][1], cases[i][2]);
    assert_status(run, 2);
    assert_contains(run->err, cases[i][3]);
  }
}

#define BRIEFLY "--batch=3", "--time=0.001", "--threads=1", "--json"

static void functions_are_timed_beside_ops(void **state) {
  command *run = run_vmapcheck("bench", ATTEND, FEATURES, "neg", "--in-dims=-1,None,1", BRIEFLY);
  assert_status(run, 0);
  assert_int_equal(json_array_size(json_at(run, "workloads")), 4);
  assert_string_equal(json_text_at(run, "workloads.3.name"), "vc::neg grown");
  assert_string_equal(json_text_at(run, "workloads.0.name"), ATTEND);
  assert_true(json_number_value(json_at(run, "workloads.0.batched_us")) > 0);
  assert_true(json_number_value(json_at(run, "workloads.0.fallback_us")) > 0);
  assert_true(json_number_value(json_at(run, "workloads.0.loop_us")) > 0);
}

static void a_function_may_write_to_a_parameter_and_return_a_view_of_it(void **state) {
  put_function("%x: f32[2, 3], %w: f32[]", "%y = add_(%x, %w)\n"
                                           "%t = permute(%y, dims=[1, 0])\n"
                                           "return %y, %t, %w");
  static const char *const in_dims[] = {"0,None", "1,0"};
  for (size_t i = 0; i < 2; i++) {
    command *run = run_vmapcheck("bench", "f.vc", "--in-dims", in_dims[i], BRIEFLY);
    assert_string_equal(json_text_at(run, "workloads.0.status"), "timed");
  }
}

static void in_dims_by_name_mean_what_they_do_in_order(void **state) {
  static const char *const spellings[] = {"q=0", "%q = -2", "k=None,v=None", "q=0, v=None"};
  command *in_order = run_vmapcheck("verify", ATTEND, "--in-dims", "0,None,None", "--json");
  assert_status(in_order, 0);
  assert_true(json_int_at(in_order, "cases") <
              json_int_at(run_vmapcheck("verify", ATTEND, "--json"), "cases") / 2);
  for (size_t i = 0; i < 4; i++) {
    command *named = run_vmapcheck("verify", ATTEND, "--in-dims", spellings[i], "--json");
    assert_true(json_equal(json_at(named, "axes"), json_at(in_order, "axes")));
  }
}

static void wrong_names_in_in_dims_are_refused(void **state) {
  static const char *const mistakes[][2] = {{"w=0", "`attend` has no parameter %w"},
                                            {"q=0,q=1", "names %q twice"},
                                            {"q=0,None", "a name for all its items or for none"},
                                            {"q=0 k=0", "a name for all its items or for none"},
                                            {"q=2", "can be from -2 to 1, not 2"},
                                            {"q=None,k=None,v=None", "nothing is batched"}};
  for (size_t i = 0; i < 6; i++) {
    command *run = run_vmapcheck("verify", ATTEND, "--in-dims", mistakes[i][0]);
    assert_status(run, 2);
    assert_contains(run->err, mistakes[i][1]);
  }
  assert_contains(run_vmapcheck("verify", "add", "--in-dims", "0")->err, "is for a .vc file");
}

/* Only its last parameter meets the wrong rule. */
static void a_function_of_many_parameters_is_judged_and_replayed(void **state) {
  enum { COUNT = 100 };
  FILE *file = fopen("f.vc", "w");
  fprintf(file, "func f(");
  for (int i = 0; i < COUNT; i++)
    fprintf(file, "%s%%x%d: f32[2, 3]", i ? ", " : "", i);
  fprintf(file, ") {\n%%s0 = neg(%%x0)\n");
  for (int i = 1; i < COUNT - 1; i++)
    fprintf(file, "%%s%d = add(%%s%d, %%x%d)\n", i, i - 1, i);
  fprintf(file, "%%y = demo::center(%%x%d)\nreturn %%s%d, %%y\n}\n", COUNT - 1, COUNT - 2);
  fclose(file);
  assert_status(
      run_vmapcheck("verify", WRONG_RULES, "f.vc", "--in-dims", "x99=None", "--profile", "quick"),
      0);
  command *run = run_vmapcheck("verify", WRONG_RULES, "f.vc", "--in-dims", "x0=None", "--profile",
                               "quick", "--json");
  assert_status(run, 1);
  assert_status(run_vmapcheck("replay", WRONG_RULES, "--in-dims", "x0=None",
                              json_text_at(run, "failures.0.id")),
                1);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      folder_test(each_instruction_gets_the_status_that_running_it_shows),
      folder_test(missing_lists_only_the_instructions_that_fall_back),
      folder_test(a_partial_rule_falls_back_only_at_the_in_dims_that_it_lacks),
      folder_test(a_reshape_copies_only_if_the_batch_splits_its_axes),
      folder_test(a_copy_that_spells_out_repeats_says_so),
      folder_test(the_result_that_an_instruction_asks_for_is_no_copy),
      folder_test(inputs_follow_their_domains),
      folder_test(options_and_operands_that_do_not_go_together_are_refused),
      folder_test(functions_are_timed_beside_ops),
      folder_test(in_dims_by_name_mean_what_they_do_in_order),
      folder_test(wrong_names_in_in_dims_are_refused),
      folder_test(a_function_of_many_parameters_is_judged_and_replayed),
      folder_test(a_function_may_write_to_a_parameter_and_return_a_view_of_it),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
