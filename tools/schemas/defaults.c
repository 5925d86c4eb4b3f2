/* As in PyTorch, only the outermost type shapes a default: 1 is a real for float, and fills an
 * int[2], but stays an integer for Scalar, float? and int[2]?. */
#include "tools/schemas/compare.h"

#include <math.h>

#include "base/common.h"

/* The names in PyTorch's enumerations, by the number that it prints them as. */
static const char *const constants[][3] = {{"uint8", "strided", "contiguous_format"},
                                           {"int8", "Mean"},
                                           {"int16", "short"},
                                           {"int32", "int"},
                                           {"int64", "long"},
                                           {"float16", "half"},
                                           {"float32", "float"},
                                           {"float64", "double"},
                                           {"complex32", "chalf"},
                                           {"complex64", "cfloat", "complex"},
                                           {"complex128", "cdouble"},
                                           {"bool"},
                                           {"qint8"},
                                           {"quint8"},
                                           {"qint32"},
                                           {"bfloat16"},
                                           {"quint4x2"},
                                           [23] = {"float8_e5m2"},
                                           {"float8_e4m3fn"},
                                           {"float8_e5m2fnuz"},
                                           {"float8_e4m3fnuz"},
                                           {"uint16"},
                                           {"uint32"},
                                           {"uint64"},
                                           [44] = {"float8_e8m0fnu"}};

typedef struct {
  vc_literal literal;
  const vc_type *item_type; /* of a list, or NULL */
  bool repeats;             /* the list's one item stands for them all */
  bool converted;           /* text to a Device, or a real to a complex */
} value;

static vc_literal meaning_of_name(vc_substring name) {
  for (int i = 0; i < VC_LENGTH(constants); i++)
    for (int k = 0; k < VC_LENGTH(constants[i]) && constants[i][k]; k++)
      if (vc_substring_is(name, constants[i][k]))
        return (vc_literal){.kind = VC_LITERAL_INT, .integer = i};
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

static bool values_equal(value a, value b) {
  const vc_literal *left = &a.literal, *right = &b.literal;
  if (left->kind != right->kind || a.converted != b.converted || left->count != right->count)
    return false;
  if (left->kind == VC_LITERAL_REAL || left->kind == VC_LITERAL_IMAGINARY)
    return left->real == right->real || (isnan(left->real) && isnan(right->real));
  if (left->kind == VC_LITERAL_TEXT)
    return vc_substrings_equal(left->text, right->text);
  if (left->kind != VC_LITERAL_LIST)
    return left->integer == right->integer;
  left = left->items;
  right = right->items;
  for (int i = 0; i < a.literal.count; i++) {
    if (!values_equal(value_of(left, a.item_type), value_of(right, b.item_type)))
      return false;
    left = a.repeats ? left : left->next;
    right = b.repeats ? right : right->next;
  }
  return true;
}

bool vc_defaults_equal(const vc_schema_entry *a, const vc_schema_entry *b) {
  return values_equal(value_of(a->default_value, a->type), value_of(b->default_value, b->type));
}
