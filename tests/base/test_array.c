#include "base/array.h"

#include "base/common.h"
#include "support/testing.h"

static void assert_layout(const vc_array *array, vc_ints shape, vc_ints strides) {
  assert_true(vc_ints_equal(vc_array_shape(array), shape));
  assert_true(vc_ints_equal((vc_ints){array->strides, array->rank}, strides));
}

static void impossible_shapes_are_explained(void **state) {
  assert_null(vc_shape_problem(VC_NO_INTS));
  assert_null(vc_shape_problem(VC_INTS(1 << 28, 1 << 28)));
  assert_contains(vc_shape_problem(VC_INTS(2, -1)), "negative");
  assert_contains(vc_shape_problem(VC_INTS(VC_MAX_ELEMENTS + 1)), "overflows");
  assert_contains(vc_shape_problem(VC_INTS(0, 4, INT64_C(1) << 62)), "overflows");
  assert_contains(vc_shape_problem(VC_INTS(1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1)), "12 axes");
}

static void axes_move_with_their_strides(void **state) {
  vc_array array;
  assert_int_equal(vc_array_init(&array, NULL, VC_F32, VC_INTS(2, 3, 4)), 24);
  vc_array_move_axis(&array, 0, 2);
  assert_layout(&array, VC_INTS(3, 4, 2), VC_INTS(4, 1, 12));
  vc_array_insert_axis(&array, 1, 5, 0);
  assert_layout(&array, VC_INTS(3, 5, 4, 2), VC_INTS(4, 0, 1, 12));
  vc_array_remove_axis(&array, 0);
  assert_layout(&array, VC_INTS(5, 4, 2), VC_INTS(0, 1, 12));
}

static void layouts_are_classified(void **state) {
  static const struct {
    int64_t shape[2], strides[2];
    bool row_major, overlaps;
  } cases[] = {
      {{2, 3}, {3, 1}, true, false},   {{1, 3}, {0, 1}, true, false},
      {{0, 3}, {0, 0}, true, false},   {{2, 3}, {1, 2}, false, false},
      {{2, 3}, {-4, 1}, false, false}, {{2, 3}, {0, 1}, false, true},
      {{2, 3}, {2, 1}, false, true},   {{2, 2}, {1, -1}, false, true},
  };
  for (int i = 0; i < VC_LENGTH(cases); i++) {
    vc_array array = {0};
    for (int axis = 0; axis < 2; axis++)
      vc_array_insert_axis(&array, axis, cases[i].shape[axis], cases[i].strides[axis]);
    assert_int_equal(vc_array_is_row_major(&array), cases[i].row_major);
    assert_int_equal(vc_array_overlaps_itself(&array), cases[i].overlaps);
  }
}

static void a_span_reaches_both_ways(void **state) {
  int32_t memory[12] = {0};
  vc_span span = vc_array_span(&(vc_array){memory + 5, VC_I32, 2, {2, 3}, {-4, 1}});
  assert_ptr_equal(span.begin, memory + 1);
  assert_ptr_equal(span.end, memory + 8);
  assert_true(vc_spans_overlap(span, vc_array_span(&(vc_array){memory + 7, VC_I32, 1, {2}, {1}})));
  assert_false(vc_spans_overlap(span, vc_array_span(&(vc_array){memory + 8, VC_I32, 1, {2}, {1}})));
  assert_false(vc_spans_overlap(span, vc_array_span(&(vc_array){memory + 4, VC_I32, 1, {0}, {1}})));
}

static void positions_are_row_major_whatever_the_strides(void **state) {
  int32_t memory[] = {0, 1, 2, 3, 4, 5};
  vc_array array = {memory + 1, VC_I32, 2, {2, 3}, {-1, 2}};
  static const int expected[] = {1, 3, 5, 0, 2, 4};
  for (int i = 0; i < 6; i++)
    assert_int_equal(vc_read_int(&array, i), expected[i]);
}

static void a_copy_broadcasts_between_any_two_dtypes(void **state) {
  for (vc_dtype from = VC_BOOL; from <= VC_C128; from++)
    for (vc_dtype to = VC_BOOL; to <= VC_C128; to++) {
      double source_room[6];
      double destination_room[12] = {0};
      vc_array source = {source_room, from, 1, {3}, {1}};
      vc_array destination = {destination_room, to, 2, {2, 3}, {1, 2}};
      for (int i = 0; i < 3; i++)
        vc_write_int(&source, i, i);
      vc_array_copy(&destination, &source);
      for (int i = 0; i < 6; i++)
        assert_int_equal(vc_read_int(&destination, i),
                         from == VC_BOOL || to == VC_BOOL ? i % 3 > 0 : i % 3);
    }
}

static void convert(void *destination, vc_dtype to, void *source, vc_dtype from) {
  vc_array_copy(&(vc_array){.data = destination, .dtype = to},
                &(vc_array){.data = source, .dtype = from});
}

static void a_copy_keeps_imaginary_parts_and_large_unsigned_values(void **state) {
  double wide[2] = {0};
  convert(wide, VC_C128, (float[]){1.5F, -2}, VC_C64);
  assert_true(wide[0] == 1.5 && wide[1] == -2);
  convert(wide, VC_F64, &(uint64_t){UINT64_MAX}, VC_U64);
  assert_true(wide[0] == 0x1p64);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(impossible_shapes_are_explained),
      cmocka_unit_test(axes_move_with_their_strides),
      cmocka_unit_test(layouts_are_classified),
      cmocka_unit_test(a_span_reaches_both_ways),
      cmocka_unit_test(positions_are_row_major_whatever_the_strides),
      cmocka_unit_test(a_copy_broadcasts_between_any_two_dtypes),
      cmocka_unit_test(a_copy_keeps_imaginary_parts_and_large_unsigned_values),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
