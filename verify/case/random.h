/* Random numbers that depend on their name alone, not on what was drawn before. */
#ifndef VC_VERIFY_CASE_RANDOM_H
#define VC_VERIFY_CASE_RANDOM_H

#include "verify/case/workspace.h"

typedef struct vc_stream_cache vc_stream_cache;

typedef struct {
  uint64_t seed;
  uint32_t counter[4]; /* the stream's name, then the number of blocks drawn */
  uint32_t block[4];
  int left;
  vc_stream_cache *cache; /* optional */
} vc_random;

/* The first numbers of some streams. One batch after another draws the same ones, to whatever
 * domain, and making them anew would take a tenth of a run. All zeros is an empty cache. */
struct vc_stream_cache {
  vc_workspace space;
  struct vc_cached_stream *streams;
};

static inline vc_random vc_random_stream(uint64_t seed, uint32_t a, uint32_t b, uint32_t c) {
  return (vc_random){.seed = seed, .counter = {a, b, c, 0}};
}

uint64_t vc_random_bits(vc_random *random);

/* From 0 up to 1. */
static inline double vc_random_unit(vc_random *random) {
  return (double)(int64_t)(vc_random_bits(random) >> 11) * 0x1p-53;
}

/* The same as so many calls of that. */
void vc_random_units(vc_random *random, double *units, int64_t count);

/* From 0 up to `limit`. */
static inline int64_t vc_random_below(vc_random *random, int64_t limit) {
  return (int64_t)(vc_random_unit(random) * (double)limit);
}

/* Frees its memory. It may be used again. */
void vc_empty_stream_cache(vc_stream_cache *cache);

#endif
