#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/command.h"
#include "support/folder.h"

#define run_tool(...) run_program("/usr/bin/env", __VA_ARGS__)

static void the_project_builds_and_verifies_as_it_is(void **state) {
  assert_int_equal(mkdir("my plugins", 0777), 0);
  assert_status(run_vmapcheck("new", "my plugins/signal-ops/"), 0);
  assert_status(run_tool("cmake", "-S", "my plugins/signal-ops", "-B", "build"), 0);
  assert_status(run_tool("cmake", "--build", "build"), 0);
  command *test = run_tool("-C", "build", "ctest", "--verbose");
  assert_status(test, 0);
  assert_contains(test->out, "op_has_batch_rule: 1 passed");
  assert_contains(test->out, "vmapvjp: 1 passed");
  assert_status(
      run_vmapcheck("verify", "--mutate", "--plugin=build/signal-ops.so", "signal_ops::*"), 0);
}

static void a_bad_name_is_refused(void **state) {
  char too_long[66] = "";
  memset(too_long, 'a', sizeof too_long - 1);
  for (const char *const *name = WORDS("", "2d", "my ops", "a.b", "..", "/", "é", too_long); *name;
       name++) {
    command *run = run_vmapcheck("new", *name);
    assert_status(run, 2);
    assert_contains(run->err, "a plugin's name is a letter, then");
  }
  assert_contains(run_vmapcheck("new", "vc")->err, "the built-in ops");
  assert_contains(run_vmapcheck("new")->err, "takes one name");
  assert_contains(run_vmapcheck("new", "absent/ops")->err, "cannot make absent/ops: No such");
  assert_string_equal(run_tool("ls", "-A")->out, "");
}

static void nothing_is_overwritten(void **state) {
  assert_int_equal(mkdir("ops", 0777), 0);
  put_file("ops/plugin.c", "mine", 4);
  command *run = run_vmapcheck("new", "ops");
  assert_status(run, 2);
  assert_contains(run->err, "ops exists already");
  assert_string_equal(run_tool("ls", "-A", "ops")->out, "plugin.c\n");
  assert_string_equal(run_tool("cat", "ops/plugin.c")->out, "mine");
}

static void a_failed_write_leaves_no_half_of_a_project(void **state) {
  /* Room for the first file, and not for the second. */
  command *run =
      run_tool("--ignore-signal=XFSZ", "prlimit", "--fsize=2000", VMAPCHECK, "new", "ops");
  assert_status(run, 2);
  assert_contains(run->err, "ops/plugin.c");
  assert_int_equal(access("ops", F_OK), -1);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      folder_test(the_project_builds_and_verifies_as_it_is),
      folder_test(a_bad_name_is_refused),
      folder_test(nothing_is_overwritten),
      folder_test(a_failed_write_leaves_no_half_of_a_project),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
