#include "trace/parser.h"

#include <inttypes.h>

#include "base/array.h"
#include "base/literal.h"
#include "base/nearest.h"
#include "tensor/context.h"

enum { TEXT_VERSION = 1 }; /* the latest that this release reads */

static bool parse_version(vc_parser *parser) {
  if (!vc_scan_take_word(&parser->in, "version"))
    return true;
  const char *place = vc_next_token(parser);
  int64_t version = 0;
  if (!vc_scan_integer(&parser->in, &version))
    return false;
  if (version > TEXT_VERSION)
    return vc_scan_fail(&parser->in, place,
                        "this text is of version %" PRId64
                        ", and this vmapcheck reads up to version %d; use a newer release",
                        version, TEXT_VERSION);
  return version >= 1 || vc_scan_fail(&parser->in, place, "versions start at 1");
}

bool vc_parser_open(vc_parser *parser, vc_ctx *c, const char *path, const char *text) {
  *parser = (vc_parser){.c = c, .path = path};
  if (!path && !text)
    vc_fail(c, VC_ERROR_ARGUMENT, "the program's text or path is NULL");
  if (vc_failed(c))
    return false;
  vc_error error;
  if (!vc_source_open(&parser->source, path, text, &error)) {
    vc_fail_with(c, &error);
    return false;
  }
  parser->in =
      (vc_scanner){.at = parser->source.file.text, .error = &c->error, .blamed = &parser->blamed};
  return parse_version(parser);
}

vc_error vc_take_mistake(vc_parser *parser) {
  vc_error error = vc_take_error(parser->c);
  if (parser->blamed)
    vc_source_locate(&parser->source, parser->blamed, &error);
  parser->blamed = NULL;
  return error;
}

void vc_parser_close(vc_parser *parser) {
  if (parser->blamed) {
    vc_error error = vc_take_mistake(parser);
    vc_fail_with(parser->c, &error);
  }
  vc_symbols_free(&parser->ops);
  vc_text_file_free(&parser->source.file);
}

bool vc_succeeded_at(vc_parser *parser, const char *place) {
  if (!vc_failed(parser->c))
    return true;
  parser->blamed = place;
  return false;
}

void *vc_with_room(vc_parser *parser, void *items, int count, size_t item_size) {
  /* The capacity is the next power of two, so it need not be kept. */
  if (count & (count - 1))
    return items;
  if (count >= VC_MOST_VARIABLES) {
    vc_scan_fail(&parser->in, vc_next_token(parser), "a list has at most %d items",
                 VC_MOST_VARIABLES);
    return NULL;
  }
  void *larger = vc_take_scratch(parser->c, count ? 2 * count : 1, item_size);
  return larger && count ? memcpy(larger, items, (size_t)count * item_size) : larger;
}

static bool require_short_name(vc_parser *parser, vc_substring name) {
  return name.length - (*name.start == '%') <= VC_LONGEST_NAME ||
         vc_scan_fail(&parser->in, name.start, "a name has at most %d characters", VC_LONGEST_NAME);
}

const char *vc_save_name(vc_parser *parser, vc_substring name) {
  return require_short_name(parser, name)
             ? vc_allocated(parser->c,
                            vc_arena_string(&parser->c->scratch, name.start, (size_t)name.length))
             : NULL;
}

bool vc_parse_variable_name(vc_parser *parser, vc_substring *name) {
  *name = (vc_substring){vc_next_token(parser), 1};
  if (*name->start != '%')
    return vc_scan_expected(&parser->in, "a variable, such as %x");
  name->length += vc_word_length(name->start + 1);
  parser->in.at += name->length;
  if (name->length == 1)
    return vc_scan_fail(&parser->in, parser->in.at, "expected letters, digits or _ after '%%'");
  return require_short_name(parser, *name);
}

static void unknown_variable(vc_parser *parser, vc_substring name) {
  vc_nearest nearest = {.wanted = vc_save_name(parser, name)};
  /* The latest first, since of those that are as near it is the likeliest. */
  for (int i = parser->variables.count - 1; i >= 0 && nearest.wanted; i--) {
    const char *known = vc_save_name(parser, parser->variables.items[i].name);
    if (known)
      vc_nearest_offer(&nearest, known, known);
  }
  vc_scan_fail(&parser->in, name.start, "unknown variable %.*s%s", name.length, name.start,
               vc_spell_nearest(&nearest).text);
}

vc_tensor *vc_parse_variable(vc_parser *parser) {
  vc_substring name;
  if (!vc_parse_variable_name(parser, &name))
    return NULL;
  const vc_symbol *symbol = vc_find_symbol(&parser->variables, name);
  if (!symbol) {
    unknown_variable(parser, name);
    return NULL;
  }
  vc_tensor *tensor = vc_tensor_of_variable(&parser->tracer, symbol->meaning);
  return vc_succeeded_at(parser, name.start) ? tensor : NULL;
}

bool vc_parse_type(vc_parser *parser, vc_array *type) {
  vc_scanner *in = &parser->in;
  vc_substring word = vc_scan_word(in);
  if (!vc_dtype_from_name(word.start, (size_t)word.length, &type->dtype) ||
      !vc_dtype_in(type->dtype, VC_ALL_DTYPES)) {
    in->at = word.start;
    return vc_scan_expected(in, "a type of bool, i8, i32, i64, f32 or f64, such as f32[2, 3]");
  }
  if (vc_scan_peek(in) != '[')
    return vc_scan_expected(in, "a shape, such as [2, 3], or [] for rank 0");
  vc_literal shape;
  bool was_read = vc_scan_literal(in, &parser->c->scratch, &shape);
  if (shape.count > VC_MAX_RANK)
    return vc_scan_fail(in, word.start, "a shape has at most %d axes", VC_MAX_RANK);
  type->data = NULL;
  type->rank = shape.count;
  if (!was_read || !vc_store_integers(in, &shape, type->shape))
    return false;
  const char *problem = vc_shape_problem(vc_array_shape(type));
  return !problem || vc_scan_fail(in, word.start, "the shape %s", problem);
}
