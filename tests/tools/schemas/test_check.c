/* Whole files of schemas, held against each other. */
#include <string.h>

#include "base/common.h"
#include "support/folder.h"
#include "tools/schemas/check.h"

typedef struct {
  vc_text_file older;
  vc_text_file newer;
  vc_schema_check check;
} releases;

static int last_bad_line;

static void note_bad_line(const vc_text_file *file, const char *cause) {
  assert_contains(cause, "column ");
  last_bad_line = file->line_number;
}

static void read_text(vc_text_file *file, const char *path, const char *text) {
  vc_error error;
  put_file(path, text, strlen(text));
  assert_true(vc_text_file_read(file, path, &error));
}

static void compare(releases *both, const char *older, const char *newer) {
  *both = (releases){.check.on_bad_line = note_bad_line};
  read_text(&both->older, "old", older);
  read_text(&both->newer, "new", newer);
  vc_error error;
  assert_true(vc_add_new_schemas(&both->check, &both->newer, &error));
  assert_true(vc_check_old_schemas(&both->check, &both->older, &error));
}

static void free_releases(releases *both) {
  vc_schema_check_free(&both->check);
  vc_text_file_free(&both->older);
  vc_text_file_free(&both->newer);
}

static void two_releases_differ_by_just_the_schemas_that_break(void **state) {
  releases both;
  compare(&both,
          "lib::kept(Tensor self) -> Tensor\n"
          "lib::removed(Tensor self) -> Tensor\n"
          "lib::widened(Tensor self, int[] size) -> Tensor\n"
          "lib::blur(Tensor self, float sigma=1.) -> Tensor\n"
          "lib::blur.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)\n"
          "lib::extended(Tensor self) -> Tensor\n"
          "lib::peak.dim(Tensor self, int dim) -> Tensor\n"
          "other::kept(Tensor self) -> Tensor\n",
          "lib::added(Tensor self) -> Tensor\n"
          "lib::peak.dim(Tensor self, int dim) -> (Tensor values, Tensor indices)\n"
          "lib::extended(Tensor self, *, bool exact=False) -> Tensor\n"
          "lib::blur(Tensor self, float sigma=1.0) -> Tensor\n"
          "lib::widened(Tensor self, SymInt[]? size) -> Tensor\n"
          "lib::kept(Tensor self) -> Tensor\n");
  static const char *const broken[] = {"lib::removed", "lib::blur.out", "lib::peak.dim",
                                       "other::kept"};
  assert_int_equal(both.check.checked, 8);
  assert_int_equal(both.check.broken, VC_LENGTH(broken));
  const vc_break *found = both.check.breaks;
  for (int i = 0; i < VC_LENGTH(broken); i++, found = found->next)
    assert_string_equal(found->text.full_name, broken[i]);
  assert_null(found);
  free_releases(&both);
}

static void a_bad_line_is_passed_to_the_caller_and_the_rest_is_checked(void **state) {
  releases both;
  compare(&both, "f() -> ()\ng(int) -> ()\nh() -> ()\n", "f() -> ()\n");
  assert_int_equal(both.check.bad_lines, 1);
  assert_int_equal(last_bad_line, 2);
  assert_int_equal(both.check.broken, 1);
  assert_int_equal(both.check.breaks->line_number, 3);
  free_releases(&both);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      folder_test(two_releases_differ_by_just_the_schemas_that_break),
      folder_test(a_bad_line_is_passed_to_the_caller_and_the_rest_is_checked),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
