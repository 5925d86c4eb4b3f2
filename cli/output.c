#include "cli/output.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/json.h"

/* The one thing that a signal handler can safely do is to set such a flag. */
/* NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables) */
static volatile sig_atomic_t interruption;

static void note_interruption(int number) { interruption = number; }

bool vc_was_interrupted(void) { return interruption != 0; }

void vc_catch_interruptions(void) {
  static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
  for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
    struct sigaction before;
    /* nohup has asked for SIGHUP to be ignored. */
    if (numbers[i] == SIGHUP && sigaction(SIGHUP, NULL, &before) == 0 &&
        before.sa_handler == SIG_IGN)
      continue;
    sigaction(numbers[i],
              &(struct sigaction){.sa_handler = note_interruption, .sa_flags = SA_RESTART}, NULL);
  }
  /* If it was inherited as ignored, no worker's status could be had. */
  signal(SIGCHLD, SIG_DFL);
}

/* The cause of an earlier failure is no longer in errno, so one more write brings it back. */
static bool output_is_whole(void) {
  bool has_failed = ferror(stdout);
  errno = EIO;
  if (has_failed)
    putchar('\n');
  return fflush(stdout) == 0 && !has_failed;
}

void vc_end(vc_exit status) {
  if (!output_is_whole()) {
    vc_complain(vc_spell("cannot write the report: %s", strerror(errno)).text);
    status = VC_EXIT_CANNOT_RUN;
  }
  if (interruption) {
    signal(interruption, SIG_DFL);
    raise(interruption);
  }
  /* A plugin that is still loaded may print as the process ends. */
  vc_divert_output();
#ifdef VC_SANITIZED
  /* A command that stops early frees nothing, which is no leak. */
  if (status == VC_EXIT_CANNOT_RUN)
    _exit((int)status);
#endif
  exit((int)status);
}

/* A mistake in a program ends with two more lines: its text, and a caret under the place. Gives the
 * line end before them, or NULL. */
static const char *find_excerpt(const char *message) {
  const char *caret = strrchr(message, '\n');
  if (!caret || strcmp(caret + 1 + strspn(caret + 1, " \t"), "^") != 0)
    return NULL;
  return memrchr(message, '\n', (size_t)(caret - message));
}

/* Both lines have their tabs in the same places, so spaces keep the caret in line. */
static void show_excerpt(const vc_terminal *terminal, const char *excerpt) {
  for (const char *at = excerpt; *at; at += *at != '\0') {
    int length = (int)strcspn(at, "\t\n");
    vc_show(terminal, VC_PLAIN, "%.*s%s", length, at, at[length] == '\t' ? " " : "");
    at += length;
    if (*at != '\t')
      vc_end_line(terminal);
  }
}

void vc_complain(const char *message) {
  const vc_terminal *terminal = VC_TERMINAL(stderr);
  const char *excerpt = find_excerpt(message);
  vc_show(terminal, VC_RED, "vmapcheck: ");
  vc_show(terminal, VC_PLAIN, "%.*s\n", excerpt ? (int)(excerpt - message) : INT_MAX, message);
  if (excerpt)
    show_excerpt(terminal, excerpt + 1);
}

void vc_cannot_run(const char *format, ...) {
  char message[2 * VC_MESSAGE_SIZE];
  vc_writer writer = VC_WRITER(message);
  va_list values;
  va_start(values, format);
  vc_put_list(&writer, format, values);
  va_end(values);
  vc_complain(message);
  vc_end(VC_EXIT_CANNOT_RUN);
}

void *vc_lasting(int64_t count, size_t item_size) {
  static vc_arena memory;
  void *items = vc_arena_zeroed(&memory, (size_t)count * item_size);
  vc_require_memory(items);
  return items;
}

char *vc_lasting_text(const char *format, ...) {
  char *text;
  va_list values;
  va_start(values, format);
  int length = vasprintf(&text, format, values);
  va_end(values);
  vc_require_memory(length >= 0);
  char *kept = memcpy(vc_lasting(length + 1, 1), text, (size_t)length);
  free(text);
  return kept;
}

int vc_divert_output(void) {
  fflush(stdout);
  int saved = dup(STDOUT_FILENO);
  if (saved >= 0)
    dup2(STDERR_FILENO, STDOUT_FILENO);
  return saved;
}

void vc_restore_output(int saved) {
  if (saved < 0)
    return;
  fflush(stdout);
  dup2(saved, STDOUT_FILENO);
  close(saved);
}

void vc_answer_in_json(json_t *document) { vc_require_memory(vc_print_json(stdout, document)); }
