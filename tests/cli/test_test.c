/* `vmapcheck test`, with LLVM's FileCheck. */
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/command.h"
#include "support/folder.h"

#define FUNCTION "func f(%x: f32[3]) { %dead = exp(%x) return %x }\n"
#define FAILING "passes dce, vmap(in_dims=5, batch_size=2)\n"
#define PASSING_FILE                                                                               \
  "# CHECK: RUN_TEST: a\n# CHECK-NEXT: func f(\n# CHECK-NEXT: return %x\n"                         \
  "test a {\npasses dce\n" FUNCTION "}\n"

static void put_tests(const char *text) { put_file("t.vc", text, strlen(text)); }

static command *unchecked(const char *text) {
  put_tests(text);
  return run_vmapcheck("test", "--disable_filecheck", "t.vc");
}

static void put_script(const char *path, const char *body) {
  char text[128];
  put_file(path, text, (size_t)snprintf(text, sizeof text, "#!/bin/sh\n%s\n", body));
  assert_int_equal(chmod(path, 0700), 0);
}

static void output_lies_between_markers(void **state) {
  command *run = unchecked(PASSING_FILE "test b {\nprint False\n" FUNCTION "}");
  assert_status(run, 0);
  assert_string_equal(run->out, "RUN_TEST: a\nfunc f(%x: f32[3]) -> f32[3] {\n  return %x\n}\n"
                                "FINISH_TEST: a\nRUN_TEST: b\nFINISH_TEST: b\n");
  assert_string_equal(run->err, "FINISHED: RAN 2 TESTS\n");
  assert_string_equal(run_vmapcheck("test", "--disable-filecheck", "t.vc")->out, run->out);
}

static void an_unexpected_failure_dumps_the_program_as_it_stood_and_goes_on(void **state) {
  command *run = unchecked("test bad {\n" FAILING FUNCTION "}\n" PASSING_FILE);
  assert_status(run, 1);
  assert_contains(run->out, "RUN_TEST: bad\nthe pass vmap failed on `f`: in-dim 5");
  assert_contains(run->out, "\nFINISH_TEST_WITH_EXCEPTION: bad\nRUN_TEST: a\n");
  assert_contains(run->err, "stood:\nfunc f(%x: f32[3]) -> f32[3] {\n  return %x\n}\n");
  assert_contains(run->err, "FINISHED: RAN 2 TESTS\n");
}

static void an_expected_failure_passes_without_a_dump(void **state) {
  command *run = unchecked("test a {\nexpect_failure True\n" FAILING FUNCTION "}");
  assert_status(run, 0);
  assert_contains(run->out, "FINISH_TEST_WITH_EXCEPTION: a\n");
  assert_string_equal(run->err, "FINISHED: RAN 1 TESTS\n");
}

static void a_faulty_test_fails_the_run_though_filecheck_is_content(void **state) {
  static const char *const faults[][2] = {
      {PASSING_FILE "test b {\nexpect_failure True\n" FUNCTION "}", "was expected to fail"},
      {PASSING_FILE "test {\n" FUNCTION "}", "has no name"},
      {PASSING_FILE "test a {\n" FUNCTION "}", "already a test `a`, on line 4"},
      {PASSING_FILE "test b {\nexpect_failure True\npasses dse\n" FUNCTION "}", "unknown pass"},
      {PASSING_FILE "test b {\nexpect_failure True\nfunc f() { return %x }}", "t.vc:10:19"},
  };
  for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
    assert_contains(unchecked(faults[i][0])->out, faults[i][1]);
    command *run = run_vmapcheck("test", "t.vc");
    assert_status(run, 1);
    assert_contains(run->err, faults[i][1]);
    assert_null(strstr(run->err, "FileCheck failed"));
  }
}

static void filecheck_judges_each_file_and_dumps_its_input_on_a_mismatch(void **state) {
  put_file("good.vc", PASSING_FILE, strlen(PASSING_FILE));
  put_tests(PASSING_FILE "# CHECK: matmul\n");
  assert_status(run_vmapcheck("test", "good.vc"), 0);
  command *run = run_vmapcheck("test", "t.vc", "good.vc", "--json");
  assert_status(run, 1);
  assert_contains(run->err, "t.vc:8:10: error: CHECK: expected string not found");
  assert_contains(run->err, "Input was:");
  assert_string_equal(strstr(run->err, "FINISHED"), "FINISHED: RAN 2 TESTS\n");
  assert_true(json_is_false(json_at(run, "files.0.ok")));
  assert_true(json_is_true(json_at(run, "files.1.ok")));
  assert_int_equal(json_int_at(run, "failed"), 1);
  assert_true(json_is_null(json_at(run, "files.0.failures.0.name")));
  assert_string_equal(json_text_at(run, "files.0.failures.0.error"), "FileCheck failed");
  run = run_vmapcheck("test", "absent.vc", "good.vc", "--json");
  assert_status(run, 2);
  assert_int_equal(json_int_at(run, "failed"), 1);
  assert_contains(json_text_at(run, "files.0.failures.0.error"), "absent.vc");
}

