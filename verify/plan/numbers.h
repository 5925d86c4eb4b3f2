/* Values of an argument that its function may not be meant for, though it does not reject them: 0,
 * a negative number, a longer list. Each is tried only on evidence from its name or the plain call.
 */
#ifndef VC_VERIFY_PLAN_NUMBERS_H
#define VC_VERIFY_PLAN_NUMBERS_H

#include "verify/plan/variation.h"

/* Whether an int that has this value may also be negative. */
bool vc_may_be_negative(const vc_attribute *attribute, int64_t value);

/* Sweeps such variations of one attribute of the plan's sample. */
void vc_plan_other_numbers(vc_planning *plan, int index);

#endif
