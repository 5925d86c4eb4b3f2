/* Each folder includes only what the architecture page allows it, and the files of the engine and
 * of the subjects include each other in no circle. */
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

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
    char folder[32] = "", next = '\0', root[1024];
    sscanf(row, "\n| `%31[a-z]/%c", folder, &next);
    snprintf(root, sizeof root, "%s/%s", VC_SOURCE_DIR, folder);
    bool is_at_top = next == '`';
    count += is_at_top ? check_includes(page, root, folder) : 0;
  }
  assert_true(count > 500);
}

/* Gives a line for each include within `folder`, with the two files' paths less their suffixes, so
 * that a source and its header count as one. `filter` is a command that the lines go through. */
static command *list_includes(const char *root, const char *folder, const char *filter) {
  static const char script[] = "cd \"$1\" && grep -rIo \"^#include \\\"$2/[^.]*\" \"$2\" |"
                               " sed 's/[.][a-z]*:#include \"/ /' | $3";
  return run_program("/bin/sh", "-c", script, "sh", root, folder, filter);
}

/* Both are paths of files in the engine, such as verify/plan/list. */
static bool may_use(const char *page, const char *user, const char *used) {
  char folders[2][64] = {"verify/", "verify/"};
  sscanf(user, "verify/%31[a-z]", folders[0] + strlen("verify/"));
  sscanf(used, "verify/%31[a-z]", folders[1] + strlen("verify/"));
  return row_of(page, folders[1]) <= row_of(page, folders[0]);
}

static void each_folder_of_the_engine_uses_only_those_above_it(void **state) {
  const char *page = read_page();
  command *found = list_includes(VC_SOURCE_DIR, "verify", "sort -u");
  int count = 0;
  for (char *line = strtok(found->out, "\n"); line; line = strtok(NULL, "\n"), count++)
    if (!may_use(page, line, strchr(line, ' ') + 1))
      fail_msg("the include in '%s' is against docs/architecture.md", line);
  assert_true(count > 100);
}

static void no_files_of_the_engine_or_the_subjects_make_a_circle(void **state) {
  static const char *const folders[] = {"verify", "subjects"};
  for (int i = 0; i < VC_LENGTH(folders); i++) {
    command *sorted = list_includes(VC_SOURCE_DIR, folders[i], "tsort");
    assert_status(sorted, 0);
    assert_contains(sorted->out, folders[i]);
  }
}

static void a_circle_through_a_source_and_its_header_is_found(void **state) {
  static const char to_a[] = "#include \"part/a.h\"\n", to_b[] = "#include \"part/b.h\"\n";
  assert_int_equal(mkdir("part", 0777), 0);
  put_file("part/a.c", to_a, strlen(to_a));
  put_file("part/a.h", to_b, strlen(to_b));
  assert_status(list_includes(".", "part", "tsort"), 0);
  put_file("part/b.c", to_a, strlen(to_a));
  assert_status(list_includes(".", "part", "tsort"), 1);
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
  assert_false(may_use(page, "verify/results/stored/lines", "verify/report/findings"));
  assert_false(may_use(page, "verify/plan/plan", "verify/execute/executor"));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_folder_uses_only_those_above_it),
      cmocka_unit_test(each_folder_of_the_engine_uses_only_those_above_it),
      cmocka_unit_test(no_files_of_the_engine_or_the_subjects_make_a_circle),
      folder_test(a_circle_through_a_source_and_its_header_is_found),
      cmocka_unit_test(the_python_extension_uses_only_the_engine),
      cmocka_unit_test(what_the_page_forbids_is_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
