/* Running the command from a shell, for its redirections and its limits. */
#ifndef VC_TESTS_SHELL_H
#define VC_TESTS_SHELL_H

#include <stdio.h>
#include <string.h>

#include "support/command.h"

/* In the script, `vmapcheck` is the command, and $source the project's folder. */
static inline command *run_script(const char *setting, const char *script) {
  char whole[4096];
  snprintf(whole, sizeof whole, "PATH=$1:$PATH source=$2; %s\n%s", setting, script);
  return run_program("/bin/sh", "-c", whole, "sh", VC_BINARY_DIR, VC_SOURCE_DIR);
}

/* Whether it ends with status 2 and that message. If not, this says how it did end. */
static inline bool cannot_run(const char *setting, const char *script, const char *message) {
  const command *run = run_script(setting, script);
  bool refused = run->status == 2 && strstr(run->err, message);
  if (!refused)
    print_error("%s\n  ends with %d, and not with 2 and \"%s\": %.400s\n", script, run->status,
                message, run->err);
  return refused;
}

#endif
