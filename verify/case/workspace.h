/* The engine's memory. It is all in arenas, so running out can unwind to the start of the
 * work without a leak. The engine never allocates while a subject is running. */
#ifndef VC_VERIFY_CASE_WORKSPACE_H
#define VC_VERIFY_CASE_WORKSPACE_H

#include <setjmp.h>
#include <stdint.h>

#include "base/arena.h"

typedef struct {
  vc_arena arena; /* only vc_take may allocate from it */
  jmp_buf *out_of_memory;
  _Atomic int64_t *announced; /* if set, it is raised as `most_bytes` grows */
  int64_t most_bytes;         /* that it has held */
} vc_workspace;

/* Starts a new block with room for more than `bytes`. False if memory is short. */
bool vc_widen_workspace(vc_workspace *space, size_t bytes);

static inline void *vc_take(vc_workspace *space, int64_t count, size_t item_size) {
  size_t bytes;
  void *memory = NULL;
  if (!__builtin_mul_overflow(count, item_size, &bytes) &&
      (bytes < space->arena.top.room || vc_widen_workspace(space, bytes)))
    memory = vc_arena_alloc(&space->arena, bytes);
  if (!memory)
    longjmp(*space->out_of_memory, 1);
  return memory;
}

/* The bytes of its blocks. */
int64_t vc_workspace_bytes(const vc_workspace *space);

/* A copy of so many characters, with a NUL after them. */
const char *vc_kept_text(vc_workspace *space, const char *text, size_t length);

#endif
