/* An op that is lent a stock rule, presented to the engine. */
#ifndef VC_SUBJECTS_OP_STOCK_RULE_H
#define VC_SUBJECTS_OP_STOCK_RULE_H

#include "subjects/op/stock_list.h"
#include "subjects/op/subject.h"
#include "verify/results/summary.h"

typedef struct {
  vc_op_subject base;
  const vc_stock_rule *stock;
} vc_stock_rule_subject;

/* Checks the op under that rule, with the fallback off, up to the first failure. The task's subject
 * is in `room`. */
vc_task vc_stock_task(const vc_op_subject *op, const vc_stock_rule *stock,
                      const vc_profile *profile, vc_stock_rule_subject *room);

/* The rule itself was seen to give the loop's values, and nothing failed. */
bool vc_stock_rule_fits(const vc_summary *summary);

/* If the summary shows that no rule could be seen to fit, why; otherwise NULL. The text may point
 * into the summary. */
const char *vc_why_no_rule_can_fit(const vc_summary *summary);

#endif