static void put_encoded(const char *text, const char *mark, const char *line_end, bool wide) {
  FILE *file = fopen("t.vc", "wb");
  fputs(mark, file);
  for (; *text; text++)
    for (const char *at = *text == '\n' ? line_end : (char[]){*text, 0}; *at; at++)
      fwrite((char[]){*at, 0}, 1, 1 + wide, file);
  fclose(file);
}

static void filecheck_reads_a_file_however_it_was_saved_or_given(void **state) {
  static const struct {
    const char *mark, *line_end;
    bool wide;
  } encodings[] = {{"", "\r\n", false},
                   {"", "\r", false},
                   {"\xEF\xBB\xBF", "\n", false},
                   {"\xFF\xFE", "\r\n", true}};
  for (int status = 0; status < 2; status++) {
    const char *text = status ? PASSING_FILE "# CHECK: matmul\n" : PASSING_FILE;
    for (size_t i = 0; i < sizeof encodings / sizeof *encodings; i++) {
      put_encoded(text, encodings[i].mark, encodings[i].line_end, encodings[i].wide);
      assert_status(run_vmapcheck("test", "t.vc"), status);
    }
    assert_status(run_program("/bin/sh", "-c", "cat t.vc | \"$0\" test -", VMAPCHECK), status);
  }
}

static command *with_only_this_folder_on_the_path(void) {
  return run_program("/usr/bin/env", "PATH=missing:.", VMAPCHECK, "test", "t.vc");
}

static void the_best_filecheck_on_the_path_is_taken(void **state) {
  static const char *const rising[] = {"filecheck", "FileCheck-9", "FileCheck-15", "FileCheck"};
  put_tests(PASSING_FILE);
  put_file("FileCheck-99", "", 0);
  put_script("FileCheck-old", "exit 0");
  command *run = with_only_this_folder_on_the_path();
  assert_status(run, 2);
  assert_contains(run->err, "apt install llvm-");
  for (size_t i = 0; i < sizeof rising / sizeof *rising; i++) {
    char expected[64];
    snprintf(expected, sizeof expected, "./%s t.vc --dump-input=fail\n", rising[i]);
    put_script(rising[i], "echo $0 $*");
    assert_contains(with_only_this_folder_on_the_path()->err, expected);
  }
}

static void a_filecheck_that_stops_reading_only_gives_its_verdict(void **state) {
  FILE *file = fopen("t.vc", "w");
  for (int i = 0; i < 2000; i++)
    fprintf(file, "test t%d {\n%s}\n", i, FUNCTION);
  fclose(file);
  put_script("quits", "exit 1");
  command *run = run_vmapcheck("test", "--filecheck_binary", "./quits", "t.vc");
  assert_status(run, 1);
  assert_contains(run->err, "FINISHED: RAN 2000 TESTS");
}

static void what_cannot_run_exits_2(void **state) {
  assert_status(run_vmapcheck("test"), 2);
  assert_status(run_vmapcheck("test", "missing.vc"), 2);
  command *run = unchecked("# CHECK: nothing\n");
  assert_status(run, 2);
  assert_contains(run->err, "t.vc has no tests");
  put_tests(PASSING_FILE);
  run = run_vmapcheck("test", "--filecheck-binary", "./missing", "t.vc");
  assert_status(run, 2);
  assert_contains(run->err, "cannot run ./missing");
}

static void a_name_is_never_taken_for_an_option_of_filecheck(void **state) {
  static const char *const names[] = {"-t.vc", "@t.vc"};
  put_tests("--no-such-option");
  for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
    put_file(names[i], PASSING_FILE, strlen(PASSING_FILE));
    assert_status(run_vmapcheck("test", "--", names[i]), 0);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      folder_test(a_name_is_never_taken_for_an_option_of_filecheck),
      folder_test(output_lies_between_markers),
      folder_test(an_unexpected_failure_dumps_the_program_as_it_stood_and_goes_on),
      folder_test(an_expected_failure_passes_without_a_dump),
      folder_test(a_faulty_test_fails_the_run_though_filecheck_is_content),
      folder_test(filecheck_judges_each_file_and_dumps_its_input_on_a_mismatch),
      folder_test(filecheck_reads_a_file_however_it_was_saved_or_given),
      folder_test(the_best_filecheck_on_the_path_is_taken),
      folder_test(a_filecheck_that_stops_reading_only_gives_its_verdict),
      folder_test(what_cannot_run_exits_2),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
