/* Writing text into a buffer of fixed size. Text that does not fit is cut, and ends in "...". */
#ifndef VC_BASE_TEXT_H
#define VC_BASE_TEXT_H

#include <stdarg.h>

#include <vmapcheck/array.h>
#include <vmapcheck/value.h>

typedef struct {
  char *start;
  size_t capacity;
  size_t length;
} vc_writer;

/* Starts with the empty string. */
vc_writer vc_writer_over(char *buffer, size_t capacity);
#define VC_WRITER(buffer) vc_writer_over((buffer), sizeof(buffer))

void vc_put(vc_writer *writer, const char *format, ...) VC_PRINTF(2, 3);
void vc_put_list(vc_writer *writer, const char *format, va_list values) VC_PRINTF(2, 0);
/* Several times as fast as vc_put, for the error messages that the engine provokes by the million.
 */
void vc_put_text(vc_writer *writer, const char *text);
void vc_put_int(vc_writer *writer, int64_t value);
/* f32[2, 3] */
void vc_put_type(vc_writer *writer, vc_dtype dtype, vc_ints shape);
/* The one way to print a float: the shortest spelling that reads back as the same value of `dtype`,
 * when it is read as a double and then rounded. It never looks like an integer, and is the same in
 * every locale. */
void vc_put_float(vc_writer *writer, double real, vc_dtype dtype);
/* The same for an f64. */
void vc_put_real(vc_writer *writer, double real);
/* Reads a number as strtod does, but the same in every locale, and moves `*at` past it. */
double vc_read_real(const char **at);
/* A value that holds no tensors, as Python spells it. */
void vc_put_value(vc_writer *writer, vc_value value);

/* A shape spelled out, for use within one expression: printf("%s", vc_spell_ints(shape).text). */
typedef struct {
  char text[128];
} vc_spelling;

vc_spelling vc_spell_value(vc_value value);
vc_spelling vc_spell_ints(vc_ints ints);
vc_spelling vc_spell_type(const vc_array *array);

/* The same for a part of an error's message. */
typedef struct {
  char text[VC_MESSAGE_SIZE];
} vc_phrase;

vc_phrase vc_spell(const char *format, ...) VC_PRINTF(1, 2);
vc_phrase vc_phrase_of(const char *format, va_list values) VC_PRINTF(1, 0);
/* a, b, c */
vc_phrase vc_spell_list(const char *const *names, int count);

/* Writes up to four bytes, and gives their end. */
char *vc_encode_utf8(char *out, uint32_t code);
/* The bytes of the first character, or 0 if it is not printable or not UTF-8. */
int vc_printable_length(const char *start);

/* Of the LF, CRLF or CR at `text`; 0 if there is none. */
static inline int vc_line_break_length(const char *text) {
  return *text == '\r' ? 1 + (text[1] == '\n') : *text == '\n';
}

static inline const char *vc_plural(int64_t count) { return count == 1 ? "" : "s"; }

#endif
