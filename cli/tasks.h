/* From the ops and programs that a command names to a runner's tasks. */
#ifndef VC_CLI_TASKS_H
#define VC_CLI_TASKS_H

#include "cli/operands.h"
#include "verify/runner/runner.h"

/* What `verify` and `select` have in common. It must stay where it is. */
typedef struct {
  vc_library_settings library;
  vc_words suites;
  vc_runner_options options;
  /* What is made of those. */
  vc_runner *runner;
  vc_selection *ops;
} vc_checking;

/* The first step, before the options are parsed. */
void vc_start_checking(vc_checking *checking);

/* clang-format off */
#define VC_TASK_OPTIONS(checking)                                                                  \
  VC_LIBRARY_OPTIONS(&(checking)->library),                                                        \
  {"suite", "S,S,...", "suites to run, or all (default vmap_exhaustive)",                          \
   .words = &(checking)->suites},                                                                  \
  {"profile", "NAME", "quick, default or exhaustive", .text = &(checking)->options.profile},       \
  {"seed", "N", "for the values (default 1)",                                                      \
   .integer = &(checking)->options.seed, .most = INT64_MAX},                                       \
  VC_PREPARED_OPTION(&(checking)->options.prepared),                                               \
  VC_PINS_OPTION(&(checking)->library.in_dims),                                                    \
  {"no-fallback", NULL, "fail where an op has no rule", .flag = &(checking)->options.no_fallback}

#define VC_CHOICE_OPTIONS(options)                                                                 \
  {"config", "FILE", "take only the cases that it selects", .text = &(options)->config_path},      \
  {"criteria", "NAME", "which of its selections (default: default)",                               \
   .text = &(options)->criteria},                                                                  \
  {"shuffle", "SEED", "shuffle the cases before choosing", .text = &(options)->shuffle}
/* clang-format on */

/* Gives the open runner its tasks, for the invocation's operands. */
void vc_make_tasks(vc_checking *checking, const vc_invocation *invocation);

/* Fills in what a results file needs of the subjects, whose `self` is a vc_checking. */
void vc_identify_code(vc_subjects *subjects, const vc_registry *registry);

/* `verify --mutate`, once there is a task for each op. `equivalent_path` may be NULL. */
vc_exit vc_mutate(const vc_checking *checking, const char *equivalent_path, bool json);

#endif
