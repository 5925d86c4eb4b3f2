#include "base/text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"

vc_writer vc_writer_over(char *buffer, size_t capacity) {
  buffer[0] = '\0';
  return (vc_writer){buffer, capacity, 0};
}

static void mark_cut(vc_writer *writer) {
  static const char mark[] = "...";
  writer->length = writer->capacity - 1;
  if (writer->capacity < sizeof mark)
    return;
  /* Cut between characters, so that UTF-8 stays valid. */
  size_t at = writer->capacity - sizeof mark;
  while (at > 0 && ((unsigned char)writer->start[at] & 0xC0) == 0x80)
    at--;
  memcpy(writer->start + at, mark, sizeof mark);
  /* The writer is now full, so that a later cut falls in the same place. */
  writer->capacity = at + sizeof mark;
  writer->length = writer->capacity - 1;
}

void vc_put_list(vc_writer *writer, const char *format, va_list values) {
  size_t room = writer->capacity - writer->length;
  int written = vsnprintf(writer->start + writer->length, room, format, values);
  if (written < 0 || (size_t)written >= room)
    mark_cut(writer);
  else
    writer->length += (size_t)written;
}

void vc_put(vc_writer *writer, const char *format, ...) {
  va_list values;
  va_start(values, format);
  vc_put_list(writer, format, values);
  va_end(values);
}

void vc_put_text(vc_writer *writer, const char *text) {
  char *at = writer->start + writer->length;
  for (const char *last = writer->start + writer->capacity - 1; *text && at < last;)
    *at++ = *text++;
  *at = '\0';
  writer->length = (size_t)(at - writer->start);
  if (*text)
    mark_cut(writer);
}

void vc_put_int(vc_writer *writer, int64_t value) {
  char digits[sizeof "-9223372036854775808"];
  char *at = digits + sizeof digits - 1;
  *at = '\0';
  uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;
  do
    *--at = (char)('0' + rest % 10);
  while (rest /= 10);
  if (value < 0)
    *--at = '-';
  vc_put_text(writer, at);
}

void vc_put_ints(vc_writer *writer, vc_ints ints) {
  vc_put_text(writer, "[");
  for (int i = 0; i < ints.count; i++) {
    vc_put_text(writer, i ? ", " : "");
    vc_put_int(writer, ints.items[i]);
  }
  vc_put_text(writer, "]");
}

void vc_put_type(vc_writer *writer, vc_dtype dtype, vc_ints shape) {
  vc_put_text(writer, vc_dtype_name(dtype));
  vc_put_ints(writer, shape);
}

void vc_put_real(vc_writer *writer, double real) {
  if (isnan(real)) { /* printf would show its sign, which means nothing */
    vc_put(writer, "nan");
    return;
  }
  char digits[32];
  for (int precision = 15; precision <= 17; precision++) {
    snprintf(digits, sizeof digits, "%.*g", precision, real);
    if (strtod(digits, NULL) == real)
      break;
  }
  vc_put(writer, "%s%s", digits, strpbrk(digits, ".en") ? "" : ".0");
}

void vc_put_value(vc_writer *writer, vc_value value) {
  switch (value.kind) {
  case VC_VALUE_BOOL:
    vc_put_text(writer, value.integer ? "True" : "False");
    break;
  case VC_VALUE_INT:
    vc_put_int(writer, value.integer);
    break;
  case VC_VALUE_REAL:
    vc_put_real(writer, value.real);
    break;
  case VC_VALUE_INTS:
    vc_put_ints(writer, value.ints);
    break;
  case VC_VALUE_TEXT:
    vc_put(writer, "'%s'", value.text);
    break;
  default:
    vc_put_text(writer, "None");
  }
}

vc_spelling vc_spell_ints(vc_ints ints) {
  vc_spelling spelling;
  vc_writer writer = VC_WRITER(spelling.text);
  vc_put_ints(&writer, ints);
  return spelling;
}

vc_spelling vc_spell_type(const vc_array *array) {
  vc_spelling spelling;
  vc_writer writer = VC_WRITER(spelling.text);
  vc_put_type(&writer, array->dtype, vc_array_shape(array));
  return spelling;
}
