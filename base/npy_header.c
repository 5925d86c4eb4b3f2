#include "base/npy_header.h"

#include <inttypes.h>

#include "base/array.h"
#include "base/common.h"
#include "base/literal.h"

enum {
  NATIVE_ORDER = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? '>' : '<',
  SWAPPED_ORDER = NATIVE_ORDER == '<' ? '>' : '<',
};

static const char *const type_codes[VC_DTYPE_COUNT] = {
    [VC_BOOL] = "b1", [VC_I8] = "i1",  [VC_I16] = "i2", [VC_I32] = "i4",   [VC_I64] = "i8",
    [VC_U8] = "u1",   [VC_U16] = "u2", [VC_U32] = "u4", [VC_U64] = "u8",   [VC_F16] = "f2",
    [VC_F32] = "f4",  [VC_F64] = "f8", [VC_C64] = "c8", [VC_C128] = "c16",
};

static bool expected(vc_scanner *in, const vc_literal *found, const char *wanted) {
  in->at = found->spelling.start;
  return vc_scan_expected(in, wanted);
}

/* Reads a literal that must begin with one of `firsts`. */
static bool read_literal(vc_scanner *in, vc_arena *arena, const char *firsts, const char *wanted,
                         vc_literal *literal) {
  if (vc_scan_peek(in) && strchr(firsts, *in->at))
    return vc_scan_literal(in, arena, literal);
  vc_scan_expected(in, wanted);
  return false;
}

static bool read_dtype(vc_scanner *in, vc_arena *arena, vc_npy_header *header) {
  if (vc_scan_peek(in) == '[')
    return vc_scan_fail(in, in->at, "structured dtypes are not supported");
  vc_literal value;
  if (!read_literal(in, arena, "'\"", "quoted text", &value))
    return false;
  const char *text = value.text.start;
  const char *code = text + (*text && strchr("<>|=", *text));
  header->swapped = *text == SWAPPED_ORDER;
  for (int dtype = 0; dtype < VC_DTYPE_COUNT; dtype++)
    if (type_codes[dtype] && strcmp(code, type_codes[dtype]) == 0) {
      header->dtype = (vc_dtype)dtype;
      return true;
    }
  return vc_scan_fail(in, in->at,
                      "the dtype '%.80s' is not supported; only bools, integers, and real or "
                      "complex floats of up to 64 bits a part are",
                      text);
}

static bool read_order(vc_scanner *in, vc_arena *arena, vc_npy_header *header) {
  vc_literal value;
  if (!read_literal(in, arena, "TF", "True or False", &value))
    return false;
  header->fortran_order = value.kind == VC_LITERAL_BOOL && value.integer;
  return value.kind == VC_LITERAL_BOOL || expected(in, &value, "True or False");
}

static bool read_shape(vc_scanner *in, vc_arena *arena, vc_npy_header *header) {
  vc_literal value;
  if (!read_literal(in, arena, "(", "'('", &value))
    return false;
  if (value.count > VC_MAX_RANK)
    return vc_scan_fail(in, in->at, "the shape has more than %d axes", VC_MAX_RANK);
  header->rank = 0;
  for (const vc_literal *item = value.items; item; item = item->next) {
    if (item->kind != VC_LITERAL_INT || item->key)
      return expected(in, item, "an integer");
    header->shape[header->rank++] = item->integer;
  }
  vc_ints shape = {header->shape, header->rank};
  const char *problem = vc_shape_problem(shape);
  return !problem ||
         vc_scan_fail(in, in->at, "the shape %s %s", vc_spell_ints(shape).text, problem);
}

static const struct {
  const char *key;
  bool (*read)(vc_scanner *in, vc_arena *arena, vc_npy_header *header);
} fields[] = {{"descr", read_dtype}, {"fortran_order", read_order}, {"shape", read_shape}};

static bool read_field(vc_scanner *in, vc_arena *arena, vc_npy_header *header, bool *seen) {
  vc_literal key;
  if (!read_literal(in, arena, "'\"", "quoted text", &key) || !vc_scan_require(in, ":"))
    return false;
  for (int i = 0; i < VC_LENGTH(fields); i++)
    if (vc_substring_is(key.text, fields[i].key)) {
      seen[i] = true;
      return fields[i].read(in, arena, header);
    }
  return vc_scan_fail(in, in->at, "unknown key '%.80s'", key.text.start);
}

bool vc_npy_parse_header(const char *text, vc_npy_header *header, vc_error *error) {
  vc_scanner in = {.at = text, .error = error, .is_python = true};
  vc_arena arena = {0};
  bool seen[VC_LENGTH(fields)] = {false};
  bool was_read = vc_scan_require(&in, "{");
  while (was_read && !vc_scan_take(&in, "}"))
    was_read = read_field(&in, &arena, header, seen) && vc_scan_separator(&in, '}');
  vc_arena_free(&arena);
  for (int i = 0; was_read && i < VC_LENGTH(fields); i++)
    was_read = seen[i] || vc_scan_fail(&in, in.at, "the key '%s' is missing", fields[i].key);
  return was_read && (vc_scan_peek(&in) == '\0' || vc_scan_expected(&in, "the end"));
}

bool vc_npy_put_header(vc_writer *writer, vc_dtype dtype, vc_ints shape) {
  if (!type_codes[dtype])
    return false;
  vc_put(writer, "{'descr': '%c%s', 'fortran_order': False, 'shape': (",
         vc_dtype_size(dtype) == 1 ? '|' : NATIVE_ORDER, type_codes[dtype]);
  for (int axis = 0; axis < shape.count; axis++)
    vc_put(writer, "%s%" PRId64, axis ? ", " : "", shape.items[axis]);
  vc_put(writer, "%s), }", shape.count == 1 ? "," : "");
  return true;
}
