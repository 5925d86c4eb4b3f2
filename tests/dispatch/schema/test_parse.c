#include <stdio.h>
#include <stdlib.h>

#include "base/common.h"
#include "base/text.h"
#include "dispatch/schema/parsing.h"
#include "dispatch/schema/schema.h"
#include "support/arena.h"

#define assert_text(part, text) assert_true(vc_substring_is(part, text))

static vc_error rejection(void **state, const char *text) {
  vc_schema schema;
  vc_error error = {0};
  assert_false(vc_schema_parse(text, *state, &schema, &error));
  assert_int_equal(error.kind, VC_ERROR_ARGUMENT);
  return error;
}

static void put_sets(vc_writer *writer, const char *lead, const vc_alias_set *set) {
  for (; set; set = set->next, lead = "|")
    vc_put(writer, "%s%.*s", lead, set->name.length, set->name.start);
}

/* Shows the tree's structure: int[2]? is optional<list2<int>>. */
static void put_tree(vc_writer *writer, const vc_type *type) {
  static const char *const kinds[] = {"", "", "tuple", "list", "optional"};
  vc_put(writer, "%s%.*s%.0d", kinds[type->kind], type->name.length,
         type->name.length ? type->name.start : "", type->list_length);
  for (const vc_type *member = type->members; member; member = member->next) {
    vc_put(writer, "%s", member == type->members ? "<" : " ");
    put_tree(writer, member);
    vc_put(writer, "%s", member->next ? "" : ">");
  }
  if (type->alias) {
    put_sets(writer, "@", type->alias->before);
    vc_put(writer, "%s", type->alias->written ? "!" : "");
    put_sets(writer, "->", type->alias->after);
  }
}

static void names_split_into_namespace_and_overload(void **state) {
  vc_schema full = parse(state, "aten::max.dim() -> ()");
  assert_text(full.space, "aten");
  assert_text(full.name, "max");
  assert_text(full.overload, "dim");
  vc_schema bare = parse(state, " \t__len__ ( ) -> int \r\n");
  assert_text(bare.space, "");
  assert_text(bare.name, "__len__");
  assert_text(bare.overload, "");
}

static void types_nest_as_written(void **state) {
  static const char *const cases[][2] = {
      {"int[2]?", "optional<list2<int>>"},
      {"Tensor?[]", "list<optional<Tensor>>"},
      {"Tensor(a)[]", "list<Tensor@a>"},
      {"t[](b|a!)", "list<t>@b|a!"},
      {"t(*)?", "optional<t@*>"},
      {"Tensor(a! -> b|*)", "Tensor@a!->b|*"},
      {"Tensor!", "Tensor!"},
      {"Dict(str, t[])(a!)", "Dict<str list<t>>@a!"},
      {"Future(RRef(Await(t)))", "Future<RRef<Await<t>>>"},
      {"Union(int, str, NoneType)", "Union<int str NoneType>"},
      {"(int, (), (t))[]", "list<tuple<int tuple tuple<t>>>"},
      {"__torch__.torch.classes.c10d.Work?", "optional<__torch__.torch.classes.c10d.Work>"},
  };
  for (int i = 0; i < VC_LENGTH(cases); i++) {
    char text[128];
    snprintf(text, sizeof text, "f(%s  x) -> ()", cases[i][0]);
    const vc_schema_entry *argument = parse(state, text).arguments.first;
    assert_text(argument->type_spelling, cases[i][0]);
    char tree[128];
    vc_writer writer = VC_WRITER(tree);
    put_tree(&writer, argument->type);
    assert_string_equal(tree, cases[i][1]);
  }
}

static void a_star_makes_the_rest_keyword_only(void **state) {
  vc_schema_entries arguments = parse(state, "f(int a, *, int b, ...) -> ()").arguments;
  assert_int_equal(arguments.count, 2);
  assert_false(arguments.first->keyword_only);
  assert_true(arguments.first->next->keyword_only);
  assert_text(arguments.first->next->name, "b");
  assert_true(arguments.variadic);
}

static void results_may_be_named_tuples_or_open(void **state) {
  vc_schema_entries pair = parse(state, "f() -> (Tensor values, Tensor)").results;
  assert_int_equal(pair.count, 2);
  assert_text(pair.first->name, "values");
  assert_text(pair.first->next->name, "");
  vc_schema_entries tuple = parse(state, "f() -> ((int, t) both)").results;
  assert_int_equal(tuple.count, 1);
  assert_int_equal(tuple.first->type->kind, VC_TYPE_TUPLE);
  assert_true(parse(state, "f() -> ...").results.variadic);
  assert_int_equal(parse(state, "f() -> ()").results.count, 0);
}

static void defaults_are_kept_as_written(void **state) {
  const char *text = "f(Layout a=strided, complex b=-2j, float[][] c=[[1., 2], []], int d) -> ()";
  const vc_schema_entry *entry = parse(state, text).arguments.first;
  assert_int_equal(entry->default_value->kind, VC_LITERAL_NAME);
  assert_text(entry->default_value->spelling, "strided");
  entry = entry->next;
  assert_int_equal(entry->default_value->kind, VC_LITERAL_IMAGINARY);
  assert_true(entry->default_value->real == -2);
  entry = entry->next;
  const vc_literal *row = entry->default_value->items;
  assert_int_equal(entry->default_value->count, 2);
  assert_int_equal(row->items->kind, VC_LITERAL_REAL);
  assert_int_equal(row->items->next->kind, VC_LITERAL_INT);
  assert_int_equal(row->next->count, 0);
  assert_null(entry->next->default_value);
}

