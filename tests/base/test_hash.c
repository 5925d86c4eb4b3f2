#include "base/hash.h"

#include "support/testing.h"

/* The values are FNV's published ones. */
static void bytes_hash_as_in_stored_results(void **state) {
  assert_int_equal(vc_hash_bytes(VC_EMPTY_HASH, "a", 1), 0xAF63DC4C8601EC8C);
  assert_int_equal(vc_hash_bytes(VC_EMPTY_HASH, "foobar", 6), 0x85944171F73967E8);
  assert_int_equal(vc_hash_text(VC_EMPTY_HASH, "a"), 0x089BE207B544F1E4);
}

static void texts_are_told_apart_by_where_they_end(void **state) {
  assert_int_not_equal(vc_hash_text(vc_hash_text(VC_EMPTY_HASH, "ab"), "c"),
                       vc_hash_text(vc_hash_text(VC_EMPTY_HASH, "a"), "bc"));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(bytes_hash_as_in_stored_results),
      cmocka_unit_test(texts_are_told_apart_by_where_they_end),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
