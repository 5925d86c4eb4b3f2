#include "verify/execute/nudge.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "base/common.h"

enum { BLOCK = 16, MANY = 1 << 15 };

/* A network's weights are moved a hundred times over for one case. This does it in 32 bits, with a
 * hash of its own, so that each block becomes vector code. The last may overlap another. */
static void move_many(float *restrict to, const float *restrict from, int64_t count, float relative,
                      float absolute, uint64_t key) {
  uint32_t by_value = -(uint32_t)(key & 1), seed = (uint32_t)vc_hash_word(key, 0);
  for (int64_t next = 0; next < count; next += BLOCK) {
    int64_t start = vc_smaller(next, count - BLOCK);
    for (int i = 0; i < BLOCK; i++) {
      union {
        float value;
        uint32_t bits;
      } x = {from[start + i]}, step = {absolute}, moved;
      uint32_t hash = ((x.bits & by_value) | (((uint32_t)start + (uint32_t)i) & ~by_value)) ^ seed;
      hash = (hash ^ hash >> 16) * 0x9E3779B1U;
      hash = (hash ^ hash >> 15) * 0x85EBCA77U;
      step.bits &= -(uint32_t)(x.value == 0);
      moved.value = x.value + (float)(int32_t)hash * 0x1p-31F * (step.value + relative * x.value);
      uint32_t is_finite = -(uint32_t)(fabsf(moved.value) <= FLT_MAX);
      moved.bits = (moved.bits & is_finite) | (x.bits & ~is_finite);
      to[start + i] = moved.value;
    }
  }
}

vc_lanes vc_moved(vc_workspace *space, const vc_lanes *lanes, double relative, double absolute,
                  uint64_t key) {
  vc_lanes copy = *lanes;
  copy.first.data = vc_take(space, lanes->count, lanes->lane_bytes);
  vc_parts to = vc_parts_of(&copy), from = vc_parts_of(lanes);
  if (from.dtype == VC_F32 && from.count >= MANY) {
    move_many(copy.first.data, lanes->first.data, from.count, (float)relative, (float)absolute,
              key);
    return copy;
  }
  for (int64_t i = 0; i < from.count; i++) {
    double x = vc_load_part(from, i);
    vc_store_part(to, i, x + vc_tilt(key, i, x) * (x == 0 ? absolute : relative * x));
    /* A zero that stays keeps its sign. */
    if (!isfinite(vc_load_part(to, i)) || (x == 0 && absolute == 0))
      memcpy(to.data + i * to.size, from.data + i * to.size, (size_t)to.size);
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
  vc_parts to = vc_parts_of(&copy), from = vc_parts_of(lanes);
  for (int64_t i = 0; i < from.count; i++)
    vc_store_part(to, i, vc_load_part(from, i));
  return copy;
}
