#include "verify/report/coverage.h"

#include <string.h>

#include "base/common.h"
#include "base/json.h"

vc_ink vc_status_ink(vc_status status) {
  static const vc_ink inks[VC_STATUS_COUNT] = {VC_GREEN, VC_GREEN, VC_RED, VC_YELLOW};
  return inks[status];
}

static void show_remark(const vc_terminal *terminal, const char *text) {
  if (text[0])
    vc_show(terminal, VC_PLAIN, "  (%s)", text);
}

static void show_lack(const vc_terminal *terminal, const char *mode, const char *op) {
  if (op)
    vc_show(terminal, VC_RED, "  (its %s calls %s, which falls back)", mode, op);
}

static void show_op(const vc_terminal *terminal, const vc_coverage *op, int width) {
  static const vc_ink inks[VC_DERIVATIVE_COUNT] = {VC_GREEN, VC_GREEN, VC_YELLOW, VC_PLAIN,
                                                   VC_YELLOW};
  const vc_derivative_coverage *derivative = &op->derivative;
  vc_show(terminal, VC_PLAIN, "%-*s  ", width, op->name);
  vc_show(terminal, vc_status_ink(op->status), "%-11s", vc_status_name(op->status));
  vc_show(terminal, VC_PLAIN, "  derivative: ");
  vc_show(terminal, inks[derivative->status], "%s", vc_derivative_status_name(derivative->status));
  show_remark(terminal, derivative->note);
  show_lack(terminal, "vjp", derivative->vjp_lacks);
  show_lack(terminal, "jvp", derivative->jvp_lacks);
  show_remark(terminal, op->note);
  vc_end_line(terminal);
}

static void show_totals(const vc_terminal *terminal, const vc_coverage *ops, int count) {
  int statuses[VC_STATUS_COUNT] = {0}, derivatives[VC_DERIVATIVE_COUNT] = {0};
  for (int i = 0; i < count; i++) {
    statuses[ops[i].status]++;
    derivatives[ops[i].derivative.status]++;
  }
  vc_show(terminal, VC_BOLD, "%d op%s:", count, vc_plural(count));
  for (vc_status status = 0; status < VC_STATUS_COUNT; status++)
    vc_show(terminal, VC_PLAIN, "%s %d %s", status ? "," : "", statuses[status],
            vc_status_name(status));
  vc_end_line(terminal);
  vc_show(terminal, VC_BOLD, "derivatives:");
  for (vc_derivative_status status = 0; status < VC_DERIVATIVE_COUNT; status++)
    vc_show(terminal, VC_PLAIN, "%s %d %s", status ? "," : "", derivatives[status],
            vc_derivative_status_name(status));
}

void vc_show_coverage(const vc_terminal *terminal, const vc_coverage *ops, int count,
                      bool gaps_only) {
  int width = 0, gaps = 0;
  for (int i = 0; i < count; i++)
    width = (int)vc_larger(width, (int64_t)strlen(ops[i].name));
  for (int i = 0; i < count; i++) {
    gaps += vc_has_gap(&ops[i]);
    if (!gaps_only || vc_has_gap(&ops[i]))
      show_op(terminal, &ops[i], width);
  }
  if (gaps_only)
    vc_show(terminal, VC_BOLD, "%d of %d op%s lack%s a rule", gaps, count, vc_plural(count),
            gaps == 1 ? "s" : "");
  else
    show_totals(terminal, ops, count);
  vc_end_line(terminal);
}

static json_t *text_or_null(const char *text) { return text ? vc_json_text(text) : json_null(); }

static json_t *op_json(const vc_coverage *op) {
  const vc_derivative_coverage *derivative = &op->derivative;
  return json_pack("{so ss sb so s{ss so so so}}", "name", vc_json_text(op->name), "status",
                   vc_status_name(op->status), "partial", op->partial, "note",
                   vc_json_text(op->note), "derivative", "status",
                   vc_derivative_status_name(derivative->status), "note",
                   vc_json_text(derivative->note), "vjp_lacks", text_or_null(derivative->vjp_lacks),
                   "jvp_lacks", text_or_null(derivative->jvp_lacks));
}

json_t *vc_coverage_json(const vc_coverage *ops, int count, bool gaps_only) {
  json_t *list = json_array();
  for (int i = 0; i < count; i++)
    if (!gaps_only || vc_has_gap(&ops[i]))
      list = vc_json_append(list, op_json(&ops[i]));
  return json_pack("{so}", "ops", list);
}
