#include "base/common.h"
#include "base/json.h"
#include "cli/conclusion.h"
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

static void refuse_conflicts_with_mutate(const settings *s) {
  const vc_runner_options *options = &s->checking.options;
  if (s->checking.library.without_rules.count > 0)
    vc_cannot_run("--mutate spoils the rules as they are written; leave out --without-rule");
  if (options->shard || options->results_path)
    vc_cannot_run("--mutate has no results to merge; leave out --shard and --results");
  if (options->config_path || options->criteria || options->shuffle)
    vc_cannot_run("--mutate measures all the cases; leave out --config, --criteria and --shuffle");
  if (options->expect_path || s->conclusion.dry_run)
    vc_cannot_run("--mutate needs rules that pass; leave out --expect and --dry-run");
  if (options->junit_path || options->html_path)
    vc_cannot_run("--mutate writes no report; leave out --junit and --html");
}

static void open_runner(settings *s, const vc_invocation *invocation) {
  const vc_runner_options *options = &s->checking.options;
  if (s->equivalent_path && !s->mutate)
    vc_cannot_run("--equivalent needs --mutate");
  if (s->mutate)
    refuse_conflicts_with_mutate(s);
  s->checking.options.profile_adds_suites = !s->mutate;
  vc_list_programs(invocation->arguments, invocation->argument_count);
  vc_list_plugins(&s->checking.library.plugins);
  vc_list_input("--config", options->config_path);
  vc_list_conclusion(options, &s->conclusion);
  vc_list_output("--results", options->results_path, VC_RESULTS_FILE);
  const vc_runner *runner = s->checking.runner = vc_open_runner(options);
  if (s->mutate && runner->resolved.suites != 1U << VC_SUITE_VMAP_EXHAUSTIVE)
    vc_cannot_run("--mutate runs the suite vmap_exhaustive alone; leave out --suite");
  if (s->conclusion.dry_run && !lacks_fallback(runner))
    vc_cannot_run("--dry-run lists the ops that lack a rule; add --no-fallback");
}

static vc_exit verify(vc_checking *checking, vc_conclusion *conclusion) {
  vc_error error;
  vc_prepare_plots(conclusion, checking->runner, &checking->library);
  vc_require_work(vc_runner_run(checking->runner, &error), &error);
  return vc_conclude(conclusion, checking->runner);
}

static vc_exit list_suites(bool json) {
  json_t *suites = json ? json_array() : NULL;
  for (const vc_suite *suite = vc_suites; suite < vc_suites + VC_SUITE_COUNT; suite++) {
    if (json)
      suites = vc_json_append(suites,
                              json_pack("{ss ss}", "name", suite->name, "summary", suite->summary));
    else
      printf("%-26s %s\n", suite->name, suite->summary);
  }
  if (json)
    vc_answer_in_json(json_pack("{so}", "suites", suites));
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
  vc_parse_options(invocation, options, VC_LENGTH(options));
  open_runner(&s, invocation);
  if (s.list_suites)
    return list_suites(s.conclusion.json);
  s.checking.library.with_foreign = !s.mutate;
  vc_make_tasks(&s.checking, invocation);
  return s.mutate ? vc_mutate(&s.checking, s.equivalent_path, s.conclusion.json)
                  : verify(&s.checking, &s.conclusion);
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
