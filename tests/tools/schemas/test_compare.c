#include <stdio.h>

#include <jansson.h>

#include "base/common.h"
#include "dispatch/schema/parsing.h"
#include "support/arena.h"
#include "tools/schemas/compare.h"

static const vc_reason *reasons_of(void **state, const char *older, const char *newer) {
  vc_schema before = parse(state, older);
  vc_schema after = parse(state, newer);
  const vc_reason *reasons = NULL;
  assert_true(vc_schema_compare(&before, &after, *state, &reasons));
  return reasons;
}

static void assert_verdict(void **state, const char *older, const char *newer, bool compatible) {
  const vc_reason *reasons = reasons_of(state, older, newer);
  if (compatible != !reasons)
    fail_msg("%s\n%s\n%s", older, newer, reasons ? reasons->text : "passed as compatible");
}

/* Two lists of arguments, and between them '<' if only the second can stand in for the first, '='
 * if each can for the other, and '|' if neither. */
typedef struct {
  const char *first;
  char relation;
  const char *second;
} relation;

static void assert_relations(void **state, const relation *cases, int count) {
  for (int i = 0; i < count; i++) {
    char first[256];
    char second[256];
    snprintf(first, sizeof first, "f(%s) -> ()", cases[i].first);
    snprintf(second, sizeof second, "f(%s) -> ()", cases[i].second);
    assert_verdict(state, first, second, cases[i].relation != '|');
    assert_verdict(state, second, first, cases[i].relation == '=');
  }
}

static void an_argument_may_take_a_wider_type(void **state) {
  static const relation cases[] = {
      {"int x", '=', "SymInt x"},
      {"Layout[] x", '=', "DeviceIndex[] x"},
      {"bool x", '|', "SymBool x"},
      {"int x", '|', "Axis x"},
      {"int x", '|', "float x"},
      {"bool x", '|', "Scalar x"},
      {"complex x", '<', "Scalar x"},
      {"Scalar?[] x", '=', "Union(float, None, SymInt, complex)[] x"},
      {"NoneType x", '<', "Tensor? x"},
      {"str? x", '<', "Any x"},
      {"Union(int, str) x", '<', "Union(str, Scalar) x"},
      {"a.b.C x", '<', "AnyClassType x"},
      {"a.b.C x", '|', "a.b.D x"},
      {"(int, str) x", '<', "(Scalar, str?) x"},
      {"(int, str) x", '|', "(int) x"},
      {"Future(int) x", '<', "Future(Scalar) x"},
      {"Await(int) x", '|', "Future(int) x"},
      {"int[] x", '|', "Scalar[] x"},
      {"RRef(int) x", '|', "RRef(Any) x"},
      {"Dict(str, int) x", '|', "Dict(str, int?) x"},
      {"int x", '|', "t x"},
      {"t[] x", '=', "t1[] x"},
      {"int[2] x", '<', "int[2]? x"},
      {"int[2] x", '|', "int[] x"},
      {"int[0] x", '|', "int[] x"},
  };
  assert_relations(state, cases, VC_LENGTH(cases));
}

static void alias_annotations_compare_as_sets(void **state) {
  static const relation cases[] = {
      {"Tensor(a|b) x", '=', "Tensor(b|a) x"},
      {"Tensor(a) x", '|', "Tensor(b) x"},
      {"Tensor(a) x", '|', "Tensor(a!) x"},
      {"Tensor(a) x", '=', "Tensor(a -> a) x"},
      {"Tensor(a) x", '|', "Tensor(a -> *) x"},
      {"Tensor(a)[] x", '|', "Tensor[](a) x"},
      {"Tensor(a)?[] x", '=', "Tensor?(a)[] x"},
      {"Tensor! x", '=', "Tensor($0! -> ) x"},
      {"(Tensor(a), int) x", '=', "(Tensor, int) x"},
      {"Tensor! x, *, Tensor! y", '|', "Tensor! x, Tensor!? z=None, *, Tensor! y"},
  };
  assert_relations(state, cases, VC_LENGTH(cases));
}

static void defaults_compare_by_value(void **state) {
  static const relation cases[] = {
      {"int x", '<', "int x=1"},
      {"int[2] x=1", '=', "int[2] x=[1,1]"},
      {"int[2] x=1", '|', "int[2]? x=1"},
      {"float x=1", '=', "float x=1."},
      {"float[] x=[1]", '=', "float[] x=[1e0]"},
      {"Scalar x=1", '|', "Scalar x=1."},
      {"float? x=1", '|', "float? x=1."},
      {"Scalar x=1", '|', "Scalar x=True"},
      {"float x=1e-05", '=', "float x=1.0000000000000001e-05"},
      {"float x=nan", '=', "float x=nan"},
      {"int x=- 1", '=', "int x=-1"},
      {"complex x=-2j", '=', "complex x=0.-2.j"},
      {"complex x=1.", '|', "Scalar x=1."},
      {"ScalarType? x=long", '=', "int? x=4"},
      {"ScalarType x=f32", '|', "ScalarType x=f64"},
      {"str x='\\141\\n'", '=', "str x=\"a\\012\""},
      {"Device x='cuda:0'", '=', "Device x=cuda:0"},
      {"Device x='cpu'", '|', "Device? x='cpu'"},
  };
  assert_relations(state, cases, VC_LENGTH(cases));
}

