/* `verify --mutate`: measuring an op's samples by the wrong rules that they catch. */
#include <string.h>

#include "base/clock.h"
#include "base/json.h"
#include "cli/running.h"
#include "cli/tasks.h"
#include "subjects/mutant/guesses.h"
#include "subjects/mutant/list.h"
#include "tensor/context.h"
#include "verify/report/findings.h"
#include "verify/results/suite_tally.h"

typedef enum {
  KILLED,
  SURVIVED,
  UNREACHED,  /* it survived, and so it did on every sample that was guessed */
  EQUIVALENT, /* it survived, and is on the list */
  LEFT_OUT,   /* the profile lacks the dimension of the plan that could reach it */
  NOT_TRIED,  /* its real rule failed, or the run was interrupted */
  FATE_COUNT,
} fate;

typedef struct {
  const vc_selection *ops;
  vc_equivalents equivalents;
  vc_findings real; /* of the rules as they are */
  vc_mutant *mutants;
  fate *fates;
  int *killers; /* for each survivor, 1 + the first guess that kills it, or 0 */
  vc_workspace guesses;
  int count;
  int with[FATE_COUNT];
  const char **why_stale; /* for each of the equivalents; NULL if it may still be needed */
  int stale_count;
  bool interrupted;
  double seconds;
} mutation;

static const char *op_of(const vc_mutant *mutant) { return mutant->base.entry->signature.name; }

/* A rule that fails as it is would seem to kill every mutant, so its own are not tried. */
static vc_tasks make_mutants(mutation *m) {
  int most = 0, task_count = 0;
  for (int op = 0; op < m->ops->count; op++)
    most += vc_make_mutants(&m->ops->subjects[op], NULL);
  m->mutants = vc_lasting(most, sizeof *m->mutants);
  m->fates = vc_lasting(most, sizeof *m->fates);
  m->killers = vc_lasting(most, sizeof *m->killers);
  vc_task *tasks = vc_lasting(most, sizeof *tasks);
  for (int op = 0; op < m->ops->count; op++) {
    const vc_summary *real = &m->real.summaries[op];
    int end = m->count + vc_make_mutants(&m->ops->subjects[op], m->mutants + m->count);
    for (; m->count < end; m->count++) {
      vc_mutant *mutant = &m->mutants[m->count];
      vc_dimension needs = mutant->fault->needs;
      bool in_reach = (vc_task_dimensions(real->task) & VC_DIMENSION_BIT(needs)) &&
                      (needs == VC_DIMENSION_POSITIONS || !real->task->profile->is_light);
      m->fates[m->count] = in_reach ? NOT_TRIED : LEFT_OUT;
      if (!in_reach || real->counts.failed || m->real.interrupted)
        continue;
      vc_task *task = &tasks[task_count++];
      *task = *real->task;
      task->subject = &mutant->base.subject;
      task->first_failure_only = true;
    }
  }
  return (vc_tasks){tasks, task_count};
}

static void try_mutants(mutation *m, const vc_worker_options *workers) {
  vc_tasks tasks = make_mutants(m);
  vc_findings findings = tasks.count ? vc_run_tasks(tasks, workers) : (vc_findings){0};
  for (int i = 0; i < findings.summary_count; i++) {
    const vc_summary *summary = &findings.summaries[i];
    const vc_mutant *mutant = summary->task->subject->self;
    bool is_listed = vc_find_equivalent(&m->equivalents, op_of(mutant), mutant->name);
    if (summary->counts.failed || summary->finished)
      m->fates[mutant - m->mutants] = summary->counts.failed ? KILLED
                                      : is_listed            ? EQUIVALENT
                                                             : SURVIVED;
  }
  m->interrupted = m->real.interrupted || findings.interrupted;
  vc_findings_free(&findings);
}

/* Gives the survivors guessed samples, and a task each. One that no guess kills is no survivor. */
static vc_tasks guess_samples(mutation *m) {
  jmp_buf out_of_memory;
  m->guesses.out_of_memory = &out_of_memory;
  if (setjmp(out_of_memory))
    vc_cannot_run("out of memory");
  vc_task *tasks = vc_lasting(m->count, sizeof *tasks);
  int count = 0;
  const vc_mutant *last = NULL;
  for (int i = 0; i < m->count; i++) {
    vc_mutant *mutant = &m->mutants[i];
    if (m->fates[i] != SURVIVED)
      continue;
    vc_use_guesses(mutant, last && last->base.entry == mutant->base.entry
                               ? last->guesses
                               : vc_guess_samples(&mutant->base, &m->guesses));
    last = mutant;
    const vc_task *real = m->real.summaries[0].task;
    tasks[count++] =
        (vc_task){&mutant->base.subject,     real->suite, real->profile, real->seed, .survey = true,
                  .first_failure_only = true};
  }
  m->guesses.out_of_memory = NULL;
  return (vc_tasks){tasks, count};
}

