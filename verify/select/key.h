/* Selection compares names and values by 64-bit keys. */
#ifndef VC_VERIFY_SELECT_KEY_H
#define VC_VERIFY_SELECT_KEY_H

#include "base/hash.h"
#include "base/symbols.h"

typedef uint64_t vc_key;

/* The key of a sequence, from that of its beginning; the empty one's is 0. */
static inline vc_key vc_key_then(vc_key key, uint64_t item) {
  return vc_hash_word(vc_hash_word(VC_EMPTY_HASH, key), item);
}

static inline vc_key vc_key_of_name(vc_substring name) {
  return vc_hash_bytes(VC_EMPTY_HASH, name.start, (size_t)name.length);
}

/* A value is a sequence of words and brackets, so that Python's, NumPy's and JSON's spellings of it
 * have one key. Each of these appends to the value that `key` begins. */
enum { VC_KEY_OPEN, VC_KEY_CLOSE };
vc_key vc_key_then_word(vc_key key, vc_substring word);
vc_key vc_key_then_int(vc_key key, int64_t integer);
vc_key vc_key_then_ints(vc_key key, const int64_t *integers, int count);
/* Text that begins with a bracket is taken apart; any other is one word. */
vc_key vc_key_then_text(vc_key key, vc_substring text);

/* A key as a name in a table of symbols. It must stay where it is while the table lasts. */
static inline vc_substring vc_as_name(const vc_key *key) {
  return (vc_substring){(const char *)key, sizeof *key};
}

#endif
