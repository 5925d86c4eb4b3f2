/* The ops that fall back, by what that costs, as text and as JSON. */
#ifndef VC_VERIFY_REPORT_RANKING_H
#define VC_VERIFY_REPORT_RANKING_H

#include "verify/report/bench.h"

typedef struct {
  const char *name;
  vc_fallback_cost cost; /* it has no calls if it could not be timed */
  char note[VC_MESSAGE_SIZE];
} vc_ranked_op;

typedef struct {
  vc_ranked_op *ops;
  int count;
  int64_t batch_size;
  /* If the costs are those in a program: its name, and the time of one call of it under vmap. */
  const char *function;
  double microseconds;
} vc_ranking;

/* The costliest first, and those that could not be timed last. */
void vc_sort_ranking(vc_ranking *ranking);

void vc_show_ranking(const vc_terminal *terminal, const vc_ranking *ranking);
json_t *vc_ranking_json(const vc_ranking *ranking);

#endif
