#include "verify/execute/heap.h"

#include <malloc.h>
#include <stdlib.h>

/* Present when a sanitizer has taken malloc over. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
size_t __sanitizer_get_current_allocated_bytes(void) __attribute__((weak));

int64_t vc_heap_in_use(void) {
  if (__sanitizer_get_current_allocated_bytes)
    return (int64_t)__sanitizer_get_current_allocated_bytes();
#if defined(__GLIBC__) && (__GLIBC__ > 2 || __GLIBC_MINOR__ >= 33)
  struct mallinfo2 heap = mallinfo2();
  return (int64_t)(heap.uordblks + heap.hblkhd);
#else
  return 0;
#endif
}

/* Malloc counts the freed blocks that it keeps ready as in use, so not all need show. If it keeps
 * more, as it can be tuned to, a leak may draw on them unseen. */
static bool sees_blocks_come_and_go(vc_workspace *space) {
  enum { BLOCKS = 64, BLOCK_BYTES = 200 };
  void *volatile blocks[BLOCKS]; /* or the compiler would leave the calls out */
  int64_t before = vc_heap_in_use();
  int count = 0;
  while (count < BLOCKS && (blocks[count] = malloc(BLOCK_BYTES)))
    count++;
  int64_t peak = vc_heap_in_use();
  for (int i = 0; i < count; i++)
    free(blocks[i]);
  if (count < BLOCKS)
    longjmp(*space->out_of_memory, 1);
  int64_t enough = BLOCKS * BLOCK_BYTES * 3 / 4;
  return peak - before >= enough && peak - vc_heap_in_use() >= enough;
}

bool vc_sees_heap(vc_workspace *space) {
  /* Another thread may undo as much just then, but not each time. */
  enum { TRIES = 4 };
  for (int i = 0; i < TRIES; i++)
    if (sees_blocks_come_and_go(space))
      return true;
  return false;
}

void vc_keep_freed_memory(void) {
#ifdef __GLIBC__
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 1 << 30);
#endif
}

void vc_give_back_freed_memory(void) {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}
