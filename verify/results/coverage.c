#include "verify/results/coverage.h"

#include <string.h>

#include "base/common.h"
#include "verify/results/suite_tally.h"

const char *vc_status_name(vc_status status) {
  static const char *const names[VC_STATUS_COUNT] = {"rule", "composite", "fallback",
                                                     "unbatchable"};
  return names[status];
}

const char *vc_derivative_status_name(vc_derivative_status status) {
  static const char *const names[VC_DERIVATIVE_COUNT] = {"rule", "decomposition", "none",
                                                         "not differentiable", "unknown"};
  return names[status];
}

vc_task vc_coverage_task(int which) {
  static const vc_suite_id suites[VC_COVER_COUNT] = {
      [VC_COVER_OP] = VC_SUITE_OP_HAS_BATCH_RULE,
      [VC_COVER_VJP] = VC_SUITE_VMAPVJP_HAS_BATCH_RULE,
      [VC_COVER_JVP] = VC_SUITE_VMAPJVPALL_HAS_BATCH_RULE};
  return (vc_task){.suite = &vc_suites[suites[which]],
                   .profile =
                       &vc_profiles[which == VC_COVER_OP ? VC_PROFILE_DEFAULT : VC_PROFILE_QUICK],
                   .seed = VC_DEFAULT_SEED};
}

static const vc_failure *failure_for_want_of_rule(const vc_summary *summary) {
  return vc_find_missing_rule(summary->failures, summary->failure_count);
}

static void describe_gap(const vc_summary *summary, const vc_failure *gap, vc_coverage *coverage) {
  vc_writer note = VC_WRITER(coverage->note);
  coverage->status = VC_STATUS_FALLBACK;
  coverage->partial = summary->counts.by_rule > 0;
  if (coverage->partial && gap->pattern[0])
    vc_put(&note, "its rule covers only some in-dims: it falls back%s",
           gap->pattern + sizeof "fails" - 1);
  else if (coverage->partial)
    vc_put(&note, "its rule covers only some in-dims, and not %s", gap->remarks[0].text);
  else if (gap->lacking_rule[0] && strcmp(gap->lacking_rule, coverage->name) != 0)
    vc_put(&note, "it calls %s, which falls back", gap->lacking_rule);
}

static vc_coverage batching_coverage(const vc_summary *summary) {
  const vc_counts *counts = &summary->counts;
  vc_coverage coverage = {.name = summary->task->subject->name, .status = VC_STATUS_RULE};
  vc_writer note = VC_WRITER(coverage.note);
  const vc_failure *gap = failure_for_want_of_rule(summary);
  if (gap) {
    describe_gap(summary, gap, &coverage);
    return coverage;
  }
  if (counts->samples > 0 && counts->samples_without_inputs == counts->samples) {
    vc_put(&note, "it takes no tensors, so vmap leaves it as it is");
  } else if (counts->by_rule > 0) {
    coverage.status = VC_STATUS_RULE;
  } else if (counts->no_values > 0 && counts->skipped_as_given == 0) {
    coverage.status = VC_STATUS_COMPOSITE;
    vc_put(&note, "%s",
           counts->skipped ? "with some arguments its shape depends on the values" : "");
  } else if (counts->skipped > 0) {
    coverage.status = VC_STATUS_UNBATCHABLE;
  } else {
    coverage.status = VC_STATUS_FALLBACK;
    vc_put(&note, "no rule was seen to work: %s",
           counts->samples ? "every case ended in an error" : "it has no samples to run");
  }
  if (summary->failure_count > 0)
    vc_put(&note, "%s%s; run `vmapcheck verify`", note.length ? "; " : "",
           summary->failures[0].headline);
  return coverage;
}

static const char *op_lacking_rule(const vc_summary *summary) {
  const vc_failure *gap = failure_for_want_of_rule(summary);
  return gap ? gap->lacking_rule : NULL;
}

static bool has_run(const vc_summary *summary) {
  return summary->counts.no_values > 0 || failure_for_want_of_rule(summary);
}

static vc_derivative_coverage not_applied(const char *reason) {
  static const char *const inherent[] = {VC_IN_PLACE, VC_NO_FLOAT_INPUT, VC_NO_FLOAT_OUTPUT};
  if (strcmp(reason, VC_NO_DERIVATIVE) == 0)
    return (vc_derivative_coverage){.status = VC_DERIVATIVE_NONE, .note = ""};
  vc_derivative_coverage coverage = {.status = VC_DERIVATIVE_UNKNOWN, .note = reason};
  for (int i = 0; i < VC_LENGTH(inherent); i++)
    if (strcmp(reason, inherent[i]) == 0)
      coverage.status = VC_DERIVATIVE_NOT_DIFFERENTIABLE;
  return coverage;
}

static const char *derivative_note(const vc_summary *vjp, const vc_summary *jvp) {
  bool only_lacks_vjp = !has_run(vjp), fails = false;
  for (int i = 0; i < vjp->failure_count; i++) {
    only_lacks_vjp &= vjp->failures[i].lacks_derivative;
    fails |= vjp->failures[i].verdict != VC_FAIL_NO_RULE;
  }
  for (int i = 0; i < jvp->failure_count; i++)
    fails |= jvp->failures[i].verdict != VC_FAIL_NO_RULE;
  return only_lacks_vjp ? "in forward mode only"
         : fails        ? "some cases fail; run `vmapcheck verify --suite all`"
                        : "";
}

static vc_derivative_coverage derivative_coverage(const vc_summary *vjp, const vc_summary *jvp,
                                                  bool has_jvp_rule) {
  const char *reason = vc_why_not_applied(jvp);
  if (!has_run(jvp))
    return not_applied(reason ? reason : VC_NO_CASE_RAN);
  return (vc_derivative_coverage){.status = has_jvp_rule ? VC_DERIVATIVE_RULE
                                                         : VC_DERIVATIVE_DECOMPOSITION,
                                  .note = derivative_note(vjp, jvp),
                                  .vjp_lacks = op_lacking_rule(vjp),
                                  .jvp_lacks = op_lacking_rule(jvp)};
}

vc_coverage vc_coverage_of(const vc_summary summaries[VC_COVER_COUNT], bool has_jvp_rule) {
  vc_coverage coverage = batching_coverage(&summaries[VC_COVER_OP]);
  coverage.derivative =
      derivative_coverage(&summaries[VC_COVER_VJP], &summaries[VC_COVER_JVP], has_jvp_rule);
  return coverage;
}
