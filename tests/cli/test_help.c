/* --help and --version, wherever a user may try them. */
#include <stdio.h>
#include <string.h>

#include "support/command.h"

#define DEV (VC_SOURCE_DIR "/dev")

static const char *answer(const char *const *words) {
  command *run = finish_command(start_command(words));
  assert_status(run, 0);
  assert_string_equal(run->err, "");
  return run->out;
}

/* Checks each name that a usage text lists before its examples, and gives their number. */
static int for_each_command(const char *usage, void (*check)(const char *name)) {
  const char *examples = strstr(usage, "\nExamples:\n");
  assert_non_null(examples);
  int count = 0;
  for (const char *line = usage; line < examples; line += strcspn(line, "\n") + 1) {
    char name[32];
    if (strspn(line, " ") == 2 && sscanf(line, "%31s", name) == 1) {
      check(name);
      count++;
    }
  }
  return count;
}

static const char *version(void) { return answer(WORDS(VMAPCHECK, "--version")); }

static void check_command(const char *name) {
  const char *help = answer(WORDS(VMAPCHECK, name, "--help"));
  char example[64];
  snprintf(example, sizeof example, "vmapcheck %s", name);
  const char *examples = strstr(help, "\nExamples:\n");
  assert_contains(examples ? examples : "", example);
  assert_string_equal(answer(WORDS(VMAPCHECK, name, "-h")), help);
  assert_string_equal(answer(WORDS(VMAPCHECK, "help", name)), help);
  assert_string_equal(answer(WORDS(VMAPCHECK, name, "--version")), version());
}

static void every_command_has_examples_and_the_version(void **state) {
  assert_contains(version(), "vmapcheck 1.");
  const char *usage = answer(WORDS(VMAPCHECK, "--help"));
  assert_string_equal(answer(WORDS(VMAPCHECK, "help")), usage);
  assert_string_equal(answer(WORDS(VMAPCHECK, "help", "help")), usage);
  assert_true(for_each_command(usage, check_command) >= 13);
}

static void so_has_each_action_of_schemas(void **state) {
  for (const char *const *action = WORDS("dump", "check"); *action; action++) {
    assert_contains(answer(WORDS(VMAPCHECK, "schemas", *action, "--help")), "\nExamples:\n");
    assert_contains(answer(WORDS(VMAPCHECK, "help", "schemas", *action)), "\nExamples:\n");
    assert_string_equal(answer(WORDS(VMAPCHECK, "schemas", *action, "--version")), version());
  }
  assert_contains(answer(WORDS(VMAPCHECK, "schemas", "dump", "--help")),
                  "  --existing-schemas OLD\n                        for check: ");
}

static void check_script_command(const char *name) {
  assert_string_equal(answer(WORDS(DEV, name, "--version")), version());
}

static void the_script_answers_without_building(void **state) {
  const char *usage = answer(WORDS(DEV, "--help"));
  assert_string_equal(answer(WORDS(DEV, "--version")), version());
  assert_string_equal(answer(WORDS(DEV, "test", "--help")), usage);
  assert_string_equal(answer(WORDS(DEV, "help", "lint")), usage);
  assert_contains(answer(WORDS(DEV, "peers", "--json", "--help")), "./dev ");
  assert_true(for_each_command(usage, check_script_command) >= 20);
}

static void neither_option_takes_a_value(void **state) {
  for (const char *const *option = WORDS("--help=1", "--version=1"); *option; option++) {
    command *run = run_vmapcheck("verify", *option);
    assert_status(run, 2);
    assert_contains(run->err, "takes no value");
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_command_has_examples_and_the_version),
      cmocka_unit_test(so_has_each_action_of_schemas),
      cmocka_unit_test(the_script_answers_without_building),
      cmocka_unit_test(neither_option_takes_a_value),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
