#include "cli/command.h"

static vc_exit run(vc_invocation *invocation) { return vc_cannot_run("schemas is not supported"); }

const vc_command vc_schemas_command = {.name = "schemas",
                                       .operands = "",
                                       .summary =
                                           "print signatures, or check them against older ones",
                                       .examples = "",
                                       .run = run};
