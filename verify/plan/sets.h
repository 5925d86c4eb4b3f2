/* The sets of inputs that are batched together. */
#ifndef VC_VERIFY_PLAN_SETS_H
#define VC_VERIFY_PLAN_SETS_H

#include "verify/plan/request.h"

typedef struct {
  vc_set *items; /* the last has all the inputs that can be batched */
  int count;
  bool is_every_set;
} vc_sets;

/* The bundles that can be batched, less any that only follow another. */
vc_set vc_free_bundles(const vc_sample *sample);

/* Adds the inputs that are batched just when one of these is. */
vc_set vc_with_followers(const vc_sample *sample, vc_set set);

/* All that there are, or else a spread of up to `most`. Within a budget, whole arguments come
 * first, and the spread is only what it takes for each bundle to be batched without each other. */
vc_sets vc_choose_sets(const vc_plan_request *request, int most, bool has_budget);

#endif
