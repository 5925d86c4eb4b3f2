/* What a run of the suite op_has_batch_rule says of a subject. */
#ifndef VC_VERIFY_COVERAGE_H
#define VC_VERIFY_COVERAGE_H

#include "verify/summary.h"

typedef enum {
  VC_STATUS_RULE,
  VC_STATUS_COMPOSITE, /* made only of ops that have rules */
  VC_STATUS_FALLBACK,
  VC_STATUS_UNBATCHABLE,
  VC_STATUS_COUNT,
} vc_status;

typedef struct {
  const char *name;
  vc_status status;
  bool partial; /* a rule covers some of its cases */
  char note[512];
} vc_coverage;

const char *vc_status_name(vc_status status);

/* A subject has a rule, or is composite, only if it has been seen to run without the fallback. */
vc_coverage vc_coverage_of(const vc_summary *summary);

#endif
