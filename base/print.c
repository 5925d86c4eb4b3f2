#include "base/print.h"

#include <inttypes.h>
#include <string.h>

#include "base/array.h"

/* The array's dtype is shown beside its elements, so a whole number needs no ".0". */
static void put_float(vc_writer *writer, const char *element, vc_dtype dtype, const char *sign) {
  char digits[32];
  vc_writer number = VC_WRITER(digits);
  vc_put_float(&number, vc_load_real(element, dtype), dtype);
  int length = (int)number.length - (strcmp(digits + number.length - 2, ".0") == 0 ? 2 : 0);
  vc_put(writer, "%s%.*s", digits[0] == '-' ? "" : sign, length, digits);
}

void vc_put_element(vc_writer *writer, const vc_array *array, int64_t position) {
  const vc_dtype_info *info = &vc_dtype_table[array->dtype];
  const char *element = vc_array_at(array, position);
  if (array->dtype == VC_U64) {
    vc_put(writer, "%" PRIu64, (uint64_t)vc_load_int(element, array->dtype));
  } else if (vc_dtype_is_discrete(array->dtype)) {
    vc_put(writer, "%" PRId64, vc_load_int(element, array->dtype));
  } else {
    put_float(writer, element, info->part, "");
    if (info->category == VC_CLASS_COMPLEX) {
      put_float(writer, element + info->size / 2, info->part, "+");
      vc_put(writer, "j");
    }
  }
}

/* Gives the position after the last element put. */
static int64_t put_axis(vc_writer *writer, const vc_array *array, int axis, int64_t position,
                        int64_t most) {
  if (axis == array->rank) {
    vc_put_element(writer, array, position);
    return position + 1;
  }
  vc_put(writer, "[");
  for (int64_t i = 0; i < array->shape[axis]; i++) {
    vc_put(writer, "%s%s", i ? ", " : "", position >= most ? "..." : "");
    if (position >= most)
      break;
    position = put_axis(writer, array, axis + 1, position, most);
  }
  vc_put(writer, "]");
  return position;
}

void vc_put_elements(vc_writer *writer, const vc_array *array, int64_t most) {
  if (vc_array_count(array) == 0)
    vc_put(writer, "[]");
  else
    put_axis(writer, array, 0, 0, most);
}
