/* The hash of the tables of names and of instructions. It differs between machines. */
#ifndef VC_BASE_HASH_H
#define VC_BASE_HASH_H

#include <stdint.h>
#include <string.h>

/* A product's high bits depend on the most, so they are folded onto the low ones. */
static inline uint64_t vc_hash_step(uint64_t hash, uint64_t word) {
  hash = (hash ^ word) * UINT64_C(0x9E3779B97F4A7C15);
  return hash ^ hash >> 32;
}

static inline uint32_t vc_hash_bytes(const char *bytes, size_t count) {
  uint64_t hash = count;
  uint64_t word = 0;
  for (size_t at = 0; at + sizeof word < count; at += sizeof word) {
    memcpy(&word, bytes + at, sizeof word);
    hash = vc_hash_step(hash, word);
  }
  if (count >= sizeof word)
    memcpy(&word, bytes + count - sizeof word, sizeof word);
  else
    for (size_t at = 0; at < count; at++)
      word = word << 8 | (unsigned char)bytes[at];
  return (uint32_t)vc_hash_step(vc_hash_step(hash, word), 0);
}

#endif
