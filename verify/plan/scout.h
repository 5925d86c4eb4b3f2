/* Walking a unit's plan without running its cases. What the plan needs to know of a batch, the
 * ranks of its results, comes from one plain call on the sample, in place of the loop. */
#ifndef VC_VERIFY_PLAN_SCOUT_H
#define VC_VERIFY_PLAN_SCOUT_H

#include "verify/select/key.h"
#include "verify/results/score.h"

/* The first member of whatever needs the cases. */
typedef struct vc_scout {
  /* Is shown each case, which is `walker->executor.tried`. False stops the walk. */
  bool (*visit)(struct vc_scout *scout);
  bool wants_every_case; /* and not only those that a large unit's budget pays for */
  vc_checker *walker;
  bool in_new_batch; /* since the last visit */
  vc_key sample;     /* the batch's, as far as the plan varies it */
} vc_scout;

/* Walks the plan of the checker's unit. The checker is given only what was counted of the unit. */
void vc_scout_plan(vc_scout *scout, vc_checker *checker);

/* What vc_enter_batch and vc_check do for a walker. */
bool vc_scout_batch(vc_scout *scout, const vc_batch *batch);
void vc_scout_case(vc_scout *scout, const vc_arrangement *arrangement);

/* As Python prints it, or a dtype's name. */
vc_key vc_key_of_attribute(const vc_attribute *attribute);

#endif
