#include "tensor/buffers.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "base/guard.h"

/* A block is the header, a guard, the data and another guard. */
enum {
  ALIGNMENT = 64,
  DATA_OFFSET = ALIGNMENT + VC_GUARD_BYTES,
  SMALLEST_BLOCK_LOG = 8,
  HUGE_PAGE = 2 << 20,
  CACHE_BYTES = 256 << 20,
  LEAST_SURPLUS = 8 * HUGE_PAGE,
};
static_assert(sizeof(vc_storage) <= ALIGNMENT, "the header must end before the first guard");

/* Four classes to each doubling, so that at most a fifth of a block is wasted. */
static size_t class_bytes(int size_class) {
  return (size_t)(4 + size_class % 4) << (size_class / 4 + SMALLEST_BLOCK_LOG - 2);
}

static int class_holding(size_t bytes) {
  if (bytes <= 1U << SMALLEST_BLOCK_LOG)
    return 0;
  int log = 63 - __builtin_clzll(bytes - 1);
  return 4 * (log - SMALLEST_BLOCK_LOG) + (int)((bytes - 1) >> (log - 2)) - 3;
}

static vc_storage *allocate_block(size_t bytes) {
  void *block = NULL;
  if (posix_memalign(&block, bytes >= HUGE_PAGE ? HUGE_PAGE : ALIGNMENT, bytes) != 0)
    return NULL;
  if (bytes >= HUGE_PAGE)
    madvise(block, bytes, MADV_HUGEPAGE);
  return block;
}

static void free_list(vc_storage **list) {
  while (*list) {
    vc_storage *block = *list;
    *list = block->next_cached;
    free(block);
  }
}

static vc_storage *take_surplus(vc_buffers *buffers, int size_class) {
  for (vc_storage **link = &buffers->surplus; *link; link = &(*link)->next_cached) {
    vc_storage *block = *link;
    if (block->size_class == size_class) {
      *link = block->next_cached;
      return block;
    }
  }
  return NULL;
}

/* Fresh pages cost more than a pass over them, so a call that is repeated should find its own. */
static void add_surplus(vc_buffers *buffers, vc_storage *block, size_t bytes) {
  madvise((char *)block + HUGE_PAGE, bytes - HUGE_PAGE, MADV_FREE);
  block->next_cached = buffers->surplus;
  buffers->surplus = block;
}

static vc_storage *obtain_block(vc_buffers *buffers, int size_class) {
  size_t bytes = class_bytes(size_class);
  vc_storage *block = buffers->cached[size_class];
  if (block) {
    buffers->cached[size_class] = block->next_cached;
    buffers->cached_bytes -= bytes;
    return block;
  }
  block = take_surplus(buffers, size_class);
  if (block)
    return block;
  free_list(&buffers->surplus);
  block = allocate_block(bytes);
  if (!block && buffers->cached_bytes > 0) {
    vc_buffers_trim(buffers);
    block = allocate_block(bytes);
  }
  return block;
}

vc_storage *vc_storage_obtain(vc_buffers *buffers, size_t bytes) {
  if (bytes > SIZE_MAX / 8)
    return NULL;
  int size_class = class_holding(DATA_OFFSET + bytes + VC_GUARD_BYTES);
  vc_storage *storage = obtain_block(buffers, size_class);
  if (!storage)
    return NULL;
  *storage = (vc_storage){.data = (char *)storage + DATA_OFFSET,
                          .bytes = bytes,
                          .references = 1,
                          .size_class = size_class};
  buffers->live_bytes += bytes;
  buffers->obtained_bytes += bytes;
  return storage;
}

void vc_storage_guard(const vc_buffers *buffers, vc_storage *storage) {
  storage->guarded = true;
  memset(storage->data - VC_GUARD_BYTES, VC_GUARD_BYTE, VC_GUARD_BYTES);
  memset(storage->data, buffers->zeroed ? 0 : VC_POISON_BYTE, storage->bytes);
  memset(storage->data + storage->bytes, VC_GUARD_BYTE, VC_GUARD_BYTES);
}

bool vc_storage_is_overrun(const vc_storage *storage) {
  return storage && storage->guarded &&
         !(vc_guard_is_intact(storage->data - VC_GUARD_BYTES) &&
           vc_guard_is_intact(storage->data + storage->bytes));
}

void vc_storage_release(vc_buffers *buffers, vc_storage *storage) {
  if (--storage->references > 0)
    return;
  buffers->overrun = buffers->overrun || vc_storage_is_overrun(storage);
  buffers->live_bytes -= storage->bytes;
  size_t bytes = class_bytes(storage->size_class);
  bool fits = buffers->cached_bytes + bytes <= CACHE_BYTES;
  if (!fits && bytes >= LEAST_SURPLUS) {
    add_surplus(buffers, storage, bytes);
    return;
  }
  /* Emptying a full cache keeps sizes that are no longer asked for from holding on to it. */
  if (!fits)
    vc_buffers_trim(buffers);
  storage->next_cached = buffers->cached[storage->size_class];
  buffers->cached[storage->size_class] = storage;
  buffers->cached_bytes += bytes;
}

void vc_buffers_trim(vc_buffers *buffers) {
  for (int size_class = 0; size_class < VC_SIZE_CLASSES; size_class++)
    free_list(&buffers->cached[size_class]);
  free_list(&buffers->surplus);
  buffers->cached_bytes = 0;
}
