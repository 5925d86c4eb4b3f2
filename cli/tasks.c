#include "cli/tasks.h"

#include "cli/running.h"
#include "subjects/derived/derived.h"
#include "tensor/context.h"

void vc_start_checking(vc_checking *checking) {
  *checking = (vc_checking){.library.with_foreign = true,
                            .options = {.suites = checking->suites.items,
                                        .profile_adds_suites = true,
                                        .seed = VC_DEFAULT_SEED,
                                        .seed_is_given = true,
                                        .workers = vc_command_workers()}};
}

static const char **spell_replay(const char *program, const vc_library_settings *library) {
  const char **words = vc_lasting(4 * VC_MOST_REPEATS + 6, sizeof *words), **end = words;
  *end++ = program;
  *end++ = "replay";
  for (int i = 0; i < library->plugins.count; i++) {
    *end++ = "--plugin";
    *end++ = library->plugins.items[i];
  }
  for (int i = 0; i < library->without_rules.count; i++) {
    *end++ = "--without-rule";
    *end++ = library->without_rules.items[i];
  }
  if (library->in_dims) {
    *end++ = "--in-dims";
    *end++ = library->in_dims;
  }
  *end = library->prepared ? "--prepared" : NULL;
  return words;
}

static void fill_task(void *self, int index, vc_task *task) {
  vc_derive_subject(task, &((vc_checking *)self)->ops->subjects[index],
                    vc_lasting(1, sizeof(vc_derived_subject)));
}

static const char **list_op_names(const vc_selection *ops) {
  const vc_registry *registry = ops->host.c->registry;
  int count = vc_count_with_foreign(registry);
  const char **names = vc_list_op_names(registry, true, ops->program_count);
  for (int i = 0; i < ops->program_count; i++)
    names[count + i] = ops->subjects[i].subject.name;
  return names;
}

void vc_make_tasks(vc_checking *checking, const vc_invocation *invocation) {
  checking->library.prepared = checking->options.prepared;
  vc_selection *ops = checking->ops =
      vc_select_ops(&checking->library, invocation->arguments, invocation->argument_count);
  vc_subjects subjects = {.count = ops->count,
                          .fill_task = fill_task,
                          .self = checking,
                          .op_names = list_op_names(ops),
                          .replay = spell_replay(invocation->program, &checking->library)};
  if (checking->options.results_path)
    vc_identify_code(&subjects, ops->host.c->registry);
  vc_error error;
  vc_require(vc_runner_make_tasks(checking->runner, &subjects, &error), &error);
}
