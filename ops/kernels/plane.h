/* What the pointwise and copying loops work on: rows and columns of strided memory. */
#ifndef VC_OPS_KERNELS_PLANE_H
#define VC_OPS_KERNELS_PLANE_H

#include <stdbool.h>
#include <stdint.h>

/* Steps are in bytes. */
typedef struct {
  char *data;
  int64_t column_step;
  int64_t row_step;
} vc_plane;

/* There is a plane for each operand. */
typedef void vc_planes_fn(const vc_plane *planes, int64_t columns, int64_t rows, void *user);

static inline vc_plane vc_plane_transposed(vc_plane plane) {
  return (vc_plane){plane.data, plane.row_step, plane.column_step};
}

enum { VC_SHORT_LOOP = 16 };

/* For a scalar loop: whether the rows are so short that it is better run down the columns. */
static inline bool vc_prefers_columns(int64_t columns, int64_t rows) {
  return columns < VC_SHORT_LOOP && columns < rows;
}

static inline char *vc_plane_at(vc_plane plane, int64_t column, int64_t row) {
  return plane.data + column * plane.column_step + row * plane.row_step;
}

#endif
