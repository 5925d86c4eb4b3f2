#include "subjects/op/stock_rule.h"

#include "tensor/context.h"

/* A stock rule calls ops such as reshape, whose rules it needs when nested. They get back any that
 * is withheld, so that each op is judged on its own. */
static vc_tensors evaluate(vc_ctx *c, const vc_op_request *request, vc_tensor *const *in) {
  const vc_stock_rule_subject *lent = (const vc_stock_rule_subject *)request->subject;
  lent->base.entry->op.rule = lent->stock->rule;
  c->rules = VC_RULES_AS_WRITTEN;
  vc_tensors results = vc_evaluate_directly(c, request, in);
  c->rules = VC_RULES_IN_FORCE;
  lent->base.entry->op.rule = NULL;
  return results;
}

vc_task vc_stock_task(const vc_op_subject *op, const vc_stock_rule *stock,
                      const vc_profile *profile, vc_stock_rule_subject *room) {
  *room = (vc_stock_rule_subject){*op, stock};
  room->base.subject.self = &room->base;
  room->base.evaluate = evaluate;
  return (vc_task){.subject = &room->base.subject,
                   .suite = &vc_suites[VC_SUITE_VMAP_EXHAUSTIVE],
                   .profile = profile,
                   .seed = VC_DEFAULT_SEED,
                   .no_fallback = true,
                   .survey = stock->partial, /* which skips the cases that it leaves out */
                   .first_failure_only = true};
}

bool vc_stock_rule_fits(const vc_summary *summary) {
  const vc_counts *counts = &summary->counts;
  return summary->finished && counts->failed == 0 && counts->by_rule > 0 &&
         counts->compared > counts->compared_on_guesses;
}

const char *vc_why_no_rule_can_fit(const vc_summary *summary) {
  if (summary->failure_count > 0) {
    const vc_failure *failure = &summary->failures[0];
    if (failure->verdict == VC_FAIL_UNVERIFIED)
      return failure->finding;
    bool blames_op = failure->verdict == VC_FAIL_PLAIN_CALL || failure->verdict == VC_FAIL_SAMPLE;
    return blames_op ? failure->headline : NULL;
  }
  if (summary->task->survey || vc_stock_rule_fits(summary))
    return NULL;
  return summary->counts.skipped > 0 ? "it cannot be batched" : "no values could be compared";
}
