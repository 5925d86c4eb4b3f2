#include "base/dtype.h"

#include <math.h>
#include <string.h>

#include "base/common.h"
#include "support/testing.h"

static const struct {
  vc_dtype dtype;
  int infinity;
} halves[] = {{VC_F16, 0x7C00}, {VC_BF16, 0x7F80}};

static double decode(vc_dtype dtype, int bits) {
  return vc_load_real(&(uint16_t){(uint16_t)bits}, dtype);
}

static int encode(vc_dtype dtype, double value) {
  uint16_t bits = 0;
  vc_store_real(&bits, dtype, value);
  return bits;
}

static void names_are_found_only_whole(void **state) {
  vc_dtype found = VC_BOOL;
  for (vc_dtype dtype = VC_BOOL; dtype <= VC_C128; dtype++) {
    assert_true(vc_dtype_from_name(vc_dtype_name(dtype), strlen(vc_dtype_name(dtype)), &found));
    assert_int_equal(found, dtype);
  }
  assert_false(vc_dtype_from_name("f32", 2, &found));
  assert_false(vc_dtype_from_name("f320", 4, &found));
}

static void f16_has_the_values_of_ieee_754(void **state) {
  static const struct {
    int bits;
    double value;
  } cases[] = {{0x0001, 0x1p-24}, {0x0400, 0x1p-14}, {0x3555, 0.333251953125}, {0x3C00, 1},
               {0xC000, -2},      {0x7BFF, 65504},   {0xFC00, -INFINITY}};
  for (int i = 0; i < VC_LENGTH(cases); i++)
    assert_true(decode(VC_F16, cases[i].bits) == cases[i].value);
  assert_true(isnan(decode(VC_F16, 0x7C01)));
}

static void bf16_is_the_top_half_of_f32(void **state) {
  for (int bits = 0; bits <= UINT16_MAX; bits++) {
    float expected;
    memcpy(&expected, &(uint32_t){(uint32_t)bits << 16}, sizeof expected);
    assert_true(isnan(expected) ? isnan(decode(VC_BF16, bits)) : decode(VC_BF16, bits) == expected);
  }
}

static void halves_round_to_nearest_with_ties_to_even(void **state) {
  for (int i = 0; i < VC_LENGTH(halves); i++)
    for (int bits = 0; bits < halves[i].infinity; bits++) {
      vc_dtype dtype = halves[i].dtype;
      double value = decode(dtype, bits);
      double gap = bits + 1 < halves[i].infinity ? decode(dtype, bits + 1) - value
                                                 : value - decode(dtype, bits - 1);
      double tie = value + gap / 2;
      assert_int_equal(encode(dtype, value), bits);
      assert_int_equal(encode(dtype, -value), bits | 0x8000);
      assert_int_equal(encode(dtype, nextafter(tie, 0)), bits);
      assert_int_equal(encode(dtype, tie), bits + bits % 2);
      assert_int_equal(encode(dtype, nextafter(tie, INFINITY)), bits + 1);
    }
}

static void halves_overflow_underflow_and_keep_nan(void **state) {
  for (int i = 0; i < VC_LENGTH(halves); i++) {
    vc_dtype dtype = halves[i].dtype;
    assert_int_equal(encode(dtype, 1e300), halves[i].infinity);
    assert_int_equal(encode(dtype, -1e-300), 0x8000);
    assert_true(isnan(decode(dtype, encode(dtype, NAN))));
  }
}

static void integers_wrap_to_fit(void **state) {
  static const struct {
    vc_dtype dtype;
    int64_t stored, loaded;
  } cases[] = {{VC_BOOL, 256, 1},        {VC_I8, 200, -56},
               {VC_U8, -1, 255},         {VC_I16, 40000, -25536},
               {VC_U16, 65537, 1},       {VC_I32, 2147483648, INT32_MIN},
               {VC_U32, -1, UINT32_MAX}, {VC_I64, INT64_MAX, INT64_MAX}};
  for (int i = 0; i < VC_LENGTH(cases); i++) {
    int64_t element = 0;
    vc_store_int(&element, cases[i].dtype, cases[i].stored);
    assert_int_equal(vc_load_int(&element, cases[i].dtype), cases[i].loaded);
  }
}

static void reals_become_integers_towards_zero(void **state) {
  assert_int_equal(vc_truncate(-2.9), -2);
  assert_int_equal(vc_truncate(0x1p63), INT64_MIN);
  assert_int_equal(vc_truncate(NAN), INT64_MIN);
  uint8_t flag = 0;
  vc_store_real(&flag, VC_BOOL, 0.5);
  assert_int_equal(flag, 1);
}

static void u64_takes_reals_from_its_upper_half(void **state) {
  uint64_t element = 0;
  vc_store_real(&element, VC_U64, 0x1.8p63);
  assert_int_equal(element, UINT64_C(3) << 62);
  assert_true(vc_load_real(&element, VC_U64) == 0x1.8p63);
}

/* By way of a double, this integer would land on a tie and then round down. */
static void an_integer_is_rounded_once_to_f32(void **state) {
  float element = 0;
  vc_store_int(&element, VC_F32, (INT64_C(1) << 60) + (INT64_C(1) << 36) + 1);
  assert_true(element == 0x1.000002p60F);
}

static void a_real_is_stored_as_complex_without_imaginary_part(void **state) {
  double element[] = {7, 7};
  vc_store_real(element, VC_C128, 1.5);
  assert_true(element[0] == 1.5 && element[1] == 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(names_are_found_only_whole),
      cmocka_unit_test(f16_has_the_values_of_ieee_754),
      cmocka_unit_test(bf16_is_the_top_half_of_f32),
      cmocka_unit_test(halves_round_to_nearest_with_ties_to_even),
      cmocka_unit_test(halves_overflow_underflow_and_keep_nan),
      cmocka_unit_test(integers_wrap_to_fit),
      cmocka_unit_test(reals_become_integers_towards_zero),
      cmocka_unit_test(u64_takes_reals_from_its_upper_half),
      cmocka_unit_test(an_integer_is_rounded_once_to_f32),
      cmocka_unit_test(a_real_is_stored_as_complex_without_imaginary_part),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
