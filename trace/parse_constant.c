/* The elements of a constant. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/literal.h"
#include "tensor/context.h"
#include "trace/parser.h"

static bool wrong_element(vc_parser *parser, const vc_literal *literal, vc_dtype dtype,
                          const char *problem) {
  vc_substring found = literal->spelling;
  return vc_scan_fail(&parser->in, found.start, "%.*s %s %s", found.length, found.start, problem,
                      vc_dtype_name(dtype));
}

/* What follows `nan(`: all the bits of the element. */
static bool parse_nan_bits(vc_parser *parser, void *element, vc_dtype dtype) {
  const char *start = vc_next_token(parser);
  size_t digits = 2 * (size_t)vc_dtype_table[dtype].size;
  if (strncmp(start, "0x", 2) == 0 && strspn(start + 2, "0123456789abcdefABCDEF") == digits) {
    vc_store_int(element, dtype == VC_F32 ? VC_I32 : VC_I64, (int64_t)strtoull(start, NULL, 16));
    parser->in.at += 2 + digits;
    if (isnan(vc_load_real(element, dtype)))
      return vc_scan_require(&parser->in, ")");
  }
  return vc_scan_fail(&parser->in, start, "expected the bits of a NaN, as 0x and %zu hex digits",
                      digits);
}

static bool store_float(vc_parser *parser, const vc_literal *literal, void *element,
                        vc_dtype dtype) {
  vc_substring spelling = literal->spelling;
  if (literal->kind != VC_LITERAL_INT && literal->kind != VC_LITERAL_REAL)
    return wrong_element(parser, literal, dtype, "is not a value of");
  if (vc_substring_is(spelling, "nan") && vc_scan_take(&parser->in, "("))
    return parse_nan_bits(parser, element, dtype);
  double real = literal->kind == VC_LITERAL_REAL ? literal->real : (double)literal->integer;
  vc_store_real(element, dtype, copysign(real, *spelling.start == '-' ? -1 : 1));
  bool spells_infinity = spelling.start[spelling.length - 1] == 'f';
  return spells_infinity || !isinf(vc_load_real(element, dtype)) ||
         wrong_element(parser, literal, dtype, "does not fit in");
}

static bool store_integer(vc_parser *parser, const vc_literal *literal, void *element,
                          vc_dtype dtype) {
  if (literal->kind != VC_LITERAL_INT && !(literal->kind == VC_LITERAL_BOOL && dtype == VC_BOOL))
    return wrong_element(parser, literal, dtype, "is not a value of");
  vc_store_int(element, dtype, literal->integer);
  return vc_load_int(element, dtype) == literal->integer ||
         wrong_element(parser, literal, dtype, "does not fit in");
}

static bool parse_element(vc_parser *parser, void *element, vc_dtype dtype) {
  if (vc_scan_peek(&parser->in) == '[')
    return vc_scan_fail(&parser->in, parser->in.at, "the lists nest deeper than the type's rank");
  vc_literal literal;
  return vc_scan_literal(&parser->in, &parser->c->scratch, &literal) &&
         (vc_dtype_is_discrete(dtype) ? store_integer : store_float)(parser, &literal, element,
                                                                     dtype);
}

static bool wrong_length(vc_parser *parser, const char *place, const vc_array *array, int axis,
                         const char *found) {
  return vc_scan_fail(&parser->in, place, "axis %d of %s has extent %" PRId64 ", but %s", axis,
                      vc_spell_type(array).text, array->shape[axis], found);
}

static bool parse_axis(vc_parser *parser, const vc_array *array, int axis, int64_t offset) {
  vc_scanner *in = &parser->in;
  if (axis == array->rank)
    return parse_element(parser, vc_array_offset(array, offset), array->dtype);
  if (!vc_scan_take(in, "["))
    return wrong_length(parser, in->at, array, axis, "this is no list");
  int64_t count = 0;
  for (; !vc_scan_take(in, "]"); count++) {
    if (count == array->shape[axis])
      return *in->at ? wrong_length(parser, in->at, array, axis, "the list goes on")
                     : vc_scan_require(in, "]");
    if (!parse_axis(parser, array, axis + 1, offset + count * array->strides[axis]) ||
        !vc_scan_separator(&parser->in, ']'))
      return false;
  }
  return count == array->shape[axis] ||
         wrong_length(parser, in->at - 1, array, axis, "the list ends early");
}

/* It is stored once, so that a short text cannot ask for much memory. */
static vc_tensor *parse_repeated_element(vc_parser *parser, const vc_array *type) {
  vc_tensor *tensor = vc_empty(parser->c, type->dtype, VC_NO_INTS);
  if (vc_failed(parser->c) || !parse_element(parser, tensor->array.data, type->dtype))
    return NULL;
  for (int axis = 0; axis < type->rank; axis++)
    vc_array_insert_axis(&tensor->array, axis, type->shape[axis], 0);
  return tensor;
}

vc_tensor *vc_parse_constant(vc_parser *parser, const vc_array *type) {
  const char *start = vc_next_token(parser);
  if (*start != '[')
    return parse_repeated_element(parser, type);
  int64_t count = vc_array_count(type);
  if (count > parser->source.end - start) {
    vc_scan_fail(&parser->in, start, "%s has %" PRId64 " elements, but the list has fewer",
                 vc_spell_type(type).text, count);
    return NULL;
  }
  vc_tensor *tensor = vc_empty(parser->c, type->dtype, vc_array_shape(type));
  if (!vc_succeeded_at(parser, start))
    return NULL;
  vc_scanner ahead = parser->in;
  if (count == 0 && vc_scan_take(&ahead, "[") && vc_scan_take(&ahead, "]")) {
    parser->in = ahead;
    return tensor;
  }
  return parse_axis(parser, &tensor->array, 0, 0) ? tensor : NULL;
}
