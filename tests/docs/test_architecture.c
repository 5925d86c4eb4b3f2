/* Each folder includes only what the architecture page allows it. */
#include <stdio.h>
#include <string.h>

#include "base/common.h"
#include "support/command.h"
#include "support/folder.h"

/* What the engine may not know of: the runtime's folders, and its public headers. */
static const char *const runtime[] = {"tensor",     "schema", "dispatch", "vmap",     "trace",
                                      "autodiff",   "ops",    "context",  "op",       "rule",
                                      "derivative", "plugin", "prepared", "vmapcheck"};

static bool is_of_runtime(const char *name) {
  for (int i = 0; i < VC_LENGTH(runtime); i++)
    if (strcmp(name, runtime[i]) == 0)
      return true;
  return false;
}

/* Its row in the page's table, which is further down for a later folder. */
static const char *row_of(const char *page, const char *folder) {
  char cell[64];
  snprintf(cell, sizeof cell, "\n| `%s/` |", folder);
  const char *row = strstr(page, cell);
  if (!row)
    fail_msg("%s/ is not in the table of docs/architecture.md", folder);
  return row;
}

static bool is_engine(const char *folder) { return strcmp(folder, "verify") == 0; }

/* `used` is a folder, or a public header without its suffix. */
static bool is_allowed(const char *page, const char *folder, const char *used, bool is_public) {
  if (is_engine(folder) && is_of_runtime(used))
    return false;
  if (!is_public)
    return row_of(page, used) <= row_of(page, folder);
  bool calls_ops = strcmp(used, "ops") == 0 || strcmp(used, "vmapcheck") == 0;
  return !calls_ops || row_of(page, folder) >= row_of(page, "vmap");
}

static const char *read_page(void) {
  static char page[1 << 15];
  get_file(VC_SOURCE_DIR "/docs/architecture.md", page, sizeof page);
  return page;
}

/* Checks the files under `root` as those of `folder`, and gives the number of includes. */
static int check_includes(const char *page, const char *root, const char *folder) {
  command *found =
      run_program("/usr/bin/env", "-C", root, "grep", "-rIE", "^ *# *include +(<vmapcheck/|\".*/)");
  assert_status(found, 0);
  int count = 0;
  for (char *line = strtok(found->out, "\n"); line; line = strtok(NULL, "\n"), count++) {
    char used[32] = "";
    const char *header = strpbrk(line, "<\"");
    bool is_public = *header == '<';
    sscanf(is_public ? strchr(header, '/') + 1 : header + 1, "%31[a-z]", used);
    if (!is_allowed(page, folder, used, is_public))
      fail_msg("%s/%s is against docs/architecture.md", root, line);
  }
  return count;
}

static void each_folder_uses_only_those_above_it(void **state) {
  const char *page = read_page();
  int count = 0;
  for (const char *row = row_of(page, "base"); row < row_of(page, "python");
       row = strchr(row + 1, '\n')) {
    char folder[32] = "", root[1024];
    sscanf(row, "\n| `%31[a-z]", folder);
    snprintf(root, sizeof root, "%s/%s", VC_SOURCE_DIR, folder);
    count += check_includes(page, root, folder);
  }
  assert_true(count > 500);
}

static void the_python_extension_uses_only_the_engine(void **state) {
  assert_true(check_includes(read_page(), VC_SOURCE_DIR "/python/engine", "verify") > 0);
}

static void what_the_page_forbids_is_refused(void **state) {
  const char *page = read_page();
  assert_false(is_allowed(page, "tensor", "dispatch", false));
  assert_false(is_allowed(page, "vmap", "ops", false));
  assert_false(is_allowed(page, "dispatch", "ops", true));
  assert_false(is_allowed(page, "tools", "cli", false));
  assert_false(is_allowed(page, "bench", "tools", false));
  assert_false(is_allowed(page, "verify", "tensor", false));
  assert_false(is_allowed(page, "verify", "context", true));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_folder_uses_only_those_above_it),
      cmocka_unit_test(the_python_extension_uses_only_the_engine),
      cmocka_unit_test(what_the_page_forbids_is_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
