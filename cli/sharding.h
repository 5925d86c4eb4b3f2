/* Running one shard of the tasks, and writing results for `merge` and `suggest`. */
#ifndef VC_CLI_SHARDING_H
#define VC_CLI_SHARDING_H

#include "cli/running.h"
#include "cli/tasks.h"

typedef struct {
  const char *shard_text;
  const char *results_path;
  vc_shard shard; /* from its text, by vc_resolve_shard */
} vc_sharding;

/* clang-format off */
#define VC_SHARDING_OPTIONS(sharding)                                                              \
  {"shard", "I/N", "run part I of N, counting from 1", .text = &(sharding)->shard_text},           \
  {"results", "FILE", "write the results as JSON Lines, for merge and suggest",                    \
   .text = &(sharding)->results_path}
/* clang-format on */

/* False, with the cause printed. */
bool vc_resolve_shard(vc_sharding *sharding);

/* As vc_run_tasks. The results file gets its name only if the run is not interrupted. */
bool vc_run_shard(const vc_sharding *sharding, const vc_task_list *tasks,
                  const vc_run_settings *run, vc_findings *findings);

#endif
