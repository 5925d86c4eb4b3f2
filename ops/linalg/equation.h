/* The equations of einsum. */
#ifndef VC_OPS_LINALG_EQUATION_H
#define VC_OPS_LINALG_EQUATION_H

#include <vmapcheck/vmapcheck.h>

/* A label is a number: first the axes of the ellipsis, aligned at its end, then A to Z and a to z.
 * That is the order of an implicit output. */
enum { VC_LABEL_COUNT = VC_MAX_RANK + 2 * 26 };

/* Bit i stands for label i. */
typedef uint64_t vc_label_set;
_Static_assert(VC_LABEL_COUNT <= 64, "a set has a bit for each label");

static inline vc_label_set vc_label_bit(int64_t label) { return UINT64_C(1) << label; }

vc_label_set vc_set_of_labels(vc_ints labels);

typedef struct {
  vc_ints *operands; /* for each, the label of each axis */
  vc_ints output;
  int64_t extents[VC_LABEL_COUNT]; /* after broadcasting */
} vc_equation;

/* Checks the text against the operands' shapes, and is true if the context has no error. The lists
 * are in scratch memory. */
bool vc_parse_equation(vc_ctx *c, const char *text, vc_tensors operands, vc_equation *equation);

#endif
