/* Applying a formula to arrays of any strides and dtypes: the tuned path of every pointwise op. */
#ifndef VC_OPS_MAP_H
#define VC_OPS_MAP_H

#include "ops/kernels/pointwise.h"

typedef struct {
  vc_formula formula; /* VC_NO_FORMULA copies the one input */
  vc_dtype dtype;     /* that the formula computes in */
  bool costly;        /* an element takes several times as long as an addition */
  int count;
  const vc_array
      *operands[1 + VC_FORMULA_INPUTS]; /* the result, then inputs that broadcast to it */
} vc_mapping;

/* No input may share memory with the result. */
void vc_map(vc_ctx *c, const vc_mapping *mapping);
/* Any input may: the effect is as if all were read before the result was written. */
void vc_map_in_place(vc_ctx *c, const vc_mapping *mapping);

#endif
