/* A large unit's plan as a list, from which as many cases are chosen as its budget pays for. */
#ifndef VC_VERIFY_PLAN_LIST_H
#define VC_VERIFY_PLAN_LIST_H

#include "verify/results/score.h"

typedef struct vc_listed_batch {
  vc_batch batch;
  double size;
  bool is_chosen; /* for some case */
  struct vc_listed_case *first;
  struct vc_listed_case *last;
  struct vc_listed_batch *next;
} vc_listed_batch;

typedef struct vc_listed_case {
  vc_listed_batch *batch;
  vc_arrangement arrangement;
  vc_dimension dimension;
  vc_traits traits;
  bool is_chosen;
  struct vc_listed_case *next; /* in its batch */
} vc_listed_case;

typedef struct {
  vc_listed_batch *batches;
  vc_listed_case **cases;
  int64_t count;
} vc_plan_list;

/* Lists the plan of a unit that has begun. The list lasts as long as the unit. */
vc_plan_list vc_list_plan(vc_checker *checker);

/* Marks the cases to run. False if not even one batch of the sample can be afforded. */
bool vc_spend_budget(const vc_plan_list *list, double budget);

#endif
