/* The sets of inputs that are batched together. */
#ifndef VC_VERIFY_PLAN_SETS_H
#define VC_VERIFY_PLAN_SETS_H

#include "verify/plan/request.h"

typedef struct {
  vc_set *items; /* the last has all the inputs that can be batched */
  int count;
  bool is_every_set;
} vc_sets;

/* All that there are, or else a spread of `most`. */
vc_sets vc_choose_sets(const vc_plan_request *request, int most);

#endif
