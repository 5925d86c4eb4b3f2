/* A dimension of the plan is one way to vary a call, such as its in-dims or its layouts. Users know
 * the dimensions as "axes", and docs/verify.md says which mistakes each exposes. */
#ifndef VC_VERIFY_CASE_DIMENSION_H
#define VC_VERIFY_CASE_DIMENSION_H

typedef enum {
#define VC_DIMENSION(constant, name, for_invalid_samples) VC_DIMENSION_##constant,
#include "verify/case/dimensions.inc"
#undef VC_DIMENSION
  VC_DIMENSION_COUNT,
} vc_dimension;

_Static_assert(VC_DIMENSION_COUNT < 32, "a set of dimensions is an unsigned");

#define VC_DIMENSION_BIT(dimension) (1U << (dimension))

static inline const char *vc_dimension_name(vc_dimension dimension) {
  static const char *const names[] = {
#define VC_DIMENSION(constant, name, for_invalid_samples) #name,
#include "verify/case/dimensions.inc"
#undef VC_DIMENSION
  };
  return names[dimension];
}

#endif
