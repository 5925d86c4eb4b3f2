/* Lowers a schema's tree to what the runtime can take. */
#include "dispatch/schema/signature.h"

#include "base/common.h"
#include "base/dtype.h"
#include "base/error.h"
#include "dispatch/schema/schema.h"

#define KIND(name) (1U << VC_LITERAL_##name)

static const struct {
  const char *name;
  unsigned literals; /* the kinds that spell a value of the type */
  const char *wanted;
  vc_value_kind one, list; /* the second is VC_VALUE_NONE if the runtime has no such lists */
} types[] = {
    [VC_PARAMETER_TENSOR] = {"Tensor", 0, "a tensor", VC_VALUE_TENSOR, VC_VALUE_TENSORS},
    [VC_PARAMETER_BOOL] = {"bool", KIND(BOOL), "True or False", .one = VC_VALUE_BOOL},
    [VC_PARAMETER_INT] = {"int", KIND(INT), "an integer", VC_VALUE_INT, VC_VALUE_INTS},
    [VC_PARAMETER_EXTENT] = {"SymInt", KIND(INT), "an integer", VC_VALUE_INT, VC_VALUE_INTS},
    [VC_PARAMETER_AXIS] = {"Axis", KIND(INT), "an integer", VC_VALUE_INT, VC_VALUE_INTS},
    [VC_PARAMETER_DTYPE] = {"ScalarType", KIND(NAME), "bool, i8, i32, i64, f32 or f64",
                            .one = VC_VALUE_INT},
    [VC_PARAMETER_REAL] = {"float", KIND(INT) | KIND(REAL), "a number", .one = VC_VALUE_REAL},
    [VC_PARAMETER_SCALAR] = {"Scalar", KIND(BOOL) | KIND(INT) | KIND(REAL), "a number",
                             .one = VC_VALUE_REAL},
    [VC_PARAMETER_TEXT] = {"str", KIND(TEXT), "quoted text", .one = VC_VALUE_TEXT},
};

const char *vc_type_name_of(const vc_parameter *parameter) { return types[parameter->type].name; }

typedef struct {
  vc_scanner in;   /* for its messages */
  vc_arena *arena; /* the signature's */
} lowering;

static bool allocated(const lowering *l, const void *memory) {
  if (!memory)
    vc_error_out_of_memory(l->in.error);
  return memory != NULL;
}

static bool lower_text(const lowering *l, vc_substring part, const char **text) {
  *text = vc_arena_string(l->arena, part.start, (size_t)part.length);
  return allocated(l, *text);
}

static bool wrong_value(const lowering *l, const vc_literal *literal,
                        const vc_parameter *parameter) {
  bool takes_integers = parameter->is_list && parameter->type != VC_PARAMETER_TENSOR;
  vc_substring found = literal->spelling;
  return vc_scan_fail(&l->in, found.start, "`%s` takes %s%s, not %.*s", parameter->name,
                      takes_integers ? "a list of integers" : types[parameter->type].wanted,
                      parameter->optional ? " or None" : "", found.length, found.start);
}

static bool lower_integers(const lowering *l, const vc_literal *literal,
                           const vc_parameter *parameter, vc_value *value) {
  bool repeated = literal->kind == VC_LITERAL_INT && parameter->list_length > 0;
  if (!repeated && literal->kind != VC_LITERAL_LIST)
    return wrong_value(l, literal, parameter);
  int count = repeated ? parameter->list_length : literal->count;
  int64_t *items = vc_arena_alloc(l->arena, (size_t)count * sizeof *items);
  if (!allocated(l, items))
    return false;
  const vc_literal *item = repeated ? literal : literal->items;
  for (int i = 0; i < count; i++, item = repeated ? item : item->next) {
    if (item->kind != VC_LITERAL_INT)
      return wrong_value(l, literal, parameter);
    items[i] = item->integer;
  }
  *value = vc_int_list((vc_ints){items, count});
  return true;
}

static bool lower_dtype(const lowering *l, const vc_literal *literal, const vc_parameter *parameter,
                        vc_value *value) {
  vc_dtype dtype = VC_BOOL;
  if (!vc_dtype_from_name(literal->spelling.start, (size_t)literal->spelling.length, &dtype) ||
      !vc_dtype_in(dtype, VC_ALL_DTYPES))
    return wrong_value(l, literal, parameter);
  *value = vc_int(dtype);
  return true;
}

