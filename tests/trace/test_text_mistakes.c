/* What the parser says of text that is wrong. */
#include "base/common.h"
#include "base/text.h"
#include "trace/program.h"
#include "trace/text_checks.h"

/* The instruction is on line 2, from column 1. */
static const char *with_instruction(vc_ctx *c, const char *instruction) {
  size_t size = strlen(instruction) + 100;
  vc_writer text = vc_writer_over(vc_scratch(c, (int64_t)size, 1), size);
  vc_put(&text, "func f(%%input: f32[2, 3], %%i: i64[2]) {\n%s\nreturn }", instruction);
  return text.start;
}

static const char *repeated(vc_ctx *c, const char *before, const char *part, int count,
                            const char *after) {
  size_t size = strlen(before) + (size_t)count * strlen(part) + strlen(after) + 1;
  vc_writer text = vc_writer_over(vc_scratch(c, (int64_t)size, 1), size);
  vc_put_text(&text, before);
  for (int i = 0; i < count; i++)
    vc_put_text(&text, part);
  vc_put_text(&text, after);
  return text.start;
}

static void a_mistake_in_an_instruction_has_its_column_and_cause(void **state) {
  static const char *const cases[][2] = {
      {"%y = sofmax(%input, 0)", ":2:6: unknown op 'sofmax'; nearest: vc::softmax"},
      {"%y = neg(%inptu)", ":2:10: unknown variable %inptu; nearest: %input"},
      {"%y = neg(%y)", ":2:10: unknown variable %y"},
      {"%y = sum(%i, keepdims=True)",
       ":2:14: vc::sum has no argument `keepdims`; nearest: keepdim"},
      {"%y = add(%i, 2)", ":2:14: `other` takes a variable, such as %x; other variants: vc::add."},
      {"%y = neg(neg(%i))", ":2:10: `self` takes a variable, such as %x; calls do not nest"},
      {"%y = reshape(%i, (2,))", ":2:18: expected a value, with any list in [ ], found '('"},
      {"%y = cat(%i)", ":2:10: `tensors` takes a list of variables"},
      {"%y = cat([%i, None])", ":2:15: expected a variable"},
      {"%y = softmax(%input, %i)", ":2:22: `dim` takes a value written out"},
      {"%y = softmax(%input, 0.5)", ":2:22: `dim` takes an integer, not 0.5"},
      {"%y = softmax(%input)", ":2:20: vc::softmax needs the argument `dim`"},
      {"%y = softmax(%input, 0, dim=0)", ":2:25: `dim` is given twice"},
      {"%y = softmax(dim=0, %input)", ":2:21: expected NAME=VALUE"},
      {"%y = softmax(%input, 2)", ":2:6: vc::softmax(self: f32[2, 3], dim=2): "},
      {"%y = neg(%i, %i)", ":2:14: vc::neg takes 1 argument\n"},
      {"%y = neg(%i %i)", ":2:13: expected ',' or ')', found '%'"},
      {"%y: f32[2] = neg(%i)", ":2:5: vc::neg gives i64[2], not f32[2]"},
      {"%y = max.dim(%i, 0)", ":2:1: vc::max.dim gives 2 results, for 1 variable\n"},
      {"neg(%i)", ":2:1: vc::neg gives 1 result, for 0 variables"},
      {"y = neg(%i)", ":2:1: expected an instruction"},
      {"% = neg(%i)", ":2:2: expected letters, digits or _ after '%'"},
      {"%y = %i", ":2:6: expected the name of an op"},
      {"%i = neg(%i)", ":2:1: %i is already defined, on line 1"},
      {"%y: f16[2] = neg(%i)", ":2:5: expected a type of"},
      {"%y: i64[2.0] = neg(%i)", ":2:9: expected an integer, found '2.0'"},
      {"%y: i64 = neg(%i)", ":2:9: expected a shape"},
      {"%y: i64[-2] = neg(%i)", ":2:5: the shape "},
      {"%y = const 1", ":2:1: a constant needs one variable with a type"},
      {"%y: i8[] = const 128", ":2:18: 128 does not fit in i8"},
      {"%y: bool[] = const 2", ":2:20: 2 does not fit in bool"},
      {"%y: f32[] = const 1e39", ":2:19: 1e39 does not fit in f32"},
      {"%y: i64[] = const 1.0", ":2:19: 1.0 is not a value of i64"},
      {"%y: f32[] = const nan(0x00000001)", ":2:23: expected the bits of a NaN"},
      {"%y: f32[2] = const [1]", ":2:22: axis 0 of f32[2] has extent 2, but the list ends early"},
      {"%y: f32[1] = const [1, 2]", ":2:24: axis 0 of f32[1] has extent 1, but the list goes on"},
      {"%y: f32[1, 1] = const [1]", ":2:24: axis 1 of f32[1, 1] has extent 1, but this is no list"},
      {"%y: f32[1] = const [[1]]", ":2:21: the lists nest deeper than the type's rank"},
      {"%y: f32[99999999999] = const [1]", ":2:30: f32[99999999999] has 99999999999 elements"},
      {"%y = loop(size=2, in_dims=[0, 0]) neg(%i)", ":2:27: `in_dims` needs an item for each"},
      {"%y = loop(size=2, in_dims=[-1]) neg(%i)", ":2:28: expected None, or an axis from 0 to 11"},
      {"%y = loop(in_dims=[0], size=2) neg(%i)", ":2:11: expected `size`"},
      {"%y = loop(size=3, in_dims=[0]) neg(%i)", ":2:6: a loop of size 3 needs that extent"},
  };
  for (int i = 0; i < VC_LENGTH(cases); i++)
    assert_mistake(*state, with_instruction(*state, cases[i][0]), cases[i][1]);
}

