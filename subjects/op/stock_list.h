/* The stock rules, by name. */
#ifndef VC_SUBJECTS_OP_STOCK_LIST_H
#define VC_SUBJECTS_OP_STOCK_LIST_H

#include <vmapcheck/rule.h>

typedef struct {
  const char *name;
  vc_rule_fn *rule;
  bool partial; /* it is asked to cover only the calls that batch the first tensor alone */
} vc_stock_rule;

/* In the order to try them: those that move and repeat the least come first. */
extern const vc_stock_rule vc_stock_rules[];
extern const int vc_stock_rule_count;

/* NULL if it is no stock rule. */
const char *vc_stock_rule_name(vc_rule_fn *rule);

#endif
