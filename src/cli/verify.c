#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "cli/library.h"
#include "cli/mutate.h"
#include "cli/running.h"
#include "report/findings.h"
#include "subjects/derived.h"

typedef struct {
  vc_library_settings library;
  vc_words suite_names;
  const char *profile_name;
  int64_t seed;
  bool no_fallback;
  bool list_suites;
  bool mutate;
  const char *equivalent_path;
  bool json;
  vc_run_settings run;
  /* From the names. */
  unsigned suites;
  const vc_profile *profile;
} settings;

static bool add_suite(settings *s, const char *name, size_t length) {
  const vc_suite *suite = vc_find_suite(name, length);
  if (suite || (length == strlen("all") && strncmp(name, "all", length) == 0)) {
    s->suites |= suite ? 1U << (suite - vc_suites) : ~0U;
    return true;
  }
  char known[512];
  vc_writer writer = VC_WRITER(known);
  for (int i = 0; i < VC_SUITE_COUNT; i++)
    vc_put(&writer, "%s, ", vc_suites[i].name);
  vc_cannot_run("unknown suite '%.*s'; there are %sand all", (int)length, name, known);
  return false;
}

static bool resolve_names(settings *s) {
  for (int i = 0; i < s->suite_names.count; i++) {
    const char *name = s->suite_names.items[i];
    do {
      if (!add_suite(s, name, strcspn(name, ",")))
        return false;
      name += strcspn(name, ",");
    } while (*name++);
  }
  s->suites = s->suites ? s->suites : 1U << VC_SUITE_VMAP_EXHAUSTIVE;
  s->profile = vc_parse_profile(s->profile_name);
  return s->profile;
}

static bool options_agree(const settings *s) {
  const char *problem = NULL;
  if (s->equivalent_path && !s->mutate)
    problem = "--equivalent needs --mutate";
  else if (s->mutate && s->suites != 1U << VC_SUITE_VMAP_EXHAUSTIVE)
    problem = "--mutate runs the suite vmap_exhaustive alone; leave out --suite";
  else if (s->mutate && s->library.without_rules.count > 0)
    problem = "--mutate spoils the rules as they are written; leave out --without-rule";
  if (problem)
    vc_cannot_run("%s", problem);
  return !problem;
}

static vc_exit report(const settings *s, const vc_findings *findings, const char *const *replay) {
  vc_exit status = findings->counts.failed ? VC_EXIT_FOUND : VC_EXIT_OK;
  if (s->json)
    return vc_answer_in_json(vc_findings_json(findings), status);
  vc_terminal terminal = vc_terminal_on(stdout);
  vc_show_findings(&terminal, findings, replay);
  return status;
}

/* Gives the end of the words that it has set. */
static const char **repeat_option(const char **words, const char *option, const vc_words *values) {
  for (int i = 0; i < values->count; i++) {
    *words++ = option;
    *words++ = values->items[i];
  }
  return words;
}

static vc_exit check(const char *program, const settings *s, const vc_selection *ops,
                     vc_work work) {
  const char *replay[4 * VC_MOST_REPEATS + 3] = {program, "replay"};
  const char **end = repeat_option(replay + 2, "--plugin", &s->library.plugins);
  repeat_option(end, "--without-rule", &s->library.without_rules);
  if (s->mutate && ops->program_count > 0)
    return vc_cannot_run("--mutate spoils the rules of ops; it takes no .vc file");
  if (s->mutate)
    return vc_mutate(
        &(vc_mutation_request){work, ops, s->equivalent_path, &s->run, replay, s->json});
  vc_findings findings;
  vc_exit status =
      vc_run_work(work, &s->run, &findings) ? report(s, &findings, replay) : VC_EXIT_CANNOT_RUN;
  vc_findings_free(&findings);
  return status;
}

static vc_exit verify(const char *program, const settings *s, const vc_selection *ops) {
  size_t most = (size_t)ops->count * VC_SUITE_COUNT;
  vc_task *tasks = calloc(most, sizeof *tasks);
  vc_derived_subject *subjects = calloc(most, sizeof *subjects);
  vc_work work = {tasks, 0};
  for (int op = 0; tasks && subjects && op < ops->count; op++) {
    for (int suite = 0; suite < VC_SUITE_COUNT; suite++) {
      if (!(s->suites >> suite & 1))
        continue;
      vc_task *task = &tasks[work.task_count];
      *task = (vc_task){.suite = &vc_suites[suite],
                        .profile = s->profile,
                        .seed = (uint64_t)s->seed,
                        .no_fallback = s->no_fallback};
      vc_derive_subject(task, &ops->subjects[op], &subjects[work.task_count++]);
    }
  }
  vc_exit status = work.task_count ? check(program, s, ops, work) : vc_cannot_run("out of memory");
  free(subjects);
  free(tasks);
  return status;
}

static void list_suites(void) {
  for (int i = 0; i < VC_SUITE_COUNT; i++)
    printf("%-26s %s\n", vc_suites[i].name, vc_suites[i].summary);
}

static vc_exit run(vc_invocation *invocation) {
  settings s = {
      .profile_name = "default", .seed = VC_DEFAULT_SEED, .run = vc_default_run_settings()};
  const vc_option options[] = {
      VC_LIBRARY_OPTIONS(&s.library),
      {"suite", "NAMES", "suites to run, or all (default vmap_exhaustive)",
       .words = &s.suite_names},
      {"list-suites", NULL, "say what each suite compares", .flag = &s.list_suites},
      {"profile", "NAME", "quick, default or exhaustive", .text = &s.profile_name},
      {"seed", "N", "for the values (default 1)", .integer = &s.seed, .most = INT64_MAX},
      {"no-fallback", NULL, "fail where an op has no rule", .flag = &s.no_fallback},
      {"mutate", NULL, "list the wrong rules that the samples would miss", .flag = &s.mutate},
      {"equivalent", "FILE", "for --mutate: mutants that no sample can kill",
       .text = &s.equivalent_path},
      VC_RUN_OPTIONS(&s.run),
      VC_JSON_OPTION(&s.json),
  };
  if (!vc_parse_options(invocation, options, VC_LENGTH(options)) || !resolve_names(&s) ||
      !options_agree(&s))
    return invocation->status;
  if (s.list_suites) {
    list_suites();
    return VC_EXIT_OK;
  }
  vc_selection ops;
  bool selected =
      vc_select_ops(&ops, &s.library, invocation->arguments, invocation->argument_count);
  vc_exit status = selected ? verify(invocation->program, &s, &ops) : VC_EXIT_CANNOT_RUN;
  vc_close_selection(&ops);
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
                "  vmapcheck verify --mutate --plugin ./demo.so 'demo::*'\n",
    .has_workers = true,
    .run = run,
};
