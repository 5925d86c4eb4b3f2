/* Applying a formula to arrays of any strides and dtypes: the tuned path of every pointwise op. */
#ifndef VC_OPS_MAP_H
#define VC_OPS_MAP_H

#include "base/walk.h"
#include "ops/kernels/pointwise.h"

typedef union {
  int32_t i32;
  int64_t i64;
  float f32;
  double f64;
} vc_element;

/* Where a link of a chain finds an input, or puts its result. */
typedef struct {
  enum { VC_LINK_OPERAND, VC_LINK_BUFFER, VC_LINK_CONSTANT } kind;
  int index;
  vc_element constant;
} vc_link_end;

typedef struct {
  vc_loop loop;
  vc_link_end ends[1 + VC_FORMULA_INPUTS]; /* the result, then the inputs */
} vc_link;

typedef struct {
  vc_formula formula; /* VC_NO_FORMULA copies the one input */
  vc_dtype dtype;     /* that the formula computes in */
  bool costly;        /* an element takes several times as long as an addition */
  int count;
  const vc_array *operands[VC_WALK_OPERANDS]; /* the result, then inputs that broadcast to it */
  /* Optional: loops that take turns on each tile, of which `formula` is the last. */
  const vc_link *links;
  int link_count;
  int buffer_count; /* that they pass tiles in */
  /* With links: the result has a stride of 0 along its last axis, and is given the sums along that.
   * The axis has from 2 to VC_LONGEST_UNCUT_ROW elements, and the result is of `dtype`. */
  bool sums_rows;
} vc_mapping;

/* No input may share memory with the result. */
void vc_map(vc_ctx *c, const vc_mapping *mapping);
/* Any input may: the effect is as if all were read before the result was written. */
void vc_map_in_place(vc_ctx *c, const vc_mapping *mapping);

#endif
