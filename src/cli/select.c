#include "cli/command.h"

static vc_exit run(vc_invocation *invocation) { return vc_cannot_run("select is not supported"); }

const vc_command vc_select_command = {.name = "select",
                                      .operands = "",
                                      .summary = "print the cases that a configuration selects",
                                      .examples = "",
                                      .run = run};
