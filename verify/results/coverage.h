/* What running with the fallback off says of a subject. */
#ifndef VC_VERIFY_RESULTS_COVERAGE_H
#define VC_VERIFY_RESULTS_COVERAGE_H

#include "verify/results/summary.h"

typedef enum {
  VC_STATUS_RULE,
  VC_STATUS_COMPOSITE, /* made only of ops that have rules */
  VC_STATUS_FALLBACK,
  VC_STATUS_UNBATCHABLE,
  VC_STATUS_COUNT,
} vc_status;

typedef enum {
  VC_DERIVATIVE_RULE,
  VC_DERIVATIVE_DECOMPOSITION,
  VC_DERIVATIVE_NONE,
  VC_DERIVATIVE_NOT_DIFFERENTIABLE,
  VC_DERIVATIVE_UNKNOWN,
  VC_DERIVATIVE_COUNT,
} vc_derivative_status;

/* The tasks that are run for each subject, in this order. */
enum { VC_COVER_OP, VC_COVER_VJP, VC_COVER_JVP, VC_COVER_COUNT };

typedef struct {
  vc_derivative_status status;
  const char *note; /* "" if there is no more to say */
  /* The ops at which vmap of each derivative stops for want of a batching rule. */
  const char *vjp_lacks, *jvp_lacks; /* or NULL */
} vc_derivative_coverage;

typedef struct {
  const char *name;
  vc_status status;
  bool partial; /* a rule covers some of its cases */
  char note[512];
  vc_derivative_coverage derivative;
} vc_coverage;

const char *vc_status_name(vc_status status);
const char *vc_derivative_status_name(vc_derivative_status status);

/* The task of that number, which still needs its subject. */
vc_task vc_coverage_task(int which);

/* A subject has a rule, or is composite, only if it has been seen to run without the fallback, and
 * a derivative only if that has been seen to run. The result points into the summaries. */
vc_coverage vc_coverage_of(const vc_summary summaries[VC_COVER_COUNT], bool has_jvp_rule);

/* The subject, or one of its derivatives, needs the fallback. */
static inline bool vc_has_gap(const vc_coverage *coverage) {
  return coverage->status == VC_STATUS_FALLBACK || coverage->derivative.vjp_lacks ||
         coverage->derivative.jvp_lacks;
}

#endif
