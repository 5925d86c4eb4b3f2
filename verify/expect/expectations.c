#include "verify/expect/expectations.h"

#include <strings.h>

#include "base/error.h"
#include "base/nearest.h"
#include "verify/case/op_name.h"

static bool take_prefix(vc_substring *text, vc_substring prefix) {
  if (text->length < prefix.length || memcmp(text->start, prefix.start, (size_t)prefix.length) != 0)
    return false;
  *text = (vc_substring){text->start + prefix.length, text->length - prefix.length};
  return true;
}

static vc_substring without_namespace(vc_substring op) {
  const char *separator = memmem(op.start, (size_t)op.length, "::", 2);
  return separator ? (vc_substring){separator + 2, op.length - (int)(separator + 2 - op.start)}
                   : op;
}

/* A part that an entry leaves out stands for any. */
static bool part_fits(vc_substring listed, vc_substring part) {
  return listed.length == 0 || vc_substrings_equal(listed, part);
}

static bool names_op(const vc_expectation *entry, const char *name) {
  vc_name_parts listed = vc_parts_of_name(entry->op), parts = vc_parts_of_name(name);
  bool is_program = vc_is_program_name(name);
  vc_substring rest =
      is_program || strstr(entry->op, "::") ? parts.op : without_namespace(parts.op);
  if (!part_fits(listed.derivative, parts.derivative) || !part_fits(listed.call, parts.call) ||
      !take_prefix(&rest, listed.op))
    return false;
  if (rest.length > 0 && (is_program || !take_prefix(&rest, vc_whole("."))))
    return false;
  return !entry->variant || vc_substring_is(rest, entry->variant);
}

/* What all the spellings of an op share, with or without its namespace and variant. */
static vc_substring stem_of(const char *name) {
  vc_substring op = vc_parts_of_name(name).op;
  if (strchr(name, ':') && vc_is_program_name(name))
    return op;
  const char *colon = memrchr(op.start, ':', (size_t)op.length);
  const char *start = colon ? colon + 1 : op.start;
  return (vc_substring){
      start, (int)vc_smaller((int64_t)strcspn(start, "."), op.start + op.length - start)};
}

bool vc_index_expectations(vc_expectations *expectations, vc_error *error) {
  for (int i = expectations->count - 1; i >= 0; i--) {
    vc_expectation *entry = &expectations->items[i];
    vc_symbol *first = vc_symbol_for(&expectations->first_of_stem, stem_of(entry->op));
    if (!first)
      return vc_error_out_of_memory(error);
    entry->next_of_stem = first->object;
    first->object = entry;
  }
  return true;
}

/* It and those that follow it may name the op, so a run can pass over all other entries. */
static vc_expectation *first_entry_for(const vc_expectations *expectations, const char *name) {
  return vc_look_up(&expectations->first_of_stem, stem_of(name)).object;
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
  for (int i = 0; names[i]; i++)
    for (vc_expectation *at = first_entry_for(expectations, names[i]); at; at = at->next_of_stem)
      at->op_count += names_op(at, names[i]);
  for (int i = 0; i < expectations->count; i++) {
    const vc_expectation *entry = &expectations->items[i];
    /* Programs and derivatives are in no registry, so one that is not in the run may exist. */
    if (entry->op_count == 0 && !vc_is_program_name(entry->op) &&
        vc_parts_of_name(entry->op).derivative.length == 0)
      return names_no_op(expectations, entry, names, error);
  }
  return true;
}

/* An op that is known to fail one suite also fails those that build on it. An entry covers these
 * too, but is not judged by them. */
static bool covers_suite(const vc_suite *listed, const vc_task *task) {
  if (task->suite->combines_others)
    return listed->needs_loop && !listed->combines_others;
  return listed == &vc_suites[VC_SUITE_VMAP_EXHAUSTIVE] && task->suite->in_exhaustive &&
         task->profile == &vc_profiles[VC_PROFILE_EXHAUSTIVE];
}

/* Python checks a derivative as a subject of its own, where the command has a suite. */
static bool is_own_suite(const vc_suite *listed, const vc_task *task) {
  static const char *const derivatives[VC_SUITE_COUNT] = {
      [VC_SUITE_VMAPVJP] = "vjp of ",
      [VC_SUITE_VJPVMAP] = "vjp of vmap of ",
      [VC_SUITE_VMAPJVP] = "jvp of ",
      [VC_SUITE_VMAPJVPALL] = "jvp of ",
      [VC_SUITE_JVPVMAP] = "jvp of vmap of ",
      [VC_SUITE_JVPVJPVMAP] = "jvp of vjp of vmap of ",
      [VC_SUITE_VMAP_AUTOGRAD_GRAD] = "autograd.grad of ",
      [VC_SUITE_VMAPJACREV] = "jacrev of ",
      [VC_SUITE_VMAPJACFWD] = "jacfwd of ",
      [VC_SUITE_VMAPHESSIAN] = "hessian of "};
  const char *derivative = derivatives[listed - vc_suites];
  return listed == task->suite ||
         (derivative &&
          vc_substring_is(vc_parts_of_name(task->subject->name).derivative, derivative));
}

static bool names_device(const vc_expectation *entry, const vc_subject *subject) {
  const vc_literal *given = entry->devices;
  const char *type = subject->device_type ? subject->device_type : "cpu";
  if (!given || given->kind != VC_LITERAL_LIST)
    return !given || strcasecmp(given->text.start, type) == 0;
  for (const vc_literal *item = given->items; item; item = item->next)
    if (strcasecmp(item->text.start, type) == 0)
      return true;
  return false;
}

static bool applies_to_task(const vc_expectation *entry, const vc_task *task) {
  return (is_own_suite(entry->suite, task) || covers_suite(entry->suite, task)) &&
         !entry->has_expired && names_device(entry, task->subject) &&
         names_op(entry, task->subject->name);
}

bool vc_attach_expectations(vc_expectations *expectations, vc_task *tasks, int task_count,
                            vc_error *error) {
  for (int i = 0; i < task_count; i++) {
    tasks[i].expectations = expectations;
    const vc_excuse **last = &tasks[i].excuses;
    *last = NULL;
    vc_expectation *entry = first_entry_for(expectations, tasks[i].subject->name);
    for (; entry; entry = entry->next_of_stem) {
      if (!applies_to_task(entry, &tasks[i]))
        continue;
      vc_task_link *link = vc_arena_alloc(&expectations->source.arena, sizeof *link);
      vc_excuse *excuse = vc_arena_alloc(&expectations->source.arena, sizeof *excuse);
      if (!link || !excuse)
        return vc_error_out_of_memory(error);
      *link = (vc_task_link){i, entry->tasks};
      entry->tasks = is_own_suite(entry->suite, &tasks[i]) ? link : entry->tasks;
      *excuse = (vc_excuse){entry->skips, entry->scope, entry, NULL};
      *last = excuse;
      last = &excuse->next;
    }
  }
  return true;
}
