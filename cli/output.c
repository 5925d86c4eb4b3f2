#include "cli/output.h"

#include <string.h>
#include <unistd.h>

#include "base/json.h"
#include "base/terminal.h"

/* A mistake in a program ends with two more lines: its text, and a caret under the place. Gives the
 * line end before them, or NULL. */
static char *find_excerpt(char *message) {
  char *caret = strrchr(message, '\n');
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

vc_exit vc_cannot_run(const char *format, ...) {
  char message[2 * VC_MESSAGE_SIZE];
  vc_writer writer = VC_WRITER(message);
  va_list values;
  va_start(values, format);
  vc_put_list(&writer, format, values);
  va_end(values);
  vc_terminal terminal = vc_terminal_on(stderr);
  vc_show(&terminal, VC_RED, "vmapcheck: ");
  const char *excerpt = find_excerpt(message);
  vc_show(&terminal, VC_PLAIN, "%.*s\n",
          (int)(excerpt ? excerpt - message : (ptrdiff_t)writer.length), message);
  if (excerpt)
    show_excerpt(&terminal, excerpt + 1);
  return VC_EXIT_CANNOT_RUN;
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

vc_exit vc_answer_in_json(json_t *document, vc_exit status) {
  return vc_print_json(stdout, document) ? status : vc_cannot_run("out of memory");
}

bool vc_succeeded(bool success, const vc_error *error) {
  if (!success)
    vc_cannot_run("%s", error->message);
  return success;
}
