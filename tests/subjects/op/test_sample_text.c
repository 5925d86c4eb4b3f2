/* The notation of docs/samples.md. */
#include "subjects/op/sample.h"

#include "base/text.h"
#include "support/arena.h"

static const char schema[] =
    "test::f(Tensor(a!) x, Axis dim, Tensor? weight=None, "
    "Tensor?[]? others=None, *, float eps=0.5, str mode='sum') -> Tensor(a!)";

typedef struct {
  vc_signature signature;
  vc_sample sample;
  vc_error error;
} parsed;

static bool try_parse(vc_arena *arena, const char *text, parsed *p) {
  assert_true(vc_signature_parse(schema, arena, &p->signature, &p->error));
  return vc_parse_sample(text, &p->signature, VC_ALL_DTYPES, VC_F64, arena, &p->sample, &p->error);
}

static vc_sample parse(vc_arena *arena, const char *text) {
  parsed p;
  if (!try_parse(arena, text, &p))
    fail_msg("%s: %s", text, p.error.message);
  return p.sample;
}

static void assert_input(const vc_input *input, const char *expected) {
  char text[64];
  vc_writer writer = VC_WRITER(text);
  vc_put(&writer, "%s: ", input->name);
  vc_put_type(&writer, input->dtype, (vc_ints){input->shape, input->rank});
  assert_string_equal(text, expected);
}

static void what_is_left_out_takes_its_default(void **state) {
  vc_sample sample = parse(*state, "[3, 4], -1");
  assert_int_equal(sample.input_count, 1);
  assert_input(&sample.inputs[0], "x: f64[3, 4]");
  assert_true(sample.inputs[0].written && !sample.inputs[0].fixed_dtype);
  assert_int_equal(sample.attribute_count, 5);
  assert_int_equal(sample.attributes[0].role, VC_ROLE_AXIS);
  assert_int_equal(sample.attributes[0].value.integer, -1);
  assert_int_equal(sample.attributes[1].value.kind, VC_VALUE_NONE);
  assert_true(sample.attributes[3].value.real == 0.5);
  assert_string_equal(sample.attributes[4].value.text, "sum");
  assert_null(sample.error);
}

static void named_arguments_end_up_in_the_order_of_the_schema(void **state) {
  vc_sample sample = parse(*state, " mode='a, b', weight = i8[], dim=0, x=[0] ");
  assert_int_equal(sample.input_count, 2);
  assert_input(&sample.inputs[0], "x: f64[0]");
  assert_input(&sample.inputs[1], "weight: i8[]");
  assert_true(sample.inputs[1].fixed_dtype);
  assert_string_equal(sample.attributes[3].value.text, "a, b");
}

static void a_prefix_narrows_the_dtypes_and_an_arrow_names_the_error(void **state) {
  vc_sample sample = parse(*state, "f32, f64: i32[2], 5 -> axis_out_of_range");
  assert_int_equal(((const vc_sample_form *)sample.user)->dtypes, VC_FLOATS);
  assert_input(&sample.inputs[0], "x: i32[2]");
  assert_string_equal(sample.error, "axis_out_of_range");
  sample = parse(*state, "i32[2], 0");
  assert_int_equal(((const vc_sample_form *)sample.user)->dtypes, VC_ALL_DTYPES);
}

static void each_domain_word_has_its_bit(void **state) {
  static const struct {
    const char *text;
    unsigned words;
  } cases[] = {
      {"[2] positive distinct, 0", VC_DOMAIN_POSITIVE | VC_DOMAIN_DISTINCT},
      {"[2] nonzero sorted, 0", VC_DOMAIN_NONZERO | VC_DOMAIN_SORTED},
      {"[2, 2] positive_definite, 0", VC_DOMAIN_POSITIVE_DEFINITE},
      {"[2, 2] symmetric, 0", VC_DOMAIN_SYMMETRIC},
      {"[2, 2] lower invertible, 0", VC_DOMAIN_LOWER | VC_DOMAIN_INVERTIBLE},
      {"[2, 2] upper, 0", VC_DOMAIN_UPPER},
  };
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
    assert_int_equal(parse(*state, cases[i].text).inputs[0].domain.words, cases[i].words);
  vc_sample sample = parse(*state, "[2] range(-1, 2.5), 0, i64[2] index(7)");
  assert_true(sample.inputs[0].domain.low == -1 && sample.inputs[0].domain.high == 2.5);
  assert_int_equal(sample.inputs[1].domain.words, VC_DOMAIN_INDEX);
  assert_int_equal(sample.inputs[1].domain.extent, 7);
}

