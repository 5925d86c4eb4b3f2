/* Follows docs/tutorial.md, with its own code, and holds the command to what the page shows. */
#include "support/page.h"

static snippet block(const char *fence, int index) {
  return block_of(VC_SOURCE_DIR "/docs/tutorial.md", fence, index);
}

static void the_first_rule_fails_and_replays_as_shown(void **state) {
  compile_library(block("```c\n", 0).text, "center.so");
  command *verified = run_vmapcheck("verify", "--plugin", "center.so", "my::center");
  assert_status(verified, 1);
  snippet shown = block("```text\n", 0);
  char *program = strstr(shown.text, "build/vmapcheck");
  assert_contains(verified->out, program + strlen("build/vmapcheck"));
  char *id = strchr(program, '\'') + 1;
  *strchr(id, '\'') = '\0';
  *program = '\0';
  assert_contains(verified->out, shown.text);

  command *replayed = run_vmapcheck("replay", "--plugin", "center.so", id);
  assert_status(replayed, 1);
  assert_contains(replayed->out, block("```text\n", 1).text);
}

static void assert_passes_with(const char *rule) {
  snippet first = block("```c\n", 0);
  char *old_rule = strstr(first.text, "static void rule");
  const char *rest = strstr(old_rule, "\n}\n") + strlen("\n}\n");
  char source[3 * PAGE_BYTES];
  snprintf(source, sizeof source, "%.*s%s%s", (int)(old_rule - first.text), first.text, rule, rest);
  compile_library(source, "center.so");
  command *verified = run_vmapcheck("verify", "--plugin", "center.so", "my::center");
  assert_status(verified, 0);
  assert_contains(verified->out, block("```text\n", 2).text);
}

static void the_mended_rule_passes(void **state) { assert_passes_with(block("```c\n", 1).text); }

static void the_stock_rule_passes(void **state) {
  assert_passes_with("static void rule(vc_ctx *c, const vc_call *call, vc_batched *out) {\n"
                     "  vc_rule_along_axis(c, call, out);\n"
                     "}\n");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      folder_test(the_first_rule_fails_and_replays_as_shown),
      folder_test(the_mended_rule_passes),
      folder_test(the_stock_rule_passes),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
