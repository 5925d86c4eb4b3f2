/* Finding what a mistyped name may have meant. */
#ifndef VC_BASE_NEAREST_H
#define VC_BASE_NEAREST_H

#include "base/text.h"

enum { VC_NEAREST_COUNT = 3 };

/* Start with {.wanted = name}, then offer each known name. */
typedef struct {
  const char *wanted;
  const char *names[VC_NEAREST_COUNT];
  int distances[VC_NEAREST_COUNT];
  int count;
} vc_nearest;

/* Insertions, deletions, replacements and swaps of neighbours; case is ignored. */
int vc_edits_between(const char *a, const char *b);

/* Measures the distance to `spelling`, and remembers it as `name`, each name at most once. */
void vc_nearest_offer(vc_nearest *nearest, const char *spelling, const char *name);
/* "; nearest: a, b, c", or nothing if no name was offered. */
vc_phrase vc_spell_nearest(const vc_nearest *nearest);

#endif
