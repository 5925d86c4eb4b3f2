#include <stdlib.h>
#include <string.h>

#include "support/command.h"

#define VERIFY WORDS((VMAPCHECK), "verify", "vc::neg", "--profile", "quick")

static int use_a_colour_terminal(void **state) {
  return setenv("TERM", "xterm", 1) | unsetenv("NO_COLOR");
}

static void a_terminal_gets_a_progress_bar_and_colour(void **state) {
  command *run = finish_command(start_on_terminal(VERIFY));
  assert_status(run, 0);
  assert_contains(run->out, "%  ");
  assert_contains(run->out, "\r\033[K");
  assert_contains(run->out, "\033[1;32mPASSED");
}

static void no_color_leaves_the_bar_but_no_colour(void **state) {
  setenv("NO_COLOR", "1", 1);
  command *run = finish_command(start_on_terminal(VERIFY));
  assert_contains(run->out, "\r\033[K");
  for (const char *at = run->out; (at = strchr(at, '\033')); at++)
    assert_memory_equal(at, "\033[K", 3);
}

static void redirected_output_gets_neither(void **state) {
  command *run = finish_command(start_command(VERIFY));
  assert_contains(run->out, "PASSED 1 op");
  assert_null(strpbrk(run->out, "\r\033"));
  assert_string_equal(run->err, "");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_setup(a_terminal_gets_a_progress_bar_and_colour, use_a_colour_terminal),
      cmocka_unit_test_setup(no_color_leaves_the_bar_but_no_colour, use_a_colour_terminal),
      cmocka_unit_test_setup(redirected_output_gets_neither, use_a_colour_terminal),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
