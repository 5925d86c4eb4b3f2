/* A dimension of the plan is one way to vary a call, such as its in-dims or its layouts. Users know
 * the dimensions as "axes", and docs/verify.md says which mistakes each exposes. */
#ifndef VC_VERIFY_CASE_DIMENSION_H
#define VC_VERIFY_CASE_DIMENSION_H

#include <string.h>

typedef enum {
#define VC_DIMENSION(constant, name, for_invalid_samples) VC_DIMENSION_##constant,
#include "verify/case/dimensions.inc"
#undef VC_DIMENSION
  VC_DIMENSION_COUNT,
} vc_dimension;

_Static_assert(VC_DIMENSION_COUNT < 32, "a set of dimensions is an unsigned");

#define VC_DIMENSION_BIT(dimension) (1U << (dimension))
#define VC_EVERY_DIMENSION (~0U)

static inline const char *vc_dimension_name(vc_dimension dimension) {
  static const char *const names[] = {
#define VC_DIMENSION(constant, name, for_invalid_samples) #name,
#include "verify/case/dimensions.inc"
#undef VC_DIMENSION
  };
  return names[dimension];
}

/* The bit of the dimension with that name, or 0. */
static inline unsigned vc_dimension_named(const char *name) {
  for (vc_dimension dimension = 0; dimension < VC_DIMENSION_COUNT; dimension++)
    if (strcmp(name, vc_dimension_name(dimension)) == 0)
      return VC_DIMENSION_BIT(dimension);
  return 0;
}

#endif
