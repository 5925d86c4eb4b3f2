/* Kernels that sort each line. They take two buffers, and a vc_sort_settings. */
#ifndef VC_OPS_KERNELS_SORT_H
#define VC_OPS_KERNELS_SORT_H

#include "ops/isa.h"
#include "ops/kernels/lines.h"

typedef struct {
  bool descending;
  int64_t kept; /* the length of the result's lines: at least 1, and without indices the whole */
} vc_sort_settings;

VC_DECLARE_KERNELS(vc_line_kernels, vc_sorts);

#endif
