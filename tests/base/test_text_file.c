#include "base/text_file.h"

#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "support/folder.h"

#define put_bytes(literal) put_file("file", literal, sizeof(literal) - 1)

/* Each line as "number=text;". */
static void assert_lines(const char *path, const char *expected) {
  vc_text_file file;
  vc_error error;
  assert_true(vc_text_file_read(&file, path, &error));
  char text[128];
  vc_writer writer = VC_WRITER(text);
  for (const char *line; (line = vc_next_line(&file));)
    vc_put(&writer, "%d=%s;", file.line_number, line);
  assert_string_equal(text, expected);
  vc_text_file_free(&file);
}

static void assert_refused(const char *path, const char *cause) {
  vc_text_file file;
  vc_error error;
  assert_false(vc_text_file_read(&file, path, &error));
  assert_contains(error.message, cause);
  assert_null(vc_next_line(&file));
  vc_text_file_free(&file);
}

static void any_line_end_counts_once_and_blank_lines_are_passed_over(void **state) {
  put_bytes("a\r\n\r\n \t\nb c \rd");
  assert_lines("file", "1=a;4=b c;5=d;");
  put_bytes("");
  assert_lines("file", "");
}

static void invisible_characters_around_a_line_are_dropped(void **state) {
  put_bytes("\xEF\xBB\xBFx\xC2\xA0\n\xEF\xBB\xBF y\n\x1A");
  assert_lines("file", "1=x;2=y;");
}

static void a_byte_order_mark_names_the_encoding(void **state) {
  put_bytes("\xFF\xFEx\0\r\0\n\0\xE9\0\xAC\x20\x3D\xD8\x00\xDE");
  assert_lines("file", "1=x;2=\xC3\xA9\xE2\x82\xAC\xF0\x9F\x98\x80;");
  put_bytes("\xFE\xFF\0x\0\n\0y");
  assert_lines("file", "1=x;2=y;");
  put_bytes("\xFF\xFE\0\0x\0\0\0\n\0\0\0\0\xF6\x01\0");
  assert_lines("file", "1=x;2=\xF0\x9F\x98\x80;");
  put_bytes("\0\0\xFE\xFF\0\0\0x");
  assert_lines("file", "1=x;");
  put_bytes("\xFF\xFE");
  assert_lines("file", "");
}

static void text_that_grows_by_half_is_read_whole(void **state) {
  put_bytes("\xFF\xFE\xAC\x20\xAC\x20");
  assert_lines("file", "1=\xE2\x82\xAC\xE2\x82\xAC;");
}

static void no_other_encoding_is_guessed(void **state) {
  put_bytes("caf\xC3\xA9\r\n\rcaf\xE9\n");
  assert_refused("file", "cannot read file: line 3 is not valid UTF-8; save the file as UTF-8");
  put_bytes("caf\xC3");
  assert_refused("file", "line 1 is not valid UTF-8");
  put_bytes("x\0\n\0\xE9\0");
  assert_refused("file", "UTF-16 with no byte-order mark");
  put_bytes("\0x\0\n\0y");
  assert_refused("file", "UTF-16 with no byte-order mark");
}

static void a_dash_is_standard_input_of_any_length(void **state) {
  static char text[10001];
  memset(text, '\n', sizeof text);
  text[sizeof text - 1] = 'x';
  put_file("file", text, sizeof text);
  assert_non_null(freopen("file", "r", stdin));
  assert_lines("-", "10001=x;");
}

static void what_is_not_text_is_refused_with_the_cause(void **state) {
  assert_refused("missing", "cannot read missing: No such file");
  assert_refused(".", "Is a directory");
  put_bytes("xy\0z");
  assert_refused("file", "zero byte");
  put_bytes("\xFF\xFEx\0y");
  assert_refused("file", "line 1 is not valid UTF-16LE");
  put_bytes("\xFF\xFE\x3D\xD8");
  assert_refused("file", "line 1 is not valid UTF-16LE");
}

static void an_error_names_the_file_and_the_line(void **state) {
  vc_text_file file = {.name = "list", .line_number = 7};
  vc_error error;
  assert_false(vc_line_error(&file, &error, "%d is odd", 3));
  assert_string_equal(error.message, "list:7: 3 is odd");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      folder_test(any_line_end_counts_once_and_blank_lines_are_passed_over),
      folder_test(invisible_characters_around_a_line_are_dropped),
      folder_test(a_byte_order_mark_names_the_encoding),
      folder_test(text_that_grows_by_half_is_read_whole),
      folder_test(no_other_encoding_is_guessed),
      folder_test(a_dash_is_standard_input_of_any_length),
      folder_test(what_is_not_text_is_refused_with_the_cause),
      cmocka_unit_test(an_error_names_the_file_and_the_line),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
