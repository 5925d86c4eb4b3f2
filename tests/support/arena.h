/* Tests that need an arena. */
#ifndef VC_TESTS_ARENA_H
#define VC_TESTS_ARENA_H

#include <stdlib.h>

#include "base/arena.h"
#include "support/testing.h"

/* A test whose *state is an empty vc_arena. */
#define arena_test(test) cmocka_unit_test_setup_teardown(test, open_arena, close_arena)

static inline int open_arena(void **state) {
  *state = calloc(1, sizeof(vc_arena));
  return *state ? 0 : -1;
}

static inline int close_arena(void **state) {
  vc_arena_free(*state);
  free(*state);
  return 0;
}

#endif
