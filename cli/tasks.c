#include "cli/tasks.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "cli/running.h"
#include "tensor/context.h"

vc_task_settings vc_default_task_settings(void) {
  return (vc_task_settings){
      .library.with_foreign = true, .profile_name = "default", .seed = VC_DEFAULT_SEED};
}

static bool add_suite(vc_task_settings *s, const char *name, size_t length) {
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

bool vc_resolve_task_names(vc_task_settings *s) {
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

/* Gives the end of the words that it has set. */
static const char **repeat_option(const char **words, const char *option, const vc_words *values) {
  for (int i = 0; i < values->count; i++) {
    *words++ = option;
    *words++ = values->items[i];
  }
  return words;
}

static void add_tasks(vc_task_list *list, const vc_task_settings *s, const vc_op_subject *op) {
  for (int suite = 0; suite < VC_SUITE_COUNT; suite++) {
    if (!(s->suites >> suite & 1))
      continue;
    vc_task *task = &list->tasks[list->count];
    *task = (vc_task){.suite = &vc_suites[suite],
                      .profile = s->profile,
                      .seed = (uint64_t)s->seed,
                      .no_fallback = s->no_fallback,
                      .prepared = s->library.prepared};
    vc_derive_subject(task, op, &list->subjects[list->count++]);
  }
}

static const char **list_op_names(const vc_selection *ops) {
  const vc_registry *registry = ops->host.c->registry;
  int count = vc_count_with_foreign(registry);
  const char **names = calloc((size_t)count + (size_t)ops->program_count + 1, sizeof *names);
  for (int i = 0; names && i < count; i++)
    names[i] = vc_entry_at(registry, i)->signature.name;
  for (int i = 0; names && i < ops->program_count; i++)
    names[count + i] = ops->subjects[i].subject.name;
  return names;
}

bool vc_open_tasks(vc_task_list *list, const vc_task_settings *s, const vc_invocation *invocation) {
  *list = (vc_task_list){.replay = {invocation->program, "replay"}};
  const char **end = repeat_option(list->replay + 2, "--plugin", &s->library.plugins);
  end = repeat_option(end, "--without-rule", &s->library.without_rules);
  *end = s->library.prepared ? "--prepared" : NULL;
  if (!vc_select_ops(&list->ops, &s->library, invocation->arguments, invocation->argument_count))
    return false;
  size_t most = (size_t)list->ops.count * VC_SUITE_COUNT;
  list->tasks = calloc(most, sizeof *list->tasks);
  list->subjects = calloc(most, sizeof *list->subjects);
  list->op_names = list_op_names(&list->ops);
  if (!list->tasks || !list->subjects || !list->op_names) {
    vc_cannot_run("out of memory");
    return false;
  }
  for (int op = 0; op < list->ops.count; op++)
    add_tasks(list, s, &list->ops.subjects[op]);
  return true;
}

void vc_close_tasks(vc_task_list *list) {
  free(list->subjects);
  free(list->tasks);
  free((void *)list->op_names);
  vc_close_selection(&list->ops);
}
