#include "report/coverage.h"

#include <stdlib.h>

#include "base/common.h"
#include "cli/library.h"
#include "cli/running.h"

typedef struct {
  vc_words plugins;
  bool missing;
  bool json;
  vc_run_settings run;
} settings;

static vc_exit report(const settings *s, const vc_findings *findings) {
  if (findings->interrupted)
    return vc_cannot_run("interrupted");
  vc_exit status = VC_EXIT_OK;
  for (int i = 0; s->missing && i < findings->summary_count; i++)
    if (vc_coverage_of(&findings->summaries[i]).status == VC_STATUS_FALLBACK)
      status = VC_EXIT_FOUND;
  if (s->json)
    return vc_answer_in_json(vc_coverage_json(findings, s->missing), status);
  vc_terminal terminal = vc_terminal_on(stdout);
  vc_show_coverage(&terminal, findings, s->missing);
  return status;
}

static vc_exit cover(const settings *s, const vc_selection *ops) {
  vc_task *tasks = calloc((size_t)ops->count, sizeof *tasks);
  if (!tasks)
    return vc_cannot_run("out of memory");
  for (int i = 0; i < ops->count; i++)
    tasks[i] = (vc_task){.subject = &ops->subjects[i].subject,
                         .suite = &vc_suites[VC_SUITE_OP_HAS_BATCH_RULE],
                         .profile = &vc_profiles[VC_PROFILE_DEFAULT],
                         .seed = VC_DEFAULT_SEED};
  vc_findings findings;
  bool ran = vc_run_work((vc_work){tasks, ops->count}, &s->run, &findings);
  vc_exit status = ran ? report(s, &findings) : VC_EXIT_CANNOT_RUN;
  vc_findings_free(&findings);
  free(tasks);
  return status;
}

static vc_exit run(vc_invocation *invocation) {
  settings s = {.run = vc_default_run_settings()};
  const vc_option options[] = {
      VC_PLUGIN_OPTION(&s.plugins),
      {"missing", NULL, "list only the ops that fall back, and exit 1 if any do",
       .flag = &s.missing},
      VC_RUN_OPTIONS(&s.run),
      VC_JSON_OPTION(&s.json),
  };
  if (!vc_parse_options(invocation, options, VC_LENGTH(options)))
    return invocation->status;
  vc_selection ops;
  bool selected =
      vc_select_ops(&ops, &s.plugins, invocation->arguments, invocation->argument_count);
  vc_exit status = selected ? cover(&s, &ops) : VC_EXIT_CANNOT_RUN;
  vc_close_selection(&ops);
  return status;
}

const vc_command vc_coverage_command = {
    .name = "coverage",
    .operands = "[OP...]",
    .summary = "list which ops have rules, by running them with the fallback off",
    .examples = "  vmapcheck coverage\n"
                "  vmapcheck coverage --plugin ./demo.so --missing\n",
    .has_workers = true,
    .run = run,
};
