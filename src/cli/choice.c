#include "cli/choice.h"

bool vc_choose_cases(vc_choice *choice, vc_task_list *tasks, const vc_run_settings *run) {
  if (choice->config_path)
    vc_cannot_run("--config is not supported");
  return !choice->config_path;
}

void vc_close_choice(vc_choice *choice) {}
