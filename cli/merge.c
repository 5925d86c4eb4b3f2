#include "base/common.h"
#include "cli/conclusion.h"
#include "cli/running.h"

static void merge(vc_runner *runner, char *const *paths, int count) {
  vc_error error;
  for (int i = 0; i < count; i++) {
    vc_text_file *file = vc_read_input(paths[i]);
    vc_require(vc_results_add(&runner->results, file, &error), &error);
    vc_text_file_free(file);
  }
  vc_require(vc_results_require_all(&runner->results, &error) && vc_runner_merge(runner, &error),
             &error);
}

static vc_exit run(vc_invocation *invocation) {
  vc_runner_options wanted = {0};
  vc_conclusion conclusion = {0};
  vc_library_settings library = {0};
  const vc_option options[] = {
      VC_CONCLUSION_OPTIONS(&wanted, &conclusion),
      {"plugin", "LIB", "for --html: load ops to time; may be repeated", .words = &library.plugins},
  };
  vc_parse_options(invocation, options, VC_LENGTH(options));
  for (int i = 0; i < invocation->argument_count; i++)
    vc_list_input("an operand", invocation->arguments[i]);
  vc_list_plugins(&library.plugins);
  vc_list_conclusion(&wanted, &conclusion);
  if (invocation->argument_count == 0)
    vc_cannot_run("merge needs the files that `verify --shard I/N --results FILE` wrote");
  vc_runner *runner = vc_open_runner(&wanted);
  vc_prepare_plots(&conclusion, runner, &library);
  merge(runner, invocation->arguments, invocation->argument_count);
  return vc_conclude(&conclusion, runner);
}

const vc_command vc_merge_command = {
    .name = "merge",
    .operands = "RESULTS...",
    .summary = "join the results of shards to the verdict of a single run",
    .examples = "  vmapcheck verify --shard 1/2 --results shard-1.jsonl\n"
                "  vmapcheck verify --shard 2/2 --results shard-2.jsonl\n"
                "  vmapcheck merge shard-*.jsonl --junit report.xml\n",
    .run = run,
};
