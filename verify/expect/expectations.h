/* The failures that a user knows of. This folder reads them from a file, gives each task the
 * entries that apply to it, says what a run has shown of each entry, and suggests entries for new
 * failures. An entry is called stale only if all of its cases have run and passed, so a run of a
 * part never asks for a line to be deleted that the whole still needs.
 * docs/expectations.md has the format. */
#ifndef VC_VERIFY_EXPECT_EXPECTATIONS_H
#define VC_VERIFY_EXPECT_EXPECTATIONS_H

#include "base/entries.h"
#include "base/symbols.h"
#include "verify/case/task.h"
#include "verify/expect/dtype_names.h"

enum { VC_MOST_EXPECTATIONS = 100000 };

typedef struct vc_task_link {
  int place; /* among the tasks of the run */
  const struct vc_task_link *next;
} vc_task_link;

/* One xfail(...) or skip(...). */
typedef struct vc_expectation {
  bool skips;
  const vc_suite *suite;
  const char *op;      /* with or without its namespace */
  const char *variant; /* NULL for every one, and "" for the op that has none */
  vc_scope_of_failure scope;
  const vc_literal *devices; /* a text or a list of them; NULL for every one */
  vc_date until;
  bool has_expired;
  const char *reason; /* "" if none is given */
  int line;
  int op_count;              /* how many ops it names, whether or not they are in the run */
  const vc_task_link *tasks; /* those of the run that it applies to */
  struct vc_expectation *next_of_stem; /* the next entry whose `op` has the same stem */
} vc_expectation;

/* All zeros expects nothing. */
typedef struct vc_expectations {
  vc_entries source; /* has the file's name */
  const char *text;
  vc_date today;
  vc_expectation *items;
  int count;
  vc_symbols first_of_stem; /* by an op's name without its namespace and variant */
} vc_expectations;

/* `name` and `text` must outlast the expectations, which are to be freed either way. */
bool vc_parse_expectations(vc_expectations *expectations, const char *name, const char *text,
                           vc_date today, vc_error *error);
/* The last step of that, which fills in `first_of_stem`. */
bool vc_index_expectations(vc_expectations *expectations, vc_error *error);
void vc_expectations_free(vc_expectations *expectations);

/* Holds the entries, once, against the full names of all ops and of the programs in the run, which
 * end in NULL. Refuses one that names no op. Where any function may be named, as in Python, this
 * step is left out, and an entry is judged by the tasks that it applies to. */
bool vc_resolve_expectations(vc_expectations *expectations, const char *const *names,
                             vc_error *error);

/* Gives the expectations to all the tasks of a run, and tells each entry which it applies to.
 */
bool vc_attach_expectations(vc_expectations *expectations, vc_task *tasks, int task_count,
                            vc_error *error);

#endif
