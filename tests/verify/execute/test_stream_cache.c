#include "verify/case/random.h"

#include "support/testing.h"

/* There are more streams than places, and more numbers in all than the cache keeps. */
static void a_cache_changes_no_number(void **state) {
  enum { LONGEST = 4001, DRAWS = 3000 };
  static double units[LONGEST];
  jmp_buf out_of_memory;
  vc_stream_cache cache = {.space.out_of_memory = &out_of_memory};
  if (setjmp(out_of_memory))
    fail();
  vc_random choice = vc_random_stream(0, 0, 0, 0);
  for (int draw = 0; draw < DRAWS; draw++) {
    if (draw == DRAWS / 2) {
      vc_empty_stream_cache(&cache);
      assert_null(cache.streams);
    }
    int64_t count = vc_random_below(&choice, draw % 2 ? LONGEST : 4);
    uint32_t name = (uint32_t)vc_random_below(&choice, 1024);
    vc_random plain = vc_random_stream(name & 1, name >> 1 & 1, name >> 2 & 3, name >> 4);
    vc_random cached = plain;
    cached.cache = &cache;
    for (int turn = 0; turn < 2; turn++) {
      vc_random_units(&cached, units, count);
      for (int64_t i = 0; i < count; i++)
        assert_true(units[i] == vc_random_unit(&plain));
    }
  }
  vc_empty_stream_cache(&cache);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(a_cache_changes_no_number)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
