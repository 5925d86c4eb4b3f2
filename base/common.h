/* base/ holds what both the runtime and the engine need: element types and plain strided arrays,
 * errors, memory, and the reading and writing of text and files. It uses no other folder, and knows
 * nothing of tensors, ops or cases. Nothing in it prints unasked or ends the process: bad input and
 * a lack of memory are told to the caller. Users' text has one way in. text_file.h decodes it,
 * scanner.h takes it token by token, and literal.h reads the values in it.
 *
 * This header has the arithmetic that every folder needs. */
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
