/* Visiting every line along one axis of an array, for the ops that reduce, scan, sort or rescale.
 */
#ifndef VC_OPS_LINES_H
#define VC_OPS_LINES_H

#include <vmapcheck/op.h>

#include "ops/kernels/lines.h"

/* Strided lines up to this long are staged side by side. */
enum { VC_SHORT_STRIDED_LINE = 32 };

/* The usual `short_length`. A kernel's own tiles take longer lines as fast. */
enum { VC_SHORT_LINE = 8 };

typedef struct {
  const vc_line_kernels *kernels;
  const void *settings;
  const vc_array *in; /* at rank 0 it is one line of one element */
  int axis;
  /* These differ from `in` in shape at most along the axis. Integers may differ in width. */
  const vc_array *out;
  const vc_array *indices; /* optional */
  /* If not 0, lines are cut into pieces this long, each of which gives one element of `out`. */
  int64_t piece_length;
  /* Lines of adjacent elements up to this long are laid side by side for the kernels. */
  int64_t short_length;
  bool wants_adjacent; /* it pays to part long lines of which a few are interleaved */
  int buffer_count;    /* how many of vc_lines.buffers the kernels use */
  /* In elements of `in`: each op names what takes one thread about 10 microseconds. */
  int64_t parallel_threshold;
} vc_line_job;

void vc_run_lines(vc_ctx *c, const vc_line_job *job);

/* Bit i stands for axis i. */
typedef unsigned vc_axis_set;

static inline bool vc_has_axis(vc_axis_set axes, int axis) { return (axes >> axis & 1U) != 0; }

/* The product of the extents of those axes. */
int64_t vc_count_along(vc_ints shape, vc_axis_set axes);

/* For reference kernels: element i of line j is at row-major position j * length + i. */
typedef struct {
  vc_array array;
  int64_t count; /* 0 if the array is empty */
  int64_t length;
} vc_plain_lines;

vc_plain_lines vc_lines_over(const vc_array *array, vc_axis_set axes);

/* The axis that the second argument names in the first. */
static inline int vc_line_axis(const vc_call *call) {
  return vc_axis_arg(call, 1, vc_rank(vc_tensor_arg(call, 0)));
}

/* The lines of a tensor along that axis. */
static inline vc_plain_lines vc_lines_of(vc_ctx *c, const vc_call *call, vc_tensor *tensor) {
  return vc_lines_over(vc_array_of(c, tensor), 1U << vc_line_axis(call));
}

#endif
