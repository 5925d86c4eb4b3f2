#include "base/common.h"
#include "base/json.h"
#include "cli/choice.h"
#include "cli/conclusion.h"
#include "cli/mutate.h"
#include "cli/sharding.h"

typedef struct {
  vc_task_settings tasks;
  vc_choice choice;
  vc_sharding sharding;
  vc_run_settings run;
  vc_conclusion conclusion;
  bool list_suites;
  bool mutate;
  const char *equivalent_path;
} settings;

static bool lacks_fallback(const vc_task_settings *s) {
  for (int i = 0; i < VC_SUITE_COUNT; i++)
    if (s->suites >> i & 1 && vc_suites[i].no_fallback)
      return true;
  return s->no_fallback;
}

static bool options_agree(const settings *s) {
  const char *problem = NULL;
  if (s->equivalent_path && !s->mutate)
    problem = "--equivalent needs --mutate";
  else if (s->mutate && s->tasks.suites != 1U << VC_SUITE_VMAP_EXHAUSTIVE)
    problem = "--mutate runs the suite vmap_exhaustive alone; leave out --suite";
  else if (s->mutate && s->tasks.library.without_rules.count > 0)
    problem = "--mutate spoils the rules as they are written; leave out --without-rule";
  else if (s->mutate && (s->sharding.shard_text || s->sharding.results_path))
    problem = "--mutate has no results to merge; leave out --shard and --results";
  else if (s->mutate && (s->choice.config_path || s->choice.criteria_name || s->choice.shuffle))
    problem = "--mutate measures all the cases; leave out --config, --criteria and --shuffle";
  else if (s->mutate && (s->conclusion.expecting.path || s->conclusion.dry_run))
    problem = "--mutate needs rules that pass; leave out --expect and --dry-run";
  else if (s->mutate && (s->conclusion.reports.junit_path || s->conclusion.reports.html_path))
    problem = "--mutate writes no report; leave out --junit and --html";
  else if (s->conclusion.dry_run && !lacks_fallback(&s->tasks))
    problem = "--dry-run lists the ops that lack a rule; add --no-fallback";
  if (problem)
    vc_cannot_run("%s", problem);
  return !problem;
}

static bool loses_no_file(const settings *s, const vc_invocation *invocation) {
  vc_files files = {0};
  vc_list_programs(&files, invocation->arguments, invocation->argument_count);
  vc_list_plugins(&files, &s->tasks.library.plugins);
  vc_list_input(&files, "--config", s->choice.config_path);
  vc_list_conclusion(&files, &s->conclusion);
  vc_list_output(&files, "--results", s->sharding.results_path, VC_RESULTS_FILE);
  return vc_no_file_is_lost(&files);
}

static vc_exit mutate(const settings *s, const vc_task_list *tasks) {
  if (tasks->ops.program_count > 0)
    return vc_cannot_run("--mutate spoils the rules of ops; it takes no .vc file");
  return vc_mutate(&(vc_mutation_request){vc_tasks_of(tasks), &tasks->ops, s->equivalent_path,
                                          &s->run, tasks->replay, s->conclusion.json});
}

static vc_exit verify(settings *s, vc_task_list *tasks) {
  vc_findings findings = {0};
  bool ran = vc_expect_of_tasks(&s->conclusion.expecting, tasks) &&
             vc_open_reports(&s->conclusion.reports, &s->tasks.library) &&
             vc_choose_cases(&s->choice, tasks, &s->run) &&
             vc_run_shard(&s->sharding, tasks, &s->run, &findings);
  vc_exit status = ran ? vc_conclude(&s->conclusion, &findings, tasks->replay) : VC_EXIT_CANNOT_RUN;
  vc_close_reports(&s->conclusion.reports);
  vc_findings_free(&findings);
  vc_close_expecting(&s->conclusion.expecting);
  vc_close_choice(&s->choice);
  return status;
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
  settings s = {.tasks = vc_default_task_settings(), .run = vc_default_run_settings()};
  const vc_option options[] = {
      VC_TASK_OPTIONS(&s.tasks),
      {"dry-run", NULL, "with --no-fallback: print an xfail line for each, and exit 0",
       .flag = &s.conclusion.dry_run},
      {"list-suites", NULL, "say what each suite compares", .flag = &s.list_suites},
      VC_CHOICE_OPTIONS(&s.choice),
      VC_SHARDING_OPTIONS(&s.sharding),
      {"mutate", NULL, "list the wrong rules that the samples would miss", .flag = &s.mutate},
      {"equivalent", "FILE", "for --mutate: mutants that no sample can kill",
       .text = &s.equivalent_path},
      VC_RUN_OPTIONS(&s.run),
      VC_CONCLUSION_OPTIONS(&s.conclusion),
  };
  if (!vc_parse_options(invocation, options, VC_LENGTH(options)) ||
      !vc_resolve_task_names(&s.tasks) || !vc_resolve_shard(&s.sharding) || !options_agree(&s) ||
      !loses_no_file(&s, invocation))
    return invocation->status;
  if (s.list_suites)
    return s.conclusion.json ? list_suites_in_json() : list_suites();
  s.tasks.library.with_foreign = !s.mutate;
  vc_task_list tasks;
  vc_exit status = VC_EXIT_CANNOT_RUN;
  if (vc_open_tasks(&tasks, &s.tasks, invocation))
    status = s.mutate ? mutate(&s, &tasks) : verify(&s, &tasks);
  vc_close_tasks(&tasks);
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
