/* `coverage`: which ops have rules and derivatives, or where a function loops and copies. */
#include "cli/coverage.h"

#include <string.h>

#include "base/common.h"
#include "cli/program.h"
#include "subjects/derived/derived.h"
#include "tensor/context.h"
#include "verify/report/coverage.h"

enum {
  DEFAULT_BATCH = 64,
  TIMEOUTS_FOR_TIMING = 6, /* --timeout is the limit on one case, and timing makes many calls */
};

static const double DEFAULT_SECONDS = 0.02;

typedef vc_coverage_settings settings;

static vc_exit cover_program(const settings *s, vc_program *program) {
  vc_program_coverage coverage =
      vc_survey_program(s, program, vc_parse_in_dims(s->c, program, s->in_dims));
  if (s->json)
    vc_answer_in_json(vc_program_coverage_json(&coverage, s->missing));
  else
    vc_show_program_coverage(VC_TERMINAL(stdout), &coverage, s->missing);
  vc_exit status = s->missing && vc_program_has_gap(&coverage) ? VC_EXIT_FOUND : VC_EXIT_OK;
  vc_arena_free(&coverage.memory);
  return status;
}

static vc_exit report(const settings *s, const vc_coverage *ops, int count) {
  if (s->json)
    vc_answer_in_json(vc_coverage_json(ops, count, s->missing));
  else
    vc_show_coverage(VC_TERMINAL(stdout), ops, count, s->missing);
  for (int i = 0; s->missing && i < count; i++)
    if (vc_has_gap(&ops[i]))
      return VC_EXIT_FOUND;
  return VC_EXIT_OK;
}

static vc_exit cover_ops(const settings *s, const vc_selection *ops) {
  int count = ops->count * VC_COVER_COUNT;
  vc_task *tasks = vc_lasting(count, sizeof *tasks);
  vc_derived_subject *subjects = vc_lasting(count, sizeof *subjects);
  for (int i = 0; i < count; i++) {
    tasks[i] = vc_coverage_task(i % VC_COVER_COUNT);
    vc_derive_subject(&tasks[i], &ops->subjects[i / VC_COVER_COUNT], &subjects[i]);
  }
  vc_findings findings = vc_run_tasks((vc_tasks){tasks, count}, &s->run);
  if (findings.interrupted)
    vc_cannot_run("interrupted");
  vc_coverage *covered = vc_lasting(ops->count, sizeof *covered);
  for (int i = 0; i < ops->count; i++)
    covered[i] = vc_coverage_of(&findings.summaries[(int64_t)i * VC_COVER_COUNT],
                                ops->subjects[i].entry->op.jvp != NULL);
  vc_exit status = (s->rank ? vc_rank_ops : report)(s, covered, ops->count);
  vc_findings_free(&findings);
  return status;
}

static bool has_call(char *const *operands, int count) {
  for (int i = 0; i < count; i++)
    if (strchr(operands[i], '('))
      return true;
  return false;
}

static vc_exit cover(const settings *s, char *const *operands, int count, bool has_program) {
  if (has_program) {
    vc_program *program = vc_load_operand(s->c, operands[0], NULL);
    if (program && s->passes)
      program = vc_apply_passes(s->c, program, s->passes);
    vc_require(program, &s->c->error);
    return (s->rank ? vc_rank_in_program : cover_program)(s, program);
  }
  if (s->in_dims && count == 0)
    vc_cannot_run("--in-dims needs the ops or the .vc file that it is for");
  if (s->rank && (s->in_dims || has_call(operands, count)))
    return vc_rank_calls(s, operands, count);
  vc_selection *ops = vc_select_ops(&s->library, operands, count);
  return s->suggest ? vc_suggest_rules(s, ops, count > 0) : cover_ops(s, ops);
}

/* The options that were not given are still 0. */
static void refuse_conflicts(const settings *s, bool has_program) {
  bool times = s->rank || s->suggest;
  if (s->suggest && (s->rank || s->missing))
    vc_cannot_run("--suggest is a report of its own; leave out --rank and --missing");
  if (s->suggest && has_program)
    vc_cannot_run("--suggest takes ops; --rank names those that a .vc file needs");
  if (s->passes && !has_program)
    vc_cannot_run("--passes is for a .vc file");
  if (s->profile && !s->suggest)
    vc_cannot_run("--profile is for --suggest");
  if (s->budget.seconds > 0 && !times)
    vc_cannot_run("--time is for --rank and --suggest");
  if (!has_program && ((s->in_dims && !s->rank) || (s->batch_size && !times)))
    vc_cannot_run(
        "--in-dims and --batch are for a .vc file or --rank; --suggest takes --batch too");
}

static void fill_in_defaults(settings *s) {
  s->batch_size = s->batch_size ? s->batch_size : DEFAULT_BATCH;
  s->profile = s->profile ? s->profile : &vc_profiles[VC_PROFILE_DEFAULT];
  s->budget.seconds = s->budget.seconds > 0 ? s->budget.seconds : DEFAULT_SECONDS;
  s->budget.timeout = TIMEOUTS_FOR_TIMING * s->run.timeout;
}

static vc_exit run(vc_invocation *invocation) {
  settings s = {.run = vc_command_workers()};
  const char *profile_name = NULL;
  const vc_option options[] = {
      VC_LIBRARY_OPTIONS(&s.library),
      VC_IN_DIMS_OPTION(&s.in_dims, "0"),
      {"batch", "N", "the lanes to run a file's function on, or to time an op on (default 64)",
       .integer = &s.batch_size, .least = 1, .most = 1 << 30},
      {"passes", "PIPELINE", "passes to run on a file's function first, as for opt",
       .text = &s.passes},
      {"missing", NULL, "list only what falls back or stops a function, and exit 1 if any",
       .flag = &s.missing},
      {"rank", NULL, "order the ops that fall back by the time that it costs", .flag = &s.rank},
      {"suggest", NULL, "find a stock rule for each op that has no rule", .flag = &s.suggest},
      {"profile", "NAME", "for --suggest: quick, default or exhaustive", .text = &profile_name},
      {"time", "SECONDS", "how long to repeat each measurement (default 0.02)",
       .real = &s.budget.seconds},
      VC_RUN_OPTIONS(&s.run),
      VC_JSON_OPTION(&s.json),
  };
  vc_parse_options(invocation, options, VC_LENGTH(options));
  vc_error error;
  s.profile = profile_name ? vc_profile_named(profile_name, &error) : NULL;
  vc_require(s.profile || !profile_name, &error);
  bool has_program = vc_count_programs(invocation->arguments, invocation->argument_count) > 0;
  refuse_conflicts(&s, has_program);
  if (has_program && invocation->argument_count != 1)
    vc_cannot_run("coverage takes either ops or one .vc file");
  fill_in_defaults(&s);
  s.c = has_program || s.rank || s.suggest ? vc_open_library(&s.library) : NULL;
  return cover(&s, invocation->arguments, invocation->argument_count, has_program);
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
                "  vmapcheck coverage --plugin ./demo.so --rank 'total([4096])' --in-dims 1\n"
                "  vmapcheck coverage attend.vc --rank --without-rule softmax\n",
    .has_workers = true,
    .run = run,
};
