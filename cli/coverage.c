/* The options of `coverage`, and the choice of its mode. */
#include "cli/coverage.h"

#include "base/common.h"
#include "cli/program.h"

enum {
  DEFAULT_BATCH = 64,
  TIMEOUTS_FOR_TIMING = 6, /* --timeout is the limit on one case, and timing makes many calls */
};

static const double DEFAULT_SECONDS = 0.02;

typedef vc_coverage_settings settings;

static vc_exit cover_program(const settings *s, const char *operand) {
  vc_program *program = vc_load_operand(s->c, operand);
  if (!program)
    return vc_cannot_run_for(s->c);
  vc_exit status = (s->rank ? vc_rank_in_program : vc_cover_in_program)(s, program);
  vc_program_free(program);
  return status;
}

static vc_exit cover_ops(const settings *s, char *const *patterns, int count) {
  vc_selection ops;
  vc_exit status = VC_EXIT_CANNOT_RUN;
  if (vc_select_ops(&ops, &s->library, patterns, count))
    status = s->suggest ? vc_suggest_rules(s, &ops, count > 0) : vc_cover_ops(s, &ops);
  vc_close_selection(&ops);
  return status;
}

static vc_exit open_and_cover(settings *s, char *const *operands, int count, bool has_program) {
  if (!has_program && !s->rank && !s->suggest)
    return cover_ops(s, operands, count);
  s->c = vc_open_library(&s->library);
  if (!s->c)
    return VC_EXIT_CANNOT_RUN;
  vc_exit status = has_program ? cover_program(s, operands[0]) : cover_ops(s, operands, count);
  vc_close_context(s->c);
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
    return "--in-dims and --batch are for a .vc file; --rank and --suggest take --batch too";
  return NULL;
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
  if (!vc_parse_options(invocation, options, VC_LENGTH(options)))
    return invocation->status;
  vc_error error;
  s.profile = profile_name ? vc_profile_named(profile_name, &error) : NULL;
  if (profile_name && !s.profile)
    return vc_cannot_run("%s", error.message);
  bool has_program = vc_count_programs(invocation->arguments, invocation->argument_count) > 0;
  const char *conflict = conflict_in(&s, has_program);
  if (conflict)
    return vc_cannot_run("%s", conflict);
  if (has_program && invocation->argument_count != 1)
    return vc_cannot_run("coverage takes either ops or one .vc file");
  fill_in_defaults(&s);
  return open_and_cover(&s, invocation->arguments, invocation->argument_count, has_program);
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
