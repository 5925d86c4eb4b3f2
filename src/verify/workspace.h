/* The engine's memory. It is all in arenas, so running out can unwind to the start of the unit of
 * work without a leak. The engine never allocates while a subject is running. */
#ifndef VC_VERIFY_WORKSPACE_H
#define VC_VERIFY_WORKSPACE_H

#include <setjmp.h>
#include <stdint.h>

#include "base/arena.h"

typedef struct {
  vc_arena arena;
  jmp_buf *out_of_memory;
} vc_workspace;

static inline void *vc_take(vc_workspace *space, int64_t count, size_t item_size) {
  size_t bytes;
  void *memory = NULL;
  if (!__builtin_mul_overflow(count, item_size, &bytes))
    memory = vc_arena_alloc(&space->arena, bytes);
  if (!memory)
    longjmp(*space->out_of_memory, 1);
  return memory;
}

#endif
