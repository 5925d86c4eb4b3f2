/* The hash of tables and of stored digests. It is the same on every machine, and must not change,
 * since results files hold its values. It tells data apart, but does not resist forgery. */
#ifndef VC_BASE_HASH_H
#define VC_BASE_HASH_H

#include <stdint.h>
#include <string.h>

/* Each function appends to the data whose hash it is given, starting from this. */
#define VC_EMPTY_HASH UINT64_C(0xCBF29CE484222325)

/* This is FNV-1a. */
static inline uint64_t vc_hash_bytes(uint64_t hash, const char *bytes, size_t count) {
  for (size_t i = 0; i < count; i++)
    hash = (hash ^ (unsigned char)bytes[i]) * UINT64_C(0x100000001B3);
  return hash;
}

/* The final zero counts, so that "ab" and then "c" is not "a" and then "bc". */
static inline uint64_t vc_hash_text(uint64_t hash, const char *text) {
  return vc_hash_bytes(hash, text, strlen(text) + 1);
}

/* A whole word takes one step, with a multiplier that is dense enough to mix it. A product's high
 * bits depend on the most, so they are folded onto the low ones. */
static inline uint64_t vc_hash_word(uint64_t hash, uint64_t word) {
  hash = (hash ^ word) * UINT64_C(0x9E3779B97F4A7C15);
  return hash ^ hash >> 32;
}

#endif
