#include "dispatch/schema/signature.h"

#include <stdio.h>
#include <string.h>

#include "base/common.h"
#include "base/text.h"
#include "support/arena.h"

static vc_signature lower(void **state, const char *schema) {
  vc_signature signature = {0};
  vc_error error;
  if (!vc_signature_parse(schema, *state, &signature, &error))
    fail_msg("%s\n%s", schema, error.message);
  return signature;
}

/* `declaration` is an argument as a schema has it. */
static const vc_parameter *argument(void **state, const char *declaration) {
  char schema[128];
  snprintf(schema, sizeof schema, "f(%s) -> Tensor", declaration);
  return lower(state, schema).arguments;
}

static void assert_rejected(void **state, const char *schema, const char *message) {
  vc_signature signature;
  vc_error error = {0};
  assert_false(vc_signature_parse(schema, *state, &signature, &error));
  assert_int_equal(error.kind, VC_ERROR_ARGUMENT);
  assert_contains(error.message, message);
}

static void assert_spelled(vc_value value, const char *expected) {
  char text[64];
  vc_writer writer = VC_WRITER(text);
  vc_put_value(&writer, value);
  assert_string_equal(text, expected);
}

static void a_signature_outlives_its_text(void **state) {
  char schema[] = "vc::max.dim(Tensor self, *, str how='up') -> (Tensor values, Tensor)";
  vc_signature signature = lower(state, schema);
  memset(schema, 0, sizeof schema);
  assert_string_equal(signature.name, "vc::max.dim");
  assert_int_equal(signature.argument_count, 2);
  assert_string_equal(signature.arguments[0].name, "self");
  assert_false(signature.arguments[0].has_default);
  assert_string_equal(signature.arguments[1].default_value.text, "up");
  assert_int_equal(signature.result_count, 2);
  assert_string_equal(signature.results[0].name, "values");
  assert_string_equal(signature.results[1].name, "");
}

static void each_type_is_recognised(void **state) {
  static const struct {
    const char *declaration;
    vc_parameter expected;
  } cases[] = {
      {"Tensor? x", {.type = VC_PARAMETER_TENSOR, .optional = true}},
      {"Tensor?[] x", {.type = VC_PARAMETER_TENSOR, .is_list = true, .item_optional = true}},
      {"bool x", {.type = VC_PARAMETER_BOOL}},
      {"int[2]? x",
       {.type = VC_PARAMETER_INT, .is_list = true, .list_length = 2, .optional = true}},
      {"SymInt[] x", {.type = VC_PARAMETER_EXTENT, .is_list = true}},
      {"Axis x", {.type = VC_PARAMETER_AXIS}},
      {"ScalarType x", {.type = VC_PARAMETER_DTYPE}},
      {"float x", {.type = VC_PARAMETER_REAL}},
      {"Scalar x", {.type = VC_PARAMETER_SCALAR}},
      {"str x", {.type = VC_PARAMETER_TEXT}},
  };
  for (int i = 0; i < VC_LENGTH(cases); i++) {
    const vc_parameter *actual = argument(state, cases[i].declaration);
    const vc_parameter *expected = &cases[i].expected;
    assert_int_equal(actual->type, expected->type);
    assert_int_equal(actual->is_list, expected->is_list);
    assert_int_equal(actual->list_length, expected->list_length);
    assert_int_equal(actual->optional, expected->optional);
    assert_int_equal(actual->item_optional, expected->item_optional);
  }
}

static void results_name_the_argument_that_they_alias(void **state) {
  vc_signature view = lower(state, "f(Tensor x, Tensor(a) y) -> (Tensor, Tensor(a))");
  assert_int_equal(view.arguments[1].alias_of, -1);
  assert_int_equal(view.results[0].alias_of, -1);
  assert_int_equal(view.results[1].alias_of, 1);
  assert_false(view.arguments[1].written || view.results[1].written);

  vc_signature split = lower(state, "f(Tensor(a -> *) x) -> Tensor(a)[]");
  assert_true(split.results[0].is_list);
  assert_int_equal(split.results[0].alias_of, 0);

  vc_signature in_place = lower(state, "f(Tensor(a!) x, Tensor(b!) y) -> Tensor(b!)");
  assert_true(in_place.arguments[0].written && in_place.arguments[1].written);
  assert_true(in_place.results[0].written);
  assert_int_equal(in_place.results[0].alias_of, 1);
}

static void defaults_and_literals_take_the_parameters_type(void **state) {
  static const char *const cases[][3] = {
      {"float", "1", "1.0"},
      {"float", "-1.5e3", "-1500.0"},
      {"float", ".5", "0.5"},
      {"float", "-inf", "-inf"},
      {"float", "nan", "nan"},
      {"Scalar", "1", "1"},
      {"Scalar", "1.", "1.0"},
      {"Scalar", "True", "True"},
      {"bool", "False", "False"},
      {"int", "-9223372036854775808", "-9223372036854775808"},
      {"int[3]", "2", "[2, 2, 2]"},
      {"int[2]", "[]", "[]"},
      {"Axis[1]?", "[ -2,+1, ]", "[-2, 1]"},
      {"Axis[1]?", "None", "None"},
      {"Tensor?", "None", "None"},
      {"str", "\"a, \\\"b\\\"\\n\\101\"", "'a, \"b\"\nA'"},
      {"str", "''", "''"},
  };
  for (int i = 0; i < VC_LENGTH(cases); i++) {
    char declaration[64];
    snprintf(declaration, sizeof declaration, "%s x=%s", cases[i][0], cases[i][1]);
    const vc_parameter *parameter = argument(state, declaration);
    assert_true(parameter->has_default);
    assert_spelled(parameter->default_value, cases[i][2]);

    vc_value value;
    vc_error error;
    vc_scanner in = {.at = cases[i][1], .error = &error};
    assert_true(vc_scan_value(&in, parameter, *state, &value));
    assert_spelled(value, cases[i][2]);
    assert_string_equal(in.at, "");
  }
}

