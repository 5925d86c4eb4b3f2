/* Views with every kind of strides. */
#ifndef VC_TESTS_OPS_LAYOUTS_H
#define VC_TESTS_OPS_LAYOUTS_H

#include "base/array.h"
#include "support/testing.h"

typedef enum {
  ROW_MAJOR,
  COLUMN_MAJOR,
  LAST_TWO_SWAPPED,
  PADDED,
  STEPPED,
  REVERSED,
  ONE_ROW,
  ONE_COLUMN,
  SLIDING,
  LAYOUT_COUNT
} layout;

/* Strides for a row-major `array` of rank 2 or more, which reach less than twice as far. */
static inline void lay_out(vc_array *array, layout kind) {
  int last = array->rank - 1;
  for (int axis = 0; axis <= last; axis++) {
    int64_t *stride = &array->strides[axis];
    if (kind == COLUMN_MAJOR)
      *stride = axis == 0 ? 1 : stride[-1] * array->shape[axis - 1];
    else if (kind == LAST_TWO_SWAPPED && axis >= last - 1)
      *stride = axis == last ? array->shape[last - 1] : 1;
    else if (kind == STEPPED || (kind == PADDED && axis < last))
      *stride *= 2;
    else if (kind == REVERSED)
      *stride = -*stride;
    else if ((kind == ONE_ROW && axis == last - 1) || (kind == ONE_COLUMN && axis == last))
      *stride = 0;
    else if (kind == SLIDING)
      *stride = 1;
  }
}

static inline vc_tensor *view_in_layout(vc_ctx *c, vc_tensor *buffer, vc_ints shape, layout kind) {
  vc_array array;
  int64_t count = vc_array_init(&array, vc_array_of(c, buffer)->data, vc_dtype_of(buffer), shape);
  lay_out(&array, kind);
  array.data = vc_array_offset(&array, kind == REVERSED ? count - 1 : 0);
  return vc_view_of(c, buffer, &array);
}

static inline vc_tensor *random_buffer(vc_ctx *c, vc_dtype dtype, vc_ints shape) {
  return random_tensor(c, dtype, vc_ints_insert(c, shape, 0, 2), 7 + (uint64_t)dtype);
}

#endif
