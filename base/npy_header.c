/* The Python dictionary that describes the array in a .npy file. */
#include "base/array.h"
#include "base/literal.h"
#include "base/npy.h"
#include "base/quoted.h"

enum {
  NATIVE_ORDER = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? '>' : '<',
  SWAPPED_ORDER = NATIVE_ORDER == '<' ? '>' : '<',
};

static const char *const type_codes[VC_DTYPE_COUNT] = {
    [VC_BOOL] = "b1", [VC_I8] = "i1",  [VC_I16] = "i2", [VC_I32] = "i4",   [VC_I64] = "i8",
    [VC_U8] = "u1",   [VC_U16] = "u2", [VC_U32] = "u4", [VC_U64] = "u8",   [VC_F16] = "f2",
    [VC_F32] = "f4",  [VC_F64] = "f8", [VC_C64] = "c8", [VC_C128] = "c16",
};

enum { DTYPE, ORDER, SHAPE, FIELD_COUNT };

static const struct {
  const char *key;
  const char *firsts; /* the characters that its value may begin with */
  const char *wanted;
} fields[FIELD_COUNT] = {{"descr", "'\"", "quoted text"},
                         {"fortran_order", "TF", "True or False"},
                         {"shape", "(", "'('"}};

static bool read_field(vc_scanner *in, vc_arena *arena, vc_literal *values) {
  vc_literal key;
  if (!vc_quoted_is_next(in))
    return vc_scan_expected(in, "quoted text");
  if (!vc_scan_literal(in, arena, &key) || !vc_scan_require(in, ":"))
    return false;
  if (vc_substring_is(key.text, fields[DTYPE].key) && vc_scan_peek(in) == '[')
    return vc_scan_fail(in, in->at, "structured dtypes are not supported");
  for (int i = 0; i < FIELD_COUNT; i++)
    if (vc_substring_is(key.text, fields[i].key))
      return vc_scan_peek(in) && strchr(fields[i].firsts, *in->at)
                 ? vc_scan_literal(in, arena, &values[i])
                 : vc_scan_expected(in, fields[i].wanted);
  return vc_scan_fail(in, in->at, "unknown key '%.80s'", key.text.start);
}

static bool read_dtype(vc_scanner *in, const char *text, vc_dtype *dtype) {
  const char *code = text + (*text && strchr("<>|=", *text));
  for (*dtype = VC_BOOL; *dtype <= VC_C128; ++*dtype)
    if (type_codes[*dtype] && strcmp(code, type_codes[*dtype]) == 0)
      return true;
  return vc_scan_fail(in, in->at,
                      "the dtype '%.80s' is not supported; only bools, integers, and real or "
                      "complex floats of up to 64 bits a part are",
                      text);
}

static bool read_shape(vc_scanner *in, const vc_literal *list, bool is_fortran, vc_array *array) {
  if (list->count > VC_MAX_RANK)
    return vc_scan_fail(in, in->at, "the shape has more than %d axes", VC_MAX_RANK);
  array->rank = list->count;
  if (!vc_store_integers(in, list, array->shape))
    return false;
  vc_ints shape = vc_array_shape(array);
  if (vc_shape_problem(shape))
    return vc_scan_fail(in, in->at, "the shape %s %s", vc_spell_ints(shape).text,
                        vc_shape_problem(shape));
  vc_array_init(array, NULL, array->dtype, shape);
  for (int axis = 0; is_fortran && axis < array->rank; axis++)
    array->strides[axis] = axis ? array->strides[axis - 1] * array->shape[axis - 1] : 1;
  return true;
}

static bool read_header(vc_scanner *in, vc_arena *arena, vc_array *array, bool *is_swapped) {
  vc_literal values[FIELD_COUNT] = {0};
  if (!vc_scan_require(in, "{"))
    return false;
  while (!vc_scan_take(in, "}"))
    if (!read_field(in, arena, values) || !vc_scan_separator(in, '}'))
      return false;
  if (vc_scan_peek(in))
    return vc_scan_expected(in, "the end");
  for (int i = 0; i < FIELD_COUNT; i++)
    if (!values[i].spelling.start)
      return vc_scan_fail(in, in->at, "the key '%s' is missing", fields[i].key);
  if (values[ORDER].kind != VC_LITERAL_BOOL) {
    in->at = values[ORDER].spelling.start;
    return vc_scan_expected(in, fields[ORDER].wanted);
  }
  *is_swapped = *values[DTYPE].text.start == SWAPPED_ORDER;
  return read_dtype(in, values[DTYPE].text.start, &array->dtype) &&
         read_shape(in, &values[SHAPE], values[ORDER].integer, array);
}

bool vc_npy_parse_header(const char *text, vc_array *array, bool *is_swapped, vc_error *error) {
  vc_arena arena = {0};
  bool was_read = read_header(&(vc_scanner){.at = text, .error = error, .is_python = true}, &arena,
                              array, is_swapped);
  vc_arena_free(&arena);
  return was_read;
}

vc_phrase vc_npy_spell_header(vc_dtype dtype, vc_ints shape) {
  vc_spelling list = vc_spell_ints(shape); /* whose brackets give way to a tuple's */
  return vc_spell("{'descr': '%c%s', 'fortran_order': False, 'shape': (%.*s%s), }",
                  vc_dtype_size(dtype) == 1 ? '|' : NATIVE_ORDER, type_codes[dtype],
                  (int)strlen(list.text) - 2, list.text + 1, shape.count == 1 ? "," : "");
}