static bool lower_value(const lowering *l, const vc_literal *literal, const vc_parameter *parameter,
                        vc_value *value) {
  *value = vc_none();
  if (literal->kind == VC_LITERAL_NONE && parameter->optional)
    return true;
  if (parameter->is_list && parameter->type != VC_PARAMETER_TENSOR)
    return lower_integers(l, literal, parameter, value);
  if (!(types[parameter->type].literals & (1U << literal->kind)))
    return wrong_value(l, literal, parameter);

  switch (literal->kind) {
  case VC_LITERAL_NAME:
    return lower_dtype(l, literal, parameter, value);
  case VC_LITERAL_TEXT:
    value->kind = VC_VALUE_TEXT;
    return lower_text(l, literal->text, &value->text);
  case VC_LITERAL_BOOL:
    *value = vc_bool(literal->integer);
    return true;
  case VC_LITERAL_REAL:
    *value = vc_real(literal->real);
    return true;
  default:
    *value = parameter->type == VC_PARAMETER_REAL ? vc_real((double)literal->integer)
                                                  : vc_int(literal->integer);
    return true;
  }
}

/* Steps inside `*type` if it is of `kind`. */
static bool unwrap(const vc_type **type, vc_type_kind kind) {
  if ((*type)->kind != kind)
    return false;
  *type = (*type)->members;
  return true;
}

/* The runtime's types are T, T?, T[], T[]? and Tensor?[]. */
static bool lower_type(const vc_type *type, vc_parameter *parameter) {
  parameter->optional = unwrap(&type, VC_TYPE_OPTIONAL);
  parameter->list_length = type->list_length;
  parameter->is_list = unwrap(&type, VC_TYPE_LIST);
  parameter->item_optional = parameter->is_list && unwrap(&type, VC_TYPE_OPTIONAL);
  for (int i = 0; i < VC_LENGTH(types); i++)
    if (type->kind == VC_TYPE_NAMED && vc_substring_is(type->name, types[i].name)) {
      parameter->type = (vc_parameter_type)i;
      parameter->kind = parameter->is_list ? types[i].list : types[i].one;
      return parameter->kind != VC_VALUE_NONE &&
             (!parameter->item_optional || i == VC_PARAMETER_TENSOR);
    }
  return false;
}

/* Finds the one alias set of a type that lower_type has taken; `set` stays empty without one. */
static bool lower_alias(const lowering *l, const vc_schema_entry *entry, vc_parameter *parameter,
                        vc_substring *set) {
  const char *where = entry->type_spelling.start;
  for (const vc_type *type = entry->type; type; type = type->members) {
    if (!type->alias)
      continue;
    if (parameter->type != VC_PARAMETER_TENSOR)
      return vc_scan_fail(&l->in, where, "only tensors take an alias annotation");
    parameter->written |= type->alias->written;
    const vc_alias_set *before = type->alias->before;
    if (!before)
      continue;
    if (set->length > 0 || before->next || vc_substring_is(before->name, "*"))
      return vc_scan_fail(&l->in, where, "a tensor may be in just one alias set, with a name");
    *set = before->name;
  }
  return true;
}

static bool lower_entry(const lowering *l, const vc_schema_entry *entry, vc_parameter *parameter,
                        vc_substring *set) {
  *parameter =
      (vc_parameter){.name = "", .alias_of = -1, .has_default = entry->default_value != NULL};
  vc_substring spelling = entry->type_spelling;
  *set = (vc_substring){spelling.start, 0};
  if (!lower_type(entry->type, parameter))
    return vc_scan_fail(&l->in, spelling.start,
                        "the runtime has no type %.*s; it has Tensor, int, SymInt, Axis, lists of "
                        "those, bool, float, Scalar, ScalarType and str",
                        spelling.length, spelling.start);
  return lower_alias(l, entry, parameter, set) && lower_text(l, entry->name, &parameter->name) &&
         (!entry->default_value ||
          lower_value(l, entry->default_value, parameter, &parameter->default_value));
}

/* NULL after an error. */
static vc_parameter *new_parameters(const lowering *l, const vc_schema_entries *entries,
                                    const char *what) {
  if (entries->variadic) {
    vc_scan_fail(&l->in, entries->start, "the runtime does not take '...' among the %s", what);
    return NULL;
  }
  if (entries->count > VC_MAX_PARAMETERS) {
    vc_scan_fail(&l->in, entries->start, "there are %d %s, and the most is %d", entries->count,
                 what, VC_MAX_PARAMETERS);
    return NULL;
  }
  vc_parameter *parameters = vc_arena_alloc(l->arena, (size_t)entries->count * sizeof *parameters);
  return allocated(l, parameters) ? parameters : NULL;
}

