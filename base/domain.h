/* The values that an input may hold. docs/samples.md describes each. */
#ifndef VC_BASE_DOMAIN_H
#define VC_BASE_DOMAIN_H

#include <stdint.h>

enum {
  VC_DOMAIN_POSITIVE = 1 << 0,
  VC_DOMAIN_NONZERO = 1 << 1,
  VC_DOMAIN_RANGE = 1 << 2,
  VC_DOMAIN_INDEX = 1 << 3,
  VC_DOMAIN_DISTINCT = 1 << 4,
  VC_DOMAIN_SORTED = 1 << 5,
  VC_DOMAIN_SYMMETRIC = 1 << 6,
  VC_DOMAIN_LOWER = 1 << 7,
  VC_DOMAIN_UPPER = 1 << 8,
  VC_DOMAIN_POSITIVE_DEFINITE = 1 << 9,
  VC_DOMAIN_INVERTIBLE = 1 << 10,
  VC_DOMAIN_DRAWN = 1 << 11, /* by the subject's own `draw` */
  /* The other words are a guess. Values are drawn by them, but poisoned and judged as if free. */
  VC_DOMAIN_TENTATIVE = 1 << 12,
  VC_DOMAIN_REFINED = 1 << 13, /* by the subject's own `refine` */
  /* That gives them a form which any poison breaks, such as a unit norm. */
  VC_DOMAIN_FORMED = 1 << 14,
  VC_DOMAIN_WHOLE = 1 << 15, /* that form is whole numbers, in a float */

  VC_DOMAINS_SYMMETRIC = VC_DOMAIN_SYMMETRIC | VC_DOMAIN_POSITIVE_DEFINITE,
  VC_DOMAINS_OF_MATRICES =
      VC_DOMAINS_SYMMETRIC | VC_DOMAIN_LOWER | VC_DOMAIN_UPPER | VC_DOMAIN_INVERTIBLE,
};

enum { VC_CLOSEST = 4 }; /* at which the values are the example's own */

typedef struct {
  unsigned words;
  double low, high; /* for VC_DOMAIN_RANGE */
  int64_t extent;   /* for VC_DOMAIN_INDEX */
  int closeness;    /* for VC_DOMAIN_REFINED: to the user's example, from 0 to VC_CLOSEST */
} vc_domain;

#endif
