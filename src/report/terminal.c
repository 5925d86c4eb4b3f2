#include "report/terminal.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

vc_terminal vc_terminal_on(FILE *stream) {
  const char *kind = getenv("TERM");
  const char *no_colour = getenv("NO_COLOR");
  bool interactive = isatty(fileno(stream)) && !(kind && strcmp(kind, "dumb") == 0);
  return (vc_terminal){stream, interactive, interactive && !(no_colour && *no_colour)};
}

void vc_show(const vc_terminal *terminal, vc_ink ink, const char *format, ...) {
  static const char *const codes[] = {
      [VC_BOLD] = "1", [VC_DIM] = "2", [VC_RED] = "1;31", [VC_GREEN] = "1;32", [VC_YELLOW] = "33"};
  char text[8192];
  vc_writer writer = VC_WRITER(text);
  va_list values;
  va_start(values, format);
  vc_put_list(&writer, format, values);
  va_end(values);
  bool inked = terminal->colour && ink != VC_PLAIN;
  if (inked)
    fprintf(terminal->stream, "\033[%sm", codes[ink]);
  for (const char *at = text; *at; at++) {
    if (iscntrl((unsigned char)*at))
      fprintf(terminal->stream, "\\x%02x", (unsigned)*at);
    else
      fputc(*at, terminal->stream);
  }
  if (inked)
    fputs("\033[0m", terminal->stream);
}

void vc_end_line(const vc_terminal *terminal) { fputc('\n', terminal->stream); }

void vc_show_label(const vc_terminal *terminal, const char *label) {
  vc_show(terminal, VC_DIM, "  %-10s ", label);
}

void vc_show_quoted(const vc_terminal *terminal, const char *word) {
  bool safe = *word;
  for (const char *at = word; *at; at++)
    safe = safe && (isalnum((unsigned char)*at) || strchr("_-./+", *at));
  vc_show(terminal, VC_PLAIN, "%s", safe ? "" : "'");
  for (const char *at = word; *at; at++) {
    if (*at == '\'')
      vc_show(terminal, VC_PLAIN, "'\\''");
    else
      vc_show(terminal, VC_PLAIN, "%c", *at);
  }
  vc_show(terminal, VC_PLAIN, "%s", safe ? "" : "'");
}

vc_spelling vc_spell_count(int64_t count) {
  char digits[24];
  int length = snprintf(digits, sizeof digits, "%" PRId64, count);
  vc_spelling spelling;
  vc_writer writer = VC_WRITER(spelling.text);
  for (int i = 0; i < length; i++)
    vc_put(&writer, "%s%c", i > 0 && (length - i) % 3 == 0 ? "," : "", digits[i]);
  return spelling;
}
