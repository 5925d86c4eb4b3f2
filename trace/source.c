#include "trace/source.h"

#include <string.h>

#include "base/common.h"
#include "base/error.h"
#include "base/text.h"

enum {
  FILLER = '\r',
  /* In bytes. A message has room for these, and for a cause of twice the longest path. */
  SHOWN_BEFORE = 70,
  SHOWN_AFTER = 40,
  SHOWN_OF_PATH = 160,
};

/* These give the place to go on from. */
static char *blank_comment(char *at) {
  size_t length = strcspn(at, "\r\n");
  memset(at, FILLER, length);
  return at + length;
}

static char *skip_quoted(char *at) {
  char quote = *at++;
  for (; *at && *at != '\r' && *at != '\n'; at++) {
    if (*at == quote)
      return at + 1;
    at += *at == '\\' && (at[1] == quote || at[1] == '\\');
  }
  return at;
}

/* A lone CR ends a line. Of the other blanks, only a no-break space takes a column. */
static char *blank_invisible(char *at) {
  size_t length = vc_blank_length(at);
  bool is_space = length > 0 && *at == '\xC2';
  memset(at, FILLER, length);
  if (is_space)
    *at = ' ';
  else if (length == 0 && vc_line_break_length(at) == 1)
    *at = '\n';
  return at + (length ? length : 1);
}

static bool copy(vc_text_file *file, const char *path, const char *text, vc_error *error) {
  size_t most = (size_t)VC_TEXT_FILE_MOST_MIB << 20;
  if (strnlen(text, most) == most)
    return vc_error_set(error, VC_ERROR_RESOURCE, "the text has %d MiB or more",
                        VC_TEXT_FILE_MOST_MIB);
  *file = (vc_text_file){.name = path ? path : "<text>", .text = strdup(text)};
  return file->text || vc_error_out_of_memory(error);
}

bool vc_source_open(vc_source *source, const char *path, const char *text, vc_error *error) {
  *source = (vc_source){.line = 1};
  if (!(text ? copy(&source->file, path, text, error)
             : vc_text_file_read(&source->file, path, error)))
    return false;
  char *at = source->file.text;
  while (*(at += strcspn(at, "#'\"\r\xEF\xC2\x1A")))
    at = (*at == '#' ? blank_comment : strchr("'\"", *at) ? skip_quoted : blank_invisible)(at);
  source->end = at;
  source->counted = source->file.text;
  return true;
}

static int count_line_ends(const char *from, const char *to) {
  int count = 0;
  for (; (from = memchr(from, '\n', (size_t)(to - from))); from++)
    count++;
  return count;
}

int vc_source_line(vc_source *source, const char *place) {
  if (place >= source->counted)
    source->line += count_line_ends(source->counted, place);
  else
    source->line -= count_line_ends(place, source->counted);
  source->counted = place;
  return source->line;
}

static bool continues_character(char byte) { return ((unsigned char)byte & 0xC0) == 0x80; }

static int printable_length(const char *at) { return *at == '\t' ? 1 : vc_printable_length(at); }

static const char *next_character(const char *at) {
  return at + vc_larger(printable_length(at), 1);
}

static int column_of(const char *line, const char *place) {
  int column = 1;
  for (const char *at = line; at < place; at = next_character(at))
    column += *at != FILLER;
  return column;
}

/* What takes as much room on a terminal. Most East Asian characters and emoji take two cells. */
static const char *blank_as_wide_as(const char *at) {
  unsigned char lead = (unsigned char)*at;
  bool is_wide = printable_length(at) > 0 && ((lead >= 0xE3 && lead <= 0xED) || lead >= 0xF0);
  return lead == '\t' ? "\t" : is_wide ? "  " : " ";
}

static void put_excerpt(vc_writer *writer, const char *line, const char *place) {
  const char *end = place + strcspn(place, "\n");
  while (end > place && strchr(" \t\r", end[-1]))
    end--;
  const char *first = place - vc_smaller(place - line, SHOWN_BEFORE);
  while (first > line && first < place && continues_character(*first))
    first++;
  const char *last = place + vc_smaller(end - place, SHOWN_AFTER + SHOWN_BEFORE - (place - first));

  vc_put_text(writer, first > line ? "\n..." : "\n");
  for (const char *at = first; at < last; at = next_character(at)) {
    int length = printable_length(at);
    if (*at != FILLER)
      vc_put(writer, "%.*s", length ? length : 1, length ? at : "?");
  }
  vc_put_text(writer, last < end ? "...\n" : "\n");
  vc_put_text(writer, first > line ? "   " : "");
  for (const char *at = first; at < place; at = next_character(at))
    vc_put_text(writer, *at == FILLER ? "" : blank_as_wide_as(at));
  vc_put_text(writer, "^");
}

static void put_path(vc_writer *writer, const char *path) {
  const char *shown = path + vc_larger((int64_t)strlen(path) - SHOWN_OF_PATH, 0);
  while (shown > path && continues_character(*shown))
    shown++;
  vc_put(writer, "%s%s", shown > path ? "..." : "", shown);
}

void vc_source_locate(vc_source *source, const char *place, vc_error *error) {
  const char *text = source->file.text;
  if (place == source->end) /* what is missing belongs right after the last token */
    while (place > text && strchr(" \t\r\n", place[-1]))
      place--;
  const char *line = memrchr(text, '\n', (size_t)(place - text));
  line = line ? line + 1 : text;

  char excerpt[VC_MESSAGE_SIZE / 2];
  vc_writer below = VC_WRITER(excerpt);
  put_excerpt(&below, line, place);
  char headline[VC_MESSAGE_SIZE];
  vc_writer above = vc_writer_over(headline, sizeof headline - below.length);
  put_path(&above, source->file.name);
  vc_put(&above, ":%d:%d: %.*s", vc_source_line(source, place), column_of(line, place),
         (int)strcspn(error->message, "\r\n"), error->message);
  vc_error_set(error, error->kind, "%s%s", headline, excerpt);
}
