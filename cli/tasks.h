/* From the ops, suites and profile that a command names to the engine's tasks. */
#ifndef VC_CLI_TASKS_H
#define VC_CLI_TASKS_H

#include "cli/operands.h"
#include "subjects/derived/derived.h"
#include "verify/workers/run.h"

typedef struct {
  vc_library_settings library;
  vc_words suite_names;
  const char *profile_name;
  int64_t seed;
  bool no_fallback;
  /* From the names, by vc_resolve_task_names. */
  unsigned suites;
  const vc_profile *profile;
} vc_task_settings;

vc_task_settings vc_default_task_settings(void);

/* clang-format off */
#define VC_TASK_OPTIONS(settings)                                                                  \
  VC_LIBRARY_OPTIONS(&(settings)->library),                                                        \
  {"suite", "S,S,...", "suites to run, or all (default vmap_exhaustive)",                          \
   .words = &(settings)->suite_names},                                                             \
  {"profile", "NAME", "quick, default or exhaustive", .text = &(settings)->profile_name},          \
  {"seed", "N", "for the values (default 1)", .integer = &(settings)->seed, .most = INT64_MAX},    \
  VC_PREPARED_OPTION(&(settings)->library.prepared),                                               \
  {"no-fallback", NULL, "fail where an op has no rule", .flag = &(settings)->no_fallback}
/* clang-format on */

/* False, with the cause printed, for a suite or profile that does not exist. */
bool vc_resolve_task_names(vc_task_settings *settings);

typedef struct {
  vc_selection ops;
  vc_task *tasks; /* each op's are next to each other */
  vc_derived_subject *subjects;
  int count;
  const char **op_names; /* as for vc_resolve_expectations */
  /* The words of the command that replays a case, up to its id, and then NULL. */
  const char *replay[4 * VC_MOST_REPEATS + 4];
} vc_task_list;

/* For the invocation's operands. False, with the cause printed; to be closed either way. */
bool vc_open_tasks(vc_task_list *list, const vc_task_settings *settings,
                   const vc_invocation *invocation);
void vc_close_tasks(vc_task_list *list);

static inline vc_tasks vc_tasks_of(const vc_task_list *list) {
  return (vc_tasks){list->tasks, list->count};
}

#endif
