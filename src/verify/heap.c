#include "verify/heap.h"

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

/* Half must show, since blocks that malloc had kept ready were already counted as in use. */
static vc_heap_sight watch_blocks(size_t block_bytes) {
  enum { BLOCKS = 64 };
  void *volatile blocks[BLOCKS]; /* or the compiler would leave the calls out */
  int64_t before = vc_heap_in_use();
  int count = 0;
  while (count < BLOCKS && (blocks[count] = malloc(block_bytes)))
    count++;
  int64_t growth = vc_heap_in_use() - before;
  for (int i = 0; i < count; i++)
    free(blocks[i]);
  if (count < BLOCKS)
    return VC_HEAP_FULL;
  return 2 * growth >= BLOCKS * (int64_t)block_bytes ? VC_HEAP_SEEN : VC_HEAP_UNSEEN;
}

vc_heap_sight vc_look_at_heap(void) {
  /* Another thread may free as much just then, but not each time. */
  enum { TRIES = 4, BLOCK_BYTES = 200 };
  vc_heap_sight sight = VC_HEAP_UNSEEN;
  for (int i = 0; i < TRIES && sight == VC_HEAP_UNSEEN; i++)
    sight = watch_blocks(BLOCK_BYTES);
  return sight;
}

bool vc_sees_heap(vc_workspace *space) {
  vc_heap_sight sight = vc_look_at_heap();
  if (sight == VC_HEAP_FULL)
    longjmp(*space->out_of_memory, 1);
  return sight == VC_HEAP_SEEN;
}

void vc_keep_freed_memory(void) {
#ifdef __GLIBC__
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 128 << 20);
#endif
}
