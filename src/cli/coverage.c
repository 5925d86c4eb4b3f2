#include "report/coverage.h"

#include <stdlib.h>

#include "base/common.h"
#include "bench/program.h"
#include "cli/coverage.h"
#include "cli/program.h"
#include "subjects/derived.h"
#include "subjects/program_coverage.h"

enum {
  DEFAULT_BATCH = 64,
  TIMEOUTS_FOR_TIMING = 6, /* --timeout is the limit on one case, and timing makes many calls */
};

static const double DEFAULT_SECONDS = 0.02;

typedef vc_coverage_settings settings;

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
  vc_exit status = (s->rank ? vc_rank_ops : report)(s, covered, ops->count);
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
  vc_make_problem_inputs(c, &problem, s->batch_size, in);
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
  vc_ctx *c = vc_open_library(&s->library);
  if (!c)
    return VC_EXIT_CANNOT_RUN;
  vc_program *program = vc_load_operand(c, operand);
  vc_exit status = !program  ? vc_cannot_run_for(c)
                   : s->rank ? vc_rank_in_program(c, s, program)
                             : cover_program(c, s, program);
  vc_program_free(program);
  vc_close_context(c);
  return status;
}

static vc_exit open_and_cover_ops(const settings *s, char *const *patterns, int count) {
  vc_selection ops;
  vc_exit status = VC_EXIT_CANNOT_RUN;
  if (vc_select_ops(&ops, &s->library, patterns, count))
    status = s->suggest ? vc_suggest_rules(s, &ops, count > 0) : cover(s, &ops);
  vc_close_selection(&ops);
  return status;
}

/* NULL if the options agree. Those that were not given are still 0. */
static const char *conflict_in(const settings *s, bool has_program) {
  bool times = s->rank || s->suggest;
  if (s->suggest && (s->rank || s->missing))
    return "--suggest is a report of its own; leave out --rank and --missing";
  if (s->suggest && has_program)
    return "--suggest takes ops; --rank names those that a .vc file needs";
  if (s->profile && !s->suggest)
    return "--profile is for --suggest";
  if (s->budget.seconds > 0 && !times)
    return "--time is for --rank and --suggest";
  if (!has_program && (s->in_dims || (s->batch_size && !times)))
    return "--in-dims and --batch-size are for a .vc file; --rank and --suggest take --batch-size "
           "too";
  return NULL;
}

static void fill_in_defaults(settings *s) {
  s->batch_size = s->batch_size ? s->batch_size : DEFAULT_BATCH;
  s->profile = s->profile ? s->profile : &vc_profiles[VC_PROFILE_DEFAULT];
  s->budget.seconds = s->budget.seconds > 0 ? s->budget.seconds : DEFAULT_SECONDS;
  s->budget.timeout = TIMEOUTS_FOR_TIMING * s->run.timeout;
}

static vc_exit run(vc_invocation *invocation) {
  settings s = {.run = vc_default_run_settings()};
  const char *profile_name = NULL;
  const vc_option options[] = {
      VC_LIBRARY_OPTIONS(&s.library),
      VC_IN_DIMS_OPTION(&s.in_dims, "0"),
      {"batch-size", "N", "the lanes to run a file's function on, or to time an op on (default 64)",
       .integer = &s.batch_size, .least = 1, .most = 1 << 30},
      {"missing", NULL, "list only the ops that fall back, and exit 1 if any do",
       .flag = &s.missing},
      {"rank", NULL, "order the ops that fall back by the time that it costs", .flag = &s.rank},
      {"suggest", NULL, "find a stock rule for each op that has no rule", .flag = &s.suggest},
      {"profile", "NAME", "for --suggest: quick, default or exhaustive", .text = &profile_name},
      {"time", "SECONDS", "how long to repeat each measurement (default 0.02)",
       .real = &s.budget.seconds},
      VC_RUN_OPTIONS(&s.run),
      VC_JSON_OPTION(&s.json),
  };
  if (!vc_parse_options(invocation, options, VC_LENGTH(options)))
    return invocation->status;
  s.profile = profile_name ? vc_parse_profile(profile_name) : NULL;
  if (profile_name && !s.profile)
    return VC_EXIT_CANNOT_RUN;
  bool has_program = vc_count_programs(invocation->arguments, invocation->argument_count) > 0;
  const char *conflict = conflict_in(&s, has_program);
  if (conflict)
    return vc_cannot_run("%s", conflict);
  fill_in_defaults(&s);
  if (!has_program)
    return open_and_cover_ops(&s, invocation->arguments, invocation->argument_count);
  return invocation->argument_count == 1
             ? open_and_cover_program(&s, invocation->arguments[0])
             : vc_cannot_run("coverage takes either ops or one .vc file");
}

const vc_command vc_coverage_command = {
    .name = "coverage",
    .operands = "[OP... or FILE.vc]",
    .summary = "list which ops have rules and derivatives, or where a function loops and copies "
               "under vmap",
    .examples = "  vmapcheck coverage\n"
                "  vmapcheck coverage --plugin ./demo.so --missing\n"
                "  vmapcheck coverage attend.vc --in-dims 0,None,None\n"
                "  vmapcheck coverage --plugin ./demo.so --suggest 'demo::*'\n"
                "  vmapcheck coverage attend.vc --rank --without-rule softmax\n",
    .has_workers = true,
    .run = run,
};
