#include "base/output_file.h"

#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/folder.h"

static void write_text(FILE *stream, void *text) { fputs(text, stream); }

static void write_much(FILE *stream, void *user) { fprintf(stream, "%100000d", 0); }

static void assert_written(const char *path, const char *text) {
  vc_error error;
  assert_true(vc_write_file(path, write_text, (void *)text, &error));
}

static void assert_holds(const char *path, const char *expected) {
  char text[64];
  get_file(path, text, sizeof text);
  assert_string_equal(text, expected);
}

static mode_t mode_of(const char *path) {
  struct stat status;
  assert_int_equal(lstat(path, &status), 0);
  return status.st_mode;
}

static void a_new_file_follows_the_umask(void **state) {
  mode_t usual = umask(027);
  assert_written("file", "new");
  umask(usual);
  assert_holds("file", "new");
  assert_int_equal(mode_of("file"), S_IFREG | 0640);
}

static void a_replaced_file_keeps_its_permissions_and_links(void **state) {
  put_file("file", "the old text", 12);
  assert_int_equal(chmod("file", 0604), 0);
  assert_int_equal(symlink("file", "link"), 0);
  assert_written("link", "new");
  assert_holds("file", "new");
  assert_int_equal(mode_of("file"), S_IFREG | 0604);
  assert_true(S_ISLNK(mode_of("link")));
}

/* A limit on the size of files stands in for a full disk. Short text fails only on closing. */
static void a_failed_write_leaves_the_old_file_and_nothing_else(void **state) {
  put_file("file", "old", 3);
  struct rlimit usual;
  assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
  signal(SIGXFSZ, SIG_IGN);
  vc_error on_writing = {0};
  vc_error on_closing = {0};
  setrlimit(RLIMIT_FSIZE, &(struct rlimit){4, usual.rlim_max});
  bool written = vc_write_file("file", write_much, NULL, &on_writing) ||
                 vc_write_file("file", write_text, "too long", &on_closing);
  setrlimit(RLIMIT_FSIZE, &usual);

  assert_false(written);
  assert_string_equal(on_writing.message, "file: cannot write: File too large");
  assert_string_equal(on_closing.message, on_writing.message);
  assert_holds("file", "old");
  glob_t found;
  assert_int_equal(glob(".??*", 0, NULL, &found), GLOB_NOMATCH);
}

static void a_pipe_is_written_directly(void **state) {
  assert_int_equal(mkfifo("pipe", 0600), 0);
  int reader = open("pipe", O_RDONLY | O_NONBLOCK);
  assert_written("pipe", "text");
  char text[8] = "";
  assert_int_equal(read(reader, text, sizeof text - 1), 4);
  close(reader);
  assert_string_equal(text, "text");
  assert_true(S_ISFIFO(mode_of("pipe")));
}

static void redirected_output_goes_on_from_where_it_is(void **state) {
  put_file("log", "first ", 6);
  fflush(stdout);
  int usual = dup(STDOUT_FILENO);
  int log = open("log", O_WRONLY | O_APPEND);
  assert_true(log >= 0 && dup2(log, STDOUT_FILENO) >= 0);
  vc_error error;
  bool written = vc_write_file("/dev/fd/1", write_text, "second", &error);
  assert_true(usual >= 0 && dup2(usual, STDOUT_FILENO) >= 0);
  close(usual);
  close(log);
  assert_true(written);
  assert_holds("log", "first second");
}

static void a_bad_path_is_named_with_the_cause(void **state) {
  vc_error error;
  assert_false(vc_write_file("absent/file", write_much, NULL, &error));
  assert_int_equal(error.kind, VC_ERROR_RESOURCE);
  assert_string_equal(error.message, "absent/file: cannot write: No such file or directory");
  assert_false(vc_write_file(".", write_much, NULL, &error));
  assert_string_equal(error.message, ".: cannot write: Is a directory");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      folder_test(a_new_file_follows_the_umask),
      folder_test(a_replaced_file_keeps_its_permissions_and_links),
      folder_test(a_failed_write_leaves_the_old_file_and_nothing_else),
      folder_test(a_pipe_is_written_directly),
      folder_test(redirected_output_goes_on_from_where_it_is),
      folder_test(a_bad_path_is_named_with_the_cause),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
