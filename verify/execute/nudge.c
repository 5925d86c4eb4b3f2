#include "verify/execute/nudge.h"

#include <math.h>
#include <string.h>

vc_lanes vc_moved(vc_workspace *space, const vc_lanes *lanes, double relative, double absolute,
                  uint64_t key) {
  vc_lanes copy = *lanes;
  copy.first.data = vc_take(space, lanes->count, lanes->lane_bytes);
  vc_dtype dtype = vc_part_dtype(lanes);
  size_t size = vc_dtype_size(dtype);
  const char *from = lanes->first.data;
  char *to = copy.first.data;
  for (int64_t i = 0, count = lanes->count * vc_part_count(lanes); i < count; i++) {
    double x = vc_load_real(from + i * size, dtype);
    double r = vc_tilt(key, i, x);
    vc_store_real(to + i * size, dtype, x + r * (x == 0 ? absolute : relative * x));
    if (!isfinite(vc_load_real(to + i * size, dtype)))
      memcpy(to + i * size, from + i * size, size);
  }
  return copy;
}

void vc_restore_symmetry(const vc_lanes *lanes) {
  int rank = lanes->first.rank;
  if (rank < 2 || lanes->first.shape[rank - 1] != lanes->first.shape[rank - 2])
    return;
  int64_t n = lanes->first.shape[rank - 1];
  for (int64_t start = 0; start < lanes->count * lanes->elements; start += n * n)
    for (int64_t i = 0; i < n; i++)
      for (int64_t j = 0; j < i; j++)
        memcpy(vc_array_offset(&lanes->first, start + i * n + j),
               vc_array_offset(&lanes->first, start + j * n + i),
               vc_dtype_size(lanes->first.dtype));
}

void vc_move_outwards(const vc_lanes *moved, const vc_lanes *origin) {
  for (int64_t i = 0, count = moved->count * vc_part_count(moved); i < count; i++) {
    double from = vc_part_value(origin, 0, i), to = vc_part_value(moved, 0, i);
    if (fabs(to) < fabs(from))
      vc_store_real(vc_part_at(moved, 0, i), vc_part_dtype(moved), 2 * from - to);
  }
}

vc_dtype vc_wider_than(vc_dtype dtype) {
  if (dtype == VC_F16 || dtype == VC_BF16)
    return VC_F32;
  return dtype == VC_F32 ? VC_F64 : dtype == VC_C64 ? VC_C128 : dtype;
}

vc_lanes vc_converted(vc_workspace *space, const vc_lanes *lanes, vc_dtype dtype) {
  vc_lanes copy;
  vc_lanes_init(space, &copy, dtype, vc_array_shape(&lanes->first), lanes->count);
  for (int64_t lane = 0; lane < lanes->count; lane++) {
    vc_array from = vc_lane_array(lanes, lane);
    vc_array to = vc_lane_array(&copy, lane);
    vc_array_copy(&to, &from);
  }
  return copy;
}
