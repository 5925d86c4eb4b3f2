#include "base/text.h"

#include <math.h>

#include "base/common.h"
#include "base/error.h"
#include "base/print.h"
#include "support/testing.h"

static void text_that_just_fits_is_whole(void **state) {
  char text[8];
  vc_writer writer = VC_WRITER(text);
  vc_put(&writer, "abc");
  vc_put(&writer, "%d", 1234);
  assert_string_equal(text, "abc1234");
  assert_int_equal(writer.length, 7);
}

static void text_that_does_not_fit_ends_in_dots(void **state) {
  char text[8];
  vc_writer writer = VC_WRITER(text);
  vc_put(&writer, "abcdefgh");
  assert_string_equal(text, "abcd...");
  vc_put(&writer, "more");
  assert_string_equal(text, "abcd...");

  writer = vc_writer_over(text, 3);
  vc_put(&writer, "abcdefgh");
  assert_string_equal(text, "ab");
}

static void a_cut_falls_between_characters(void **state) {
  char text[8];
  vc_writer writer = VC_WRITER(text);
  vc_put(&writer, "ab€€€");
  assert_string_equal(text, "ab...");
  vc_put(&writer, "more");
  assert_string_equal(text, "ab...");
}

static void reals_are_short_exact_and_never_integers(void **state) {
  static const struct {
    double real;
    const char *spelling;
  } cases[] = {{0.1, "0.1"},        {0.1 + 0.2, "0.30000000000000004"},
               {3, "3.0"},          {-0.0, "-0.0"},
               {1e-5, "1e-05"},     {1e100, "1e+100"},
               {-INFINITY, "-inf"}, {NAN, "nan"},
               {-NAN, "nan"}};
  for (int i = 0; i < VC_LENGTH(cases); i++) {
    char text[32];
    vc_writer writer = VC_WRITER(text);
    vc_put_real(&writer, cases[i].real);
    assert_string_equal(text, cases[i].spelling);
  }
}

static void an_element_has_the_fewest_digits_that_its_dtype_needs(void **state) {
  static const struct {
    vc_dtype dtype;
    double real;
    const char *spelling;
  } cases[] = {{VC_F16, 0.1, "0.1"},     {VC_F16, 65504, "65504"}, {VC_BF16, 1.0 / 3, "0.334"},
               {VC_BF16, 1e30, "1e+30"}, {VC_F32, 100, "100"},     {VC_F32, 1.0 / 3, "0.33333334"},
               {VC_F64, -0.0, "-0"},     {VC_C64, -2.5, "-2.5+0j"}};
  for (int i = 0; i < VC_LENGTH(cases); i++) {
    vc_array array = {.data = (double[2]){0}, .dtype = cases[i].dtype};
    vc_write(&array, 0, cases[i].real);
    char text[32];
    vc_writer writer = VC_WRITER(text);
    vc_put_element(&writer, &array, 0);
    assert_string_equal(text, cases[i].spelling);
  }
}

static void shapes_are_spelled_with_their_dtype(void **state) {
  vc_spelling matrix = vc_spell_type(&(vc_array){.dtype = VC_F32, .rank = 2, .shape = {2, 3}});
  assert_string_equal(matrix.text, "f32[2, 3]");
  vc_spelling none = vc_spell_ints(VC_NO_INTS);
  assert_string_equal(none.text, "[]");
}

static void an_error_may_quote_the_message_that_it_replaces(void **state) {
  vc_error error = {VC_ERROR_DATA, "inner"};
  assert_false(vc_error_set(&error, VC_ERROR_ARGUMENT, "outer: %s", error.message));
  assert_int_equal(error.kind, VC_ERROR_ARGUMENT);
  assert_string_equal(error.message, "outer: inner");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(text_that_just_fits_is_whole),
      cmocka_unit_test(text_that_does_not_fit_ends_in_dots),
      cmocka_unit_test(a_cut_falls_between_characters),
      cmocka_unit_test(reals_are_short_exact_and_never_integers),
      cmocka_unit_test(an_element_has_the_fewest_digits_that_its_dtype_needs),
      cmocka_unit_test(shapes_are_spelled_with_their_dtype),
      cmocka_unit_test(an_error_may_quote_the_message_that_it_replaces),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
