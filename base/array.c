#include "base/array.h"

#include <stdlib.h>
#include <string.h>

#include "base/walk.h"

int64_t vc_array_count(const vc_array *array) { return vc_shape_count(vc_array_shape(array)); }

void *vc_array_at(const vc_array *array, int64_t position) {
  /* This test costs far less than the divisions. */
  if (array->rank > 1 && vc_array_is_row_major(array))
    return vc_array_offset(array, position);
  int64_t offset = 0;
  for (int axis = array->rank - 1; axis > 0; axis--) {
    offset += position % array->shape[axis] * array->strides[axis];
    position /= array->shape[axis];
  }
  return vc_array_offset(array, array->rank ? offset + position * array->strides[0] : 0);
}

double vc_read(const vc_array *array, int64_t position) {
  return vc_load_real(vc_array_at(array, position), array->dtype);
}

int64_t vc_read_int(const vc_array *array, int64_t position) {
  return vc_load_int(vc_array_at(array, position), array->dtype);
}

void vc_write(const vc_array *array, int64_t position, double value) {
  vc_store_real(vc_array_at(array, position), array->dtype, value);
}

void vc_write_int(const vc_array *array, int64_t position, int64_t value) {
  vc_store_int(vc_array_at(array, position), array->dtype, value);
}

bool vc_ints_equal(vc_ints a, vc_ints b) {
  if (a.count != b.count)
    return false;
  for (int i = 0; i < a.count; i++)
    if (a.items[i] != b.items[i])
      return false;
  return true;
}

const char *vc_shape_problem(vc_ints shape) {
  if (shape.count < 0 || shape.count > VC_MAX_RANK)
    return "has more than 12 axes";
  int64_t count = 1;
  for (int axis = 0; axis < shape.count; axis++) {
    int64_t extent = shape.items[axis];
    if (extent < 0)
      return "has a negative extent";
    if (extent > 0 && (__builtin_mul_overflow(count, extent, &count) || count > VC_MAX_ELEMENTS))
      return "overflows the limit of 2^56 elements";
  }
  return NULL;
}

int64_t vc_array_init(vc_array *array, void *data, vc_dtype dtype, vc_ints shape) {
  array->data = data;
  array->dtype = dtype;
  array->rank = shape.count;
  int64_t count = 1;
  for (int axis = shape.count - 1; axis >= 0; axis--) {
    array->shape[axis] = shape.items[axis];
    array->strides[axis] = count;
    count *= shape.items[axis];
  }
  return count;
}

void vc_array_move_axis(vc_array *array, int from, int to) {
  int64_t extent = array->shape[from];
  int64_t stride = array->strides[from];
  for (int axis = from, step = from < to ? 1 : -1; axis != to; axis += step) {
    array->shape[axis] = array->shape[axis + step];
    array->strides[axis] = array->strides[axis + step];
  }
  array->shape[to] = extent;
  array->strides[to] = stride;
}

void vc_array_insert_axis(vc_array *array, int axis, int64_t extent, int64_t stride) {
  array->shape[array->rank] = extent;
  array->strides[array->rank] = stride;
  vc_array_move_axis(array, array->rank++, axis);
}

void vc_array_remove_axis(vc_array *array, int axis) {
  vc_array_move_axis(array, axis, --array->rank);
}

bool vc_array_is_row_major(const vc_array *array) {
  int64_t expected = 1;
  for (int axis = array->rank - 1; axis >= 0; axis--) {
    if (array->shape[axis] != 1 && array->strides[axis] != expected)
      return vc_array_count(array) == 0;
    expected *= array->shape[axis];
  }
  return true;
}

vc_span vc_array_span(const vc_array *array) {
  int64_t lowest = 0;
  int64_t highest = 0;
  for (int axis = 0; axis < array->rank; axis++) {
    if (array->shape[axis] == 0)
      return (vc_span){array->data, array->data};
    int64_t reach = (array->shape[axis] - 1) * array->strides[axis];
    *(reach < 0 ? &lowest : &highest) += reach;
  }
  return (vc_span){vc_array_offset(array, lowest), vc_array_offset(array, highest + 1)};
}

bool vc_spans_overlap(vc_span a, vc_span b) {
  return a.begin != a.end && b.begin != b.end && (uintptr_t)a.begin < (uintptr_t)b.end &&
         (uintptr_t)b.begin < (uintptr_t)a.end;
}

