/* A digest that is the same on every machine, for telling data apart. It is FNV-1a, so it finds
 * accidents and not forgeries. */
#ifndef VC_BASE_DIGEST_H
#define VC_BASE_DIGEST_H

#include <stdint.h>
#include <string.h>

#define VC_EMPTY_DIGEST UINT64_C(0xCBF29CE484222325)

static inline uint64_t vc_digest_bytes(uint64_t digest, const char *bytes, size_t count) {
  for (size_t i = 0; i < count; i++)
    digest = (digest ^ (unsigned char)bytes[i]) * UINT64_C(0x100000001B3);
  return digest;
}

/* With its final zero, so that "ab" and then "c" is not "a" and then "bc". */
static inline uint64_t vc_digest_text(uint64_t digest, const char *text) {
  return vc_digest_bytes(digest, text, strlen(text) + 1);
}

#endif
