#include "cli/program.h"

#include <inttypes.h>

#include "cli/command.h"

vc_phrase vc_spell_parameter(const vc_program *program, int index) {
  const char *name = program->variables[index].name;
  return name ? vc_spell("%%%s", name) : vc_spell("%%%d", index);
}

/* The variables that an option gives axes to. */
typedef struct {
  const char *option;
  const char *noun;
  int count;
  const int *variables; /* NULL for the parameters */
} places;

static bool is_none(const vc_literal *item) {
  return item->kind == VC_LITERAL_NONE ||
         (item->kind == VC_LITERAL_NAME && vc_substring_is(item->text, "none"));
}

static bool are_dims(vc_literal given, bool are_named) {
  for (const vc_literal *item = given.items; item; item = item->next)
    if ((item->kind != VC_LITERAL_INT && !is_none(item)) || !item->key == are_named)
      return false;
  return given.count > 0;
}

static int from_zero(vc_ctx *c, const vc_program *program, places list, int index,
                     const vc_literal *item) {
  const vc_variable *lane = &program->variables[list.variables ? list.variables[index] : index];
  int rank = lane->shape.count + 1;
  if (is_none(item))
    return VC_UNBATCHED;
  int64_t dim = item->integer;
  if (dim >= -rank && dim < rank)
    return (int)(dim < 0 ? dim + rank : dim);
  char type[256];
  vc_writer writer = VC_WRITER(type);
  vc_put_type(&writer, lane->dtype, lane->shape);
  vc_fail(c, VC_ERROR_ARGUMENT, "%s: the batch axis of %s: %s can be from %d to %d, not %" PRId64,
          list.option,
          (list.variables ? vc_spell("result %d", index) : vc_spell_parameter(program, index)).text,
          type, -rank, rank - 1, dim);
  return 0;
}

static const int *parse_dims(vc_ctx *c, const vc_program *program, places list, const char *text) {
  int *dims = vc_lasting(list.count, sizeof *dims);
  vc_literal given = vc_list_in(text ? text : "0");
  if (!are_dims(given, false))
    vc_fail(c, VC_ERROR_ARGUMENT, "%s takes axes or None, such as 0,None,-1, not '%s'", list.option,
            text);
  else if (given.count != 1 && given.count != list.count)
    vc_fail(c, VC_ERROR_ARGUMENT, "%s has %d items, but `%s` has %d %s%s", list.option, given.count,
            program->name, list.count, list.noun, vc_plural(list.count));
  const vc_literal *item = given.items;
  for (int i = 0; i < list.count && !vc_failed(c); i++, item = item->next ? item->next : item)
    dims[i] = from_zero(c, program, list, i, item);
  return vc_failed(c) ? NULL : dims;
}

int vc_find_parameter(const vc_program *program, vc_substring name) {
  for (int i = 0; i < program->parameter_count; i++)
    if (vc_substring_is(name, vc_spell_parameter(program, i).text + strlen("%")))
      return i;
  return -1;
}

/* To name the batched parameters is to say that the others are shared, and the reverse. */
static const int *parse_named_dims(vc_ctx *c, const vc_program *program, places list,
                                   const char *text) {
  enum { UNNAMED = INT_MAX };
  int *dims = vc_lasting(list.count, sizeof *dims);
  for (int i = 0; i < list.count; i++)
    dims[i] = UNNAMED;
  int others = 0;
  vc_literal given = vc_list_in(text);
  if (!are_dims(given, true))
    vc_fail(c, VC_ERROR_ARGUMENT,
            "%s takes a name for all its items or for none, such as x=0,y=1 or 0,1,None, not '%s'",
            list.option, text);
  for (const vc_literal *item = given.items; item && !vc_failed(c); item = item->next) {
    int index = vc_find_parameter(program, (vc_substring){item->key, (int)strlen(item->key)});
    if (index < 0)
      vc_fail(c, VC_ERROR_ARGUMENT, "%s: `%s` has no parameter %%%s", list.option, program->name,
              item->key);
    else if (dims[index] != UNNAMED)
      vc_fail(c, VC_ERROR_ARGUMENT, "%s names %%%s twice", list.option, item->key);
    else if ((dims[index] = from_zero(c, program, list, index, item)) != VC_UNBATCHED)
      others = VC_UNBATCHED;
  }
  for (int i = 0; i < list.count; i++)
    dims[i] = dims[i] == UNNAMED ? others : dims[i];
  return vc_failed(c) ? NULL : dims;
}

const int *vc_parse_in_dims(vc_ctx *c, const vc_program *program, const char *text) {
  places parameters = {"--in-dims", "parameter", program->parameter_count, NULL};
  const int *dims =
      (text && strchr(text, '=') ? parse_named_dims : parse_dims)(c, program, parameters, text);
  if (!dims)
    return NULL;
  for (int i = 0; i < parameters.count; i++)
    if (dims[i] != VC_UNBATCHED)
      return dims;
  vc_fail(c, VC_ERROR_ARGUMENT, "nothing is batched: `%s` has no parameter%s", program->name,
          parameters.count ? " with an axis in --in-dims" : "s");
  return NULL;
}

const int *vc_parse_out_dims(vc_ctx *c, const vc_program *program, const char *text) {
  places results = {"--out-dims", "result", program->result_count, program->results};
  return parse_dims(c, program, results, text);
}
