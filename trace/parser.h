/* The parts of the parser. It builds through a tracer, so infer gives each result its type.
 *
 * A function that gives false or NULL has put the cause in the context, and its place in `blamed`.
 */
#ifndef VC_TRACE_PARSER_H
#define VC_TRACE_PARSER_H

#include "base/symbols.h"
#include "trace/source.h"
#include "trace/tracer.h"

typedef struct {
  vc_ctx *c;
  vc_source source;
  const char *path; /* NULL for a string */
  vc_scanner in;
  const char *blamed;
  vc_symbols ops; /* their entries, by each spelling met so far */
  /* Of the function being read. */
  vc_tracer tracer;
  vc_symbols variables; /* their numbers, since a handle for each would be most of the memory */
} vc_parser;

/* parser.c */

/* Starts on `text` or, if that is NULL, on the file at `path`, and reads the version. The parser
 * must be closed either way, which gives any error its place. */
bool vc_parser_open(vc_parser *parser, vc_ctx *c, const char *path, const char *text);
void vc_parser_close(vc_parser *parser);
/* Clears the context, and gives its error with the place. */
vc_error vc_take_mistake(vc_parser *parser);

/* Where the next token starts. */
static inline const char *vc_next_token(vc_parser *parser) {
  vc_scan_peek(&parser->in);
  return parser->in.at;
}

/* True if the context has no error. If it has, `place` is to blame. */
bool vc_succeeded_at(vc_parser *parser, const char *place);

/* The list of `count` items, which may have moved, with room for one more. It is scratch memory. */
void *vc_with_room(vc_parser *parser, void *items, int count, size_t item_size);

/* A copy in scratch memory; NULL if the name is too long. */
const char *vc_save_name(vc_parser *parser, vc_substring name);

/* With its %. */
bool vc_parse_variable_name(vc_parser *parser, vc_substring *name);
/* A tensor for a variable that has been defined. */
vc_tensor *vc_parse_variable(vc_parser *parser);
/* Sets all but the strides. */
bool vc_parse_type(vc_parser *parser, vc_array *type);

/* parse_constant.c: what follows `const`, as a plain tensor. */
vc_tensor *vc_parse_constant(vc_parser *parser, const vc_array *type);

/* parse_call.c: any loops, an op and its arguments. The call is traced. */
bool vc_parse_call(vc_parser *parser, const vc_entry **entry, vc_tensors *results);

/* parse_function.c: what follows `func`. */
vc_program *vc_parse_function(vc_parser *parser);

#endif
