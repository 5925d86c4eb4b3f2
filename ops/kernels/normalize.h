/* Kernels that rescale each line by its own statistics. They take one buffer. */
#ifndef VC_OPS_KERNELS_NORMALIZE_H
#define VC_OPS_KERNELS_NORMALIZE_H

#include "ops/isa.h"
#include "ops/kernels/lines.h"

typedef struct {
  /* Each is NULL, or contiguous and as long as a line. */
  const void *weight;
  const void *bias;
  double eps;
} vc_layer_norm_settings;

typedef struct {
  vc_line_kernels softmax;
  vc_line_kernels log_softmax;
  vc_line_kernels layer_norm;
  /* These give only the statistic, of lines up to VC_LONGEST_TILE long. */
  vc_line_kernels variance; /* its setting is a double to divide the sum of squares by */
  vc_line_kernels logsumexp;
} vc_normalize_kernels;

VC_DECLARE_KERNELS(vc_normalize_kernels, vc_normalizers);

#endif
