/* `coverage OP...`: which ops have rules and derivatives. */
#include <stdlib.h>

#include "cli/coverage.h"
#include "subjects/derived/derived.h"
#include "verify/report/coverage.h"

static vc_exit report(const vc_coverage_settings *s, const vc_coverage *ops, int count) {
  vc_exit status = VC_EXIT_OK;
  for (int i = 0; s->missing && i < count; i++)
    if (vc_has_gap(&ops[i]))
      status = VC_EXIT_FOUND;
  if (s->json)
    return vc_answer_in_json(vc_coverage_json(ops, count, s->missing), status);
  vc_terminal terminal = vc_terminal_on(stdout);
  vc_show_coverage(&terminal, ops, count, s->missing);
  return status;
}

static vc_exit conclude(const vc_coverage_settings *s, const vc_selection *ops,
                        const vc_findings *findings) {
  if (findings->interrupted)
    return vc_cannot_run("interrupted");
  vc_coverage *covered = calloc((size_t)ops->count, sizeof *covered);
  if (!covered)
    return vc_cannot_run("out of memory");
  for (int i = 0; i < ops->count; i++)
    covered[i] = vc_coverage_of(&findings->summaries[(int64_t)i * VC_COVER_COUNT],
                                ops->subjects[i].entry->op.jvp != NULL);
  vc_exit status = (s->rank ? vc_rank_ops : report)(s, covered, ops->count);
  free(covered);
  return status;
}

static vc_exit run_tasks(const vc_coverage_settings *s, const vc_selection *ops, vc_tasks tasks) {
  vc_findings findings;
  bool ran = vc_run_tasks(tasks, &s->run, &findings);
  vc_exit status = ran ? conclude(s, ops, &findings) : VC_EXIT_CANNOT_RUN;
  vc_findings_free(&findings);
  return status;
}

vc_exit vc_cover_ops(const vc_coverage_settings *s, const vc_selection *ops) {
  int count = ops->count * VC_COVER_COUNT;
  vc_task *tasks = calloc((size_t)count, sizeof *tasks);
  vc_derived_subject *subjects = calloc((size_t)count, sizeof *subjects);
  for (int i = 0; tasks && subjects && i < count; i++) {
    tasks[i] = vc_coverage_task(i % VC_COVER_COUNT);
    vc_derive_subject(&tasks[i], &ops->subjects[i / VC_COVER_COUNT], &subjects[i]);
  }
  vc_exit status = tasks && subjects ? run_tasks(s, ops, (vc_tasks){tasks, count})
                                     : vc_cannot_run("out of memory");
  free(subjects);
  free(tasks);
  return status;
}
