#include <jansson.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/common.h"
#include "base/nearest.h"
#include "cli/command.h"
#include "cli/running.h"

static const vc_command *const commands[] = {
    &vc_verify_command, &vc_replay_command,  &vc_coverage_command, &vc_bench_command,
    &vc_run_command,    &vc_opt_command,     &vc_test_command,     &vc_ops_command,
    &vc_select_command, &vc_suggest_command, &vc_merge_command,    &vc_schemas_command,
    &vc_new_command,
};

static void print_usage(FILE *stream) {
  fputs("Usage: vmapcheck COMMAND [ARGUMENT...]\n\nCommands:\n", stream);
  for (int i = 0; i < VC_LENGTH(commands); i++)
    fprintf(stream, "  %-10s %s\n", commands[i]->name, commands[i]->summary);
  fputs("\nExamples:\n"
        "  vmapcheck verify --profile quick 'conv*'\n"
        "  vmapcheck new my_ops\n"
        "  vmapcheck verify --plugin my_ops/build/my_ops.so 'my_ops::*'\n"
        "\n`vmapcheck help COMMAND` has a command's options, and `--version` the release.\n"
        "Exit status: 0 all is well, 1 the check found something, 2 it could not run.\n",
        stream);
}

static const vc_command *find_command(const char *name) {
  vc_nearest nearest = {.wanted = name};
  for (int i = 0; i < VC_LENGTH(commands); i++) {
    if (strcmp(name, commands[i]->name) == 0)
      return commands[i];
    vc_nearest_offer(&nearest, commands[i]->name, commands[i]->name);
  }
  vc_cannot_run("unknown command '%s'; the nearest is %s", name, nearest.names[0]);
}

static bool asks_for_help(const char *word) {
  return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0;
}

static vc_exit run(int argc, char **argv) {
  if (argc > 2 && asks_for_help(argv[1]) && !asks_for_help(argv[2]))
    return run(3, (char *[]){argv[0], argv[2], "--help", NULL});
  if (argc < 2 || asks_for_help(argv[1])) {
    print_usage(argc < 2 ? stderr : stdout);
    return argc < 2 ? VC_EXIT_CANNOT_RUN : VC_EXIT_OK;
  }
  if (strcmp(argv[1], "--version") == 0) {
    vc_print_version();
    return VC_EXIT_OK;
  }
  if (argv[1][0] == '-')
    vc_cannot_run("a command must come before the option %s; see `vmapcheck --help`", argv[1]);
  const vc_command *command = find_command(argv[1]);
  if (command->has_workers)
    vc_restart_for_workers(argv);
  vc_fit_threads_to_cores();
  return command->run(&(vc_invocation){
      .program = argv[0], .command = command, .arguments = argv + 1, .argument_count = argc - 1});
}

static void do_nothing(int number) {}

/* A closed pipe or a limit on file size then fails the write, which gets a message, where it would
 * end the process. Unlike SIG_IGN, a handler is not passed on to other programs. */
static void outlive_failed_writes(void) {
  struct sigaction action = {.sa_handler = do_nothing, .sa_flags = SA_RESTART};
  sigaction(SIGPIPE, &action, NULL);
  sigaction(SIGXFSZ, &action, NULL);
}

/* Jansson carries on past some failed allocations, and so drops characters that it reads and keys
 * that it writes. */
static void *allocate_or_exit(size_t bytes) {
  void *block = malloc(bytes);
  if (block)
    return block;
  vc_complain("out of memory");
  _exit(VC_EXIT_CANNOT_RUN);
}

int main(int argc, char **argv) {
  outlive_failed_writes();
  json_set_alloc_funcs(allocate_or_exit, free);
  vc_end(run(argc, argv));
}
