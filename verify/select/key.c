#include "verify/select/key.h"

#include "base/common.h"
#include "base/text.h"

vc_key vc_key_then_word(vc_key key, vc_substring word) {
  static const char *const synonyms[][2] = {{"true", "True"},    {"false", "False"},
                                            {"null", "None"},    {"NaN", "nan"},
                                            {"Infinity", "inf"}, {"-Infinity", "-inf"}};
  for (int i = 0; i < VC_LENGTH(synonyms); i++)
    if (vc_substring_is(word, synonyms[i][0]))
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

static bool opens(char character) { return character && strchr("([{", character); }
static bool closes(char character) { return character && strchr(")]}", character); }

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
