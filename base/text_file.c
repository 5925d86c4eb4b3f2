#include "base/text_file.h"

#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/text.h"

enum { FIRST_CAPACITY = 4096 };

static const char has_zero_byte[] =
    "it has a zero byte, so it is not text, or is UTF-16 with no byte-order mark";

static bool cannot_read(const vc_text_file *file, vc_error *error, const char *cause) {
  return vc_error_set(error, VC_ERROR_ARGUMENT, "cannot read %s: %s", file->name, cause);
}

/* The caller frees `bytes` either way. */
static bool read_bytes(const vc_text_file *file, FILE *stream, int most_mib, char **bytes,
                       size_t *length, vc_error *error) {
  size_t most = (size_t)most_mib << 20;
  struct stat status;
  bool may_fit = fstat(fileno(stream), &status) != 0 || (size_t)status.st_size < most;
  for (size_t capacity = FIRST_CAPACITY; may_fit && capacity <= most; capacity *= 2) {
    char *grown = realloc(*bytes, capacity);
    if (!grown)
      return vc_error_set(error, VC_ERROR_RESOURCE,
                          "cannot read %s: out of memory after %zu MiB; the limit is %d MiB",
                          file->name, *length >> 20, most_mib);
    *bytes = grown;
    *length += fread(grown + *length, 1, capacity - *length, stream);
    if (*length < capacity)
      return !ferror(stream) || cannot_read(file, error, strerror(errno));
    /* No text begins with four zeros, so the rest of /dev/zero need not be read. */
    if (memcmp(grown, "\0\0\0\0", 4) == 0)
      return cannot_read(file, error, has_zero_byte);
  }
  return vc_error_set(error, VC_ERROR_RESOURCE, "cannot read %s: it has %d MiB or more", file->name,
                      most_mib);
}

static const char *encoding_of(const char *bytes, size_t length) {
  /* The mark of UTF-32LE begins with that of UTF-16LE, so it comes first. */
  static const struct {
    const char *name, *mark;
    size_t length;
  } marks[] = {{"UTF-32LE", "\xFF\xFE\0\0", 4},
               {"UTF-32BE", "\0\0\xFE\xFF", 4},
               {"UTF-16LE", "\xFF\xFE", 2},
               {"UTF-16BE", "\xFE\xFF", 2}};
  for (size_t i = 0; i < sizeof marks / sizeof *marks; i++)
    if (length >= marks[i].length && memcmp(bytes, marks[i].mark, marks[i].length) == 0)
      return marks[i].name;
  return "UTF-8";
}

static bool decode(vc_text_file *file, char *bytes, size_t length, vc_error *error) {
  const char *encoding = encoding_of(bytes, length);
  /* UTF-16 grows the most: two bytes may become three. */
  size_t room = length + length / 2;
  char *end = file->text = malloc(room + 1);
  if (!end)
    return vc_error_out_of_memory(error);
  iconv_t converter = iconv_open("UTF-8", encoding);
  if ((intptr_t)converter == -1)
    return vc_error_set(error, VC_ERROR_RESOURCE,
                        "cannot read %s: iconv is out of memory, or has no converter for %s",
                        file->name, encoding);
  bool is_valid = iconv(converter, &bytes, &length, &end, &room) != (size_t)-1;
  iconv_close(converter);
  *end = '\0';
  if (file->text + strlen(file->text) < end)
    return cannot_read(file, error, has_zero_byte);
  if (!is_valid)
    return vc_error_set(error, VC_ERROR_ARGUMENT,
                        "cannot read %s: line %d is not valid %s; save the file as UTF-8",
                        file->name, 1 + vc_line_breaks_before(file->text, end), encoding);
  file->rest = file->text;
  return true;
}

bool vc_text_file_read(vc_text_file *file, const char *path, vc_error *error) {
  return vc_text_file_read_up_to(file, path, VC_TEXT_FILE_MOST_MIB, error);
}

bool vc_text_file_read_up_to(vc_text_file *file, const char *path, int most_mib, vc_error *error) {
  bool is_input = strcmp(path, "-") == 0;
  *file = (vc_text_file){.name = is_input ? "standard input" : path};
  FILE *stream = is_input ? stdin : fopen(path, "rb");
  if (!stream)
    return cannot_read(file, error, strerror(errno));
  char *bytes = NULL;
  size_t length = 0;
  bool was_read = read_bytes(file, stream, most_mib, &bytes, &length, error) &&
                  decode(file, bytes, length, error);
  free(bytes);
  if (!is_input)
    fclose(stream);
  return was_read;
}

void vc_text_file_free(vc_text_file *file) {
  free(file->text);
  *file = (vc_text_file){0};
}

/* Files that were joined have a byte-order mark on later lines, pasted text has no-break spaces,
 * and DOS ends with Ctrl-Z. */
static const char *const blanks[] = {" ", "\t", "\f", "\v", "\xEF\xBB\xBF", "\xC2\xA0", "\x1A"};
enum { LONGEST_BLANK = 3 };

size_t vc_blank_length(const char *text) {
  if (*text > ' ' && *text <= '~')
    return 0;
  for (size_t i = 0; i < sizeof blanks / sizeof *blanks; i++)
    if (*text == *blanks[i] && strncmp(text, blanks[i], strlen(blanks[i])) == 0)
      return strlen(blanks[i]);
  return 0;
}

static char *trim(char *line, char *end) {
  while (vc_blank_length(line))
    line += vc_blank_length(line);
  for (char *at = end - 1; at >= line && end - at <= LONGEST_BLANK; at--)
    end = at + vc_blank_length(at) == end ? at : end;
  *end = '\0';
  return line;
}

char *vc_next_line(vc_text_file *file) {
  while (file->rest && *file->rest) {
    char *line = file->rest;
    size_t length = strcspn(line, "\r\n");
    file->rest += length + vc_line_break_length(line + length);
    file->line_number++;
    line = trim(line, line + length);
    if (*line)
      return line;
  }
  return NULL;
}

int vc_line_breaks_before(const char *text, const char *end) {
  int count = 0;
  for (; text < end; text++)
    count += vc_line_break_length(text) == 1;
  return count;
}

bool vc_line_fits(const vc_text_file *file, const char *line, vc_error *error) {
  return strlen(line) <= (size_t)VC_LINE_MOST_MIB << 20 ||
         vc_line_error(file, error, "the line is longer than the limit of %d MiB",
                       VC_LINE_MOST_MIB);
}

bool vc_line_error(const vc_text_file *file, vc_error *error, const char *format, ...) {
  va_list values;
  va_start(values, format);
  vc_phrase cause = vc_phrase_of(format, values);
  va_end(values);
  return vc_error_set(error, VC_ERROR_ARGUMENT, "%s:%d: %s", file->name, file->line_number,
                      cause.text);
}
