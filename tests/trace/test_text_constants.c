/* The values of constants survive printing and parsing. */
#include "trace/program.h"
#include "trace/text_checks.h"

static void return_captured(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  out[0] = user;
}

static const char *text_returning(vc_ctx *c, vc_tensor *constant) {
  return text_of(c, vc_trace(c, (vc_function){return_captured, 0, 1, constant}, NULL));
}

static void constants_of_every_shape_and_dtype_round_trip(void **state) {
  assert_round_trip(*state,
                    "func f() -> () {\n"
                    "  %0: f32[6] = const [0.1, -0.0, 1e-45, 3.4028235e+38, 16777216.0, 1e+10]\n"
                    "  %1: f64[4] = const [0.30000000000000004, 5e-324, 0.0001, 123456.789]\n"
                    "  %2: f32[4] = const [inf, -inf, nan, nan(0xFFC00000)]\n"
                    "  %3: f64[2] = const [nan, nan(0x7FF0000000000001)]\n"
                    "  %4: i64[2] = const [-9223372036854775808, 9223372036854775807]\n"
                    "  %5: i8[2, 1, 2] = const [[[-128, 127]], [[0, 1]]]\n"
                    "  %6: bool[2] = const [True, False]\n"
                    "  %7: i32[] = const -7\n"
                    "  %8: i32[1] = const [7]\n"
                    "  %9: f32[2, 0, 3] = const []\n"
                    "  %10: f32[2] = const [0.0, -0.0]\n"
                    "  return\n"
                    "}\n");
}

static void equal_elements_are_spelled_and_stored_once(void **state) {
  assert_prints_as(*state,
                   "func f() { %a: f32[2, 2] = const [[1, 1.], [+1e0, 1.0]]\n"
                   "%b: f64[1000000, 1000000] = const -0 %c: bool[2, 0] = const [[], []]\n"
                   "%d: bool[1] = const 1 return }",
                   "func f() -> () {\n"
                   "  %a: f32[2, 2] = const 1.0\n"
                   "  %b: f64[1000000, 1000000] = const -0.0\n"
                   "  %c: bool[2, 0] = const []\n"
                   "  %d: bool[1] = const [True]\n"
                   "  return\n"
                   "}\n");
}

static void a_strided_constant_prints_in_row_major_order(void **state) {
  vc_ctx *c = *state;
  vc_tensor *matrix = counting_tensor(c, VC_I32, VC_INTS(2, 3));
  assert_contains(text_returning(c, vc_flip(c, vc_permute(c, matrix, VC_INTS(1, 0)), VC_INTS(0))),
                  "const [[2, 5], [1, 4], [0, 3]]");
  assert_contains(text_returning(c, vc_permute(c, matrix, VC_INTS(1, 0))),
                  "const [[0, 3], [1, 4], [2, 5]]");
}

static void assert_same_bits_after_text(vc_ctx *c, vc_tensor *constant, size_t bytes) {
  vc_program *parsed = vc_parse_program(c, text_returning(c, constant), NULL);
  assert_non_null(parsed);
  assert_memory_equal(vc_array_of(c, parsed->instructions[0].constant)->data,
                      vc_array_of(c, constant)->data, bytes);
  vc_program_free(parsed);
}

static void any_bits_round_trip(void **state) {
  enum { WORDS = 4000 };
  vc_ctx *c = *state;
  uint64_t *bits = vc_scratch(c, WORDS, sizeof *bits);
  bits[0] = UINT64_C(0x15AE43FD7F800001); /* an f32 that a double misrounds; a signalling NaN */
  for (int i = 1; i < WORDS; i++)
    bits[i] = bits[i - 1] * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
  size_t bytes = WORDS * sizeof *bits;
  assert_same_bits_after_text(c, vc_from_values(c, VC_F32, VC_INTS(WORDS, 2), bits), bytes);
  assert_same_bits_after_text(c, vc_from_values(c, VC_F64, VC_INTS(WORDS), bits), bytes);
  assert_same_bits_after_text(c, random_tensor(c, VC_F32, VC_INTS(WORDS, 2), 1), bytes);
  assert_same_bits_after_text(c, random_tensor(c, VC_F64, VC_INTS(WORDS), 2), bytes);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      context_test(constants_of_every_shape_and_dtype_round_trip),
      context_test(equal_elements_are_spelled_and_stored_once),
      context_test(a_strided_constant_prints_in_row_major_order),
      context_test(any_bits_round_trip),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
