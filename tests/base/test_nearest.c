#include "base/nearest.h"

#include <string.h>

#include "support/testing.h"

static void assert_puts(const vc_nearest *nearest, const char *expected) {
  vc_phrase hint = vc_spell_nearest(nearest);
  assert_string_equal(hint.text, expected);
}

static void assert_nearest(const char *wanted, const char *const *names, const char *expected) {
  vc_nearest nearest = {.wanted = wanted};
  for (; *names; names++)
    vc_nearest_offer(&nearest, *names, *names);
  assert_puts(&nearest, expected);
}

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

static void the_three_nearest_come_in_order(void **state) {
  assert_nearest("sort", NAMES("add", "sin", "sqrt", "cholesky", "sort", "exp"),
                 "; nearest: sort, sqrt, sin");
}

static void a_swap_is_one_edit_and_case_is_none(void **state) {
  assert_nearest("MatMlu", NAMES("matmax", "matmul"), "; nearest: matmul, matmax");
}

static void a_part_of_a_name_is_near(void **state) {
  assert_nearest("norm", NAMES("sort", "layer_norm", "form"), "; nearest: form, layer_norm, sort");
  assert_nearest("tanh_fast", NAMES("t", "tan_last", "tanh"), "; nearest: tanh, tan_last, t");
}

static void a_name_is_listed_once_by_its_best_spelling(void **state) {
  vc_nearest nearest = {.wanted = "sun"};
  vc_nearest_offer(&nearest, "sign", "vc::sign");
  vc_nearest_offer(&nearest, "vc::sin", "vc::sin");
  vc_nearest_offer(&nearest, "sin", "vc::sin");
  vc_nearest_offer(&nearest, "vc::sign", "vc::sign");
  assert_puts(&nearest, "; nearest: vc::sin, vc::sign");
}

static void names_of_any_length_are_taken(void **state) {
  char wanted[1000] = "";
  memset(wanted, 'a', sizeof wanted - 1);
  assert_nearest(wanted, NAMES("b", "a"), "; nearest: a, b");
  assert_nearest("", NAMES("abc", "a"), "; nearest: a, abc");
}

static void nothing_is_put_without_names(void **state) {
  assert_puts(&(vc_nearest){.wanted = "add"}, "");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_three_nearest_come_in_order),
      cmocka_unit_test(a_swap_is_one_edit_and_case_is_none),
      cmocka_unit_test(a_part_of_a_name_is_near),
      cmocka_unit_test(a_name_is_listed_once_by_its_best_spelling),
      cmocka_unit_test(names_of_any_length_are_taken),
      cmocka_unit_test(nothing_is_put_without_names),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
