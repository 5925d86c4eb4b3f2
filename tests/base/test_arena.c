#include "support/arena.h"

#include <string.h>

#include "base/common.h"

static void allocations_are_aligned_and_separate(void **state) {
  static const size_t sizes[] = {1, 0, 63, 65, 40000, 40000, 200000, 1};
  char *blocks[VC_LENGTH(sizes)];
  for (int i = 0; i < VC_LENGTH(sizes); i++) {
    blocks[i] = memset(vc_arena_alloc(*state, sizes[i]), i, sizes[i]);
    assert_int_equal((uintptr_t)blocks[i] % 64, 0);
  }
  for (int i = 0; i < VC_LENGTH(sizes); i++)
    for (size_t at = 0; at < sizes[i]; at++)
      assert_int_equal(blocks[i][at], i);
}

static void a_finer_alignment_packs_small_allocations(void **state) {
  char *first = vc_arena_aligned(*state, 9, 8);
  assert_ptr_equal(vc_arena_aligned(*state, 1, 8), first + 16);
}

static void a_rewind_keeps_what_came_before_and_reuses_the_rest(void **state) {
  vc_arena *arena = *state;
  const char *kept = vc_arena_string(arena, "kept, in part", 4);
  vc_arena_mark mark = arena->top;
  void *in_the_same_block = memset(vc_arena_alloc(arena, 40000), 1, 40000);
  void *in_the_next_block = vc_arena_alloc(arena, 40000);
  assert_non_null(vc_arena_alloc(arena, 1000000));
  vc_arena_rewind(arena, mark);

  const char *zeroed = vc_arena_zeroed(arena, 40000);
  assert_ptr_equal(zeroed, in_the_same_block);
  assert_null(memchr(zeroed, 1, 40000));
  assert_ptr_equal(vc_arena_alloc(arena, 40000), in_the_next_block);
  assert_string_equal(kept, "kept");
}

static void an_impossible_size_gives_null_and_does_no_harm(void **state) {
  assert_null(vc_arena_alloc(*state, SIZE_MAX));
  assert_null(vc_arena_zeroed(*state, SIZE_MAX - 63));
  assert_non_null(vc_arena_alloc(*state, 0));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      arena_test(allocations_are_aligned_and_separate),
      arena_test(a_finer_alignment_packs_small_allocations),
      arena_test(a_rewind_keeps_what_came_before_and_reuses_the_rest),
      arena_test(an_impossible_size_gives_null_and_does_no_harm),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
