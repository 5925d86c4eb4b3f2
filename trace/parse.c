/* A text of functions. */
#include <stdlib.h>

#include "base/common.h"
#include "tensor/context.h"
#include "trace/parser.h"
#include "trace/text.h"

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
  return vc_allocated(parser->c, vc_add_symbol(names, name, 0));
}

/* Takes over the program. */
static void append(vc_ctx *c, vc_programs *all, vc_program *program) {
  size_t bytes = 2 * ((size_t)all->count + 1) * sizeof(vc_program *);
  bool is_full = (all->count & (all->count - 1)) == 0;
  vc_program **items = is_full ? vc_allocated(c, realloc(all->items, bytes)) : all->items;
  if (!items) {
    vc_program_free(program);
    return;
  }
  all->items = items;
  items[all->count++] = program;
}

/* If one is `wanted`, only it and the first are kept. */
static vc_programs parse_functions(vc_parser *parser, vc_symbols *names, const char *wanted) {
  vc_programs kept = {NULL, 0};
  while (!vc_failed(parser->c) && (names->count == 0 || vc_scan_peek(&parser->in)) &&
         parse_func_keyword(parser) && add_next_name(parser, names)) {
    vc_program *program = vc_parse_function(parser);
    if (program && (!wanted || kept.count == 0 || strcmp(program->name, wanted) == 0))
      append(parser->c, &kept, program);
    else
      vc_program_free(program);
  }
  return kept;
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

static vc_program *read_one(vc_ctx *c, const char *path, const char *text, const char *name) {
  const char *wanted = name ? name : "main";
  vc_parser parser;
  vc_symbols names = {0};
  vc_parser_open(&parser, c, path, text);
  vc_programs kept = parse_functions(&parser, &names, wanted);
  vc_program *chosen = NULL;
  if (kept.count > 0 && !vc_failed(c)) {
    if ((!name && names.count == 1) || strcmp(kept.items[kept.count - 1]->name, wanted) == 0)
      chosen = kept.items[--kept.count];
    else
      no_such_function(&parser, &names, name);
  }
  vc_programs_free(kept);
  vc_symbols_free(&names);
  vc_parser_close(&parser);
  return chosen;
}

vc_program *vc_parse_program(vc_ctx *c, const char *text, const char *name) {
  return read_one(c, NULL, text, name);
}

vc_program *vc_load_program(vc_ctx *c, const char *path, const char *name) {
  return read_one(c, path, NULL, name);
}

vc_programs vc_load_programs(vc_ctx *c, const char *path) {
  vc_parser parser;
  vc_symbols names = {0};
  vc_parser_open(&parser, c, path, NULL);
  vc_programs all = parse_functions(&parser, &names, NULL);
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
