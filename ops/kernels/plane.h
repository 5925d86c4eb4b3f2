/* What the pointwise and copying loops work on: rows and columns of strided memory. */
#ifndef VC_OPS_KERNELS_PLANE_H
#define VC_OPS_KERNELS_PLANE_H

#include <stdint.h>

/* Steps are in bytes. */
typedef struct {
  char *data;
  int64_t column_step;
  int64_t row_step;
} vc_plane;

static inline char *vc_plane_at(vc_plane plane, int64_t column, int64_t row) {
  return plane.data + column * plane.column_step + row * plane.row_step;
}

#endif
