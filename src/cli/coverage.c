#include "report/coverage.h"

#include <stdlib.h>

#include "base/common.h"
#include "bench/program.h"
#include "cli/library.h"
#include "cli/program.h"
#include "cli/running.h"
#include "subjects/derived.h"
#include "subjects/program_coverage.h"

enum { DEFAULT_BATCH = 64 };

typedef struct {
  vc_words plugins;
  const char *in_dims;
  int64_t batch_size; /* 0 for the default */
  bool missing;
  bool json;
  vc_run_settings run;
} settings;

static vc_exit report(const settings *s, const vc_coverage *ops, int count) {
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

static vc_exit conclude(const settings *s, const vc_selection *ops, const vc_findings *findings) {
  if (findings->interrupted)
    return vc_cannot_run("interrupted");
  vc_coverage *covered = calloc((size_t)ops->count, sizeof *covered);
  if (!covered)
    return vc_cannot_run("out of memory");
  for (int i = 0; i < ops->count; i++)
    covered[i] = vc_coverage_of(&findings->summaries[(int64_t)i * VC_COVER_COUNT],
                                ops->subjects[i].entry->op.jvp != NULL);
  vc_exit status = report(s, covered, ops->count);
  free(covered);
  return status;
}

static vc_exit run_tasks(const settings *s, const vc_selection *ops, vc_work work) {
  vc_findings findings;
  bool ran = vc_run_work(work, &s->run, &findings);
  vc_exit status = ran ? conclude(s, ops, &findings) : VC_EXIT_CANNOT_RUN;
  vc_findings_free(&findings);
  return status;
}

static vc_exit cover(const settings *s, const vc_selection *ops) {
  int count = ops->count * VC_COVER_COUNT;
  vc_task *tasks = calloc((size_t)count, sizeof *tasks);
  vc_derived_subject *subjects = calloc((size_t)count, sizeof *subjects);
  for (int i = 0; tasks && subjects && i < count; i++) {
    tasks[i] = vc_coverage_task(i % VC_COVER_COUNT);
    vc_derive_subject(&tasks[i], &ops->subjects[i / VC_COVER_COUNT], &subjects[i]);
  }
  vc_exit status = tasks && subjects ? run_tasks(s, ops, (vc_work){tasks, count})
                                     : vc_cannot_run("out of memory");
  free(subjects);
  free(tasks);
  return status;
}

static vc_exit report_on_program(const settings *s, const vc_program_coverage *coverage) {
  bool has_gaps = vc_count_with_status(coverage, VC_STATUS_FALLBACK) > 0;
  vc_exit status = s->missing && has_gaps ? VC_EXIT_FOUND : VC_EXIT_OK;
  if (s->json)
    return vc_answer_in_json(vc_program_coverage_json(coverage, s->missing), status);
  vc_terminal terminal = vc_terminal_on(stdout);
  vc_show_program_coverage(&terminal, coverage, s->missing);
  return status;
}

static vc_exit cover_program(vc_ctx *c, const settings *s, const vc_program *program) {
  const int *in_dims = vc_parse_in_dims(c, program, s->in_dims);
  vc_problem problem;
  vc_program_problem(c, program, in_dims, &problem);
  vc_tensor *in[VC_MAX_INPUTS];
  vc_make_problem_inputs(c, &problem, s->batch_size ? s->batch_size : DEFAULT_BATCH, in);
  if (vc_failed(c))
    return vc_cannot_run_for(c);
  int saved_output = vc_divert_output();
  vc_program_coverage coverage = vc_cover_program(c, program, in_dims, in);
  vc_restore_output(saved_output);
  vc_error error = vc_take_error(c);
  const char *hint = error.kind == VC_ERROR_DATA
                         ? "; the inputs are random, so a parameter may need a domain"
                         : "";
  vc_exit status =
      error.kind ? vc_cannot_run("%s%s", error.message, hint) : report_on_program(s, &coverage);
  vc_arena_free(&coverage.memory);
  return status;
}

static vc_exit open_and_cover_program(const settings *s, const char *operand) {
  vc_ctx *c = vc_open_context(&s->plugins);
  if (!c)
    return VC_EXIT_CANNOT_RUN;
  vc_program *program = vc_load_operand(c, operand);
  vc_exit status = program ? cover_program(c, s, program) : vc_cannot_run_for(c);
  vc_program_free(program);
  vc_close_context(c);
  return status;
}

static vc_exit run(vc_invocation *invocation) {
  settings s = {.run = vc_default_run_settings()};
  const vc_option options[] = {
      VC_PLUGIN_OPTION(&s.plugins),
      VC_IN_DIMS_OPTION(&s.in_dims, "0"),
      {"batch-size", "N", "the lanes to run a file's function on (default 64)",
       .integer = &s.batch_size, .least = 1, .most = 1 << 30},
      {"missing", NULL, "list only the ops that fall back, and exit 1 if any do",
       .flag = &s.missing},
      VC_RUN_OPTIONS(&s.run),
      VC_JSON_OPTION(&s.json),
  };
  if (!vc_parse_options(invocation, options, VC_LENGTH(options)))
    return invocation->status;
  if (vc_count_programs(invocation->arguments, invocation->argument_count) > 0)
    return invocation->argument_count == 1
               ? open_and_cover_program(&s, invocation->arguments[0])
               : vc_cannot_run("coverage takes either ops or one .vc file");
  if (s.in_dims || s.batch_size)
    return vc_cannot_run("--in-dims and --batch-size are for a .vc file");
  vc_selection ops;
  bool selected =
      vc_select_ops(&ops, &s.plugins, invocation->arguments, invocation->argument_count);
  vc_exit status = selected ? cover(&s, &ops) : VC_EXIT_CANNOT_RUN;
  vc_close_selection(&ops);
  return status;
}

const vc_command vc_coverage_command = {
    .name = "coverage",
    .operands = "[OP... or FILE.vc]",
    .summary = "list which ops have rules and derivatives, or where a function loops and copies "
               "under vmap",
    .examples = "  vmapcheck coverage\n"
                "  vmapcheck coverage --plugin ./demo.so --missing\n"
                "  vmapcheck coverage attend.vc --in-dims 0,None,None\n",
    .has_workers = true,
    .run = run,
};
