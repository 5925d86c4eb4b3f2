/* Many small allocations that are freed together, or back to a mark. */
#ifndef VC_BASE_ARENA_H
#define VC_BASE_ARENA_H

#include <stddef.h>

typedef struct vc_arena_block vc_arena_block;

typedef struct {
  vc_arena_block *block;
  size_t used;
} vc_arena_mark;

/* All zeros is an empty arena. */
typedef struct {
  vc_arena_mark top;
  vc_arena_block *spare; /* blocks given up by a rewind, for reuse */
} vc_arena;

/* Uninitialised and aligned to 64 bytes. These give NULL if memory is short. */
void *vc_arena_alloc(vc_arena *arena, size_t bytes);
void *vc_arena_zeroed(vc_arena *arena, size_t bytes);
char *vc_arena_string(vc_arena *arena, const char *start, size_t length);

/* Gives up all that was allocated since `mark` was the arena's top. */
void vc_arena_rewind(vc_arena *arena, vc_arena_mark mark);
void vc_arena_free(vc_arena *arena);

#endif
