#include "verify/case/workspace.h"

#include <string.h>

#include <sys/mman.h>

/* Each block ends in the total up to and with it, which a rewind therefore restores. */
static int64_t *total_at(vc_arena_mark top) { return (int64_t *)(top.next + top.room); }

int64_t vc_workspace_bytes(const vc_workspace *space) {
  return space->arena.top.block ? *total_at(space->arena.top) : 0;
}

/* Faulting small pages in would take half the time of a large case. */
static void ask_for_huge_pages(vc_arena_mark top) {
  enum { HUGE_PAGE = 2 << 20 };
  size_t skipped = -(uintptr_t)top.next % HUGE_PAGE;
  if (top.room >= skipped + HUGE_PAGE)
    madvise(top.next + skipped, (top.room - skipped) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
}

bool vc_widen_workspace(vc_workspace *space, size_t bytes) {
  vc_arena *arena = &space->arena;
  int64_t total = vc_workspace_bytes(space);
  if (bytes > PTRDIFF_MAX || !vc_arena_grow(arena, bytes + VC_ARENA_ALIGNMENT))
    return false;
  ask_for_huge_pages(arena->top);
  total += (int64_t)arena->top.room;
  arena->top.room -= VC_ARENA_ALIGNMENT;
  *total_at(arena->top) = total;
  if (space->announced && total > space->most_bytes) {
    *space->announced += total - space->most_bytes;
    space->most_bytes = total;
  }
  return true;
}

const char *vc_kept_text(vc_workspace *space, const char *text, size_t length) {
  char *copy = vc_take(space, 1, length + 1);
  copy[length] = '\0';
  return memcpy(copy, text, length);
}