static void a_dtype_is_read_by_name_and_the_rest_is_left(void **state) {
  vc_value value;
  vc_error error;
  vc_scanner in = {.at = " f32 -> overflow", .error = &error};
  assert_true(vc_scan_value(&in, argument(state, "ScalarType x"), *state, &value));
  assert_int_equal(value.kind, VC_VALUE_INT);
  assert_int_equal(value.integer, VC_F32);
  assert_string_equal(in.at, " -> overflow");
}

static void a_literal_of_another_type_is_refused(void **state) {
  static const char *const cases[][3] = {
      {"int x", "1.5", "`x` takes an integer, not 1.5"},
      {"int x", "None", "`x` takes an integer, not None"},
      {"bool? x", "1", "`x` takes True or False or None, not 1"},
      {"float x", "True", "`x` takes a number, not True"},
      {"float x", "-True", "expected a value, found '-'"},
      {"int[] x", "1", "`x` takes a list of integers, not 1"},
      {"int[] x", "[1, 'a']", "`x` takes a list of integers, not [1, 'a']"},
      {"int[] x", "[1 2]", "expected ',' or ']', found '2'"},
      {"str x", "mean", "`x` takes quoted text, not mean"},
      {"ScalarType x", "f16", "`x` takes bool, i8, i32, i64, f32 or f64, not f16"},
  };
  for (int i = 0; i < VC_LENGTH(cases); i++) {
    vc_value value;
    vc_error error;
    vc_scanner in = {.at = cases[i][1], .error = &error};
    assert_false(vc_scan_value(&in, argument(state, cases[i][0]), *state, &value));
    assert_string_equal(error.message, cases[i][2]);
  }
}

static void what_the_runtime_cannot_take_is_refused(void **state) {
  static const char *const cases[][2] = {
      {"f(Device d) -> Tensor", "column 3: the runtime has no type Device;"},
      {"f(float[] x) -> Tensor", "no type float[];"},
      {"f(int?[] x) -> Tensor", "no type int?[];"},
      {"f(int[][] x) -> Tensor", "no type int[][];"},
      {"f(int x=None) -> Tensor", "column 9: `x` takes an integer, not None"},
      {"f(int x, bool x) -> Tensor", "column 15: two arguments are named `x`"},
      {"f(...) -> Tensor", "does not take '...' among the arguments"},
      {"f() -> ...", "does not take '...' among the results"},
      {"f() -> ()", "column 8: an op needs at least one result"},
      {"f() -> int", "one or more Tensor, or a single Tensor[]"},
      {"f() -> Tensor?", "one or more Tensor, or a single Tensor[]"},
      {"f() -> (Tensor, Tensor[])", "column 17: the results must be"},
      {"f(Tensor(a) x) -> Tensor(b)", "column 26: no argument is in the alias set `b`"},
      {"f(Tensor(a) x) -> Tensor(a!)", "`x` and its result must both have '!', or neither"},
      {"f(Tensor! x) -> Tensor!", "a written result needs an alias set"},
      {"f(Tensor(a) x, Tensor(a) y) -> Tensor", "`x` and `y` are in the same alias set"},
      {"f(Tensor(a|b) x) -> Tensor", "just one alias set"},
      {"f(int[](a!) x) -> Tensor", "only tensors take an alias annotation"},
  };
  for (int i = 0; i < VC_LENGTH(cases); i++)
    assert_rejected(state, cases[i][0], cases[i][1]);
}

static void the_number_of_arguments_is_limited(void **state) {
  char schema[512];
  vc_writer writer = VC_WRITER(schema);
  for (int i = 0; i < VC_MAX_PARAMETERS; i++)
    vc_put(&writer, "%sint x%d", i ? ", " : "f(", i);
  vc_writer one_more = writer;
  vc_put(&writer, ") -> Tensor");
  assert_int_equal(lower(state, schema).argument_count, VC_MAX_PARAMETERS);
  vc_put(&one_more, ", int y) -> Tensor");
  assert_rejected(state, schema, "there are 33 arguments, and the most is 32");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      arena_test(a_signature_outlives_its_text),
      arena_test(each_type_is_recognised),
      arena_test(results_name_the_argument_that_they_alias),
      arena_test(defaults_and_literals_take_the_parameters_type),
      arena_test(a_dtype_is_read_by_name_and_the_rest_is_left),
      arena_test(a_literal_of_another_type_is_refused),
      arena_test(what_the_runtime_cannot_take_is_refused),
      arena_test(the_number_of_arguments_is_limited),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
