#include "verify/expect/expectations.h"

#include "base/error.h"
#include "base/nearest.h"
#include "verify/case/op_name.h"

static bool names_op(const vc_expectation *entry, const char *name) {
  const char *spelled = strstr(entry->op, "::") ? name : vc_without_namespace(name);
  if (!entry->variant && strcmp(spelled, entry->op) == 0)
    return true;
  size_t length = strlen(entry->op);
  if (strncmp(spelled, entry->op, length) != 0)
    return false;
  vc_substring base = vc_without_variant(name);
  return spelled + length == base.start + base.length &&
         (!entry->variant || strcmp(entry->variant, vc_variant_name(name)) == 0);
}

/* An op can be spelled with or without its namespace, and with or without its variant. */
enum { SPELLINGS = 4 };

/* A walk through the entries that have a spelling of one op, in the order of the file. It lets a
 * run pass over the entries of all other ops. Those of another variant may be among them. */
typedef struct {
  vc_expectation *next[SPELLINGS];
} entry_walk;

static entry_walk walk_entries(const vc_expectations *expectations, const char *op_name) {
  const char *bare = vc_without_namespace(op_name);
  vc_substring base = vc_without_variant(op_name);
  const vc_substring spellings[SPELLINGS] = {
      vc_whole(op_name), vc_whole(bare), base, {bare, base.length - (int)(bare - op_name)}};
  entry_walk walk = {0};
  for (int i = 0; i < SPELLINGS; i++)
    walk.next[i] = vc_look_up(&expectations->first_of_op, spellings[i]).object;
  return walk;
}

static vc_expectation *next_entry(entry_walk *walk) {
  vc_expectation *first = NULL;
  for (int i = 0; i < SPELLINGS; i++)
    if (walk->next[i] && (!first || walk->next[i] < first))
      first = walk->next[i];
  /* Spellings may coincide, and the entry is to be given once. */
  for (int i = 0; first && i < SPELLINGS; i++)
    if (walk->next[i] == first)
      walk->next[i] = first->next_of_op;
  return first;
}

static bool names_no_op(const vc_expectations *expectations, const vc_expectation *entry,
                        const char *const *names, vc_error *error) {
  const char *variant = entry->variant ? entry->variant : "";
  vc_phrase wanted = vc_spell("%.200s%s%.50s", entry->op, *variant ? "." : "", variant);
  vc_nearest nearest = {.wanted = wanted.text};
  for (int i = 0; names[i]; i++) {
    vc_nearest_offer(&nearest, names[i], names[i]);
    vc_nearest_offer(&nearest, vc_without_namespace(names[i]), names[i]);
  }
  return vc_error_set(error, VC_ERROR_ARGUMENT, "%s:%d: '%s'%s matches no op%s",
                      expectations->source.name, entry->line, wanted.text,
                      entry->variant && !*variant ? " with the variant ''" : "",
                      vc_spell_nearest(&nearest).text);
}

bool vc_resolve_expectations(vc_expectations *expectations, const char *const *names,
                             vc_error *error) {
  for (int i = 0; names[i]; i++) {
    entry_walk walk = walk_entries(expectations, names[i]);
    for (vc_expectation *entry; (entry = next_entry(&walk));)
      entry->op_count += names_op(entry, names[i]);
  }
  for (int i = 0; i < expectations->count; i++) {
    const vc_expectation *entry = &expectations->items[i];
    /* Programs are in no registry, so one that is not in the run may still exist. */
    if (entry->op_count == 0 && !vc_is_program_name(entry->op))
      return names_no_op(expectations, entry, names, error);
  }
  return true;
}

static bool applies_to_task(const vc_expectation *entry, const vc_task *task) {
  return entry->suite == task->suite && !entry->has_expired && !entry->is_for_other_device &&
         names_op(entry, task->subject->name);
}

bool vc_attach_expectations(vc_expectations *expectations, vc_task *tasks, int task_count,
                            vc_error *error) {
  for (int i = 0; i < task_count; i++) {
    tasks[i].expectations = expectations;
    const vc_excuse **last = &tasks[i].excuses;
    *last = NULL;
    entry_walk walk = walk_entries(expectations, tasks[i].subject->name);
    for (vc_expectation *entry; (entry = next_entry(&walk));) {
      if (!applies_to_task(entry, &tasks[i]))
        continue;
      vc_task_link *link = vc_arena_alloc(&expectations->source.arena, sizeof *link);
      vc_excuse *excuse = vc_arena_alloc(&expectations->source.arena, sizeof *excuse);
      if (!link || !excuse)
        return vc_error_out_of_memory(error);
      *link = (vc_task_link){i, entry->tasks};
      entry->tasks = link;
      *excuse = (vc_excuse){entry->skips, entry->dtypes, entry, NULL};
      *last = excuse;
      last = &excuse->next;
    }
  }
  return true;
}
