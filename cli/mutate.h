/* `verify --mutate`: measuring an op's samples by the wrong rules that they catch. */
#ifndef VC_CLI_MUTATE_H
#define VC_CLI_MUTATE_H

#include "cli/operands.h"
#include "cli/running.h"

typedef struct {
  vc_tasks tasks; /* one task for each selected op, in the same order */
  const vc_selection *ops;
  const char *equivalent_path; /* optional */
  const vc_run_settings *run;
  const char *const *replay; /* as for vc_show_findings */
  bool json;
} vc_mutation_request;

vc_exit vc_mutate(const vc_mutation_request *request);

#endif
