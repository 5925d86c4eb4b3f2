#include "base/terminal.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

vc_terminal vc_terminal_on(FILE *stream) {
  const char *kind = getenv("TERM");
  const char *no_colour = getenv("NO_COLOR");
  bool interactive = isatty(fileno(stream)) && !(kind && strcmp(kind, "dumb") == 0);
  return (vc_terminal){.stream = stream,
                       .interactive = interactive,
                       .colour = interactive && !(no_colour && *no_colour)};
}

static void write_safely(const vc_terminal *terminal, const char *text, size_t count,
                         bool is_block) {
  static const char *const entities[UINT8_MAX + 1] = {
      ['&'] = "&amp;", ['<'] = "&lt;", ['>'] = "&gt;", ['"'] = "&quot;"};
  for (const unsigned char *at = (const unsigned char *)text, *end = at + count; at < end;) {
    const unsigned char *start = at;
    for (int length; (length = vc_printable_length((const char *)at)) > 0 &&
                     !(terminal->markup && entities[*at]);)
      at += length;
    if (at > start)
      fwrite(start, 1, (size_t)(at - start), terminal->stream);
    else if (entities[*at])
      fputs(entities[*at++], terminal->stream);
    else if (is_block && (*at == '\n' || *at == '\t'))
      fputc(*at++, terminal->stream);
    else
      fprintf(terminal->stream, "\\x%02x", *at++);
  }
}

void vc_show_block(const vc_terminal *terminal, const char *text, size_t length) {
  write_safely(terminal, text, length, true);
}

VC_PRINTF(3, 0)
static void show(const vc_terminal *terminal, vc_ink ink, const char *format, va_list values) {
  static const char *const codes[] = {
      [VC_BOLD] = "1", [VC_DIM] = "2", [VC_RED] = "1;31", [VC_GREEN] = "1;32", [VC_YELLOW] = "33"};
  char text[8192];
  vc_writer writer = VC_WRITER(text);
  vc_put_list(&writer, format, values);
  bool ends_line = *format && format[strlen(format) - 1] == '\n';
  /* Text that has been cut has lost its line break already. */
  if (ends_line && text[writer.length - 1] == '\n')
    text[writer.length - 1] = '\0';
  bool inked = terminal->colour && ink != VC_PLAIN;
  if (inked)
    fprintf(terminal->stream, "\033[%sm", codes[ink]);
  write_safely(terminal, text, strlen(text), false);
  if (inked)
    fputs("\033[0m", terminal->stream);
  if (ends_line)
    vc_end_line(terminal);
}

void vc_show(const vc_terminal *terminal, vc_ink ink, const char *format, ...) {
  va_list values;
  va_start(values, format);
  show(terminal, ink, format, values);
  va_end(values);
}

void vc_show_row(const vc_terminal *terminal, const char *label, const char *format, ...) {
  vc_show_label(terminal, label);
  va_list values;
  va_start(values, format);
  show(terminal, VC_PLAIN, format, values);
  va_end(values);
}

void vc_end_line(const vc_terminal *terminal) { fputc('\n', terminal->stream); }

void vc_show_label(const vc_terminal *terminal, const char *label) {
  vc_show(terminal, VC_DIM, "  %-10s ", label);
}

/* One word of a shell command, quoted if it has to be. */
static void show_quoted(const vc_terminal *terminal, const char *word) {
  bool safe = *word;
  for (const char *at = word; *at; at++)
    safe = safe && (isalnum((unsigned char)*at) || strchr("_-./+", *at));
  vc_show(terminal, VC_PLAIN, "%s", safe ? "" : "'");
  for (const char *quote; (quote = strchr(word, '\'')); word = quote + 1)
    vc_show(terminal, VC_PLAIN, "%.*s'\\''", (int)(quote - word), word);
  vc_show(terminal, VC_PLAIN, "%s%s", word, safe ? "" : "'");
}

void vc_show_command(const vc_terminal *terminal, const char *const *words, const char *last) {
  for (; *words; words++) {
    show_quoted(terminal, *words);
    vc_show(terminal, VC_PLAIN, " ");
  }
  show_quoted(terminal, last);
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