static void a_mistake_around_the_instructions_has_its_place_and_cause(void **state) {
  static const char *const cases[][2] = {
      {"", ":1:1: expected 'func', found the end"},
      {"def f():", ":1:1: expected 'func', found 'def'"},
      {"func () { return }", ":1:6: expected the function's name"},
      {"func f(%x) { return }", ":1:10: expected ':' and the parameter's type"},
      {"func f(%x: f32[] postive)", ":1:18: 'postive' is no domain; there are positive, "},
      {"func f() {\n}", ":2:1: expected an instruction, such as %y = neg(%x), or 'return'"},
      {"func f(%x: f32[]) { return %x # end\n\n", ":1:30: expected ',' or '}', found the end"},
      {"func f(%x: f32[]) -> f64[] { return %x }", ":1:37: this is f32[], but the function decl"},
      {"func f(%x: f32[]) -> () { return %x }", ":1:27: the function declares 0 results, but ret"},
      {"func f() { return }\nfunc f() { return }", ":2:6: the function f is already defined, on"},
      {"test t { func f() { return } }", ":1:1: expected 'func', found a test; run a file of"},
      {"version 2\nwhatever comes", ":1:9: this text is of version 2, and this vmapcheck reads"},
      {"version 0", ":1:9: versions start at 1"},
  };
  for (int i = 0; i < VC_LENGTH(cases); i++)
    assert_mistake(*state, cases[i][0], cases[i][1]);
}

static void the_caret_stands_under_the_mistake(void **state) {
  static const char *const cases[][2] = {
      {"\t%y =\tneg(?)  # why\r", "2:11: `self` takes a variable, such as %x\n"
                                  "\t%y =\tneg(?)\n"
                                  "\t    \t    ^"},
      {"%y = sum(%i, ['é', '日', ?])", "2:25: expected a value, found '?'\n"
                                       "%y = sum(%i, ['é', '日', ?])\n"
                                       "                         ^"},
      {"%y = \x1B\xFF", "2:6: expected the name of an op, found the byte 0x1B\n"
                        "%y = ??\n"
                        "     ^"},
  };
  for (int i = 0; i < VC_LENGTH(cases); i++) {
    vc_error error = mistake_in(*state, with_instruction(*state, cases[i][0]));
    assert_string_equal(error.message + strlen("<text>:"), cases[i][1]);
  }
}

