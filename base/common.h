/* Arithmetic that every folder needs. */
#ifndef VC_BASE_COMMON_H
#define VC_BASE_COMMON_H

#include <stdint.h>

#define VC_LENGTH(array) ((int)(sizeof(array) / sizeof((array)[0])))

static inline int64_t vc_smaller(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t vc_larger(int64_t a, int64_t b) { return a > b ? a : b; }
static inline int64_t vc_divide_up(int64_t a, int64_t b) { return a / b + (a % b != 0); }

static inline void vc_exchange(int64_t *a, int64_t *b) {
  int64_t held = *a;
  *a = *b;
  *b = held;
}

/* For a loop that is to be compiled anew for each caller's constants. With a sanitizer's checks in
 * every copy, that would take minutes. */
#ifdef VC_SANITIZED
#define VC_INLINE static inline __attribute__((unused))
#else
#define VC_INLINE static inline __attribute__((always_inline, unused))
#endif

#endif
