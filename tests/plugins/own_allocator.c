/* Not a plugin, but an allocator for LD_PRELOAD, of which the C library knows nothing. It never
 * reuses memory. */
#include <errno.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <vmapcheck/api.h>

enum { POOL_BYTES = 1 << 30, ALIGNMENT = 16 };

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

/* A block's size lies just before it. */
VC_API void *aligned_alloc(size_t alignment, size_t size) {
  static char pool[POOL_BYTES];
  static _Atomic size_t used;
  alignment = alignment < ALIGNMENT ? ALIGNMENT : alignment;
  size_t room = size + alignment + sizeof size;
  size_t start = size < POOL_BYTES ? atomic_fetch_add(&used, room) : POOL_BYTES;
  if (start >= POOL_BYTES || room > POOL_BYTES - start)
    return NULL;
  char *block = pool + start + sizeof size;
  block += -(uintptr_t)block % alignment;
  memcpy(block - sizeof size, &size, sizeof size);
  return block;
}

VC_API size_t malloc_usable_size(void *block) { return block ? ((size_t *)block)[-1] : 0; }

VC_API void *malloc(size_t size) { return aligned_alloc(ALIGNMENT, size); }

VC_API void *memalign(size_t alignment, size_t size) { return aligned_alloc(alignment, size); }

VC_API int posix_memalign(void **block, size_t alignment, size_t size) {
  *block = aligned_alloc(alignment, size);
  return *block ? 0 : ENOMEM;
}

VC_API void *calloc(size_t count, size_t size) { return aligned_alloc(ALIGNMENT, count * size); }

VC_API void *realloc(void *block, size_t size) {
  void *moved = aligned_alloc(ALIGNMENT, size);
  size_t held = malloc_usable_size(block);
  return moved && block ? memcpy(moved, block, held < size ? held : size) : moved;
}

VC_API void free(void *block) {}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