static void a_long_line_is_cut_to_a_window(void **state) {
  vc_ctx *c = *state;
  const char *line = repeated(c, "%y = cat([", "%i, ", 500, repeated(c, "?", ", %i", 500, "])"));
  vc_error error = mistake_in(c, with_instruction(c, line));
  assert_contains(error.message, ":2:2011: expected a variable");
  const char *shown = strchr(error.message, '\n');
  const char *caret = strrchr(error.message, '\n');
  assert_memory_equal(shown, "\n...", 4);
  assert_memory_equal(caret - 3, "...", 3);
  assert_int_equal(shown[strlen(caret) - 1], '?');
}

static void a_long_cause_leaves_room_for_the_caret(void **state) {
  vc_ctx *c = *state;
  const char *line = repeated(c, "%y = softmax(%i, [", "1, ", 1000, "])");
  vc_error error = mistake_in(c, with_instruction(c, line));
  assert_string_equal(strrchr(error.message, '\n'), "\n                 ^");
}

static void text_past_a_limit_is_refused(void **state) {
  static const char *const cases[][3] = {
      {"%y = sum(%i, ", "[", "lists nest more than 32 deep"},
      {"%y: f32[] = const ", "[", "the lists nest deeper than the type's rank"},
      {"%y: f32[", "1, ", "a shape has at most 12 axes"},
      {"%y = ", "loop(size=1, in_dims=[None]) ", "loops nest more than 12 deep"},
      {"%", "y", "a name has at most 255 characters"},
      {"%y = ", "n", "a name has at most 255 characters"},
  };
  vc_ctx *c = *state;
  for (int i = 0; i < VC_LENGTH(cases); i++)
    assert_mistake(c, with_instruction(c, repeated(c, cases[i][0], cases[i][1], 100000, "")),
                   cases[i][2]);
  const char *longest = repeated(c, "%", "y", 255, " = neg(%i)");
  assert_contains(text_of(c, vc_parse_program(c, with_instruction(c, longest), NULL)), "yyy: i64");
}

static void too_many_variables_are_refused_before_any_is_traced(void **state) {
  vc_ctx *c = *state;
  assert_mistake(
      c, repeated(c, "func f(%x: f32[]) { %y = unknown(%x) ", "%a,", VC_MOST_VARIABLES - 1, ""),
      "a function has at most 4194304 variables");
  assert_mistake(
      c, repeated(c, "func f(%x: f32[]) { %y = unknown(%x) ", "%a,", VC_MOST_VARIABLES - 2, ""),
      "unknown op");
}

static void text_cut_short_anywhere_is_a_mistake_with_a_place(void **state) {
  char text[] = "version 1 func f(%x: f32[2] range(0, 1) index(2)) -> (f32[2], i64[]) {\n"
                "  %c: f32[1, 2] = const [[nan(0xFFC00000), -1.5e3]] # a comment\n"
                "  %a, %b: i64[] = vc::max.dim(%x, dim=0, keepdim=False)\n"
                "  %d = loop(size=2, in_dims=[1, None]) cat([%c, %x])\n"
                "  return %x, %b }";
  assert_contains(text_of(*state, vc_parse_program(*state, text, NULL)), "%d: f32[2, 3]");
  for (size_t length = strlen(text); length-- > 0;) {
    text[length] = '\0';
    vc_error error = mistake_in(*state, text);
    assert_memory_equal(error.message, "<text>:", 7);
    assert_int_equal(error.message[strlen(error.message) - 1], '^');
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      context_test(a_mistake_in_an_instruction_has_its_column_and_cause),
      context_test(a_mistake_around_the_instructions_has_its_place_and_cause),
      context_test(the_caret_stands_under_the_mistake),
      context_test(a_long_line_is_cut_to_a_window),
      context_test(a_long_cause_leaves_room_for_the_caret),
      context_test(text_past_a_limit_is_refused),
      context_test(too_many_variables_are_refused_before_any_is_traced),
      context_test(text_cut_short_anywhere_is_a_mistake_with_a_place),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
