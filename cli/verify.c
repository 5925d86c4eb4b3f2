#include "base/common.h"
#include "base/json.h"
#include "cli/conclusion.h"
#include "cli/mutate.h"
#include "cli/running.h"
#include "cli/tasks.h"

typedef struct {
  vc_checking checking;
  vc_conclusion conclusion;
  bool list_suites;
  bool mutate;
  const char *equivalent_path;
} settings;

static bool lacks_fallback(const vc_runner *runner) {
  for (int i = 0; i < VC_SUITE_COUNT; i++)
    if (runner->resolved.suites >> i & 1 && vc_suites[i].no_fallback)
      return true;
  return runner->options.no_fallback;
}

/* Gives NULL if there is none. */
static const char *conflict_with_mutate(const settings *s) {
  const vc_runner_options *options = &s->checking.options;
  if (s->checking.library.without_rules.count > 0)
    return "--mutate spoils the rules as they are written; leave out --without-rule";
  if (options->shard || options->results_path)
    return "--mutate has no results to merge; leave out --shard and --results";
  if (options->config_path || options->criteria || options->shuffle)
    return "--mutate measures all the cases; leave out --config, --criteria and --shuffle";
  if (options->expect_path || s->conclusion.dry_run)
    return "--mutate needs rules that pass; leave out --expect and --dry-run";
  if (options->junit_path || options->html_path)
    return "--mutate writes no report; leave out --junit and --html";
  return NULL;
}

static bool loses_no_file(const settings *s, const vc_invocation *invocation) {
  const vc_runner_options *options = &s->checking.options;
  vc_files files = {0};
  vc_list_programs(&files, invocation->arguments, invocation->argument_count);
  vc_list_plugins(&files, &s->checking.library.plugins);
  vc_list_input(&files, "--config", options->config_path);
  vc_list_conclusion(&files, options, &s->conclusion);
  vc_list_output(&files, "--results", options->results_path, VC_RESULTS_FILE);
  return vc_no_file_is_lost(&files);
}

static vc_exit open_runner(settings *s, const vc_invocation *invocation) {
  vc_runner *runner = &s->checking.runner;
  vc_error error;
  if (s->equivalent_path && !s->mutate)
    return vc_cannot_run("--equivalent needs --mutate");
  if (s->mutate && conflict_with_mutate(s))
    return vc_cannot_run("%s", conflict_with_mutate(s));
  if (!loses_no_file(s, invocation) ||
      !vc_succeeded(vc_runner_open(runner, &s->checking.options, &error), &error))
    return VC_EXIT_CANNOT_RUN;
  if (s->mutate && runner->resolved.suites != 1U << VC_SUITE_VMAP_EXHAUSTIVE)
    return vc_cannot_run("--mutate runs the suite vmap_exhaustive alone; leave out --suite");
  if (s->conclusion.dry_run && !lacks_fallback(runner))
    return vc_cannot_run("--dry-run lists the ops that lack a rule; add --no-fallback");
  return VC_EXIT_OK;
}

static vc_exit verify(settings *s, const vc_invocation *invocation) {
  vc_checking *checking = &s->checking;
  checking->library.with_foreign = !s->mutate;
  if (!vc_make_tasks(checking, invocation))
    return VC_EXIT_CANNOT_RUN;
  if (s->mutate)
    return vc_mutate(checking, s->equivalent_path, s->conclusion.json);
  if (!vc_prepare_plots(&s->conclusion, &checking->runner, &checking->library))
    return VC_EXIT_CANNOT_RUN;
  vc_error error;
  return vc_runner_run(&checking->runner, &error) ? vc_conclude(&s->conclusion, &checking->runner)
                                                  : vc_stopped_by(&error);
}

static vc_exit list_suites_in_json(void) {
  json_t *suites = json_array();
  for (int i = 0; i < VC_SUITE_COUNT; i++)
    suites = vc_json_append(
        suites, json_pack("{ss ss}", "name", vc_suites[i].name, "summary", vc_suites[i].summary));
  return vc_answer_in_json(json_pack("{so}", "suites", suites), VC_EXIT_OK);
}

static vc_exit list_suites(void) {
  for (int i = 0; i < VC_SUITE_COUNT; i++)
    printf("%-26s %s\n", vc_suites[i].name, vc_suites[i].summary);
  return VC_EXIT_OK;
}

static vc_exit run(vc_invocation *invocation) {
  settings s = {0};
  vc_start_checking(&s.checking);
  vc_runner_options *wanted = &s.checking.options;
  const vc_option options[] = {
      VC_TASK_OPTIONS(&s.checking),
      {"dry-run", NULL, "with --no-fallback: print an xfail line for each, and exit 0",
       .flag = &s.conclusion.dry_run},
      {"list-suites", NULL, "say what each suite compares", .flag = &s.list_suites},
      VC_CHOICE_OPTIONS(wanted),
      {"shard", "I/N", "run part I of N, counting from 1", .text = &wanted->shard},
      {"results", "FILE", "write the results as JSON Lines, for merge and suggest",
       .text = &wanted->results_path},
      {"mutate", NULL, "list the wrong rules that the samples would miss", .flag = &s.mutate},
      {"equivalent", "FILE", "for --mutate: mutants that no sample can kill",
       .text = &s.equivalent_path},
      VC_RUN_OPTIONS(&wanted->workers),
      VC_CONCLUSION_OPTIONS(wanted, &s.conclusion),
  };
  if (!vc_parse_options(invocation, options, VC_LENGTH(options)))
    return invocation->status;
  vc_exit status = open_runner(&s, invocation);
  if (status == VC_EXIT_OK && s.list_suites)
    status = s.conclusion.json ? list_suites_in_json() : list_suites();
  else if (status == VC_EXIT_OK)
    status = verify(&s, invocation);
  vc_timings_free(&s.conclusion.timings);
  vc_end_checking(&s.checking);
  return status;
}

const vc_command vc_verify_command = {
    .name = "verify",
    .operands = "[OP or FILE.vc...]",
    .summary = "check batching rules against a loop over the lanes",
    .examples = "  vmapcheck verify\n"
                "  vmapcheck verify gather 'scatter*' --profile exhaustive\n"
                "  vmapcheck verify --plugin ./demo.so 'demo::*' --profile quick\n"
                "  vmapcheck verify model.vc --suite all\n"
                "  vmapcheck verify --shard 2/7 --results shard-2.jsonl\n"
                "  vmapcheck verify --expect known.txt\n"
                "  vmapcheck verify --mutate --plugin ./demo.so 'demo::*'\n",
    .has_workers = true,
    .run = run,
};
