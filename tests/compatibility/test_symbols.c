/* The library and the command export just what symbols.txt lists. */
#include <stdio.h>
#include <string.h>

#include "support/command.h"
#include "support/folder.h"

/* The linker, the C library and the sanitizers add symbols of their own. */
static bool is_of_the_toolchain(const char *name) {
  if (strncmp(name, "vc_", strlen("vc_")) == 0)
    return false;
  return SANITIZED || name[0] == '_' || strchr(name, '@') || strcmp(name, "data_start") == 0;
}

/* Both lists are sorted, so they are read side by side. */
static void assert_exports_the_list(const char *binary) {
  static char list[1 << 15];
  get_file(VC_SOURCE_DIR "/tests/compatibility/symbols.txt", list, sizeof list);
  command *run = run_program("/usr/bin/env", "LC_ALL=C", "nm", "--dynamic", "--defined-only",
                             "--portability", binary);
  assert_status(run, 0);
  char *unread;
  const char *listed = strtok_r(list, "\n", &unread);
  char *rest;
  for (char *name = strtok_r(run->out, "\n", &rest); name; name = strtok_r(NULL, "\n", &rest)) {
    name[strcspn(name, " ")] = '\0';
    if (is_of_the_toolchain(name))
      continue;
    int order = listed ? strcmp(name, listed) : -1;
    if (order < 0)
      fail_msg("%s is exported; hide it, or add it to tests/compatibility/symbols.txt", name);
    if (order > 0)
      break;
    listed = strtok_r(NULL, "\n", &unread);
  }
  if (listed)
    fail_msg("%s is no longer exported, which breaks the programs that use it", listed);
}

static void the_library_exports_the_list(void **state) {
  assert_exports_the_list(VC_BINARY_DIR "/libvmapcheck.so");
}

static void the_command_exports_the_list_to_plugins(void **state) {
  assert_exports_the_list(VMAPCHECK);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_library_exports_the_list),
      cmocka_unit_test(the_command_exports_the_list_to_plugins),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
