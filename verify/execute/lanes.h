/* Lanes of one shape, stored one after another. */
#ifndef VC_VERIFY_EXECUTE_LANES_H
#define VC_VERIFY_EXECUTE_LANES_H

#include "base/array.h"
#include "verify/case/workspace.h"

typedef struct {
  vc_array first; /* row-major */
  int64_t elements;
  size_t lane_bytes;
  int64_t count;
} vc_lanes;

/* Leaves them without memory. */
static inline void vc_lanes_describe(vc_lanes *lanes, vc_dtype dtype, vc_ints shape,
                                     int64_t count) {
  lanes->elements = vc_array_init(&lanes->first, NULL, dtype, shape);
  lanes->lane_bytes = (size_t)lanes->elements * (size_t)vc_dtype_table[dtype].size;
  lanes->count = count;
}

static inline void vc_lanes_init(vc_workspace *space, vc_lanes *lanes, vc_dtype dtype,
                                 vc_ints shape, int64_t count) {
  vc_lanes_describe(lanes, dtype, shape, count);
  lanes->first.data = vc_take(space, count, lanes->lane_bytes);
}

static inline char *vc_lane_data(const vc_lanes *lanes, int64_t lane) {
  return (char *)lanes->first.data + (size_t)lane * lanes->lane_bytes;
}

static inline vc_array vc_lane_array(const vc_lanes *lanes, int64_t lane) {
  vc_array array = lanes->first;
  array.data = vc_lane_data(lanes, lane);
  return array;
}

static inline vc_lanes vc_some_lanes(const vc_lanes *lanes, int64_t first, int64_t count) {
  vc_lanes some = *lanes;
  some.first.data = vc_lane_data(lanes, first);
  some.count = count;
  return some;
}

/* A lane as real numbers, of which a complex element has two. */
static inline int64_t vc_part_count(const vc_lanes *lanes) {
  return lanes->elements << (vc_dtype_table[lanes->first.dtype].category == VC_CLASS_COMPLEX);
}

static inline vc_dtype vc_part_dtype(const vc_lanes *lanes) {
  return vc_dtype_table[lanes->first.dtype].part;
}

static inline char *vc_part_at(const vc_lanes *lanes, int64_t lane, int64_t part) {
  return vc_lane_data(lanes, lane) + part * vc_dtype_table[vc_part_dtype(lanes)].size;
}

static inline double vc_part_value(const vc_lanes *lanes, int64_t lane, int64_t part) {
  return vc_load_real(vc_part_at(lanes, lane, part), vc_part_dtype(lanes));
}

/* The parts of all the lanes, for a long loop. Unlike the lanes, it is small enough to stay in
 * registers whatever the loop stores. */
typedef struct {
  char *data;
  vc_dtype dtype;
  int64_t size, count;
} vc_parts;

static inline vc_parts vc_parts_of(const vc_lanes *lanes) {
  vc_dtype dtype = vc_part_dtype(lanes);
  return (vc_parts){lanes->first.data, dtype, vc_dtype_table[dtype].size,
                    lanes->count * vc_part_count(lanes)};
}

static inline double vc_load_part(vc_parts parts, int64_t index) {
  if (parts.dtype == VC_F64)
    return ((const double *)parts.data)[index];
  return vc_load_real(parts.data + index * parts.size, parts.dtype);
}

static inline void vc_store_part(vc_parts parts, int64_t index, double value) {
  if (parts.dtype == VC_F64)
    ((double *)parts.data)[index] = value;
  else
    vc_store_real(parts.data + index * parts.size, parts.dtype, value);
}

#endif
