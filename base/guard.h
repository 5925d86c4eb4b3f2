/* Bytes that show stray writes, and reads of memory that was never written. */
#ifndef VC_BASE_GUARD_H
#define VC_BASE_GUARD_H

#include <stdbool.h>
#include <string.h>

enum {
  VC_GUARD_BYTES = 64,
  /* NaN in every float type, -1 as an index, and neither false nor true. */
  VC_POISON_BYTE = 0xFF,
  /* Not the poison byte, so that spilled poison shows too. It reads as a huge number. */
  VC_GUARD_BYTE = 0x7B,
};

static inline bool vc_guard_is_intact(const char *guard) {
  return guard[0] == VC_GUARD_BYTE && memcmp(guard, guard + 1, VC_GUARD_BYTES - 1) == 0;
}

#endif
