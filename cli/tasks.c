#include "cli/tasks.h"

#include "base/error.h"
#include "base/hash.h"
#include "cli/builds.h"
#include "cli/running.h"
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

static void spell_replay(const char **words, const char *program,
                         const vc_library_settings *library) {
  *words++ = program;
  *words++ = "replay";
  words = repeat_option(words, "--plugin", &library->plugins);
  words = repeat_option(words, "--without-rule", &library->without_rules);
  *words = library->prepared ? "--prepared" : NULL;
}

static void fill_task(void *self, int index, vc_task *task) {
  vc_checking *checking = self;
  ptrdiff_t room = (ptrdiff_t)index * VC_SUITE_COUNT + (task->suite - vc_suites);
  vc_derive_subject(task, &checking->ops.subjects[index], &checking->derived[room]);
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

static const char **list_op_names(const vc_selection *ops, vc_arena *memory) {
  const vc_registry *registry = ops->host.c->registry;
  int count = vc_count_with_foreign(registry);
  const char **names =
      vc_arena_zeroed(memory, ((size_t)count + (size_t)ops->program_count + 1) * sizeof *names);
  for (int i = 0; names && i < count; i++)
    names[i] = vc_entry_at(registry, i)->signature.name;
  for (int i = 0; names && i < ops->program_count; i++)
    names[count + i] = ops->subjects[i].subject.name;
  return names;
}

/* A rule matters to the programs and ops that call its op too, whose own digests do not show it. */
static const char **ops_without_rules(const vc_registry *registry, vc_arena *memory) {
  const char **names = vc_arena_zeroed(memory, ((size_t)registry->count + 1) * sizeof *names);
  for (int i = 0, count = 0; names && i < registry->count; i++)
    if (registry->entries[i]->withheld_rule)
      names[count++] = registry->entries[i]->signature.name;
  return names;
}

static bool make_tasks(vc_checking *checking, vc_error *error) {
  const vc_registry *registry = checking->ops.host.c->registry;
  vc_arena *memory = &checking->runner.memory;
  checking->derived = vc_arena_alloc(memory, (size_t)checking->ops.count * VC_SUITE_COUNT *
                                                 sizeof *checking->derived);
  vc_subjects subjects = {.count = checking->ops.count,
                          .fill_task = fill_task,
                          .self = checking,
                          .op_names = list_op_names(&checking->ops, memory),
                          .replay = checking->replay,
                          .digest = digest_of_subject,
                          .withheld = ops_without_rules(registry, memory)};
  if (!checking->derived || !subjects.op_names || !subjects.withheld)
    return vc_error_out_of_memory(error);
  return (!checking->options.results_path ||
          vc_list_builds(registry, memory, &subjects.builds, error)) &&
         vc_runner_make_tasks(&checking->runner, &subjects, error);
}

bool vc_make_tasks(vc_checking *checking, const vc_invocation *invocation) {
  checking->library.prepared = checking->options.prepared;
  spell_replay(checking->replay, invocation->program, &checking->library);
  vc_error error;
  return vc_select_ops(&checking->ops, &checking->library, invocation->arguments,
                       invocation->argument_count) &&
         vc_succeeded(make_tasks(checking, &error), &error);
}

void vc_end_checking(vc_checking *checking) {
  vc_runner_close(&checking->runner);
  vc_close_selection(&checking->ops);
}
