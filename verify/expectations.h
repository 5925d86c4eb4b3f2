/* The failures that a team knows of, and the cases that it does not want run.
 * docs/expectations.md has the format. */
#ifndef VC_VERIFY_EXPECTATIONS_H
#define VC_VERIFY_EXPECTATIONS_H

#include "base/entries.h"
#include "verify/dtype_names.h"
#include "verify/task.h"

enum { VC_MOST_EXPECTATIONS = 100000 };

/* One xfail(...) or skip(...). */
typedef struct {
  bool skips;
  const vc_suite *suite;
  const char *op;      /* with or without its namespace */
  const char *variant; /* NULL for every one, and "" for the op that has none */
  vc_dtypes dtypes;
  bool is_for_other_device;
  vc_date until;
  bool has_expired;
  const char *reason; /* "" if none is given */
  int line;
  int op_count; /* how many ops it names, whether or not they are in the run */
} vc_expectation;

/* All zeros expects nothing. */
typedef struct vc_expectations {
  vc_entries source; /* has the file's name */
  const char *text;
  vc_date today;
  vc_expectation *items;
  int count;
} vc_expectations;

/* `name` and `text` must outlast the expectations, which are to be freed either way. */
bool vc_parse_expectations(vc_expectations *expectations, const char *name, const char *text,
                           vc_date today, vc_error *error);
void vc_expectations_free(vc_expectations *expectations);

/* Holds the entries against the full names of all ops, and of the programs in the run, which end in
 * NULL. Refuses one that names no op. */
bool vc_resolve_expectations(vc_expectations *expectations, const char *const *names,
                             vc_error *error);

/* Whether the entry is in force, and is for the task's suite and subject. */
bool vc_applies_to_task(const vc_expectation *entry, const vc_task *task);

/* The first of the task's entries that is of that kind and has all those dtypes, or NULL. */
const vc_expectation *vc_find_skip(const vc_task *task, vc_dtypes dtypes);
const vc_expectation *vc_find_xfail(const vc_task *task, vc_dtypes dtypes);

#endif