static void a_list_remembers_its_holes(void **state) {
  parsed p;
  assert_true(try_parse(*state, "[1], 0, None, ([2], None, i8[3])", &p));
  assert_int_equal(p.sample.input_count, 3);
  assert_input(&p.sample.inputs[2], "others[2]: i8[3]");
  const vc_sample_form *form = p.sample.user;
  assert_int_equal(form->tensor_counts[2], VC_ABSENT);
  assert_int_equal(form->tensor_counts[3], 3);
  assert_int_equal(form->holes[3], 1 << 1);
}

static void assert_rejected(vc_arena *arena, const char *text, const char *message) {
  parsed p;
  assert_false(try_parse(arena, text, &p));
  assert_int_equal(p.error.kind, VC_ERROR_ARGUMENT);
  assert_contains(p.error.message, message);
}

static void an_error_gives_the_column_and_the_cause(void **state) {
  static const char *const cases[][2] = {
      {"", "column 1: `x` is missing"},
      {"[2]", "column 4: `dim` is missing, and has no default"},
      {"None, 0", "column 1: expected the shape of `x`"},
      {"f16[2], 0", "column 1: expected the shape of `x`"},
      {"[2, 0", "column 1: "},
      {"[-2], 0", "the shape of `x`"},
      {"[4294967296, 4294967296], 0", "the shape of `x`"},
      {"[1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1], 0", "the shape of `x`"},
      {"[2], 0.5", "column 6: "},
      {"[2], 0 [2]", "column 8: expected ','"},
      {"[2] big, 0", "column 5: 'big' is no domain"},
      {"[2] index, 0", "column 10: expected '('"},
      {"[2] index(-1), 0", "an extent cannot be negative"},
      {"[2] range(2, 1), 0", "a range runs from"},
      {"[2] range(-1e308, 1e308), 0", "a range runs from"},
      {"[2], 0, dim=1", "`dim` is given twice"},
      {"[2], axis=1", "column 6: the op has no argument `axis`"},
      {"[2], 0, mode='a', 1", "the op takes 6 arguments"},
      {"[2], 0, others=[2]", "expected the tensors of `others`"},
      {"[2], 0, others=([2]", "expected ','"},
      {"[2], 0 ->", "expected one word"},
      {"[2], 0 -> two words", "expected one word"},
  };
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
    assert_rejected(*state, cases[i][0], cases[i][1]);
}

static void a_sample_has_a_limited_number_of_tensors(void **state) {
  static const char *const cases[][2] = {{"[]", "a sample has at most 64 tensors"},
                                         {"None", "a list has at most 64 items"}};
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    char text[1024];
    vc_writer writer = VC_WRITER(text);
    vc_put(&writer, "[], 0, others=(");
    for (int item = 0; item < VC_MAX_INPUTS; item++)
      vc_put(&writer, "%s, ", cases[i][0]);
    vc_put(&writer, "None)");
    assert_rejected(*state, text, cases[i][1]);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      arena_test(what_is_left_out_takes_its_default),
      arena_test(named_arguments_end_up_in_the_order_of_the_schema),
      arena_test(a_prefix_narrows_the_dtypes_and_an_arrow_names_the_error),
      arena_test(each_domain_word_has_its_bit),
      arena_test(a_list_remembers_its_holes),
      arena_test(an_error_gives_the_column_and_the_cause),
      arena_test(a_sample_has_a_limited_number_of_tensors),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
