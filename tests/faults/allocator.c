#include "allocator.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* NOLINTBEGIN(bugprone-reserved-identifier, cppcoreguidelines-avoid-non-const-global-variables,
 * readability-inconsistent-declaration-parameter-name) */

void *__libc_malloc(size_t bytes);
void *__libc_realloc(void *block, size_t bytes);
void *__libc_memalign(size_t alignment, size_t bytes);
void __libc_free(void *block);
__attribute__((weak)) void *__interceptor_malloc(size_t bytes);
__attribute__((weak)) void *__interceptor_realloc(void *block, size_t bytes);
__attribute__((weak)) void *__interceptor_memalign(size_t alignment, size_t bytes);
__attribute__((weak)) void __interceptor_free(void *block);

#define REAL(name) (__interceptor_##name ? __interceptor_##name : __libc_##name)
#define REPLACES __attribute__((visibility("default")))
#define CALLER __builtin_return_address(0)

enum { MOST_LIVE_BLOCKS = 1 << 20 };

static shortage *current;
static void *live_blocks[MOST_LIVE_BLOCKS];
static int live_count;
static pthread_mutex_t live_lock = PTHREAD_MUTEX_INITIALIZER;

void begin_shortage(shortage *shared) { current = shared; }

int live_block_count(void) { return live_count; }

typedef enum {
  OURS,
  KEEPS_SOME,  /* the C library, which never frees its buffers and caches */
  CANNOT_FAIL, /* it would end the process */
} client;

static client client_at(void *caller) {
  static const char *const fragile[] = {"/ld-linux", "/libgomp", "/libomp", "/libopenblas"};
  struct dl_find_object object;
  if (!current || _dl_find_object(caller, &object) != 0)
    return CANNOT_FAIL;
  const char *library = object.dlfo_link_map->l_name;
  for (size_t i = 0; i < sizeof fragile / sizeof *fragile; i++)
    if (strstr(library, fragile[i]))
      return CANNOT_FAIL;
  return strstr(library, "/libc.so") ? KEEPS_SOME : OURS;
}

static bool is_refused(client asker) {
  if (asker == CANNOT_FAIL)
    return false;
  int64_t number = ++current->made;
  bool refused = number == current->failing || (current->stays_short && number > current->failing);
  if (refused)
    errno = ENOMEM;
  return refused;
}

static void *remember(void *block, client asker) {
  if (!block || asker != OURS)
    return block;
  pthread_mutex_lock(&live_lock);
  if (live_count == MOST_LIVE_BLOCKS)
    abort();
  live_blocks[live_count++] = block;
  pthread_mutex_unlock(&live_lock);
  return block;
}

static void forget(const void *block) {
  if (!block || !current)
    return;
  pthread_mutex_lock(&live_lock);
  int at = live_count - 1;
  while (at >= 0 && live_blocks[at] != block)
    at--;
  if (at >= 0)
    live_blocks[at] = live_blocks[--live_count];
  pthread_mutex_unlock(&live_lock);
}

static void *allocate(size_t alignment, size_t bytes, void *caller) {
  client asker = client_at(caller);
  if (is_refused(asker))
    return NULL;
  return remember(alignment ? REAL(memalign)(alignment, bytes) : REAL(malloc)(bytes), asker);
}

REPLACES void *malloc(size_t bytes) { return allocate(0, bytes, CALLER); }

REPLACES void *aligned_alloc(size_t alignment, size_t bytes) {
  return allocate(alignment, bytes, CALLER);
}

REPLACES int posix_memalign(void **block, size_t alignment, size_t bytes) {
  *block = allocate(alignment, bytes, CALLER);
  return *block ? 0 : ENOMEM;
}

REPLACES void *calloc(size_t count, size_t size) {
  size_t bytes;
  char *block = __builtin_mul_overflow(count, size, &bytes) ? NULL : allocate(0, bytes, CALLER);
  if (block)
    explicit_bzero(block, bytes); /* which no sanitizer intercepts */
  return block;
}

REPLACES char *strdup(const char *text) {
  size_t bytes = strlen(text) + 1;
  char *copy = allocate(0, bytes, CALLER);
  return copy ? memcpy(copy, text, bytes) : NULL;
}

REPLACES void *realloc(void *block, size_t bytes) {
  client asker = client_at(CALLER);
  if (is_refused(asker))
    return NULL;
  forget(block);
  return remember(REAL(realloc)(block, bytes), asker);
}

REPLACES void free(void *block) {
  forget(block);
  REAL(free)(block);
}

/* NOLINTEND(bugprone-reserved-identifier, cppcoreguidelines-avoid-non-const-global-variables,
 * readability-inconsistent-declaration-parameter-name) */
