/* The hash of the tables of names and of instructions. */
#ifndef VC_TRACE_HASH_H
#define VC_TRACE_HASH_H

#include <stddef.h>
#include <stdint.h>

/* FNV-1a. The last multiplication spreads keys that differ only in their last byte. */
static inline uint32_t vc_hash_bytes(const char *bytes, size_t count) {
  uint64_t hash = UINT64_C(0xCBF29CE484222325);
  for (size_t i = 0; i < count; i++)
    hash = (hash ^ (unsigned char)bytes[i]) * UINT64_C(0x100000001B3);
  return (uint32_t)(hash * UINT64_C(0x9E3779B97F4A7C15) >> 32);
}

#endif
