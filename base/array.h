/* The geometry of plain arrays. Axes are counted from 0, and the caller keeps them in range. */
#ifndef VC_BASE_ARRAY_H
#define VC_BASE_ARRAY_H

#include <vmapcheck/array.h>
#include <vmapcheck/value.h>

#include "base/dtype.h"

/* The most that a shape's nonzero extents may multiply to. No offset in bytes can then overflow. */
#define VC_MAX_ELEMENTS (INT64_C(1) << 56)

static inline vc_ints vc_array_shape(const vc_array *array) {
  return (vc_ints){array->shape, array->rank};
}

/* The element that lies `offset` elements from the first. */
static inline void *vc_array_offset(const vc_array *array, int64_t offset) {
  return (char *)array->data + offset * vc_dtype_table[array->dtype].size;
}

/* The element at a row-major position. */
void *vc_array_at(const vc_array *array, int64_t position);

/* The number of elements in a possible shape. */
static inline int64_t vc_shape_count(vc_ints shape) {
  int64_t count = 1;
  for (int axis = 0; axis < shape.count; axis++)
    count *= shape.items[axis];
  return count;
}

bool vc_ints_equal(vc_ints a, vc_ints b);

/* Why no array can have this shape, or NULL if one can. */
const char *vc_shape_problem(vc_ints shape);
/* Makes a row-major array of a possible shape, and returns the number of its elements. */
int64_t vc_array_init(vc_array *array, void *data, vc_dtype dtype, vc_ints shape);

void vc_array_insert_axis(vc_array *array, int axis, int64_t extent, int64_t stride);
void vc_array_remove_axis(vc_array *array, int axis);
void vc_array_move_axis(vc_array *array, int from, int to);

bool vc_array_is_row_major(const vc_array *array);
/* The bytes from the lowest element to just past the highest; none for an empty array. */
typedef struct {
  const char *begin;
  const char *end;
} vc_span;
vc_span vc_array_span(const vc_array *array);
bool vc_spans_overlap(vc_span a, vc_span b);
/* Whether two indices may name one element. Interleaved axes count as overlapping. */
bool vc_array_overlaps_itself(const vc_array *array);

bool vc_broadcasts_to(vc_ints from, vc_ints to);

/* Copies, broadcasting `source` and converting its dtype. The two must not overlap. */
void vc_array_copy(const vc_array *destination, const vc_array *source);

#endif
