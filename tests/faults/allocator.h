/* A malloc that fails on request. It takes the place of the C library's, or of a sanitizer's, for
 * the whole program, so it also reaches into stdio, Jansson and PCRE2. */
#ifndef VC_TESTS_ALLOCATOR_H
#define VC_TESTS_ALLOCATOR_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* In shared memory, so that a process counts together with its workers. */
typedef struct {
  _Atomic int64_t made; /* allocations so far */
  int64_t failing;      /* the number of the one that fails, from 1; or 0 */
  bool stays_short;     /* whether all later ones fail too */
} shortage;

/* Holds for the rest of this process's life, and for its children. */
void begin_shortage(shortage *shared);

/* Of the blocks made since then, leaving out those that the C library asks for itself. */
int live_block_count(void);

#endif
