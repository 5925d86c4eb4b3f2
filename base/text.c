#include "base/text.h"

#include <float.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/common.h"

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

static void put_ints(vc_writer *writer, vc_ints ints) {
  vc_put_text(writer, "[");
  for (int i = 0; i < ints.count; i++) {
    vc_put_text(writer, i ? ", " : "");
    vc_put_int(writer, ints.items[i]);
  }
  vc_put_text(writer, "]");
}

void vc_put_type(vc_writer *writer, vc_dtype dtype, vc_ints shape) {
  vc_put_text(writer, vc_dtype_name(dtype));
  put_ints(writer, shape);
}

/* The host program's locale may have a decimal comma. This one is built into the C library, so it
 * takes no memory and cannot fail. */
static locale_t plain_locale(void) { return newlocale(LC_ALL_MASK, "C", (locale_t)0); }

double vc_read_real(const char **at) {
  char *end = NULL;
  double real = strtod_l(*at, &end, plain_locale());
  *at = end;
  return real;
}

static bool reads_back(double read, double real, vc_dtype dtype) {
  if (dtype == VC_F32 || dtype == VC_F64)
    return (dtype == VC_F32 ? (float)read : read) == real;
  uint16_t half = 0;
  vc_store_any_real(&half, dtype, read);
  return vc_load_any_real(&half, dtype) == real;
}

/* Most numbers are a short integer over a power of ten. Both are exact, so their quotient rounds as
 * their spelling does when it is read. This is ten times as fast as printf. */
static bool put_plain_decimal(vc_writer *writer, double real, vc_dtype dtype) {
  double size = fabs(real);
  if (size != 0 && (size < 1e-4 || size >= (dtype == VC_F64 ? 1e15 : 1e7)))
    return false;
  for (int64_t scale = 1; size * (double)scale < 1e15; scale *= 10) {
    int64_t digits = llrint(size * (double)scale);
    if (reads_back((double)digits / (double)scale, size, dtype)) {
      vc_put_text(writer, signbit(real) ? "-" : "");
      vc_put_int(writer, digits / scale);
      char fraction[sizeof "1000000000000000000"];
      vc_writer padded = VC_WRITER(fraction);
      vc_put_int(&padded, scale == 1 ? 10 : scale + digits % scale);
      fraction[0] = '.'; /* in place of the 1 that kept the leading zeros */
      vc_put_text(writer, fraction);
      return true;
    }
    if (scale > INT64_MAX / 10)
      break;
  }
  return false;
}

static void put_any_decimal(vc_writer *writer, double real, vc_dtype dtype) {
  /* A normal f32 or f64 keeps so many digits that a shorter spelling shows as trailing zeros. */
  int precision = dtype == VC_F64 && fabs(real) >= DBL_MIN   ? DBL_DIG
                  : dtype == VC_F32 && fabs(real) >= FLT_MIN ? FLT_DIG
                                                             : 1;
  char digits[40];
  locale_t own = uselocale(plain_locale());
  do
    snprintf(digits, sizeof digits, "%.*g", precision, real);
  while (!reads_back(strtod(digits, NULL), real, dtype) && precision++ < DBL_DECIMAL_DIG);
  uselocale(own);
  vc_put(writer, "%s%s", digits, strpbrk(digits, ".e") ? "" : ".0");
}

void vc_put_float(vc_writer *writer, double real, vc_dtype dtype) {
  if (!isfinite(real))
    vc_put_text(writer, isnan(real) ? "nan" : real < 0 ? "-inf" : "inf");
  else if (!put_plain_decimal(writer, real, dtype))
    put_any_decimal(writer, real, dtype);
}

void vc_put_real(vc_writer *writer, double real) { vc_put_float(writer, real, VC_F64); }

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
    put_ints(writer, value.ints);
    break;
  case VC_VALUE_TEXT:
    vc_put(writer, "'%s'", value.text);
    break;
  default:
    vc_put_text(writer, "None");
  }
}

vc_phrase vc_phrase_of(const char *format, va_list values) {
  vc_phrase phrase;
  vc_writer writer = VC_WRITER(phrase.text);
  vc_put_list(&writer, format, values);
  return phrase;
}

vc_phrase vc_spell(const char *format, ...) {
  va_list values;
  va_start(values, format);
  vc_phrase phrase = vc_phrase_of(format, values);
  va_end(values);
  return phrase;
}

vc_phrase vc_spell_list(const char *const *names, int count) {
  vc_phrase list;
  vc_writer writer = VC_WRITER(list.text);
  for (int i = 0; i < count; i++)
    vc_put(&writer, "%s%s", i ? ", " : "", names[i]);
  return list;
}

vc_spelling vc_spell_value(vc_value value) {
  vc_spelling spelling;
  vc_writer writer = VC_WRITER(spelling.text);
  vc_put_value(&writer, value);
  return spelling;
}

vc_spelling vc_spell_ints(vc_ints ints) { return vc_spell_value(vc_int_list(ints)); }

vc_spelling vc_spell_type(const vc_array *array) {
  vc_spelling spelling;
  vc_writer writer = VC_WRITER(spelling.text);
  vc_put_type(&writer, array->dtype, vc_array_shape(array));
  return spelling;
}

char *vc_encode_utf8(char *out, uint32_t code) {
  static const unsigned char leads[] = {0x00, 0xC0, 0xE0, 0xF0};
  int trailing = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
  *out++ = (char)(leads[trailing] | code >> 6 * trailing);
  while (trailing-- > 0)
    *out++ = (char)(0x80 | (code >> 6 * trailing & 0x3F));
  return out;
}

static bool is_printable(uint32_t code) {
  static const uint32_t unprintable[][2] = {
      {0x00, 0x1F},     /* controls */
      {0x7F, 0x9F},     /* more of them, with a one-character form of ESC [ */
      {0x2028, 0x202E}, /* line breaks, and changes in the direction of writing */
      {0x2066, 0x2069}, /* more such changes */
      {0xD800, 0xDFFF}, /* surrogates */
      {0xFFFE, 0xFFFF}, /* not allowed in XML */
  };
  for (int i = 0; i < VC_LENGTH(unprintable); i++)
    if (code >= unprintable[i][0] && code <= unprintable[i][1])
      return false;
  return code <= 0x10FFFF;
}

int vc_printable_length(const char *start) {
  const unsigned char *text = (const unsigned char *)start;
  static const uint32_t least_code[] = {0, 0, 0x80, 0x800, 0x10000};
  if (text[0] < 0x80)
    return is_printable(text[0]);
  if (text[0] < 0xC0 || text[0] >= 0xF8)
    return 0;
  int length = 2 + (text[0] >= 0xE0) + (text[0] >= 0xF0);
  uint32_t code = text[0] & 0x7FU >> length;
  for (int i = 1; i < length; i++) {
    if ((text[i] & 0xC0) != 0x80)
      return 0;
    code = code << 6 | (text[i] & 0x3F);
  }
  return code >= least_code[length] && is_printable(code) ? length : 0;
}