static bool note_killer(void *self, vc_unit unit, const vc_sample_result *result, vc_error *error) {
  mutation *m = self;
  int *killer = &m->killers[(const vc_mutant *)unit.task->subject->self - m->mutants];
  if (result->counts.failed && (!*killer || unit.sample < *killer))
    *killer = unit.sample + 1;
  return true;
}

static void try_survivors(mutation *m, const vc_worker_options *workers) {
  vc_run run = {.tasks = guess_samples(m), .workers = *workers, .recorder = {note_killer, m}};
  vc_findings findings = {0};
  vc_error error;
  vc_require(m->interrupted || run.tasks.count == 0 || vc_run_units(&run, &findings, &error),
             &error);
  m->interrupted = m->interrupted || findings.interrupted;
  vc_findings_free(&findings);
  for (int i = 0; i < m->count; i++) {
    if (m->fates[i] == SURVIVED && !m->killers[i] && !vc_resets_the_unsampled(&m->mutants[i]))
      m->fates[i] = m->interrupted ? NOT_TRIED : UNREACHED;
    m->with[m->fates[i]]++;
  }
}

/* NULL if no guess has killed it. */
static const char *killer_of(const mutation *m, int index) {
  return m->killers[index] ? m->mutants[index].guesses.texts[m->killers[index] - 1] : NULL;
}

/* NULL if the entry is still needed, or this run cannot tell. */
static const char *why_stale(const mutation *m, const vc_equivalent *entry) {
  for (int i = 0; i < m->count; i++)
    if (vc_entry_names_op(entry, op_of(&m->mutants[i])) &&
        strcmp(entry->mutant, m->mutants[i].name) == 0)
      return m->fates[i] == KILLED ? "a sample kills it" : NULL;
  for (int op = 0; op < m->ops->count; op++)
    if (vc_entry_names_op(entry, m->ops->subjects[op].subject.name))
      return "the op has no such mutant";
  return m->ops->count == m->ops->host.c->registry->count ? "there is no such op" : NULL;
}

static bool has_passed(const mutation *m) {
  return !m->real.counts.failed && !m->with[SURVIVED] && !m->stale_count;
}

static void show_problems(const vc_terminal *terminal, const mutation *m) {
  for (int i = 0; i < m->count; i++) {
    if (m->fates[i] != SURVIVED)
      continue;
    vc_show(terminal, VC_RED, "SURVIVED ");
    vc_show(terminal, VC_BOLD, "%s %s", op_of(&m->mutants[i]), m->mutants[i].name);
    vc_show(terminal, VC_PLAIN, ": %s\n", m->mutants[i].fault->effect);
    vc_show(terminal, VC_YELLOW, "  add a sample: %s\n", m->mutants[i].fault->hint);
    if (killer_of(m, i))
      vc_show(terminal, VC_PLAIN, "  this one kills it: \"%s\"\n", killer_of(m, i));
  }
  for (int i = 0; i < m->equivalents.count; i++) {
    const vc_equivalent *entry = &m->equivalents.entries[i];
    if (!m->why_stale[i])
      continue;
    vc_show(terminal, VC_RED, "STALE ");
    vc_show(terminal, VC_BOLD, "%s %s", entry->op, entry->mutant);
    vc_show(terminal, VC_PLAIN, ": %s; remove line %d of %s\n", m->why_stale[i], entry->line,
            m->equivalents.file.name);
  }
  if (m->stale_count || m->with[SURVIVED])
    vc_end_line(terminal);
}

static void show_counts(const vc_terminal *terminal, const mutation *m) {
  static const char *const names[FATE_COUNT] = {"killed",
                                                "survived",
                                                "that no sample was found to kill",
                                                "listed as equivalent",
                                                "beyond this profile",
                                                "not tried"};
  const vc_task *first = m->real.summaries[0].task;
  vc_show(terminal, VC_BOLD, "mutation");
  vc_show(terminal, VC_PLAIN, " of %d op%s, profile %s, seed %llu, %.2f s\n", m->ops->count,
          vc_plural(m->ops->count), first->profile->name, (unsigned long long)first->seed,
          m->seconds);
  vc_show_row(terminal, "mutants", "%s", vc_spell_count(m->count).text);
  for (fate each = 0; each < FATE_COUNT; each++)
    if (each == KILLED || m->with[each])
      vc_show(terminal, VC_PLAIN, "%s %s %s", each == KILLED ? ":" : ",",
              vc_spell_count(m->with[each]).text, names[each]);
  for (int i = 0, shown = 0; i < m->ops->count; i++) {
    if (m->ops->subjects[i].entry->op.rule)
      continue;
    if (shown == 0) {
      vc_end_line(terminal);
      vc_show_label(terminal, "no rule");
    }
    vc_show(terminal, VC_PLAIN, "%s%s", shown++ ? ", " : "", m->ops->subjects[i].subject.name);
  }
  vc_end_line(terminal);
}

