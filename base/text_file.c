#include "base/text_file.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/text.h"

enum { FIRST_CAPACITY = 4096 };

static bool cannot_read(const vc_text_file *file, vc_error *error, const char *cause) {
  return vc_error_set(error, VC_ERROR_ARGUMENT, "cannot read %s: %s", file->name, cause);
}

static bool is_not_text(const vc_text_file *file, vc_error *error) {
  return cannot_read(file, error, "it has a zero byte, so it is not text in UTF-8 or UTF-16");
}

/* Leaves room for a zero after the bytes. */
static bool read_bytes(vc_text_file *file, FILE *stream, int most_mib, size_t *length,
                       vc_error *error) {
  size_t most = (size_t)most_mib << 20;
  struct stat status;
  bool may_fit = fstat(fileno(stream), &status) != 0 || (size_t)status.st_size < most;
  for (size_t capacity = FIRST_CAPACITY; may_fit && capacity <= most; capacity *= 2) {
    char *text = realloc(file->text, capacity);
    if (!text)
      return vc_error_set(error, VC_ERROR_RESOURCE,
                          "cannot read %s: out of memory after %zu MiB; the limit is %d MiB",
                          file->name, *length >> 20, most_mib);
    file->text = text;
    *length += fread(text + *length, 1, capacity - *length, stream);
    if (*length < capacity)
      return !ferror(stream) || cannot_read(file, error, strerror(errno));
    /* No encoding has these in text, so the rest of /dev/zero or a disk image can be spared. */
    if (capacity == FIRST_CAPACITY && memmem(text, *length, "\0\0\0", 4))
      return is_not_text(file, error);
  }
  return vc_error_set(error, VC_ERROR_RESOURCE, "cannot read %s: it has %d MiB or more", file->name,
                      most_mib);
}

/* Which byte of a UTF-16 unit is the high one, or -1 if this is not UTF-16. Without a byte-order
 * mark, a first character from ASCII gives it away. */
static int high_byte_of(const char *text, size_t length) {
  if (length < 2)
    return -1;
  if (memcmp(text, "\xFF\xFE", 2) == 0 || (text[0] && !text[1]))
    return 1;
  return memcmp(text, "\xFE\xFF", 2) == 0 || (!text[0] && text[1]) ? 0 : -1;
}

static uint32_t unit_at(const char *text, size_t at, int high) {
  return (uint32_t)(unsigned char)text[at + high] << 8 | (unsigned char)text[at + 1 - high];
}

/* Gives the end of the output, or NULL if a character is cut short. */
static char *utf16_to_utf8(const char *text, size_t length, int high, char *out) {
  enum { SURROGATE_MASK = 0xFC00, LEADING = 0xD800, TRAILING = 0xDC00 };
  for (size_t at = 0; at + 1 < length; at += 2) {
    uint32_t code = unit_at(text, at, high);
    uint32_t next = at + 3 < length ? unit_at(text, at + 2, high) : 0;
    if ((code & SURROGATE_MASK) == LEADING && (next & SURROGATE_MASK) == TRAILING) {
      code = 0x10000 + ((code - LEADING) << 10) + (next - TRAILING);
      at += 2;
    } else if ((code & SURROGATE_MASK) == LEADING || (code & SURROGATE_MASK) == TRAILING) {
      return NULL;
    }
    out = vc_encode_utf8(out, code);
  }
  return length % 2 == 0 ? out : NULL;
}

static bool decode(vc_text_file *file, size_t *length, vc_error *error) {
  int high = high_byte_of(file->text, *length);
  if (high < 0)
    return true;
  char *decoded = malloc(*length / 2 * 3 + 1);
  if (!decoded)
    return vc_error_out_of_memory(error);
  char *end = utf16_to_utf8(file->text, *length, high, decoded);
  free(file->text);
  file->text = decoded;
  if (!end)
    return cannot_read(file, error, "it begins as UTF-16, but is damaged; save it as UTF-8");
  *length = (size_t)(end - decoded);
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
  size_t length = 0;
  bool was_read = read_bytes(file, stream, most_mib, &length, error);
  if (!is_input)
    fclose(stream);
  if (!was_read || !decode(file, &length, error))
    return false;
  if (memchr(file->text, 0, length))
    return is_not_text(file, error);
  file->text[length] = '\0';
  file->rest = file->text;
  return true;
}

void vc_text_file_free(vc_text_file *file) {
  free(file->text);
  *file = (vc_text_file){0};
}

/* Files that were joined have a byte-order mark on later lines, pasted text has no-break spaces,
 * and DOS ends with Ctrl-Z. */
static const char *const blanks[] = {" ", "\t", "\f", "\v", "\xEF\xBB\xBF", "\xC2\xA0", "\x1A"};

size_t vc_blank_length(const char *text) {
  if (*text > ' ' && *text <= '~')
    return 0;
  for (size_t i = 0; i < sizeof blanks / sizeof *blanks; i++)
    if (*text == *blanks[i] && strncmp(text, blanks[i], strlen(blanks[i])) == 0)
      return strlen(blanks[i]);
  return 0;
}

static size_t last_blank_length(const char *line, size_t length) {
  for (size_t size = 1; size <= length && size <= strlen("\xEF\xBB\xBF"); size++)
    if (vc_blank_length(line + length - size) == size)
      return size;
  return 0;
}

static char *trim(char *line, size_t length) {
  for (size_t size; (size = vc_blank_length(line)) > 0; length -= size)
    line += size;
  for (size_t size; (size = last_blank_length(line, length)) > 0;)
    length -= size;
  line[length] = '\0';
  return line;
}

char *vc_next_line(vc_text_file *file) {
  while (file->rest && *file->rest) {
    char *line = file->rest;
    size_t length = strcspn(line, "\r\n");
    file->rest += length + vc_line_break_length(line + length);
    file->line_number++;
    line = trim(line, length);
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
