/* What a kernel that works along one axis is given: some lines, evenly spaced in memory.
 *
 * Its vectors run either along one line or across a tile of lines, with an element of each. The
 * choice may depend on the length and the strides but never on the count, which varies with the
 * number of threads. */
#ifndef VC_OPS_KERNELS_LINES_H
#define VC_OPS_KERNELS_LINES_H

#include <vmapcheck/array.h>

#include "base/dtype.h"
#include "ops/isa.h"

/* Element i of line j lies i * along + j * across elements from `data`. */
typedef struct {
  void *data;
  int64_t along;
  int64_t across;
} vc_strided;

typedef struct {
  int64_t count;
  int64_t length; /* at least 1 */
  vc_strided in;
  vc_strided out;     /* of the same dtype, unless the kernel says otherwise */
  vc_strided indices; /* i64; its data is NULL for an op without them */
  /* Each has room for a tile or, past VC_LONGEST_TILE, for two lines of 8-byte elements. */
  void *buffers[2];
  const void *settings;
} vc_lines;

enum {
  VC_LONGEST_TILE = 8192, /* such a tile takes 512 KiB, and so stays in a level-2 cache */
  VC_TILE_MULTIPLE = 16,  /* the room for a tile is rounded up to this many vectors */

};

typedef void vc_lines_fn(const vc_lines *lines);

/* A smaller integer that has no kernel is given to that of i64, some lines at a time. */
typedef struct {
  vc_lines_fn *for_dtype[VC_RUNTIME_DTYPE_COUNT];
} vc_line_kernels;

#define VC_FOR_FLOATS(name)                                                                        \
  {                                                                                                \
    { [VC_F32] = name##_f32, [VC_F64] = name##_f64 }                                               \
  }
#define VC_FOR_WIDE_DTYPES(name)                                                                   \
  {                                                                                                \
    { [VC_I64] = name##_i64, [VC_F32] = name##_f32, [VC_F64] = name##_f64 }                        \
  }

/* The associative ways to combine two elements. */
typedef enum { VC_FOLD_SUM, VC_FOLD_PRODUCT, VC_FOLD_MAX, VC_FOLD_MIN, VC_FOLD_COUNT } vc_fold;

#endif
