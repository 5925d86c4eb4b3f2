#include <string.h>

#include "support/command.h"
#include "support/folder.h"

static void the_page_is_what_the_descriptors_say(void **state) {
  static char page[1 << 17];
  get_file(VC_SOURCE_DIR "/docs/op-reference.md", page, sizeof page);
  command *run = run_vmapcheck("ops", "--markdown");
  assert_status(run, 0);
  if (strcmp(page, run->out) != 0)
    fail_msg("the page is stale; run: ./dev ops --markdown > docs/op-reference.md");
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(the_page_is_what_the_descriptors_say)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
