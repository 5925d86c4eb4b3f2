/* Which cases come first, and which a large sample does without. Breadth goes before depth: the
 * first round has a case of each dimension, and then cases with traits that none of those has. So
 * whatever ends a check early, a budget or a failure, has already seen a little of everything. */
#ifndef VC_VERIFY_PLAN_ORDER_H
#define VC_VERIFY_PLAN_ORDER_H

#include "verify/plan/request.h"

typedef struct {
  vc_workspace *space;
  vc_planned_case *const *cases;
  int64_t count;
  const int64_t *starts; /* of each dimension, and then the end */
} vc_case_list;

/* 0 stands for no limit. */
typedef struct {
  double bytes;  /* as size.h reckons them */
  int64_t cases; /* besides those of `positions` */
} vc_budget;

/* Gives each case its round, and drops those that the budget does not pay for. */
void vc_order_cases(const vc_case_list *list, vc_budget budget, vc_plan_gaps *gaps);

#endif
