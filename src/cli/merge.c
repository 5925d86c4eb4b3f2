#include "cli/command.h"

static vc_exit run(vc_invocation *invocation) { return vc_cannot_run("merge is not supported"); }

const vc_command vc_merge_command = {.name = "merge",
                                     .operands = "",
                                     .summary = "join the results of shards",
                                     .examples = "",
                                     .run = run};
