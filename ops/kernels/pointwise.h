/* The loops of the pointwise ops: one for each formula and dtype of numbers. */
#ifndef VC_OPS_KERNELS_POINTWISE_H
#define VC_OPS_KERNELS_POINTWISE_H

#include "base/dtype.h"
#include "ops/isa.h"
#include "ops/kernels/plane.h"

enum { VC_FORMULA_INPUTS = 3 };

#define VC_SQRT_HALF 0.70710678118654752440
/* The tanh form of gelu takes tanh(SCALE * (x + CUBIC * x^3)), where SCALE is sqrt(2 / pi). */
#define VC_GELU_SCALE 0.79788456080286535588
#define VC_GELU_CUBIC 0.044715

typedef enum {
  VC_NO_FORMULA,
#define WITH_INTEGERS 1
#define WITH_FLOATS 1
#define FORMULA(name, expression) VC_FORMULA_##name,
#include "ops/kernels/formulas.inc"
#undef FORMULA
#undef WITH_FLOATS
#undef WITH_INTEGERS
  VC_FORMULA_COUNT
} vc_formula;

/* The result and the inputs are all of `dtype`, so a comparison gives 0 or 1 in it. */
typedef struct {
  vc_formula formula;
  vc_dtype dtype;
  int input_count;
  bool has_bools; /* the operand that vc_bool_operand names is bool, and not of `dtype` */
} vc_loop;

/* The result of a comparison, the condition of `where`, or -1. */
static inline int vc_bool_operand(vc_formula formula) {
  switch (formula) {
#define COMPARISON(name, holds) case VC_FORMULA_##name:
#include "ops/kernels/comparisons.inc"
#undef COMPARISON
    return 0;
  default:
    return formula == VC_FORMULA_where ? 1 : -1;
  }
}

static inline vc_dtype vc_operand_dtype(const vc_loop *loop, int k) {
  return loop->has_bools && k == vc_bool_operand(loop->formula) ? VC_BOOL : loop->dtype;
}

typedef struct {
  /* Fills planes[0], whose columns are adjacent. An input's columns are adjacent too or, with a
   * step of 0, all one element. An input may be the result, but must not otherwise overlap it. */
  void (*run)(const vc_loop *loop, const vc_plane *planes, int64_t columns, int64_t rows);
} vc_pointwise_kernels;

VC_DECLARE_KERNELS(vc_pointwise_kernels, vc_pointwise);

#endif
