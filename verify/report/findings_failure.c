/* One failure, or one replayed case, as text. */
#include "verify/report/findings.h"

/* The rows under a failure's headline. */
static void show_remarks(const vc_terminal *terminal, const vc_failure *failure) {
  for (int i = 0; i < failure->remark_count; i++)
    vc_show_row(terminal, failure->remarks[i].label, "%s\n", failure->remarks[i].text);
  if (failure->finding[0])
    vc_show(terminal, VC_YELLOW, "  %s\n", failure->finding);
  if (failure->pattern[0])
    vc_show(terminal, VC_YELLOW, "  %s\n", failure->pattern);
}

void vc_show_task(const vc_terminal *terminal, vc_ink ink, const vc_task *task) {
  vc_show(terminal, ink, "%s", task->subject->name);
  if (task->suite != &vc_suites[VC_SUITE_VMAP_EXHAUSTIVE])
    vc_show(terminal, VC_PLAIN, " [%s]", task->suite->name);
}

void vc_show_replay(const vc_terminal *terminal, const vc_task *task, const vc_failure *failure,
                    const char *const *replay) {
  if (!task->must_compare) {
    vc_show_command(terminal, replay, failure->id);
    return;
  }
  vc_show(terminal, VC_PLAIN, "check(..., replay='");
  for (const char *rest = failure->id; *rest;) {
    int length = (int)strcspn(rest + 1, "\\'") + 1;
    vc_show(terminal, VC_PLAIN, "%s%.*s", strchr("\\'", *rest) ? "\\" : "", length, rest);
    rest += length;
  }
  vc_show(terminal, VC_PLAIN, "')");
}

void vc_show_failure(const vc_terminal *terminal, const vc_summary *summary,
                     const vc_failure *failure, const char *const *replay) {
  vc_show(terminal, VC_RED, "FAIL ");
  vc_show_task(terminal, VC_BOLD, summary->task);
  vc_show(terminal, VC_PLAIN, ": %s", failure->headline);
  if (failure->id[0])
    vc_show(terminal, VC_PLAIN, " (%s of %s cases)", vc_spell_count(failure->count).text,
            vc_spell_count(vc_case_count(&summary->counts)).text);
  vc_end_line(terminal);
  show_remarks(terminal, failure);
  if (vc_can_replay(failure) && replay) {
    vc_show_label(terminal, "replay");
    vc_show_replay(terminal, summary->task, failure, replay);
    vc_end_line(terminal);
  }
  vc_end_line(terminal);
}

void vc_show_replayed(const vc_terminal *terminal, const char *name, const vc_failure *result) {
  bool failed = vc_is_failure(result->verdict);
  if (result->verdict == VC_SKIPPED)
    vc_show(terminal, VC_RED, "NOTHING CHECKED ");
  else
    vc_show(terminal, failed ? VC_RED : VC_GREEN, "%s ", failed ? "FAIL" : "PASS");
  vc_show(terminal, VC_PLAIN, "%s: %s\n", name, result->headline);
  show_remarks(terminal, result);
}
