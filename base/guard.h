/* Bytes that show stray writes, and reads of memory that was never written. */
#ifndef VC_BASE_GUARD_H
#define VC_BASE_GUARD_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum {
  VC_GUARD_BYTES = 64,
  /* NaN in every float type, -1 as an index, and neither false nor true. */
  VC_POISON_BYTE = 0xFF,
  /* Not the poison byte, so that spilled poison shows too. It reads as a huge number. */
  VC_GUARD_BYTE = 0x7B,
};

static inline bool vc_guard_is_intact(const char *guard) {
  uint64_t words[VC_GUARD_BYTES / sizeof(uint64_t)];
  memcpy(words, guard, sizeof words);
  uint64_t changed = 0;
  for (size_t i = 0; i < sizeof words / sizeof *words; i++)
    changed |= words[i] ^ (UINT64_MAX / UINT8_MAX * VC_GUARD_BYTE);
  return changed == 0;
}

#endif