static void show_mutation(const vc_terminal *terminal, const mutation *m,
                          const char *const *replay) {
  if (m->real.counts.failed) {
    vc_show_findings(terminal, &m->real, replay);
    vc_end_line(terminal);
  }
  show_problems(terminal, m);
  show_counts(terminal, m);
  if (m->interrupted)
    vc_show(terminal, VC_YELLOW, "INTERRUPTED ");
  else if (vc_checked_nothing(&m->real))
    vc_show(terminal, VC_RED, "NOTHING CHECKED ");
  else
    vc_show(terminal, has_passed(m) ? VC_GREEN : VC_RED, has_passed(m) ? "PASSED " : "FAILED ");
  vc_show(terminal, VC_PLAIN, "with %d survivor%s", m->with[SURVIVED],
          vc_plural(m->with[SURVIVED]));
  if (m->stale_count)
    vc_show(terminal, VC_PLAIN, " and %d stale line%s", m->stale_count, vc_plural(m->stale_count));
  if (m->real.counts.failed)
    vc_show(terminal, VC_PLAIN, "; an op that fails as it is cannot be mutated, so fix it first");
  vc_end_line(terminal);
}

static json_t *mutants_json(const mutation *m, fate wanted) {
  json_t *list = json_array();
  for (int i = 0; i < m->count; i++) {
    const vc_mutant *mutant = &m->mutants[i];
    if (m->fates[i] == wanted)
      list = vc_json_append(list,
                            json_pack("{so so ss ss so*}", "op", vc_json_text(op_of(mutant)),
                                      "mutant", vc_json_text(mutant->name), "effect",
                                      mutant->fault->effect, "hint", mutant->fault->hint, "sample",
                                      m->killers[i] ? vc_json_text(killer_of(m, i)) : NULL));
  }
  return list;
}

static json_t *mutation_json(const mutation *m) {
  json_t *stale = json_array(), *without_rule = json_array();
  for (int i = 0; i < m->equivalents.count; i++) {
    const vc_equivalent *entry = &m->equivalents.entries[i];
    if (m->why_stale[i])
      stale = vc_json_append(stale, json_pack("{so so ss si}", "op", vc_json_text(entry->op),
                                              "mutant", vc_json_text(entry->mutant), "cause",
                                              m->why_stale[i], "line", entry->line));
  }
  for (int i = 0; i < m->ops->count; i++)
    if (!m->ops->subjects[i].entry->op.rule)
      without_rule = vc_json_append(without_rule, vc_json_text(m->ops->subjects[i].subject.name));
  return vc_json_join(vc_findings_json(&m->real),
                      json_pack("{sf sb si si si si si so so so so}", "seconds", m->seconds,
                                "interrupted", m->interrupted, "mutants", m->count, "killed",
                                m->with[KILLED], "equivalent", m->with[EQUIVALENT],
                                "beyond_profile", m->with[LEFT_OUT], "not_tried",
                                m->with[NOT_TRIED], "survivors", mutants_json(m, SURVIVED),
                                "unreached", mutants_json(m, UNREACHED), "stale_equivalents", stale,
                                "without_rule", without_rule));
}

vc_exit vc_mutate(const vc_checking *checking, const char *equivalent_path, bool json) {
  if (checking->ops->program_count > 0)
    vc_cannot_run("--mutate spoils the rules of ops; it takes no .vc file");
  mutation m = {.ops = checking->ops};
  vc_error error;
  vc_require(!equivalent_path || vc_read_equivalents(&m.equivalents, equivalent_path, &error),
             &error);
  double start = vc_now();
  m.real = vc_run_tasks(checking->runner->tasks, &checking->options.workers);
  try_mutants(&m, &checking->options.workers);
  try_survivors(&m, &checking->options.workers);
  m.why_stale = vc_lasting(m.equivalents.count, sizeof *m.why_stale);
  for (int i = 0; i < m.equivalents.count; i++) {
    m.why_stale[i] = why_stale(&m, &m.equivalents.entries[i]);
    m.stale_count += m.why_stale[i] != NULL;
  }
  m.seconds = vc_now() - start;
  if (json)
    vc_answer_in_json(mutation_json(&m));
  else
    show_mutation(VC_TERMINAL(stdout), &m, checking->runner->subjects.replay);
  if (vc_checked_nothing(&m.real))
    vc_cannot_run("%s", vc_explain_empty_run(&m.real).text);
  vc_exit status = has_passed(&m) ? VC_EXIT_OK : VC_EXIT_FOUND;
  vc_findings_free(&m.real);
  vc_arena_free(&m.guesses.arena);
  vc_equivalents_free(&m.equivalents);
  return status;
}
