/* Selection compares names and values by 64-bit keys, and keeps what it knows of them in tables. */
#ifndef VC_VERIFY_SELECT_KEY_H
#define VC_VERIFY_SELECT_KEY_H

#include "base/scanner.h"

typedef uint64_t vc_key;

/* The key of a sequence, from that of its beginning; the empty one's is 0. */
static inline vc_key vc_key_then(vc_key key, uint64_t item) {
  key = (key ^ key >> 31) * UINT64_C(0x9E3779B97F4A7C15) + item + 1;
  key = (key ^ key >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
  key = (key ^ key >> 27) * UINT64_C(0x94D049BB133111EB);
  return key ^ key >> 31;
}

vc_key vc_key_of_name(vc_substring name);

static inline vc_substring vc_whole(const char *text) {
  return (vc_substring){text, (int)strlen(text)};
}

/* A value is a sequence of words and brackets, so that Python's, NumPy's and JSON's spellings of it
 * have one key. Each of these appends to the value that `key` begins. */
enum { VC_KEY_OPEN, VC_KEY_CLOSE };
vc_key vc_key_then_word(vc_key key, vc_substring word);
vc_key vc_key_then_int(vc_key key, int64_t integer);
vc_key vc_key_then_ints(vc_key key, const int64_t *integers, int count);
/* Text that begins with a bracket is taken apart; any other is one word. */
vc_key vc_key_then_text(vc_key key, vc_substring text);

/* All zeros is an empty table. */
typedef struct {
  struct vc_key_slot *slots;
  size_t count;
  size_t capacity;
} vc_key_table;

/* The number kept for a key, which starts at 0. The place is valid until another key is added, and
 * is NULL if memory is short. */
int64_t *vc_key_place(vc_key_table *table, vc_key key);
/* The same number, without adding the key. */
int64_t vc_key_number(const vc_key_table *table, vc_key key);
void vc_key_table_free(vc_key_table *table);

#endif
