#include "verify/results/stored/fields.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/dtype.h"
#include "base/error.h"
#include "base/text.h"
#include "verify/case/task.h"
#include "verify/explain/failure.h"

/* A byte beyond ASCII is escaped as U+F700 plus its value, which is for private use. In UTF-8 that
 * is EF, then 9C plus the byte's top two bits, then 80 plus the rest. */
static bool is_escape(const unsigned char *at) {
  return at[0] == 0xEF && (at[1] == 0x9E || at[1] == 0x9F) && at[2];
}

static json_t *escaped(const unsigned char *text) {
  unsigned char *spelling = malloc(3 * strlen((const char *)text) + 1);
  if (!spelling)
    return NULL;
  size_t length = 0;
  for (; *text; text++) {
    if (*text >= 0x80) {
      spelling[length++] = 0xEF;
      spelling[length++] = 0x9C | *text >> 6;
    }
    spelling[length++] = *text >= 0x80 ? *text & 0xBF : *text;
  }
  json_t *string = json_stringn((const char *)spelling, length);
  free(spelling);
  return string;
}

json_t *vc_exact_text(const char *text) {
  if (!text)
    return NULL;
  const unsigned char *at = (const unsigned char *)text;
  while (*at && !is_escape(at))
    at++;
  json_t *string = *at ? NULL : json_string(text);
  return string ? string : escaped((const unsigned char *)text);
}

json_t *vc_text_if_any(const char *text) { return text[0] ? vc_exact_text(text) : NULL; }

void vc_copy_text(const json_t *string, char *buffer, size_t capacity) {
  const unsigned char *at = (const unsigned char *)json_string_value(string);
  size_t length = 0;
  while (at && *at && length + 1 < capacity) {
    buffer[length++] = (char)(is_escape(at) ? (at[1] & 3) << 6 | (at[2] & 0x3F) : *at);
    at += is_escape(at) ? 3 : 1;
  }
  buffer[length] = '\0';
}

void *vc_keep_room(vc_reading *reading, size_t count, size_t item_size) {
  void *items = vc_arena_zeroed(reading->memory, count * item_size);
  if (!items)
    vc_lack_memory(reading);
  return items;
}

const char *vc_keep_text(vc_reading *reading, const json_t *string) {
  size_t capacity = json_string_length(string) + 1;
  char *text = string ? vc_keep_room(reading, capacity, 1) : NULL;
  if (text)
    vc_copy_text(string, text, capacity);
  return text;
}

bool vc_refuse(vc_reading *reading, const char *format, ...) {
  if (reading->failed)
    return false;
  reading->failed = true;
  va_list values;
  va_start(values, format);
  vc_phrase cause = vc_phrase_of(format, values);
  va_end(values);
  return vc_line_error(reading->file, reading->error, "%s", cause.text);
}

bool vc_lack_memory(vc_reading *reading) {
  reading->failed = true;
  return vc_error_out_of_memory(reading->error);
}

json_t *vc_member(vc_reading *reading, const json_t *object, const char *key, json_type type) {
  static const char *const kinds[JSON_NULL + 1] = {
      [JSON_OBJECT] = "an object", [JSON_ARRAY] = "a list", [JSON_STRING] = "a string"};
  json_t *member = json_object_get(object, key);
  if (!member || json_typeof(member) == type)
    return member;
  vc_refuse(reading, "\"%s\" must be %s", key, kinds[type]);
  return NULL;
}

bool vc_flag_at(vc_reading *reading, const json_t *object, const char *key) {
  const json_t *member = json_object_get(object, key);
  if (member && !json_is_boolean(member))
    vc_refuse(reading, "\"%s\" must be true or false", key);
  return json_is_true(member);
}

int64_t vc_number_at(vc_reading *reading, const json_t *object, const char *key, int64_t least,
                     int64_t most) {
  const json_t *member = json_object_get(object, key);
  int64_t number = json_integer_value(member);
  if (json_is_integer(member) && number >= least && number <= most)
    return number;
  vc_refuse(reading, "\"%s\" must be a whole number from %" PRId64 " to %" PRId64, key, least,
            most);
  return least;
}