/* Also gives each argument's alias set. */
static bool lower_arguments(const lowering *l, const vc_schema_entries *entries,
                            vc_signature *signature, vc_substring *sets) {
  vc_parameter *arguments = new_parameters(l, entries, "arguments");
  if (!arguments)
    return false;
  int count = 0;
  for (const vc_schema_entry *entry = entries->first; entry; entry = entry->next, count++) {
    if (!lower_entry(l, entry, &arguments[count], &sets[count]))
      return false;
    for (int i = 0; i < count; i++) {
      if (vc_substring_is(entry->name, arguments[i].name))
        return vc_scan_fail(&l->in, entry->name.start, "two arguments are named `%s`",
                            arguments[i].name);
      if (sets[count].length > 0 && vc_substrings_equal(sets[count], sets[i]))
        return vc_scan_fail(&l->in, sets[count].start, "`%s` and `%s` are in the same alias set",
                            arguments[i].name, arguments[count].name);
    }
  }
  signature->arguments = arguments;
  signature->argument_count = count;
  return true;
}

static bool link_result(const lowering *l, const vc_signature *signature,
                        const vc_substring *argument_sets, vc_substring set, vc_parameter *result) {
  if (set.length == 0)
    return !result->written ||
           vc_scan_fail(&l->in, set.start, "a written result needs an alias set, as in Tensor(a!)");
  for (int i = 0; i < signature->argument_count; i++)
    if (vc_substrings_equal(set, argument_sets[i])) {
      result->alias_of = i;
      return result->written == signature->arguments[i].written ||
             vc_scan_fail(&l->in, set.start, "`%s` and its result must both have '!', or neither",
                          signature->arguments[i].name);
    }
  return vc_scan_fail(&l->in, set.start, "no argument is in the alias set `%.*s`", set.length,
                      set.start);
}

static bool lower_results(const lowering *l, const vc_schema_entries *entries,
                          vc_signature *signature, const vc_substring *argument_sets) {
  vc_parameter *result = new_parameters(l, entries, "results");
  if (!result)
    return false;
  if (entries->count == 0)
    return vc_scan_fail(&l->in, entries->start, "an op needs at least one result");
  signature->results = result;
  signature->result_count = entries->count;
  for (const vc_schema_entry *entry = entries->first; entry; entry = entry->next, result++) {
    vc_substring set = {0};
    if (!lower_entry(l, entry, result, &set))
      return false;
    if (result->type != VC_PARAMETER_TENSOR || result->optional || result->item_optional ||
        (result->is_list && entries->count > 1))
      return vc_scan_fail(&l->in, entry->type_spelling.start,
                          "the results must be one or more Tensor, or a single Tensor[]");
    if (!link_result(l, signature, argument_sets, set, result))
      return false;
  }
  return true;
}

static bool lower_name(const lowering *l, const vc_schema *schema, vc_signature *signature) {
  vc_substring space = schema->space, name = schema->name, overload = schema->overload;
  signature->name = vc_arena_format(l->arena, "%.*s%s%.*s%s%.*s", space.length, space.start,
                                    space.length ? "::" : "", name.length, name.start,
                                    overload.length ? "." : "", overload.length, overload.start);
  return allocated(l, signature->name);
}

bool vc_signature_parse(const char *schema, vc_arena *arena, vc_signature *signature,
                        vc_error *error) {
  lowering l = {{.line = schema, .error = error}, arena};
  vc_arena tree_arena = {0};
  vc_schema tree;
  vc_substring argument_sets[VC_MAX_PARAMETERS] = {0};
  bool lowered = vc_schema_parse(schema, &tree_arena, &tree, error) &&
                 lower_name(&l, &tree, signature) &&
                 lower_arguments(&l, &tree.arguments, signature, argument_sets) &&
                 lower_results(&l, &tree.results, signature, argument_sets);
  vc_arena_free(&tree_arena);
  return lowered;
}

bool vc_scan_value(vc_scanner *scanner, const vc_parameter *parameter, vc_arena *arena,
                   vc_value *value) {
  vc_literal literal;
  return vc_scan_literal(scanner, arena, &literal) &&
         lower_value(&(lowering){*scanner, arena}, &literal, parameter, value);
}

bool vc_is_built_in(const char *name) {
  return strncmp(name, VC_OWN_NAMESPACE, strlen(VC_OWN_NAMESPACE)) == 0;
}

bool vc_writes_an_argument(const vc_signature *signature) {
  for (int i = 0; i < signature->argument_count; i++)
    if (signature->arguments[i].written)
      return true;
  return false;
}
