#include "cli/tasks.h"

#include "base/hash.h"
#include "cli/builds.h"
#include "cli/running.h"
#include "subjects/derived/derived.h"
#include "tensor/context.h"

void vc_start_checking(vc_checking *checking) {
  *checking = (vc_checking){.library.with_foreign = true,
                            .options = {.suites = checking->suites.items,
                                        .seed = VC_DEFAULT_SEED,
                                        .seed_is_given = true,
                                        .workers = vc_command_workers()}};
}

/* Gives the end of the words that it has set. */
static const char **repeat_option(const char **words, const char *option, const vc_words *values) {
  for (int i = 0; i < values->count; i++) {
    *words++ = option;
    *words++ = values->items[i];
  }
  return words;
}

static const char **spell_replay(const char *program, const vc_library_settings *library) {
  const char **words = vc_lasting(4 * VC_MOST_REPEATS + 4, sizeof *words);
  words[0] = program;
  words[1] = "replay";
  const char **end = repeat_option(words + 2, "--plugin", &library->plugins);
  end = repeat_option(end, "--without-rule", &library->without_rules);
  *end = library->prepared ? "--prepared" : NULL;
  return words;
}

static void fill_task(void *self, int index, vc_task *task) {
  vc_derive_subject(task, &((vc_checking *)self)->ops.subjects[index],
                    vc_lasting(1, sizeof(vc_derived_subject)));
}

/* Of all that an op declares. Its code is in the digest of a build. */
static uint64_t digest_of_op(const vc_op *op) {
  char facts[64];
  snprintf(facts, sizeof facts, "%u %d%d%d%d%d%d", op->flags, !op->kernel, !op->decompose,
           !op->rule, !op->canonical, !op->jvp, !op->transpose);
  uint64_t digest = vc_hash_text(vc_hash_text(VC_EMPTY_HASH, op->schema), facts);
  for (const char *const *sample = op->samples; sample && *sample; sample++)
    digest = vc_hash_text(digest, *sample);
  return digest;
}

static uint64_t digest_of_subject(void *self, int index) {
  const vc_op_subject *subject = &((vc_checking *)self)->ops.subjects[index];
  if (!subject->program)
    return digest_of_op(&subject->entry->op);
  return vc_hash_text(VC_EMPTY_HASH, vc_program_text(subject->host->c, subject->program));
}

static const char **list_op_names(const vc_selection *ops) {
  const vc_registry *registry = ops->host.c->registry;
  int count = vc_count_with_foreign(registry);
  const char **names = vc_lasting(count + ops->program_count + 1, sizeof *names);
  for (int i = 0; i < count; i++)
    names[i] = vc_entry_at(registry, i)->signature.name;
  for (int i = 0; i < ops->program_count; i++)
    names[count + i] = ops->subjects[i].subject.name;
  return names;
}

/* A rule matters to the programs and ops that call its op too, whose own digests do not show it. */
static const char **ops_without_rules(const vc_registry *registry) {
  const char **names = vc_lasting(registry->count + 1, sizeof *names);
  for (int i = 0, count = 0; i < registry->count; i++)
    if (registry->entries[i]->withheld_rule)
      names[count++] = registry->entries[i]->signature.name;
  return names;
}

void vc_make_tasks(vc_checking *checking, const vc_invocation *invocation) {
  vc_selection *ops = &checking->ops;
  checking->library.prepared = checking->options.prepared;
  vc_select_ops(ops, &checking->library, invocation->arguments, invocation->argument_count);
  const vc_registry *registry = ops->host.c->registry;
  vc_subjects subjects = {.count = ops->count,
                          .fill_task = fill_task,
                          .self = checking,
                          .op_names = list_op_names(ops),
                          .replay = spell_replay(invocation->program, &checking->library),
                          .digest = digest_of_subject,
                          .builds =
                              checking->options.results_path ? vc_list_builds(registry) : NULL,
                          .withheld = ops_without_rules(registry)};
  vc_error error;
  vc_require(vc_runner_make_tasks(&checking->runner, &subjects, &error), &error);
}

void vc_end_checking(vc_checking *checking) {
  vc_runner_close(&checking->runner);
  vc_close_selection(&checking->ops);
}
