/* The plan: from a sample to its cases. It runs none of them. All that it learns of the subject, it
 * learns by asking how the plain call takes a variation of the sample. The seed changes the values
 * and never the plan, so every worker and every shard makes the same one.
 *
 * Each file in dimensions/ emits the cases of one dimension. The positions of the batch axes are
 * tried in every combination. Each other dimension is crossed with every set of batched inputs, and
 * with a spread of positions. */
#ifndef VC_VERIFY_PLAN_PLAN_H
#define VC_VERIFY_PLAN_PLAN_H

#include "verify/plan/request.h"

typedef struct vc_plan {
  vc_plan_request request;
  bool is_large;           /* so it has only the cases that its budget pays for */
  bool has_budget;         /* of cases, whatever their size */
  vc_planned_case **cases; /* one dimension after the other */
  int64_t count;
  int64_t starts[VC_DIMENSION_COUNT + 1]; /* of each dimension in `cases` */
  unsigned unlisted;                      /* the dimensions that have more cases than those */
  vc_plan_gaps gaps;
} vc_plan;

void vc_make_plan(vc_plan *plan, const vc_plan_request *request);

/* A dimension can have more cases than fit in memory. This emits those that are not listed. */
void vc_emit_unlisted(const vc_plan *plan, vc_dimension dimension, vc_case_taker *take,
                      void *taker);

#endif
