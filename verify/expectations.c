#include "verify/expectations.h"

#include "base/nearest.h"
#include "verify/op_name.h"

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

static bool names_no_op(const vc_expectations *expectations, const vc_expectation *entry,
                        const char *const *names, vc_error *error) {
  char wanted[256];
  vc_writer writer = VC_WRITER(wanted);
  vc_put(&writer, "%s", entry->op);
  if (entry->variant && *entry->variant)
    vc_put(&writer, ".%s", entry->variant);
  vc_nearest nearest = {.wanted = wanted};
  for (int i = 0; names[i]; i++) {
    vc_nearest_offer(&nearest, names[i], names[i]);
    vc_nearest_offer(&nearest, vc_without_namespace(names[i]), names[i]);
  }
  error->kind = VC_ERROR_ARGUMENT;
  writer = VC_WRITER(error->message);
  vc_put(&writer, "%s:%d: '%s'%s matches no op", expectations->source.name, entry->line, wanted,
         entry->variant && !*entry->variant ? " with the variant ''" : "");
  vc_put_nearest(&writer, &nearest);
  return false;
}

bool vc_resolve_expectations(vc_expectations *expectations, const char *const *names,
                             vc_error *error) {
  for (int i = 0; i < expectations->count; i++) {
    vc_expectation *entry = &expectations->items[i];
    entry->op_count = 0;
    for (int k = 0; names[k]; k++)
      entry->op_count += names_op(entry, names[k]);
    /* Programs are in no registry, so one that is not in the run may still exist. */
    if (entry->op_count == 0 && !vc_is_program_name(entry->op))
      return names_no_op(expectations, entry, names, error);
  }
  return true;
}

bool vc_applies_to_task(const vc_expectation *entry, const vc_task *task) {
  return entry->suite == task->suite && !entry->has_expired && !entry->is_for_other_device &&
         names_op(entry, task->subject->name);
}

static const vc_expectation *find(const vc_task *task, bool skips, vc_dtypes dtypes) {
  for (int i = 0; task->expectations && i < task->expectations->count; i++) {
    const vc_expectation *entry = &task->expectations->items[i];
    if (entry->skips == skips && (entry->dtypes & dtypes) == dtypes &&
        vc_applies_to_task(entry, task))
      return entry;
  }
  return NULL;
}

const vc_expectation *vc_find_skip(const vc_task *task, vc_dtypes dtypes) {
  return find(task, true, dtypes);
}

const vc_expectation *vc_find_xfail(const vc_task *task, vc_dtypes dtypes) {
  return find(task, false, dtypes);
}
