#include "base/literal.h"

#include "base/text.h"
#include "support/arena.h"

static void put_tree(vc_writer *writer, const vc_literal *literal) {
  static const char *const kinds[] = {"none", "bool", "int",  "real", "imaginary",
                                      "text", "name", "list", "call"};
  vc_put(writer, "%s%s%s:", literal->key ? literal->key : "", literal->key ? "=" : "",
         kinds[literal->kind]);
  if (literal->kind == VC_LITERAL_INT)
    vc_put_int(writer, literal->integer);
  else if (literal->kind == VC_LITERAL_REAL || literal->kind == VC_LITERAL_IMAGINARY)
    vc_put_real(writer, literal->real);
  else
    vc_put_text(writer, literal->text.start);
  if (literal->kind != VC_LITERAL_LIST && literal->kind != VC_LITERAL_CALL)
    return;
  vc_put(writer, "%d(", literal->count);
  for (const vc_literal *item = literal->items; item; item = item->next) {
    put_tree(writer, item);
    vc_put_text(writer, item->next ? " " : "");
  }
  vc_put_text(writer, ")");
}

/* `expected` is the tree and then any text that was left, or else the error. */
static void assert_read(void **state, bool is_python, const char *text, const char *expected) {
  vc_error error;
  vc_literal literal;
  vc_scanner in = {.at = text, .line = text, .error = &error, .is_python = is_python};
  if (vc_scan_literal(&in, *state, &literal)) {
    vc_writer writer = VC_WRITER(error.message);
    put_tree(&writer, &literal);
    vc_put(&writer, "%s%s", *in.at ? " left " : "", in.at);
  }
  assert_string_equal(error.message, expected);
}

static void both_syntaxes_read_plain_values_alike(void **state) {
  static const char *const cases[][2] = {
      {"[None, True, Nonesuch,]", "list:3(none:None bool:True name:Nonesuch)"},
      {"[-9223372036854775808, +7, - 7]", "list:3(int:-9223372036854775808 int:7 int:-7)"},
      {"[1., .5, -1.5e3, -inf, nan]", "list:5(real:1.0 real:0.5 real:-1500.0 real:-inf real:nan)"},
      {"[2j, 0.-2.j]", "list:2(imaginary:2.0 imaginary:-2.0)"},
      {"[[], ['a\\t\\101', \"'\"]], 1", "list:2(list:0() list:2(text:a\tA text:')) left , 1"},
      {"[1 2]", "column 4: expected ',' or ']', found '2'"},
  };
  for (int i = 0; i < VC_LENGTH(cases); i++) {
    assert_read(state, false, cases[i][0], cases[i][1]);
    assert_read(state, true, cases[i][0], cases[i][1]);
  }
}

/* Stored files rely on each of these, so neither syntax may drift towards the other. */
static void each_syntax_keeps_its_own_meanings(void **state) {
  static const char *const cases[][3] = {
      {"'\\351'", "text:\xE9", "text:\xC3\xA9"},
      {"'\\.'", "column 2: unknown escape in the text", "text:\\."},
      {"'a\nb'", "text:a\nb", "column 1: the string has no closing quote"},
      {"'a' r'\\n'", "text:a left  r'\\n'", "text:a\\n"},
      {"cuda:0", "name:cuda:0", "name:cuda left :0"},
      {"torch.int8", "name:torch left .int8", "name:torch.int8"},
      {"nan(k=1)", "real:nan left (k=1)", "call:nan1(k=int:1)"},
      {"3L", "int:3 left L", "int:3"},
      {"((1), (1,))", "column 1: expected a value, with any list in [ ], found '('",
       "list:2(int:1 list:1(int:1))"},
      {"[1 # why\n]", "column 4: expected ',' or ']', found '#'", "list:1(int:1)"},
      {"[1", "column 3: expected ',' or ']', found the end", "column 1: this '[' is never closed"},
  };
  for (int i = 0; i < VC_LENGTH(cases); i++) {
    assert_read(state, false, cases[i][0], cases[i][1]);
    assert_read(state, true, cases[i][0], cases[i][2]);
  }
}

static void a_value_knows_its_spelling(void **state) {
  vc_literal call;
  vc_scanner in = {.at = " f( [1, 2] , k = 'a' ) ", .error = &(vc_error){0}, .is_python = true};
  assert_true(vc_scan_literal(&in, *state, &call));
  assert_true(vc_substring_is(call.spelling, "f( [1, 2] , k = 'a' )"));
  assert_true(vc_substring_is(call.items->spelling, "[1, 2]"));
  assert_true(vc_substring_is(call.items->items->next->spelling, "2"));
  assert_true(vc_substring_is(call.items->next->spelling, "k = 'a'"));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      arena_test(both_syntaxes_read_plain_values_alike),
      arena_test(each_syntax_keeps_its_own_meanings),
      arena_test(a_value_knows_its_spelling),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
