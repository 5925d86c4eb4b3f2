/* The hash of the tables of names and of instructions. */
#ifndef VC_BASE_HASH_H
#define VC_BASE_HASH_H

#include "base/digest.h"

/* The multiplication spreads keys that differ only in their last byte. */
static inline uint32_t vc_hash_bytes(const char *bytes, size_t count) {
  uint64_t hash = vc_digest_bytes(VC_EMPTY_DIGEST, bytes, count);
  return (uint32_t)(hash * UINT64_C(0x9E3779B97F4A7C15) >> 32);
}

#endif
