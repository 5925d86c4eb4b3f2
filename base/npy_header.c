#include "base/npy_header.h"

#include <inttypes.h>

#include "base/array.h"
#include "base/common.h"
#include "base/scanner.h"

enum {
  NATIVE_ORDER = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? '>' : '<',
  SWAPPED_ORDER = NATIVE_ORDER == '<' ? '>' : '<',
};

static const char *const type_codes[VC_DTYPE_COUNT] = {
    [VC_BOOL] = "b1", [VC_I8] = "i1",  [VC_I16] = "i2", [VC_I32] = "i4",   [VC_I64] = "i8",
    [VC_U8] = "u1",   [VC_U16] = "u2", [VC_U32] = "u4", [VC_U64] = "u8",   [VC_F16] = "f2",
    [VC_F32] = "f4",  [VC_F64] = "f8", [VC_C64] = "c8", [VC_C128] = "c16",
};

/* No text that we can use has an escape, or anything but printable ASCII. */
static bool read_quoted(vc_scanner *in, vc_substring *text) {
  char quote = vc_scan_peek(in);
  if (quote != '\'' && quote != '"')
    return vc_scan_expected(in, "quoted text");
  text->start = ++in->at;
  while (*in->at != quote && *in->at >= ' ' && *in->at <= '~')
    in->at++;
  text->length = (int)(in->at - text->start);
  return vc_scan_require(in, (const char[]){quote, '\0'});
}

static bool read_dtype(vc_scanner *in, vc_npy_header *header) {
  if (vc_scan_peek(in) == '[')
    return vc_scan_fail(in, in->at, "structured dtypes are not supported");
  vc_substring text = {"", 0};
  if (!read_quoted(in, &text))
    return false;
  vc_substring code = text;
  if (text.length > 0 && strchr("<>|=", text.start[0]))
    code = (vc_substring){text.start + 1, text.length - 1};
  header->swapped = text.start[0] == SWAPPED_ORDER;
  for (int dtype = 0; dtype < VC_DTYPE_COUNT; dtype++)
    if (type_codes[dtype] && vc_substring_is(code, type_codes[dtype])) {
      header->dtype = (vc_dtype)dtype;
      return true;
    }
  return vc_scan_fail(in, text.start,
                      "the dtype '%.*s' is not supported; only bools, integers, and real or "
                      "complex floats of up to 64 bits a part are",
                      text.length, text.start);
}

static bool read_order(vc_scanner *in, vc_npy_header *header) {
  header->fortran_order = vc_scan_take(in, "True");
  return header->fortran_order || vc_scan_take(in, "False") ||
         vc_scan_expected(in, "True or False");
}

/* Python allows a comma after the last item too. */
static bool end_item(vc_scanner *in, const char *closer) {
  return vc_scan_take(in, ",") || vc_scan_peek(in) == closer[0] || vc_scan_require(in, closer);
}

static bool read_shape(vc_scanner *in, vc_npy_header *header) {
  if (!vc_scan_require(in, "("))
    return false;
  for (header->rank = 0; !vc_scan_take(in, ")"); header->rank++) {
    if (header->rank == VC_MAX_RANK)
      return vc_scan_fail(in, in->at, "the shape has more than %d axes", VC_MAX_RANK);
    if (!vc_scan_integer(in, &header->shape[header->rank]))
      return false;
    vc_scan_take(in, "L"); /* Python 2's long */
    if (!end_item(in, ")"))
      return false;
  }
  vc_ints shape = {header->shape, header->rank};
  const char *problem = vc_shape_problem(shape);
  return !problem ||
         vc_scan_fail(in, in->at, "the shape %s %s", vc_spell_ints(shape).text, problem);
}

static const struct {
  const char *key;
  bool (*read)(vc_scanner *in, vc_npy_header *header);
} fields[] = {{"descr", read_dtype}, {"fortran_order", read_order}, {"shape", read_shape}};

static bool read_field(vc_scanner *in, vc_npy_header *header, bool *seen) {
  vc_substring key = {"", 0};
  if (!read_quoted(in, &key) || !vc_scan_require(in, ":"))
    return false;
  for (int i = 0; i < VC_LENGTH(fields); i++)
    if (vc_substring_is(key, fields[i].key)) {
      seen[i] = true;
      return fields[i].read(in, header);
    }
  return vc_scan_fail(in, key.start, "unknown key '%.*s'", key.length, key.start);
}

bool vc_npy_parse_header(const char *text, vc_npy_header *header, vc_error *error) {
  vc_scanner in = {.at = text, .error = error};
  bool seen[VC_LENGTH(fields)] = {false};
  if (!vc_scan_require(&in, "{"))
    return false;
  while (!vc_scan_take(&in, "}"))
    if (!read_field(&in, header, seen) || !end_item(&in, "}"))
      return false;
  for (int i = 0; i < VC_LENGTH(fields); i++)
    if (!seen[i])
      return vc_scan_fail(&in, in.at, "the key '%s' is missing", fields[i].key);
  return vc_scan_peek(&in) == '\0' || vc_scan_expected(&in, "the end");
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
