/* The code of docs/subjects.md does what the page says. */
#include "support/page.h"

#define PAGE (VC_SOURCE_DIR "/docs/subjects.md")

static void the_command_finds_the_forgetful_vmap(void **state) {
  compile_library(block_of(PAGE, "```c\n", 0).text, "mine.so");
  command *run = run_vmapcheck("verify", "--plugin", "./mine.so", "mine::*", "--profile", "quick");
  assert_status(run, 1);
  assert_contains(run->out, "FAIL mine::identity");
}

static void the_function_that_checks_it_compiles(void **state) {
  compile_library(block_of(PAGE, "```c\n", 1).text, "checking.so");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      folder_test(the_command_finds_the_forgetful_vmap),
      folder_test(the_function_that_checks_it_compiles),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
