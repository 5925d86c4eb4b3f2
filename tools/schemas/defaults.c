/* As in PyTorch, only the outermost type shapes a default: 1 is a real for float, and fills an
 * int[2], but stays an integer for Scalar, float? and int[2]?. */
#include "tools/schemas/defaults.h"

#include <math.h>

#include "base/common.h"

/* PyTorch's enumerations, which it prints as numbers. */
static const struct {
  const char *name;
  int value;
} constants[] = {
    {"strided", 0},
    {"contiguous_format", 0},
    {"Mean", 1},
    {"uint8", 0},
    {"int8", 1},
    {"int16", 2},
    {"short", 2},
    {"int32", 3},
    {"int", 3},
    {"int64", 4},
    {"long", 4},
    {"float16", 5},
    {"half", 5},
    {"float32", 6},
    {"float", 6},
    {"float64", 7},
    {"double", 7},
    {"complex32", 8},
    {"chalf", 8},
    {"complex64", 9},
    {"cfloat", 9},
    {"complex", 9},
    {"complex128", 10},
    {"cdouble", 10},
    {"bool", 11},
    {"qint8", 12},
    {"quint8", 13},
    {"qint32", 14},
    {"bfloat16", 15},
    {"float8_e5m2", 23},
    {"float8_e4m3fn", 24},
    {"uint16", 27},
    {"quint4x2", 16},
    {"float8_e5m2fnuz", 25},
    {"float8_e4m3fnuz", 26},
    {"float8_e8m0fnu", 44},
    {"uint32", 28},
    {"uint64", 29},
};

typedef struct {
  vc_literal literal;
  const vc_type *item_type; /* of a list, or NULL */
  bool repeats;             /* the list's one item stands for them all */
  bool converted;           /* text to a Device, or a real to a complex */
} value;

static vc_literal meaning_of_name(vc_substring name) {
  for (int i = 0; i < VC_LENGTH(constants); i++)
    if (vc_substring_is(name, constants[i].name))
      return (vc_literal){.kind = VC_LITERAL_INT, .integer = constants[i].value};
  return (vc_literal){.kind = VC_LITERAL_TEXT, .text = name};
}

static bool is_named(const vc_type *type, const char *name) {
  return type && vc_substring_is(type->name, name);
}

/* `type` is NULL where it is unknown. */
static value value_of(const vc_literal *literal, const vc_type *type) {
  value found = {.literal = *literal};
  if (type && type->kind == VC_TYPE_LIST)
    found.item_type = type->members;
  found.repeats = type && type->has_length && literal->kind != VC_LITERAL_LIST &&
                  literal->kind != VC_LITERAL_NONE;
  if (found.repeats)
    found.literal =
        (vc_literal){.kind = VC_LITERAL_LIST, .items = literal, .count = type->list_length};
  else if (literal->kind == VC_LITERAL_NAME)
    found.literal = meaning_of_name(literal->spelling);
  else if (literal->kind == VC_LITERAL_INT &&
           (is_named(type, "float") || is_named(type, "complex")))
    found.literal = (vc_literal){.kind = VC_LITERAL_REAL, .real = (double)literal->integer};
  found.converted = (found.literal.kind == VC_LITERAL_TEXT && is_named(type, "Device")) ||
                    (found.literal.kind == VC_LITERAL_REAL && is_named(type, "complex"));
  return found;
}

static bool values_equal(value a, value b);

static bool lists_equal(value a, value b) {
  if (a.literal.count != b.literal.count)
    return false;
  const vc_literal *left = a.literal.items;
  const vc_literal *right = b.literal.items;
  for (int i = 0; i < a.literal.count; i++) {
    if (!values_equal(value_of(left, a.item_type), value_of(right, b.item_type)))
      return false;
    left = a.repeats ? left : left->next;
    right = b.repeats ? right : right->next;
  }
  return true;
}

static bool values_equal(value a, value b) {
  if (a.literal.kind != b.literal.kind || a.converted != b.converted)
    return false;
  switch (a.literal.kind) {
  case VC_LITERAL_BOOL:
  case VC_LITERAL_INT:
    return a.literal.integer == b.literal.integer;
  case VC_LITERAL_REAL:
  case VC_LITERAL_IMAGINARY:
    return a.literal.real == b.literal.real || (isnan(a.literal.real) && isnan(b.literal.real));
  case VC_LITERAL_TEXT:
    return vc_substrings_equal(a.literal.text, b.literal.text);
  case VC_LITERAL_LIST:
    return lists_equal(a, b);
  default:
    return true;
  }
}

bool vc_defaults_equal(const vc_schema_entry *a, const vc_schema_entry *b) {
  return values_equal(value_of(a->default_value, a->type), value_of(b->default_value, b->type));
}
