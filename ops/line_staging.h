/* Lines that a kernel cannot take as they lie, or could take only slowly, pass through buffers:
 * small integers to be widened, short lines to be laid side by side, and interleaved ones to be
 * parted. */
#ifndef VC_OPS_LINE_STAGING_H
#define VC_OPS_LINE_STAGING_H

#include "ops/kernels/copy.h"
#include "ops/lines.h"

/* The operands of a job, as they are numbered in the walk over the starts of its lines. */
enum { VC_LINES_IN, VC_LINES_OUT, VC_LINES_INDICES, VC_LINE_OPERANDS };

typedef struct {
  const vc_line_job *job;
  vc_dtype dtype; /* in which the kernel gets them */
  bool is_side_by_side;
  /* Each line that it is given is the first of a group of so many, at these strides from each
   * other. */
  int64_t group;
  int64_t group_strides[VC_LINE_OPERANDS];
  int64_t groups_at_once;
  const vc_copy_kernels *copy;
  char *buffers;
  int64_t buffer_bytes;
} vc_line_staging;

/* Completes a staging of which `job` and the group are set, for `count` groups of lines. */
void vc_plan_line_staging(vc_ctx *c, vc_line_staging *staging, int64_t count, int64_t length,
                          int threads);

void vc_run_staged_lines(const vc_line_staging *s, const vc_lines *all, int thread);

#endif
