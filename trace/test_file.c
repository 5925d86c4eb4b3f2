#include "trace/test_file.h"

#include "tensor/context.h"
#include "trace/parser.h"

/* Placing a mistake takes as long as its line, so without this a line could take quadratic time. */
enum { MOST_MISTAKES_ON_A_LINE = 16 };

typedef struct {
  int line;  /* where the latest test with a mistake began */
  int count; /* of such tests on that line */
} recent_mistakes;

static const char *parse_passes(vc_parser *parser) {
  const char *start = parser->in.at + strspn(parser->in.at, " \t\r");
  size_t length = strcspn(start, "\n");
  parser->in.at = start + length;
  while (length > 0 && strchr(" \t\r", start[length - 1]))
    length--;
  return vc_allocated(parser->c, vc_arena_string(&parser->c->scratch, start, length));
}

static bool parse_flag(vc_scanner *in, bool *flag) {
  *flag = vc_scan_take_word(in, "True");
  return *flag || vc_scan_take_word(in, "False") || vc_scan_expected(in, "True or False");
}

/* `given` has a bit for each field. */
static bool parse_field(vc_parser *parser, vc_program_test *test, unsigned *given) {
  enum { PASSES, PRINT, EXPECT_FAILURE, FUNC, COUNT };
  static const char *const keywords[COUNT] = {"passes", "print", "expect_failure", "func"};
  const char *start = vc_next_token(parser);
  int field = 0;
  while (field < COUNT && !vc_scan_take_word(&parser->in, keywords[field]))
    field++;
  if (field == COUNT)
    return vc_scan_expected(&parser->in, "'passes', 'print', 'expect_failure', 'func' or '}'");
  if (*given >> field & 1)
    return vc_scan_fail(&parser->in, start, "the test already has `%s`", keywords[field]);
  *given |= 1U << field;
  if (field == PASSES)
    test->passes = parse_passes(parser);
  else if (field == FUNC)
    test->program = vc_parse_function(parser);
  else
    parse_flag(&parser->in, field == PRINT ? &test->prints : &test->expects_failure);
  return !vc_failed(parser->c);
}

/* What follows `test`. */
static bool parse_test(vc_parser *parser, vc_program_test *test) {
  const char *name = vc_save_name(parser, vc_scan_word(&parser->in));
  if (!name)
    return false;
  test->name = name;
  if (!vc_scan_take(&parser->in, "{"))
    return vc_scan_expected(&parser->in, "'{' after a name of letters, digits and _");
  for (unsigned given = 0; !vc_scan_take(&parser->in, "}");)
    if (!parse_field(parser, test, &given))
      return false;
  return test->program || vc_scan_fail(&parser->in, parser->in.at - 1, "the test has no `func`");
}

/* Braces cannot be trusted after a mistake. The next test is the next word `test` that begins a
 * line or follows a closing brace. */
static void skip_to_next_test(vc_scanner *in) {
  while (*(in->at += strcspn(in->at, "\n}"))) {
    in->at++;
    vc_scan_peek(in);
    vc_scanner ahead = *in;
    if (vc_scan_take_word(&ahead, "test") && !strchr("=(:.", vc_scan_peek(&ahead)))
      return;
  }
}

static void recover(vc_scanner *in, const char *start, int line, recent_mistakes *recent) {
  *recent = (recent_mistakes){line, line == recent->line ? recent->count + 1 : 1};
  in->at = recent->count < MOST_MISTAKES_ON_A_LINE ? start : strchrnul(start, '\n');
  skip_to_next_test(in);
}

static void visit_test(vc_parser *parser, recent_mistakes *recent, vc_test_visitor *visit,
                       void *user) {
  const char *start = parser->in.at;
  vc_program_test test = {
      .name = "", .line = vc_source_line(&parser->source, start), .passes = "", .prints = true};
  vc_scope_begin(parser->c);
  if (vc_failed(parser->c) || !parse_test(parser, &test)) {
    test.mistake = vc_take_mistake(parser);
    vc_program_free(test.program);
    test.program = NULL;
    recover(&parser->in, start, test.line, recent);
  }
  visit(&test, user);
  vc_program_free(test.program);
  vc_scope_end(parser->c);
}

static void skip_stray_text(vc_parser *parser, vc_error *first) {
  if (first->kind == VC_OK) {
    vc_scan_expected(&parser->in, "a test, as in `test NAME { func ... }`");
    *first = vc_take_mistake(parser);
  }
  skip_to_next_test(&parser->in);
}

bool vc_visit_tests(vc_ctx *c, const char *path, const char *text, vc_test_visitor *visit,
                    void *user) {
  vc_parser parser;
  vc_parser_open(&parser, c, path, text);
  vc_error first_stray = {.kind = VC_OK};
  recent_mistakes recent = {0};
  while (!vc_failed(c) && vc_scan_peek(&parser.in)) {
    if (vc_scan_take_word(&parser.in, "test"))
      visit_test(&parser, &recent, visit, user);
    else
      skip_stray_text(&parser, &first_stray);
  }
  if (first_stray.kind != VC_OK)
    vc_fail_with(c, &first_stray);
  vc_parser_close(&parser);
  return !vc_failed(c);
}
