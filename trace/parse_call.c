/* A call: any loops, an op's name, and arguments as in Python. */
#include "base/literal.h"
#include "dispatch/names.h"
#include "tensor/context.h"
#include "trace/parser.h"
#include "vmap/loop.h"

/* Each adds an axis to the results. */
enum { MOST_LOOPS = VC_MAX_RANK };

typedef struct {
  vc_loop_axis axes[MOST_LOOPS];
  int dim_counts[MOST_LOOPS];
  const char *dim_places[MOST_LOOPS];
  int depth;
} loop_nest;

typedef struct {
  vc_entry *entry;
  vc_value values[VC_MAX_PARAMETERS];
  uint32_t given; /* a bit for each */
} arguments;

static vc_substring scan_op_name(vc_parser *parser) {
  vc_substring name = {vc_next_token(parser), 0};
  for (const char *at = name.start; vc_is_word_character(*at) || *at == ':' || *at == '.'; at++)
    name.length++;
  parser->in.at += name.length;
  return name;
}

/* Whether the op is called `name`, with or without a variant after that. */
static bool is_variant_of(const vc_entry *entry, const char *name, size_t length) {
  const char *full = entry->signature.name;
  return strncmp(full, name, length) == 0 && (full[length] == '\0' || full[length] == '.');
}

/* A built-in op comes first, so that loading a plugin cannot change what a text means. */
static vc_entry *look_up_op(vc_ctx *c, const char *name) {
  if (strncmp(name, "::", 2) == 0)
    return vc_find_entry(c, name + 2);
  char own[sizeof VC_OWN_NAMESPACE + VC_LONGEST_NAME];
  size_t length = (size_t)(stpcpy(stpcpy(own, VC_OWN_NAMESPACE), name) - own);
  for (int i = 0; i < c->registry->count; i++)
    if (is_variant_of(c->registry->entries[i], own, length))
      return vc_find_entry(c, own);
  return vc_find_entry(c, name);
}

static vc_entry *op_called(vc_parser *parser, vc_substring name) {
  const vc_symbol *known = vc_find_symbol(&parser->ops, name);
  if (known)
    return known->object;
  if (name.length == 0) {
    vc_scan_expected(&parser->in, "the name of an op");
    return NULL;
  }
  const char *copy = vc_save_name(parser, name);
  vc_entry *entry = copy ? look_up_op(parser->c, copy) : NULL;
  vc_symbol *added = entry ? vc_allocated(parser->c, vc_add_symbol(&parser->ops, name, 0)) : NULL;
  return vc_succeeded_at(parser, name.start) && added ? added->object = entry : NULL;
}

/* Arguments that do not fit an op are often meant for another variant of it. Returns false. */
static bool mention_variants(vc_ctx *c, const vc_entry *entry) {
  const char *name = entry->signature.name;
  const char *lead = "; other variants: ";
  for (int i = 0; i < c->registry->count; i++) {
    const vc_entry *other = c->registry->entries[i];
    if (other != entry && is_variant_of(other, name, strcspn(name, "."))) {
      vc_extend_error(c, "%s%s", lead, other->signature.name);
      lead = ", ";
    }
  }
  return false;
}

static bool parse_operand_list(vc_parser *parser, const vc_parameter *parameter, vc_value *value) {
  vc_tensor **items = NULL;
  int count = 0;
  for (; !vc_scan_take(&parser->in, "]"); count++) {
    items = vc_with_room(parser, items, count, sizeof(vc_tensor *));
    if (!items)
      return false;
    bool is_none = parameter->item_optional && vc_scan_take_word(&parser->in, "None");
    items[count] = is_none ? NULL : vc_parse_variable(parser);
    if (vc_failed(parser->c) || !vc_scan_separator(&parser->in, ']'))
      return false;
  }
  *value = vc_operand_list((vc_tensors){items, count});
  return true;
}

