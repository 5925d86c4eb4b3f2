#include "cli/output.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

typedef struct holding {
  void *object;
  void (*release)(void *object);
  struct holding *earlier;
} holding;

/* NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables) */
static vc_arena lasting_memory;
static holding *latest_holding;
/* NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables) */

void vc_end(vc_exit status) {
  if (!output_is_whole()) {
    vc_complain(vc_spell("cannot write the report: %s", strerror(errno)).text);
    status = VC_EXIT_CANNOT_RUN;
  }
  /* A plugin may print as it is unloaded. */
  vc_divert_output();
  for (const holding *held = latest_holding; held; held = held->earlier)
    held->release(held->object);
  vc_arena_free(&lasting_memory);
  if (interruption) {
    signal(interruption, SIG_DFL);
    raise(interruption);
  }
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

vc_arena *vc_lasting_arena(void) { return &lasting_memory; }

void *vc_lasting(int64_t count, size_t item_size) {
  void *items = vc_arena_zeroed(&lasting_memory, (size_t)count * item_size);
  vc_require_memory(items);
  return items;
}

char *vc_lasting_text(const char *format, ...) {
  va_list values;
  va_start(values, format);
  char *text = vc_arena_format_list(&lasting_memory, format, values);
  va_end(values);
  vc_require_memory(text);
  return text;
}

void vc_release_at_end(void *object, void (*release)(void *object)) {
  holding *held = vc_arena_alloc(&lasting_memory, sizeof *held);
  if (!held)
    release(object);
  vc_require_memory(held);
  *held = (holding){object, release, latest_holding};
  latest_holding = held;
}

void *vc_lasting_object(size_t bytes, void (*release)(void *object)) {
  void *object = vc_lasting(1, bytes);
  vc_release_at_end(object, release);
  return object;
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