int64_t vc_count_at(vc_reading *reading, const json_t *object, const char *key, int64_t most) {
  return json_object_get(object, key) ? vc_number_at(reading, object, key, 0, most) : 0;
}

double vc_amount_at(vc_reading *reading, const json_t *object, const char *key) {
  const json_t *member = json_object_get(object, key);
  double amount = json_number_value(member);
  if (!member || (json_is_number(member) && amount >= 0 && amount <= 1e200))
    return amount;
  vc_refuse(reading, "\"%s\" must be a number from 0 to 1e200", key);
  return 0;
}

json_t *vc_strings_at(vc_reading *reading, const json_t *object, const char *key, size_t most) {
  json_t *array = vc_member(reading, object, key, JSON_ARRAY);
  bool fits = json_array_size(array) <= most;
  for (size_t i = 0; fits && i < json_array_size(array); i++)
    fits = json_is_string(json_array_get(array, i));
  if (!fits)
    vc_refuse(reading, "\"%s\" must be a list of at most %zu strings", key, most);
  return fits ? array : NULL;
}

const char *vc_word_at(vc_reading *reading, const json_t *object, const char *key) {
  const json_t *member = vc_member(reading, object, key, JSON_STRING);
  if (!member)
    vc_refuse(reading, "\"%s\" is missing", key);
  return member ? json_string_value(member) : "";
}

json_t *vc_dtypes_json(vc_dtypes dtypes) {
  json_t *names = json_array();
  for (int dtype = 0; dtype < VC_DTYPE_COUNT; dtype++)
    if (dtypes & VC_DTYPE_BIT(dtype))
      names = vc_json_append(names, json_string(vc_dtype_name((vc_dtype)dtype)));
  return names;
}

json_t *vc_dimensions_json(unsigned dimensions) {
  json_t *names = json_array();
  for (vc_dimension dimension = 0; dimension < VC_DIMENSION_COUNT; dimension++)
    if (dimensions & VC_DIMENSION_BIT(dimension))
      names = vc_json_append(names, json_string(vc_dimension_name(dimension)));
  return names;
}

json_t *vc_kinds_json(vc_kinds kinds) {
  json_t *names = json_array();
  for (vc_verdict verdict = VC_FAIL_VALUES; verdict < VC_VERDICT_COUNT; verdict++)
    if (kinds & VC_KIND_BIT(verdict))
      names = vc_json_append(names, json_string(vc_verdict_name(verdict)));
  return names;
}

json_t *vc_sources_json(uint64_t sources) {
  json_t *numbers = json_array();
  for (; sources; sources &= sources - 1)
    numbers = vc_json_append(numbers, json_integer(__builtin_ctzll(sources)));
  return numbers;
}

enum { MOST_NAMES = 256 };

unsigned vc_dimensions_at(vc_reading *reading, const json_t *object, const char *key) {
  const json_t *names = vc_strings_at(reading, object, key, MOST_NAMES);
  unsigned dimensions = 0;
  for (size_t i = 0; i < json_array_size(names); i++)
    dimensions |= vc_dimension_named(json_string_value(json_array_get(names, i)));
  return dimensions;
}

vc_kinds vc_kinds_at(vc_reading *reading, const json_t *object, const char *key) {
  const json_t *names = vc_strings_at(reading, object, key, MOST_NAMES);
  vc_kinds kinds = 0;
  for (size_t i = 0; i < json_array_size(names); i++)
    kinds |= VC_KIND_BIT(vc_failure_named(json_string_value(json_array_get(names, i))));
  return kinds & ~VC_KIND_BIT(VC_VERDICT_COUNT);
}

uint64_t vc_sources_at(vc_reading *reading, const json_t *object, const char *key) {
  const json_t *numbers = vc_member(reading, object, key, JSON_ARRAY);
  uint64_t sources = 0;
  for (size_t i = 0; i < json_array_size(numbers); i++) {
    const json_t *item = json_array_get(numbers, i);
    json_int_t number = json_is_integer(item) ? json_integer_value(item) : -1;
    if (number < 0 || number >= VC_MOST_SOURCES)
      vc_refuse(reading, "\"%s\" must have numbers from 0 to %d", key, VC_MOST_SOURCES - 1);
    else
      sources |= UINT64_C(1) << number;
  }
  return sources;
}
