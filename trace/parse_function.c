/* A function: its parameters, instructions and results. */
#include "base/array.h"
#include "dispatch/schema/domain_text.h"
#include "tensor/context.h"
#include "trace/parser.h"

/* A variable on the left of `=`, or a type after `->`. */
typedef struct {
  vc_substring name;
  const char *type_place; /* NULL if no type is given */
  vc_array type;
} declaration;

typedef struct {
  declaration *items;
  int count;
} declarations;

/* A blank one at the end of the list, or NULL. */
static declaration *add_declaration(vc_parser *parser, declarations *list) {
  list->items = vc_with_room(parser, list->items, list->count, sizeof(declaration));
  if (!list->items)
    return NULL;
  list->items[list->count].type_place = NULL;
  return &list->items[list->count++];
}

static bool parse_declared_type(vc_parser *parser, declaration *declared) {
  declared->type_place = vc_next_token(parser);
  return vc_parse_type(parser, &declared->type);
}

static bool has_declared_type(const vc_tensor *tensor, const declaration *declared) {
  return !declared->type_place ||
         vc_has_type(tensor, declared->type.dtype, vc_array_shape(&declared->type));
}

static bool define(vc_parser *parser, vc_substring name, const vc_tensor *tensor) {
  const vc_symbol *earlier = vc_find_symbol(&parser->variables, name);
  if (earlier)
    return vc_scan_fail(&parser->in, name.start, "%.*s is already defined, on line %d", name.length,
                        name.start, vc_source_line(&parser->source, earlier->name.start));
  bool is_numbered = (int)strspn(name.start + 1, "0123456789") == name.length - 1;
  const char *copy = is_numbered ? NULL : vc_save_name(parser, name);
  if (copy)
    vc_name_variable(&parser->tracer, tensor, copy + 1);
  vc_allocated(parser->c,
               vc_add_symbol(&parser->variables, name, vc_variable_of(&parser->tracer, tensor)));
  return vc_succeeded_at(parser, name.start);
}

static bool parse_parameter(vc_parser *parser) {
  vc_substring name;
  vc_array type;
  vc_variable like = {0};
  if (!vc_parse_variable_name(parser, &name))
    return false;
  if (!vc_scan_take(&parser->in, ":"))
    return vc_scan_expected(&parser->in, "':' and the parameter's type");
  if (!vc_parse_type(parser, &type) ||
      !vc_scan_domain(&parser->in, &parser->c->scratch, &like.domain))
    return false;
  like.dtype = type.dtype;
  like.shape = vc_array_shape(&type);
  vc_tensor *parameter = vc_add_parameter(&parser->tracer, &like);
  return vc_succeeded_at(parser, name.start) && define(parser, name, parameter);
}

/* Up to and including the `=`. */
static bool parse_targets(vc_parser *parser, declarations *targets) {
  do {
    declaration *target = add_declaration(parser, targets);
    if (!target || !vc_parse_variable_name(parser, &target->name) ||
        (vc_scan_take(&parser->in, ":") && !parse_declared_type(parser, target)))
      return false;
  } while (vc_scan_take(&parser->in, ","));
  return vc_scan_require(&parser->in, "=");
}

static bool define_constant(vc_parser *parser, const char *start, declarations targets) {
  if (targets.count != 1 || !targets.items[0].type_place)
    return vc_scan_fail(&parser->in, start,
                        "a constant needs one variable with a type, as in %%c: f32[2] = const 0.5");
  vc_tensor *constant = vc_parse_constant(parser, &targets.items[0].type);
  if (!constant)
    return false;
  vc_tensor *traced = vc_capture(&parser->tracer, constant);
  return vc_succeeded_at(parser, start) && define(parser, targets.items[0].name, traced);
}

static bool define_results(vc_parser *parser, const char *start, declarations targets) {
  const vc_entry *entry = NULL;
  vc_tensors results;
  if (!vc_parse_call(parser, &entry, &results))
    return false;
  const vc_signature *signature = &entry->signature;
  int count = results.count;
  if (targets.count != count && !(targets.count == 0 && signature->results[0].written))
    return vc_scan_fail(&parser->in, start, "%s gives %d result%s, for %d variable%s",
                        signature->name, count, vc_plural(count), targets.count,
                        vc_plural(targets.count));
  for (int i = 0; i < targets.count; i++) {
    const declaration *target = &targets.items[i];
    vc_tensor *result = results.items[i];
    if (!has_declared_type(result, target))
      return vc_scan_fail(&parser->in, target->type_place, "%s gives %s, not %s", signature->name,
                          vc_spell_type(&result->array).text, vc_spell_type(&target->type).text);
    if (!define(parser, target->name, result))
      return false;
  }
  return true;
}

/* Otherwise a stray word would be taken for an unknown op. */
static bool call_is_next(const vc_parser *parser) {
  vc_scanner ahead = parser->in;
  return *ahead.at == ':' ||
         (vc_scan_word(&ahead).length > 0 && vc_scan_peek(&ahead) && strchr("(:.", *ahead.at));
}

