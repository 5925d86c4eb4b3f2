#include "subjects/op/stock_list.h"

#include "base/common.h"

const vc_stock_rule vc_stock_rules[] = {
    {"vc_rule_pointwise", vc_rule_pointwise, false},
    {"vc_rule_along_axis", vc_rule_along_axis, false},
    {"vc_rule_reduction", vc_rule_reduction, false},
    {"vc_rule_broadcast_leading", vc_rule_broadcast_leading, false},
    {"vc_rule_leading_axis", vc_rule_leading_axis, false},
    {"vc_rule_fold_batch", vc_rule_fold_batch, false},
    {"vc_rule_fold_batch", vc_rule_fold_batch, true},
};
const int vc_stock_rule_count = VC_LENGTH(vc_stock_rules);

const char *vc_stock_rule_name(vc_rule_fn *rule) {
  for (int i = 0; i < vc_stock_rule_count; i++)
    if (vc_stock_rules[i].rule == rule)
      return vc_stock_rules[i].name;
  return NULL;
}