static void heads_and_tails_grow_apart(void **state) {
  static const relation cases[] = {
      {"*, int x", '<', "int x"},
      {"*, Tensor(a!) out", '<', "int x=0, *, Tensor(a!) out"},
      {"*, Tensor(a!)[] out", '<', "*, int x=0, Tensor(a!)[] out"},
      {"int x", '<', "int x, *, Tensor(a!) out, int y"},
      {"*, Tensor(a!) out", '|', "Tensor(a!) out"},
      {"int x", '|', "int x, int x"},
      {"*, int x, *, int y", '=', "*, int x, int y"},
  };
  assert_relations(state, cases, VC_LENGTH(cases));
}

static void each_break_says_why(void **state) {
  static const char *const cases[][3] = {
      {"f(t a, int dim=0) -> t", "f(t a, int dim) -> t", "argument 2 `dim` lost its default"},
      {"f() -> t", "f(Scalar alpha) -> t", "`alpha` is new and has no default"},
      {"f(t a) -> t", "f() -> t", "argument 1 `a` is gone"},
      {"f(t a) -> t", "f(t b) -> t", "argument 1 `a` is now named `b`"},
      {"f(t a, *, t! b) -> t", "f(t a, *, t b) -> t",
       "argument 2 `b` is no longer among the out arguments"},
      {"f(t a, *, t b) -> t", "f(t a, *, t! b) -> t",
       "argument 2 `b` is now among the out arguments"},
      {"f(t a) -> t", "f(t b=0, t a) -> t",
       "argument 1 `a` is now argument 2, and `b` has its place"},
      {"f(t a) -> t", "f(*, t a) -> t", "argument 1 `a` became keyword-only"},
      {"f(int a=0) -> t", "f(int a=1) -> t", "argument 1 `a` changed its default from `0` to `1`"},
      {"f() -> int", "f() -> int?", "return 1 changed its type from `int` to `int?`"},
      {"f() -> t a", "f() -> t", "return 1 `a` lost its name"},
      {"f() -> t", "f() -> (t, t)", "the number of returns changed from 1 to 2"},
      {"f(...) -> t", "f() -> t", "the arguments lost `...`"},
      {"f() -> ()", "f() -> ...", "the returns gained `...`"},
      {"f.a() -> t", "f.b() -> t", "it is another overload"},
  };
  for (int i = 0; i < VC_LENGTH(cases); i++) {
    const vc_reason *reasons = reasons_of(state, cases[i][0], cases[i][1]);
    assert_non_null(reasons);
    assert_string_equal(reasons->text, cases[i][2]);
    assert_null(reasons->next);
  }
  assert_verdict(state, "f() -> int?", "f() -> int", true);
}

static void a_shifted_argument_is_not_taken_for_a_renamed_one(void **state) {
  static const char *const cases[][4] = {
      {"f(t a, t b) -> t", "f(t b) -> t", "argument 1 `a` is gone",
       "argument 2 `b` is now argument 1"},
      {"f(t a) -> t", "f(t b, t a) -> t", "argument 1 `a` is now argument 2, and `b` has its place",
       "`b` is new and has no default"},
  };
  for (int i = 0; i < VC_LENGTH(cases); i++) {
    const vc_reason *reason = reasons_of(state, cases[i][0], cases[i][1]);
    for (int place = 2; place < 4; place++, reason = reason->next) {
      assert_non_null(reason);
      assert_string_equal(reason->text, cases[i][place]);
    }
    assert_null(reason);
  }
}

static void edits_get_the_verdict_of_pytorch(void **state) {
  FILE *file = open_or_skip(SHARED_SCHEMAS "edits.jsonl");
  int count = 0;
  for (json_t *edit; (edit = json_loadf(file, JSON_DISABLE_EOF_CHECK, NULL)); count++) {
    assert_verdict(state, json_string_value(json_object_get(edit, "old")),
                   json_string_value(json_object_get(edit, "new")),
                   json_is_true(json_object_get(edit, "compatible")));
    json_decref(edit);
  }
  assert_true(count == 96 && fclose(file) == 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      arena_test(an_argument_may_take_a_wider_type),
      arena_test(alias_annotations_compare_as_sets),
      arena_test(defaults_compare_by_value),
      arena_test(heads_and_tails_grow_apart),
      arena_test(each_break_says_why),
      arena_test(a_shifted_argument_is_not_taken_for_a_renamed_one),
      arena_test(edits_get_the_verdict_of_pytorch),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