static bool parse_instruction(vc_parser *parser) {
  const char *start = vc_next_token(parser);
  parser->tracer.line = vc_source_line(&parser->source, start);
  if (*start != '%' && !call_is_next(parser))
    return vc_scan_expected(&parser->in, "an instruction, such as %y = neg(%x), or 'return'");
  declarations targets = {NULL, 0};
  if (*start == '%' && !parse_targets(parser, &targets))
    return false;
  return vc_scan_take_word(&parser->in, "const") ? define_constant(parser, start, targets)
                                                 : define_results(parser, start, targets);
}

static bool in_own_scope(vc_parser *parser, bool (*parse)(vc_parser *)) {
  vc_scope_begin(parser->c);
  bool parsed = !vc_failed(parser->c) && parse(parser);
  vc_scope_end(parser->c);
  return parsed;
}

static bool parse_result_type(vc_parser *parser, declarations *types) {
  declaration *declared = add_declaration(parser, types);
  return declared && parse_declared_type(parser, declared);
}

static bool parse_result_types(vc_parser *parser, declarations *types) {
  if (!vc_scan_take(&parser->in, "("))
    return parse_result_type(parser, types);
  while (!vc_scan_take(&parser->in, ")"))
    if (!parse_result_type(parser, types) || !vc_scan_separator(&parser->in, ')'))
      return false;
  return true;
}

/* What follows `return`. `types` is NULL if the function declares none. */
static bool parse_results(vc_parser *parser, const declarations *types, vc_tensors *results) {
  const char *start = parser->in.at - strlen("return");
  vc_tensor **items = NULL;
  int count = 0;
  for (bool more = vc_scan_peek(&parser->in) != '}'; more; more = vc_scan_take(&parser->in, ",")) {
    const char *place = vc_next_token(parser);
    items = vc_with_room(parser, items, count, sizeof(vc_tensor *));
    vc_tensor *result = items ? vc_parse_variable(parser) : NULL;
    if (!result)
      return false;
    if (types && count < types->count && !has_declared_type(result, &types->items[count]))
      return vc_scan_fail(&parser->in, place, "this is %s, but the function declares %s",
                          vc_spell_type(&result->array).text,
                          vc_spell_type(&types->items[count].type).text);
    items[count++] = result;
  }
  *results = (vc_tensors){items, count};
  if (!vc_scan_take(&parser->in, "}"))
    return vc_scan_expected(&parser->in, "',' or '}'");
  return !types || types->count == count ||
         vc_scan_fail(&parser->in, start, "the function declares %d result%s, but returns %d",
                      types->count, vc_plural(types->count), count);
}

/* The tracer has the last word on the limit, but would take seconds and gigabytes to reach it. A
 * variable outside parentheses is a definition. The count stops short wherever it could err. */
static bool require_body_within_limit(vc_parser *parser) {
  const char *at = parser->in.at;
  if (parser->source.end - at < VC_MOST_VARIABLES)
    return true;
  int count = parser->variables.count;
  for (int depth = 0; *(at += strcspn(at, "%()r{}'\"")) && !strchr("{}'\"", *at); at++) {
    if (depth == 0 && strncmp(at, "return", strlen("return")) == 0)
      break;
    depth += (*at == '(') - (*at == ')');
    if (*at == '%' && depth == 0 && ++count > VC_MOST_VARIABLES)
      return vc_scan_fail(&parser->in, at, "a function has at most %d variables",
                          VC_MOST_VARIABLES);
  }
  return true;
}

static bool parse_definition(vc_parser *parser, vc_tensors *results) {
  if (!vc_scan_require(&parser->in, "("))
    return false;
  while (!vc_scan_take(&parser->in, ")"))
    if (!in_own_scope(parser, parse_parameter) || !vc_scan_separator(&parser->in, ')'))
      return false;
  declarations types = {NULL, 0};
  bool has_types = vc_scan_take(&parser->in, "->");
  if ((has_types && !parse_result_types(parser, &types)) || !vc_scan_require(&parser->in, "{") ||
      !require_body_within_limit(parser))
    return false;
  while (!vc_scan_take_word(&parser->in, "return"))
    if (!in_own_scope(parser, parse_instruction))
      return false;
  return parse_results(parser, has_types ? &types : NULL, results);
}

vc_program *vc_parse_function(vc_parser *parser) {
  vc_substring name = vc_scan_word(&parser->in);
  if (name.length == 0)
    vc_scan_expected(&parser->in, "the function's name");
  /* The handles that the tracer retires end with this scope. */
  vc_scope_begin(parser->c);
  vc_tracer_begin(parser->c, &parser->tracer, vc_save_name(parser, name),
                  parser->path ? parser->source.file.name : NULL);
  vc_tensors results = {NULL, 0};
  if (!vc_failed(parser->c))
    parse_definition(parser, &results);
  vc_program *program = vc_tracer_end(&parser->tracer, results);
  vc_scope_end(parser->c);
  vc_symbols_free(&parser->variables);
  return program;
}
