#include "base/walk.h"

#include "base/array.h"
#include "support/testing.h"

static int32_t memory[128];

static vc_walk walk_over(const vc_array *lead, const vc_array *other) {
  vc_walk walk;
  vc_walk_init(&walk, (const vc_array *[]){lead, other}, 2);
  return walk;
}

static void axes_merge_only_where_every_operand_allows(void **state) {
  vc_array dense = {memory, VC_I32, 4, {2, 1, 3, 4}, {12, 99, 4, 1}};
  vc_walk walk = walk_over(&dense, &(vc_array){.data = memory, .dtype = VC_I32});
  assert_true(vc_ints_equal((vc_ints){walk.shape, walk.rank}, VC_INTS(24)));
  assert_int_equal(walk.steps[0][0], 4);
  assert_int_equal(walk.steps[0][1], 0);
  walk = walk_over(&dense, &(vc_array){memory, VC_I32, 1, {4}, {1}});
  assert_true(vc_ints_equal((vc_ints){walk.shape, walk.rank}, VC_INTS(4, 6)));
}

static void the_first_operands_memory_sets_the_order(void **state) {
  vc_array transposed = {memory, VC_I32, 2, {3, 4}, {1, 3}};
  vc_walk walk = walk_over(&transposed, &(vc_array){memory, VC_I32, 2, {3, 4}, {4, 1}});
  assert_true(vc_ints_equal((vc_ints){walk.shape, walk.rank}, VC_INTS(3, 4)));
  assert_int_equal(walk.steps[0][0], 4);
  assert_int_equal(walk.steps[0][1], 16);
}

typedef struct {
  const vc_array *operands[2];
  int64_t position;
} expectation;

static void check_row(char *const *data, const int64_t *steps, int64_t count, void *user) {
  expectation *next = user;
  assert_true(count > 0);
  for (int64_t i = 0; i < count; i++, next->position++)
    for (int k = 0; k < 2; k++)
      assert_ptr_equal(data[k] + i * steps[k], vc_array_at(next->operands[k], next->position));
}

/* `lead` is row-major. */
static void assert_every_range_is_visited(const vc_array *lead, const vc_array *other) {
  vc_walk walk = walk_over(lead, other);
  assert_int_equal(walk.count, vc_array_count(lead));
  for (int64_t begin = 0; begin <= walk.count; begin++)
    for (int64_t end = begin; end <= walk.count; end++) {
      expectation next = {{lead, other}, begin};
      vc_walk_rows(&walk, begin, end, check_row, &next);
      assert_int_equal(next.position, end);
    }
}

static void any_range_is_visited_in_order(void **state) {
  assert_every_range_is_visited(&(vc_array){memory, VC_I32, 4, {2, 3, 2, 4}, {24, 8, 4, 1}},
                                &(vc_array){memory + 64, VC_I8, 4, {2, 3, 2, 4}, {1, -9, 0, 2}});
}

static void rank_zero_has_one_element_and_an_empty_array_none(void **state) {
  vc_array scalar = {.data = memory, .dtype = VC_I32};
  assert_every_range_is_visited(&scalar, &scalar);
  vc_array empty = {memory, VC_I32, 3, {2, 0, 3}, {0, 3, 1}};
  assert_every_range_is_visited(&empty, &empty);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(axes_merge_only_where_every_operand_allows),
      cmocka_unit_test(the_first_operands_memory_sets_the_order),
      cmocka_unit_test(any_range_is_visited_in_order),
      cmocka_unit_test(rank_zero_has_one_element_and_an_empty_array_none),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
