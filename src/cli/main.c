#include <errno.h>
#include <string.h>

#include "base/common.h"
#include "base/nearest.h"
#include "cli/command.h"
#include "cli/running.h"

static const vc_command *const commands[] = {
    &vc_verify_command, &vc_replay_command,  &vc_coverage_command, &vc_bench_command,
    &vc_run_command,    &vc_opt_command,     &vc_test_command,     &vc_ops_command,
    &vc_select_command, &vc_suggest_command, &vc_merge_command,    &vc_schemas_command,
};

static void print_usage(FILE *stream) {
  fputs("Usage: vmapcheck COMMAND [ARGUMENT...]\n\nCommands:\n", stream);
  for (int i = 0; i < VC_LENGTH(commands); i++)
    fprintf(stream, "  %-10s %s\n", commands[i]->name, commands[i]->summary);
  fputs("\n`vmapcheck COMMAND --help` has the options, and examples.\n"
        "Exit status: 0 all is well, 1 the check found something, 2 it could not run.\n",
        stream);
}

static vc_exit start(const vc_command *command, int argc, char **argv) {
  if (command->has_workers)
    vc_restart_with_passive_threads(argv);
  return command->run(&(vc_invocation){argv[0], command, argv + 1, argc - 1, VC_EXIT_OK});
}

static vc_exit run(int argc, char **argv) {
  if (argc < 2) {
    print_usage(stderr);
    return VC_EXIT_CANNOT_RUN;
  }
  const char *name = argv[1];
  if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0) {
    print_usage(stdout);
    return VC_EXIT_OK;
  }
  if (strcmp(name, "--version") == 0) {
    puts("vmapcheck " VC_VERSION);
    return VC_EXIT_OK;
  }
  vc_nearest nearest = {.wanted = name};
  for (int i = 0; i < VC_LENGTH(commands); i++) {
    if (strcmp(name, commands[i]->name) == 0)
      return start(commands[i], argc, argv);
    vc_nearest_offer(&nearest, commands[i]->name, commands[i]->name);
  }
  return vc_cannot_run("unknown command '%s'; the nearest is %s", name, nearest.names[0]);
}

int main(int argc, char **argv) {
  vc_exit status = run(argc, argv);
  if (fflush(stdout) != 0 || ferror(stdout))
    status = vc_cannot_run("cannot write the report: %s", strerror(errno));
  vc_honour_interruption();
  return (int)status;
}
