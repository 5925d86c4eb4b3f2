/* A text of functions. */
#include <stdlib.h>

#include "base/common.h"
#include "tensor/context.h"
#include "trace/parser.h"
#include "trace/text.h"

/* It takes over the program, and may record an error. */
typedef void function_sink(vc_ctx *c, vc_program *program, void *user);

static bool parse_func_keyword(vc_parser *parser) {
  const char *start = vc_next_token(parser);
  if (vc_scan_take_word(&parser->in, "test"))
    return vc_scan_fail(&parser->in, start,
                        "expected 'func', found a test; run a file of tests with `vmapcheck test`");
  return vc_scan_take_word(&parser->in, "func") || vc_scan_expected(&parser->in, "'func'");
}

static bool add_next_name(vc_parser *parser, vc_symbols *names) {
  vc_scanner ahead = parser->in;
  vc_substring name = vc_scan_word(&ahead);
  const vc_symbol *earlier = vc_find_symbol(names, name);
  if (earlier)
    return vc_scan_fail(&parser->in, name.start, "the function %.*s is already defined, on line %d",
                        name.length, name.start,
                        vc_source_line(&parser->source, earlier->name.start));
  if (!vc_add_symbol(names, name, 0))
    vc_fail_out_of_memory(parser->c);
  return !vc_failed(parser->c);
}

static bool parse_functions(vc_parser *parser, vc_symbols *names, function_sink *sink, void *user) {
  do {
    if (!parse_func_keyword(parser) || !add_next_name(parser, names))
      return false;
    vc_program *program = vc_parse_function(parser);
    if (program)
      sink(parser->c, program, user);
  } while (!vc_failed(parser->c) && vc_scan_peek(&parser->in));
  return !vc_failed(parser->c);
}

static void no_such_function(vc_parser *parser, const vc_symbols *names, const char *wanted) {
  enum { MOST_LISTED = 12 };
  vc_fail(parser->c, VC_ERROR_ARGUMENT, "%s has no function `%.*s`%s; it has ",
          parser->source.file.name, VC_LONGEST_NAME, wanted ? wanted : "main",
          wanted ? "" : ", so one must be named");
  for (int i = 0; i < vc_smaller(names->count, MOST_LISTED); i++)
    vc_extend_error(parser->c, "%s%.*s", i ? ", " : "", names->items[i].name.length,
                    names->items[i].name.start);
  if (names->count > MOST_LISTED)
    vc_extend_error(parser->c, " and %d more", names->count - MOST_LISTED);
}

typedef struct {
  const char *name;
  vc_program *program; /* of that name, or else the first */
} choice;

static void choose(vc_ctx *c, vc_program *program, void *user) {
  (void)c;
  choice *chosen = user;
  bool is_better = !chosen->program || strcmp(program->name, chosen->name) == 0;
  vc_program_free(is_better ? chosen->program : program);
  if (is_better)
    chosen->program = program;
}

static vc_program *read_one(vc_ctx *c, const char *path, const char *text, const char *name) {
  vc_parser parser;
  vc_symbols names = {0};
  choice chosen = {name ? name : "main", NULL};
  if (vc_parser_open(&parser, c, path, text) && parse_functions(&parser, &names, choose, &chosen) &&
      chosen.program && (name || names.count > 1) && strcmp(chosen.program->name, chosen.name) != 0)
    no_such_function(&parser, &names, name);
  vc_symbols_free(&names);
  vc_parser_close(&parser);
  if (!vc_failed(c))
    return chosen.program;
  vc_program_free(chosen.program);
  return NULL;
}

vc_program *vc_parse_program(vc_ctx *c, const char *text, const char *name) {
  return read_one(c, NULL, text, name);
}

vc_program *vc_load_program(vc_ctx *c, const char *path, const char *name) {
  return read_one(c, path, NULL, name);
}

static void collect(vc_ctx *c, vc_program *program, void *user) {
  vc_programs *all = user;
  bool is_full = (all->count & (all->count - 1)) == 0;
  vc_program **items =
      is_full ? realloc(all->items, 2 * ((size_t)all->count + 1) * sizeof(vc_program *))
              : all->items;
  if (!items) {
    vc_program_free(program);
    vc_fail_out_of_memory(c);
    return;
  }
  all->items = items;
  items[all->count++] = program;
}

vc_programs vc_load_programs(vc_ctx *c, const char *path) {
  vc_parser parser;
  vc_symbols names = {0};
  vc_programs all = {NULL, 0};
  if (vc_parser_open(&parser, c, path, NULL))
    parse_functions(&parser, &names, collect, &all);
  vc_symbols_free(&names);
  vc_parser_close(&parser);
  if (!vc_failed(c))
    return all;
  vc_programs_free(all);
  return (vc_programs){NULL, 0};
}

void vc_programs_free(vc_programs programs) {
  for (int i = 0; i < programs.count; i++)
    vc_program_free(programs.items[i]);
  free(programs.items);
}