static void errors_give_the_column_and_cause(void **state) {
  static const char *const cases[][2] = {
      {"", "column 1: expected the op's name, found the end"},
      {"a::b.(", "column 6: expected the overload's name, found '('"},
      {"f(Tensor) -> ()", "column 9: expected the argument's name, found ')'"},
      {"f(int a int b) -> ()", "column 9: expected ',' or ')', found 'int'"},
      {"f(int a,) -> ()", "column 9: expected a type, found ')'"},
      {"f() -> (*, t)", "column 9: expected a type, found '*'"},
      {"f(..., int a) -> ()", "column 6: nothing may follow '...'"},
      {"f(Tensor() a) -> ()", "column 10: expected the name of an alias set, found ')'"},
      {"f(Dict(str) a) -> ()", "column 3: Dict takes 2 types, not 1"},
      {"f(int[9999] a) -> ()", "column 7: a list's length must be at most 1024"},
      {"f(int a=) -> ()", "column 9: expected a value, found ')'"},
      {"f(int a=9223372036854775808) -> ()", "column 9: the integer does not fit in 64 bits"},
      {"f(str a='x) -> ()", "column 9: the text has no closing quote"},
      {"f(str a='\\q') -> ()", "column 10: unknown escape in the text"},
      {"f() Tensor", "column 5: expected '->', found 'Tensor'"},
      {"f() -> int a b", "column 14: expected the end, found 'b'"},
      {"f() \xE2\x86\x92 int", "column 5: expected '->', found the byte 0xE2"},
  };
  for (int i = 0; i < VC_LENGTH(cases); i++) {
    vc_error error = rejection(state, cases[i][0]);
    assert_string_equal(error.message, cases[i][1]);
  }
}

static void nesting_stops_at_the_limit(void **state) {
  static const char *const forms[][5] = {
      {"f(", "(", "t", ")", " x) -> ()"},
      {"f(", "", "t", "[]", " x) -> ()"},
      {"f(t x=", "[", "", "]", ") -> ()"},
  };
  for (int form = 0; form < VC_LENGTH(forms); form++)
    for (int depth = VC_SCHEMA_MAX_DEPTH; depth <= VC_SCHEMA_MAX_DEPTH + 1; depth++) {
      char text[256];
      vc_writer writer = VC_WRITER(text);
      for (int part = 0; part < 5; part++)
        for (int i = 0; i < (part % 2 ? depth : 1); i++)
          vc_put(&writer, "%s", forms[form][part]);
      if (depth == VC_SCHEMA_MAX_DEPTH) {
        assert_int_equal(parse(state, text).arguments.count, 1);
      } else {
        vc_error error = rejection(state, text);
        assert_contains(error.message, "nest more than 32 deep");
      }
    }
}

static void breadth_stops_at_the_limit(void **state) {
  for (int parts = VC_SCHEMA_MAX_PARTS; parts <= VC_SCHEMA_MAX_PARTS + 1; parts++) {
    char text[3 * VC_SCHEMA_MAX_PARTS];
    vc_writer writer = VC_WRITER(text);
    vc_put_text(&writer, "f(Union(t");
    for (int i = 2; i < parts; i++)
      vc_put_text(&writer, ",t");
    vc_put_text(&writer, ") x) -> ()");
    if (parts == VC_SCHEMA_MAX_PARTS) {
      assert_int_equal(parse(state, text).arguments.count, 1);
    } else {
      vc_error error = rejection(state, text);
      assert_contains(error.message, "more than 2048 types");
    }
  }
}

/* Each copy is a block of its own, so that a sanitizer sees any read past the end. */
static void a_schema_cut_anywhere_is_an_error(void **state) {
  const char *whole = "a::b.c(Dict(str, x.y[2])(a! -> *)? d=[-1.e3, -inf, '\\'\\101'], ...) -> (t)";
  assert_int_equal(parse(state, whole).arguments.count, 1);
  for (size_t length = 0; whole[length]; length++) {
    char *text = strndup(whole, length);
    vc_error error = rejection(state, text);
    free(text);
    assert_contains(error.message, "column ");
  }
}

static void check_every_line(void **state, const char *path) {
  FILE *file = open_or_skip(path);
  int count = 0;
  for (char line[4096]; file && fgets(line, sizeof line, file); count++)
    assert_true(parse(state, line).name.length > 0);
  assert_true(count > 4000 && fclose(file) == 0);
}

static void every_schema_of_pytorch_parses(void **state) {
  check_every_line(state, SHARED_SCHEMAS "torch-2.1.2.txt");
  check_every_line(state, SHARED_SCHEMAS "torch-2.6.0.txt");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      arena_test(names_split_into_namespace_and_overload),
      arena_test(types_nest_as_written),
      arena_test(a_star_makes_the_rest_keyword_only),
      arena_test(results_may_be_named_tuples_or_open),
      arena_test(defaults_are_kept_as_written),
      arena_test(errors_give_the_column_and_cause),
      arena_test(nesting_stops_at_the_limit),
      arena_test(breadth_stops_at_the_limit),
      arena_test(a_schema_cut_anywhere_is_an_error),
      arena_test(every_schema_of_pytorch_parses),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
