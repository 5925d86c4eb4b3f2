#include "cli/command.h"

static vc_exit run(vc_invocation *invocation) { return vc_cannot_run("suggest is not supported"); }

const vc_command vc_suggest_command = {.name = "suggest",
                                       .operands = "",
                                       .summary = "turn failures into lines for --expect",
                                       .examples = "",
                                       .run = run};