bool vc_array_overlaps_itself(const vc_array *array) {
  if (vc_array_count(array) == 0)
    return false;
  /* Each axis must step past all that the axes of smaller stride can reach. */
  for (int axis = 0; axis < array->rank; axis++) {
    int64_t stride = llabs(array->strides[axis]);
    int64_t reach = 0;
    for (int other = 0; other < array->rank; other++)
      if (other != axis && llabs(array->strides[other]) <= stride)
        reach += (array->shape[other] - 1) * llabs(array->strides[other]);
    if (array->shape[axis] > 1 && stride <= reach)
      return true;
  }
  return false;
}

/* Inlined for each size, so that memcpy becomes one move. */
static inline void move_elements(const vc_walk *walk, char *to, const char *from, size_t size) {
  int64_t count = walk->shape[0], to_step = walk->steps[0][0], from_step = walk->steps[0][1];
  int64_t rows = walk->rank > 1 ? walk->shape[1] : 1;
  bool is_packed = to_step == (int64_t)size && from_step == to_step && count > 8;
  for (int64_t row = 1;; row++, to += walk->steps[1][0], from += walk->steps[1][1]) {
    if (is_packed)
      memcpy(to, from, (size_t)count * size);
    else
      for (int64_t i = 0; i < count; i++)
        memcpy(to + i * to_step, from + i * from_step, size);
    if (row == rows)
      return;
  }
}

/* Most rows are a few elements long, so the two innermost axes are walked without a call. */
static void move_block(const vc_walk *walk, int axis, char *to, const char *from, size_t size) {
  if (axis > 1)
    for (int64_t i = 0; i < walk->shape[axis]; i++)
      move_block(walk, axis - 1, to + i * walk->steps[axis][0], from + i * walk->steps[axis][1],
                 size);
  else if (size == 4)
    move_elements(walk, to, from, 4);
  else if (size == 8)
    move_elements(walk, to, from, 8);
  else if (size == 1)
    move_elements(walk, to, from, 1);
  else
    move_elements(walk, to, from, size);
}

static void convert_row(char *const *data, const int64_t *steps, int64_t count, void *user) {
  vc_dtype to = ((const vc_dtype *)user)[0];
  vc_dtype from = ((const vc_dtype *)user)[1];
  const vc_dtype_info *wide = &vc_dtype_table[to];
  const vc_dtype_info *narrow = &vc_dtype_table[from];
  bool both_complex = wide->category == VC_CLASS_COMPLEX && narrow->category == VC_CLASS_COMPLEX;
  /* An int64_t would turn the upper half of u64 into negative reals. */
  bool by_integer = vc_dtype_is_discrete(from == VC_U64 ? to : from);
  for (int64_t i = 0; i < count; i++) {
    char *out = data[0] + i * steps[0];
    const char *in = data[1] + i * steps[1];
    if (by_integer)
      vc_store_int(out, to, vc_load_int(in, from));
    else
      vc_store_real(out, to, vc_load_real(in, from));
    if (both_complex)
      vc_store_real(out + wide->size / 2, wide->part,
                    vc_load_real(in + narrow->size / 2, narrow->part));
  }
}

/* The number of elements if both are row-major and of one shape and dtype, else 0. */
static int64_t count_if_both_packed(const vc_array *a, const vc_array *b) {
  if (a->dtype != b->dtype || a->rank != b->rank)
    return 0;
  int64_t count = 1;
  for (int axis = a->rank - 1; axis >= 0; count *= a->shape[axis--])
    if (a->shape[axis] != b->shape[axis] || a->strides[axis] != count || b->strides[axis] != count)
      return 0;
  return count;
}

void vc_array_copy(const vc_array *destination, const vc_array *source) {
  int64_t packed = count_if_both_packed(destination, source);
  if (packed > 0) {
    memcpy(destination->data, source->data, (size_t)packed * vc_dtype_size(source->dtype));
    return;
  }
  vc_walk walk;
  vc_walk_init(&walk, (const vc_array *[]){destination, source}, 2);
  vc_dtype dtypes[] = {destination->dtype, source->dtype};
  if (destination->dtype != source->dtype)
    vc_walk_rows(&walk, 0, walk.count, convert_row, dtypes);
  else if (walk.count > 0)
    move_block(&walk, walk.rank - 1, walk.data[0], walk.data[1], vc_dtype_size(source->dtype));
}

bool vc_broadcasts_to(vc_ints from, vc_ints to) {
  for (int back = 1; back <= from.count; back++)
    if (back > to.count || (from.items[from.count - back] != 1 &&
                            from.items[from.count - back] != to.items[to.count - back]))
      return false;
  return true;
}
