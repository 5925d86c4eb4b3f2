/* Narrowing tasks to the cases that a configuration selects. */
#ifndef VC_CLI_CHOICE_H
#define VC_CLI_CHOICE_H

#include "cli/running.h"
#include "cli/tasks.h"

typedef struct {
  const char *config_path;
} vc_choice;

#define VC_CHOICE_OPTIONS(choice)                                                                  \
  { "config", "FILE", "run only the cases that it selects", .text = &(choice)->config_path }

/* False, with the cause printed. The choice is to be closed either way, after the tasks have run.
 */
bool vc_choose_cases(vc_choice *choice, vc_task_list *tasks, const vc_run_settings *run);
void vc_close_choice(vc_choice *choice);

#endif
