/* Many small allocations that are freed together, or back to a mark. */
#ifndef VC_BASE_ARENA_H
#define VC_BASE_ARENA_H

#include <stdarg.h>

#include <vmapcheck/api.h>

enum { VC_ARENA_ALIGNMENT = 64 };

typedef struct vc_arena_block vc_arena_block;

typedef struct {
  vc_arena_block *block;
  char *next;
  size_t room; /* from there to the end of the block; a multiple of the alignment */
} vc_arena_mark;

/* All zeros is an empty arena. */
typedef struct {
  vc_arena_mark top;
  vc_arena_block *spare; /* blocks given up by a rewind, for reuse */
} vc_arena;

/* The rare halves of the two inline functions. */
bool vc_arena_grow(vc_arena *arena, size_t bytes);
void vc_arena_drop_blocks(vc_arena *arena, const vc_arena_block *last_kept);

/* Uninitialised, and NULL if memory is short. `alignment` is a power of two up to 64, and must be
 * the same for all that comes from one arena. */
static inline void *vc_arena_aligned(vc_arena *arena, size_t bytes, size_t alignment) {
  vc_arena_mark *top = &arena->top;
  if (bytes >= top->room && !vc_arena_grow(arena, bytes))
    return NULL;
  bytes = (bytes + alignment - 1) / alignment * alignment;
  void *start = top->next;
  top->next += bytes;
  top->room -= bytes;
  return start;
}

/* The same, aligned to 64 bytes. */
static inline void *vc_arena_alloc(vc_arena *arena, size_t bytes) {
  return vc_arena_aligned(arena, bytes, VC_ARENA_ALIGNMENT);
}
void *vc_arena_zeroed(vc_arena *arena, size_t bytes);
char *vc_arena_string(vc_arena *arena, const char *start, size_t length);
char *vc_arena_format(vc_arena *arena, const char *format, ...) VC_PRINTF(2, 3);
char *vc_arena_format_list(vc_arena *arena, const char *format, va_list values) VC_PRINTF(2, 0);

/* Gives up all that was allocated since `mark` was the arena's top. */
static inline void vc_arena_rewind(vc_arena *arena, vc_arena_mark mark) {
  if (arena->top.block != mark.block)
    vc_arena_drop_blocks(arena, mark.block);
  arena->top = mark;
}
void vc_arena_free(vc_arena *arena);

#endif
