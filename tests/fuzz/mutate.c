/* Edits that keep a text's syntax. libFuzzer's own work on bytes, and few of them get past a JSON
 * parser or an op's type check. */
#include <string.h>

#include "base/common.h"
#include "base/scanner.h"
#include "verify/select/key.h"

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t capacity);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t capacity, unsigned seed);

enum { LONGEST_PIECE = 1024 };

typedef struct {
  char *text;
  int size;
  int capacity;
  vc_key random;
} draft;

static int random_below(draft *d, int bound) {
  d->random = vc_key_then(d->random, 0);
  return (int)(d->random % (uint64_t)bound);
}

typedef bool character_test(char character);

static bool is_within_item(char character) { return !strchr(",()[]{}/\n", character); }

static bool is_within_line(char character) { return character != '\n'; }

/* The first run of such characters at or after a random place. It may be empty. */
static vc_substring random_piece(draft *d, character_test *belongs) {
  int start = random_below(d, d->size);
  while (start < d->size && !belongs(d->text[start]))
    start++;
  int end = start;
  while (start > 0 && belongs(d->text[start - 1]))
    start--;
  while (end < d->size && belongs(d->text[end]))
    end++;
  return (vc_substring){d->text + start, end - start};
}

static vc_substring with_separator(const draft *d, vc_substring piece) {
  piece.length += piece.start + piece.length < d->text + d->size;
  return piece;
}

static bool replace(draft *d, vc_substring old, vc_substring new) {
  char saved[LONGEST_PIECE];
  if (new.length > LONGEST_PIECE || d->size - old.length + new.length > d->capacity)
    return false;
  memcpy(saved, new.start, (size_t) new.length);
  int start = (int)(old.start - d->text);
  memmove(d->text + start + new.length, old.start + old.length,
          (size_t)(d->size - start - old.length));
  memcpy(d->text + start, saved, (size_t) new.length);
  d->size += new.length - old.length;
  return true;
}

static bool change_number(draft *d) {
  static const char *const numbers[] = {"0",
                                        "1",
                                        "2",
                                        "3",
                                        "-1",
                                        "-2",
                                        "8",
                                        "17",
                                        "64",
                                        "65",
                                        "256",
                                        "65536",
                                        "16777216",
                                        "2147483647",
                                        "-2147483648",
                                        "4294967296",
                                        "1e308",
                                        "5e-324",
                                        "72057594037927936",
                                        "4611686018427387904",
                                        "-0.0",
                                        "9223372036854775807",
                                        "-9223372036854775808"};
  vc_substring old = random_piece(d, vc_is_digit);
  return old.length > 0 && replace(d, old, vc_whole(numbers[random_below(d, VC_LENGTH(numbers))]));
}

/* Overwrites, repeats or deletes a word, an item of a list, or a line. */
static bool change_piece(draft *d) {
  character_test *const kinds[] = {vc_is_word_character, is_within_item, is_within_line};
  character_test *kind = kinds[random_below(d, VC_LENGTH(kinds))];
  vc_substring piece = random_piece(d, kind);
  switch (random_below(d, 3)) {
  case 0:
    return replace(d, piece, random_piece(d, kind));
  case 1:
    return replace(d, (vc_substring){piece.start, 0}, with_separator(d, piece));
  default:
    return replace(d, with_separator(d, piece), vc_whole(""));
  }
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t capacity, unsigned seed) {
  draft d = {(char *)bytes, (int)size, (int)capacity, seed};
  int choice = random_below(&d, 4);
  bool changed = size > 0 && choice < 2 && (choice == 0 ? change_number : change_piece)(&d);
  return changed && d.size > 0 ? (size_t)d.size : LLVMFuzzerMutate(bytes, size, capacity);
}
