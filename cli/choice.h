/* Narrowing tasks to the cases that a configuration selects. */
#ifndef VC_CLI_CHOICE_H
#define VC_CLI_CHOICE_H

#include "cli/running.h"
#include "cli/tasks.h"
#include "verify/select/listing.h"

typedef struct {
  const char *config_path;
  const char *criteria_name;
  const char *shuffle; /* text, since all zeros must mean that none was given */
  /* From vc_read_choice. */
  vc_selection_config config;
  int64_t shuffle_seed;
  /* From vc_list_cases. */
  vc_listing *listing;
  vc_choice_counts counts;
  bool is_incomplete; /* some samples could not be listed */
} vc_choice;

/* clang-format off */
#define VC_CHOICE_OPTIONS(choice)                                                                  \
  {"config", "FILE", "take only the cases that it selects", .text = &(choice)->config_path},       \
  {"criteria", "NAME", "which of its selections (default: default)",                               \
   .text = &(choice)->criteria_name},                                                              \
  {"shuffle", "SEED", "shuffle the cases before choosing", .text = &(choice)->shuffle}
/* clang-format on */

/* These give false with the cause printed. The choice is to be closed either way, after the tasks
 * have run. */
bool vc_read_choice(vc_choice *choice);
bool vc_list_cases(vc_choice *choice, const vc_task_list *tasks, const vc_run_settings *run,
                   bool with_ids);
/* Both of those, if there is a configuration, and then narrows the tasks. */
bool vc_choose_cases(vc_choice *choice, vc_task_list *tasks, const vc_run_settings *run);
void vc_close_choice(vc_choice *choice);

#endif
