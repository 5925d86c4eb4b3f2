#include "support/command.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POLL_MILLISECONDS = 5, NOT_STARTED = 127 };

static command *new_command(void) {
  /* Keeps every run reachable, so that none counts as a leak. */
  static command *latest;
  command *run = malloc(sizeof *run);
  if (!run)
    abort();
  *run = (command){.out_file = memfd_create("out", MFD_CLOEXEC),
                   .err_file = memfd_create("err", MFD_CLOEXEC),
                   .terminal = -1,
                   .earlier = latest};
  latest = run;
  /* Several processes may write at once. */
  assert_int_equal(fcntl(run->out_file, F_SETFL, O_APPEND), 0);
  assert_int_equal(fcntl(run->err_file, F_SETFL, O_APPEND), 0);
  return run;
}

static void launch(command *run, const char *const *words, int out, int err) {
  run->pid = fork();
  assert_true(run->pid >= 0);
  if (run->pid > 0)
    return;
  setsid();
  /* A test that fails half way must leave nothing running. */
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  dup2(out, STDOUT_FILENO);
  dup2(err, STDERR_FILENO);
  if (run->terminal >= 0) {
    ioctl(out, TIOCSCTTY, 0);
    setenv("TERM", "xterm", 1);
  }
  execv(words[0], (char *const *)words);
  _exit(NOT_STARTED);
}

command *start_command(const char *const *words) {
  command *run = new_command();
  launch(run, words, run->out_file, run->err_file);
  return run;
}

command *start_on_terminal(const char *const *words) {
  command *run = new_command();
  run->terminal = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
  assert_true(run->terminal >= 0 && grantpt(run->terminal) == 0 && unlockpt(run->terminal) == 0);
  ioctl(run->terminal, TIOCSWINSZ, &(struct winsize){.ws_row = 24, .ws_col = 80});
  int screen = open(ptsname(run->terminal), O_RDWR | O_NOCTTY | O_CLOEXEC);
  assert_true(screen >= 0);
  launch(run, words, screen, screen);
  close(screen);
  return run;
}

/* Waits a moment for the terminal, if there is one, and is true if that had something to show. */
static bool drain_terminal(const command *run) {
  if (poll(&(struct pollfd){run->terminal, POLLIN, 0}, 1, POLL_MILLISECONDS) <= 0)
    return false;
  char shown[4096];
  ssize_t count = read(run->terminal, shown, sizeof shown);
  return count > 0 && write(run->out_file, shown, (size_t)count) == count;
}

static void read_whole(int file, char **text) {
  off_t size = lseek(file, 0, SEEK_END);
  free(*text);
  *text = calloc((size_t)size + 1, 1);
  if (!*text)
    abort();
  assert_int_equal(pread(file, *text, (size_t)size, 0), size);
}

static void read_outputs(command *run) {
  read_whole(run->out_file, &run->out);
  read_whole(run->err_file, &run->err);
}

static bool has_ended(const command *run) {
  siginfo_t ending = {0};
  return waitid(P_PID, (id_t)run->pid, &ending, WEXITED | WNOHANG | WNOWAIT) != 0 || ending.si_pid;
}

static bool may_print_more(const command *run) {
  bool ended = has_ended(run);
  return drain_terminal(run) || !ended;
}

void await_output(command *run, const char *text) {
  for (bool more = true; more;) {
    more = may_print_more(run);
    read_outputs(run);
    if (strstr(run->out, text) || strstr(run->err, text))
      return;
  }
  fail_msg("the program ended without printing \"%s\":\n%s%s", text, run->out, run->err);
}

command *finish_command(command *run) {
  if (run->terminal >= 0) {
    while (may_print_more(run))
      continue;
    close(run->terminal);
  }
  int ending = 0;
  assert_int_equal(waitpid(run->pid, &ending, 0), run->pid);
  run->status = WIFEXITED(ending) ? WEXITSTATUS(ending) : -1;
  run->signal = WIFSIGNALED(ending) ? WTERMSIG(ending) : 0;
  read_outputs(run);
  close(run->out_file);
  close(run->err_file);
  return run;
}

void check_status(const command *run, int expected, const char *file, int line) {
  if (run->status == expected)
    return;
  print_error("exit status %d (signal %d), not %d\n", run->status, run->signal, expected);
  fprintf(stderr, "%s%s", run->out, run->err);
  _fail(file, line);
}

json_t *json_at(command *run, const char *path) {
  if (!run->json)
    run->json = json_loads(run->out, JSON_REJECT_DUPLICATES, NULL);
  if (!json_is_object(run->json))
    fail_msg("the output is not one JSON object:\n%s%s", run->out, run->err);
  json_t *part = run->json;
  for (const char *step = path; *step; step += *step == '.') {
    char key[64];
    size_t length = strcspn(step, ".");
    snprintf(key, sizeof key, "%.*s", (int)length, step);
    part = json_is_array(part) ? json_array_get(part, strtoul(key, NULL, 10))
                               : json_object_get(part, key);
    step += length;
  }
  if (!part)
    fail_msg("there is no \"%s\" in %s", path, run->out);
  return part;
}

int64_t json_int_at(command *run, const char *path) {
  json_t *part = json_at(run, path);
  assert_true(json_is_integer(part));
  return json_integer_value(part);
}

const char *json_text_at(command *run, const char *path) {
  const char *text = json_string_value(json_at(run, path));
  assert_non_null(text);
  return text;
}