static bool parse_operands(vc_parser *parser, const vc_entry *entry, const vc_parameter *parameter,
                           vc_value *value) {
  *value = vc_none();
  if (parameter->optional && vc_scan_take_word(&parser->in, "None"))
    return true;
  if (parameter->is_list && vc_scan_take(&parser->in, "["))
    return parse_operand_list(parser, parameter, value);
  if (!parameter->is_list && vc_scan_peek(&parser->in) == '%') {
    *value = vc_operand(vc_parse_variable(parser));
    return value->kind == VC_VALUE_TENSOR;
  }
  vc_scanner ahead = parser->in;
  bool is_call = vc_scan_word(&ahead).length > 0 && vc_scan_peek(&ahead) == '(';
  vc_scan_fail(&parser->in, parser->in.at, "`%s` takes %s%s", parameter->name,
               parameter->is_list ? "a list of variables, such as [%x, %y]"
                                  : "a variable, such as %x",
               is_call ? "; calls do not nest" : "");
  return mention_variants(parser->c, entry);
}

static bool parse_attribute(vc_parser *parser, const vc_entry *entry, const vc_parameter *parameter,
                            vc_value *value) {
  vc_scanner *in = &parser->in;
  const char *start = vc_next_token(parser);
  if (*start == '%') {
    vc_scan_fail(in, start, "`%s` takes a value written out, not a variable", parameter->name);
    return mention_variants(parser->c, entry);
  }
  if (!vc_scan_value(in, parameter, &parser->c->scratch, value))
    return false;
  return value->kind != VC_VALUE_TEXT || !memchr(start, '\n', (size_t)(in->at - start)) ||
         vc_scan_fail(in, start, "the text has no closing quote on its line");
}

/* -1 after an error. */
static int argument_called(vc_parser *parser, const vc_entry *entry, vc_substring name) {
  const vc_signature *signature = &entry->signature;
  for (int i = 0; i < signature->argument_count; i++)
    if (vc_substring_is(name, signature->arguments[i].name))
      return i;
  vc_nearest nearest = {.wanted = vc_save_name(parser, name)};
  if (!nearest.wanted)
    return -1;
  for (int i = 0; i < signature->argument_count; i++)
    vc_nearest_offer(&nearest, signature->arguments[i].name, signature->arguments[i].name);
  vc_scan_fail(&parser->in, name.start, "%s has no argument `%s`%s", signature->name,
               nearest.wanted, vc_spell_nearest(&nearest).text);
  mention_variants(parser->c, entry);
  return -1;
}

/* `position` is that of the next argument without a name, or -1 once one has had a name. */
static bool parse_argument(vc_parser *parser, arguments *args, int *position) {
  const vc_signature *signature = &args->entry->signature;
  vc_substring name = vc_scan_keyword(&parser->in);
  if (name.length == 0 && *position < 0)
    return vc_scan_expected(&parser->in, "NAME=VALUE, since an earlier argument has a name");
  if (name.length == 0 && *position == signature->argument_count) {
    vc_scan_fail(&parser->in, name.start, "%s takes %d argument%s", signature->name, *position,
                 vc_plural(*position));
    return mention_variants(parser->c, args->entry);
  }
  int index = name.length ? argument_called(parser, args->entry, name) : *position;
  if (index < 0)
    return false;
  *position = name.length ? -1 : index + 1;
  const vc_parameter *parameter = &signature->arguments[index];
  if (args->given >> index & 1)
    return vc_scan_fail(&parser->in, name.start, "`%s` is given twice", parameter->name);
  args->given |= UINT32_C(1) << index;
  return (parameter->type == VC_PARAMETER_TENSOR ? parse_operands : parse_attribute)(
      parser, args->entry, parameter, &args->values[index]);
}

