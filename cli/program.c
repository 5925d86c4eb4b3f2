#include "cli/program.h"

#include "base/scanner.h"
#include "cli/output.h"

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

static bool scan_dim(vc_scanner *scanner, int *dim) {
  int64_t integer = 0;
  bool is_none = vc_scan_take(scanner, "None") || vc_scan_take(scanner, "none");
  if (!is_none &&
      (!vc_scan_integer(scanner, &integer) || integer < -INT16_MAX || integer > INT16_MAX))
    return false;
  *dim = is_none ? VC_UNBATCHED : (int)integer;
  return true;
}

/* Stores no more than `capacity` items. Gives how many there are, or -1 for a mistake. */
static int scan_dims(const char *text, int *dims, int capacity) {
  vc_scanner scanner = {.at = text, .error = &(vc_error){0}};
  const char *closer = vc_scan_take(&scanner, "[") ? "]" : vc_scan_take(&scanner, "(") ? ")" : NULL;
  int count = 0;
  do {
    int dim;
    if (!scan_dim(&scanner, &dim))
      return -1;
    if (count++ < capacity)
      dims[count - 1] = dim;
  } while (vc_scan_take(&scanner, ","));
  return (!closer || vc_scan_take(&scanner, closer)) && !vc_scan_peek(&scanner) ? count : -1;
}

static int from_zero(vc_ctx *c, const vc_program *program, places list, int index, int dim) {
  const vc_variable *lane = &program->variables[list.variables ? list.variables[index] : index];
  int rank = lane->shape.count + 1;
  if (dim == VC_UNBATCHED)
    return dim;
  if (dim >= -rank && dim < rank)
    return dim < 0 ? dim + rank : dim;
  char type[256];
  vc_writer writer = VC_WRITER(type);
  vc_put_type(&writer, lane->dtype, lane->shape);
  vc_fail(c, VC_ERROR_ARGUMENT, "%s: the batch axis of %s: %s can be from %d to %d, not %d",
          list.option,
          (list.variables ? vc_spell("result %d", index) : vc_spell_parameter(program, index)).text,
          type, -rank, rank - 1, dim);
  return 0;
}

static const int *parse_dims(vc_ctx *c, const vc_program *program, places list, const char *text) {
  int *dims = vc_lasting(list.count, sizeof *dims);
  int given = scan_dims(text ? text : "0", dims, list.count);
  if (given < 0)
    vc_fail(c, VC_ERROR_ARGUMENT, "%s takes axes or None, such as 0,None,-1, not '%s'", list.option,
            text);
  else if (given != 1 && given != list.count)
    vc_fail(c, VC_ERROR_ARGUMENT, "%s has %d items, but `%s` has %d %s%s", list.option, given,
            program->name, list.count, list.noun, vc_plural(list.count));
  for (int i = list.count - 1; i >= 0 && !vc_failed(c); i--)
    dims[i] = from_zero(c, program, list, i, dims[given == 1 ? 0 : i]);
  return vc_failed(c) ? NULL : dims;
}

static int find_parameter(const vc_program *program, vc_substring name) {
  for (int i = 0; i < program->parameter_count; i++)
    if (vc_substring_is(name, vc_spell_parameter(program, i).text + strlen("%")))
      return i;
  return -1;
}

/* To name the batched parameters is to say that the others are shared, and the reverse. */
static const int *parse_named_dims(vc_ctx *c, const vc_program *program, places list,
                                   const char *text) {
  enum { UNNAMED = INT_MAX };
  vc_error error;
  vc_scanner scanner = {.at = text, .error = &error};
  int *dims = vc_lasting(list.count, sizeof *dims);
  for (int i = 0; i < list.count; i++)
    dims[i] = UNNAMED;
  int others = 0;
  do {
    vc_scan_take(&scanner, "%");
    vc_substring name = {scanner.at, vc_word_length(scanner.at)};
    scanner.at += name.length;
    int index = find_parameter(program, name);
    int dim;
    if (!name.length || !vc_scan_take(&scanner, "=") || !scan_dim(&scanner, &dim) ||
        (vc_scan_peek(&scanner) && *scanner.at != ','))
      vc_fail(
          c, VC_ERROR_ARGUMENT,
          "%s takes a name for all its items or for none, such as x=0,y=1 or 0,1,None, not '%s'",
          list.option, text);
    else if (index < 0)
      vc_fail(c, VC_ERROR_ARGUMENT, "%s: `%s` has no parameter %%%.*s", list.option, program->name,
              name.length, name.start);
    else if (dims[index] != UNNAMED)
      vc_fail(c, VC_ERROR_ARGUMENT, "%s names %%%.*s twice", list.option, name.length, name.start);
    else if ((dims[index] = from_zero(c, program, list, index, dim)) != VC_UNBATCHED)
      others = VC_UNBATCHED;
  } while (!vc_failed(c) && vc_scan_take(&scanner, ","));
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
