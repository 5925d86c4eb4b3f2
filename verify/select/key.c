#include "verify/select/key.h"

#include <endian.h>
#include <stdlib.h>

#include "base/common.h"
#include "base/text.h"

vc_key vc_key_of_name(vc_substring name) {
  vc_key key = (vc_key)name.length;
  int at = 0;
  for (uint64_t word; at + (int)sizeof word <= name.length; at += sizeof word) {
    memcpy(&word, name.start + at, sizeof word);
    key = vc_key_then(key, le64toh(word));
  }
  uint64_t rest = 0;
  for (; at < name.length; at++)
    rest = rest << 8 | (unsigned char)name.start[at];
  return vc_key_then(key, rest);
}

vc_key vc_key_then_word(vc_key key, vc_substring word) {
  static const char *const synonyms[][2] = {{"true", "True"},    {"false", "False"},
                                            {"null", "None"},    {"NaN", "nan"},
                                            {"Infinity", "inf"}, {"-Infinity", "-inf"}};
  for (int i = 0; i < VC_LENGTH(synonyms) && word.length >= 3; i++)
    if (word.start[0] == synonyms[i][0][0] && vc_substring_is(word, synonyms[i][0]))
      word = vc_whole(synonyms[i][1]);
  return vc_key_then(key, vc_key_of_name(word));
}

vc_key vc_key_then_int(vc_key key, int64_t integer) {
  char digits[24];
  vc_writer writer = VC_WRITER(digits);
  vc_put_int(&writer, integer);
  return vc_key_then_word(key, (vc_substring){digits, (int)writer.length});
}

vc_key vc_key_then_ints(vc_key key, const int64_t *integers, int count) {
  key = vc_key_then(key, VC_KEY_OPEN);
  for (int i = 0; i < count; i++)
    key = vc_key_then_int(key, integers[i]);
  return vc_key_then(key, VC_KEY_CLOSE);
}

static bool opens(char character) {
  return character == '(' || character == '[' || character == '{';
}

static bool closes(char character) {
  return character == ')' || character == ']' || character == '}';
}

static bool separates(char character) {
  return character == ',' || character == ':' || (unsigned char)character <= ' ';
}

/* Appends the word at `*at`, bare or in quotes, and moves to its last character. */
static vc_key then_next_word(vc_key key, const char **at, const char *end) {
  const char *start = *at;
  const char *stop = NULL;
  if (*start == '"' || *start == '\'')
    stop = memchr(start + 1, *start, (size_t)(end - start - 1));
  if (stop) {
    start++;
    *at = stop;
  } else {
    for (stop = start; stop < end && !opens(*stop) && !closes(*stop) && !separates(*stop);)
      *at = stop++;
  }
  return vc_key_then_word(key, (vc_substring){start, (int)(stop - start)});
}

vc_key vc_key_then_text(vc_key key, vc_substring text) {
  if (text.length == 0 || !opens(text.start[0]))
    return vc_key_then_word(key, text);
  const char *end = text.start + text.length;
  for (const char *at = text.start; at < end; at++) {
    if (opens(*at) || closes(*at))
      key = vc_key_then(key, opens(*at) ? VC_KEY_OPEN : VC_KEY_CLOSE);
    else if (!separates(*at))
      key = then_next_word(key, &at, end);
  }
  return key;
}

/* A key is stored with its top bit set, which tells a slot from an empty one. */
struct vc_key_slot {
  vc_key key;
  int64_t number;
};

static vc_key as_stored(vc_key key) { return key | UINT64_C(1) << 63; }

static struct vc_key_slot *slot_for(const vc_key_table *table, vc_key key) {
  for (size_t at = key;; at++) {
    struct vc_key_slot *slot = &table->slots[at & (table->capacity - 1)];
    if (!slot->key || slot->key == as_stored(key))
      return slot;
  }
}

static bool grow(vc_key_table *table) {
  vc_key_table larger = {.count = table->count,
                         .capacity = table->capacity ? 2 * table->capacity : 64};
  larger.slots = calloc(larger.capacity, sizeof *larger.slots);
  if (!larger.slots)
    return false;
  for (size_t i = 0; i < table->capacity; i++)
    if (table->slots[i].key)
      *slot_for(&larger, table->slots[i].key) = table->slots[i];
  free(table->slots);
  *table = larger;
  return true;
}

int64_t *vc_key_place(vc_key_table *table, vc_key key) {
  if (4 * table->count >= 3 * table->capacity && !grow(table))
    return NULL;
  struct vc_key_slot *slot = slot_for(table, key);
  table->count += !slot->key;
  slot->key = as_stored(key);
  return &slot->number;
}

int64_t vc_key_number(const vc_key_table *table, vc_key key) {
  return table->count ? slot_for(table, key)->number : 0;
}

void vc_key_table_free(vc_key_table *table) {
  free(table->slots);
  *table = (vc_key_table){0};
}