static bool parse_arguments(vc_parser *parser, arguments *args) {
  if (!vc_scan_require(&parser->in, "("))
    return false;
  args->given = 0;
  for (int position = 0; !vc_scan_take(&parser->in, ")");)
    if (!parse_argument(parser, args, &position) || !vc_scan_separator(&parser->in, ')'))
      return false;
  const vc_signature *signature = &args->entry->signature;
  for (int i = 0; i < signature->argument_count; i++) {
    const vc_parameter *parameter = &signature->arguments[i];
    if (args->given >> i & 1)
      continue;
    if (!parameter->has_default)
      return vc_scan_fail(&parser->in, parser->in.at - 1, "%s needs the argument `%s`",
                          signature->name, parameter->name);
    args->values[i] = parameter->default_value;
  }
  return true;
}

static bool parse_loop_keyword(vc_parser *parser, const char *keyword) {
  vc_substring name = vc_scan_keyword(&parser->in);
  return name.length == 0 || vc_substring_is(name, keyword) ||
         vc_scan_fail(&parser->in, name.start,
                      "expected `%s`, as in loop(size=3, in_dims=[0, None])", keyword);
}

/* NULL after an error. */
static int *in_dims_of(vc_parser *parser, const vc_literal *list) {
  int *in_dims = vc_take_scratch(parser->c, list->count, sizeof *in_dims), *next = in_dims;
  for (const vc_literal *item = list->items; in_dims && item; item = item->next) {
    bool is_axis = item->kind == VC_LITERAL_INT && (uint64_t)item->integer < VC_MAX_RANK;
    if (!is_axis && item->kind != VC_LITERAL_NONE) {
      vc_scan_fail(&parser->in, item->spelling.start, "expected None, or an axis from 0 to %d",
                   VC_MAX_RANK - 1);
      return NULL;
    }
    *next++ = is_axis ? (int)item->integer : VC_UNBATCHED;
  }
  return in_dims;
}

static bool parse_loop(vc_parser *parser, loop_nest *loops) {
  vc_scanner *in = &parser->in;
  int64_t size = 0;
  vc_literal list;
  if (!vc_scan_require(in, "(") || !parse_loop_keyword(parser, "size") ||
      !vc_scan_integer(in, &size) || !vc_scan_require(in, ",") ||
      !parse_loop_keyword(parser, "in_dims"))
    return false;
  if (vc_scan_peek(in) != '[')
    return vc_scan_expected(in, "'['");
  if (!vc_scan_literal(in, &parser->c->scratch, &list))
    return false;
  loops->dim_places[loops->depth] = list.spelling.start;
  loops->dim_counts[loops->depth] = list.count;
  loops->axes[loops->depth++] = (vc_loop_axis){size, in_dims_of(parser, &list)};
  return !vc_failed(parser->c) && vc_scan_require(in, ")");
}

static bool require_a_dim_for_each_operand(vc_parser *parser, const loop_nest *loops, int count) {
  for (int k = 0; k < loops->depth && !vc_failed(parser->c); k++)
    if (loops->dim_counts[k] != count)
      vc_scan_fail(&parser->in, loops->dim_places[k],
                   "`in_dims` needs an item for each tensor in the call: %d, not %d", count,
                   loops->dim_counts[k]);
  return !vc_failed(parser->c);
}

bool vc_parse_call(vc_parser *parser, const vc_entry **entry, vc_tensors *results) {
  const char *start = vc_next_token(parser);
  loop_nest loops;
  loops.depth = 0;
  vc_substring name = scan_op_name(parser);
  for (; vc_substring_is(name, "loop"); name = scan_op_name(parser)) {
    if (loops.depth == MOST_LOOPS)
      return vc_scan_fail(&parser->in, name.start, "loops nest more than %d deep", MOST_LOOPS);
    if (!parse_loop(parser, &loops))
      return false;
  }
  arguments args;
  args.entry = op_called(parser, name);
  if (!args.entry || !parse_arguments(parser, &args) ||
      !require_a_dim_for_each_operand(
          parser, &loops, vc_operands_of(parser->c, &args.entry->signature, args.values).count))
    return false;
  *entry = args.entry;
  *results =
      vc_apply_looped(parser->c, args.entry, args.values, (vc_loops){loops.axes, loops.depth});
  return vc_succeeded_at(parser, start);
}
