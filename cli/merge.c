#include "base/common.h"
#include "cli/conclusion.h"

static bool add_file(vc_results *results, const char *path, vc_error *error) {
  vc_text_file file;
  bool added = vc_text_file_read(&file, path, error) && vc_results_add(results, &file, error);
  vc_text_file_free(&file);
  return added;
}

static bool merge(vc_runner *runner, const vc_invocation *invocation, vc_error *error) {
  for (int i = 0; i < invocation->argument_count; i++)
    if (!add_file(&runner->results, invocation->arguments[i], error))
      return false;
  return vc_results_require_all(&runner->results, error) && vc_runner_merge(runner, error);
}

static bool loses_no_file(const vc_runner_options *options, const vc_conclusion *conclusion,
                          const vc_library_settings *library, const vc_invocation *invocation) {
  vc_files files = {0};
  for (int i = 0; i < invocation->argument_count; i++)
    vc_list_input(&files, "an operand", invocation->arguments[i]);
  vc_list_plugins(&files, &library->plugins);
  vc_list_conclusion(&files, options, conclusion);
  return vc_no_file_is_lost(&files);
}

static vc_exit run(vc_invocation *invocation) {
  vc_runner_options wanted = {0};
  vc_conclusion conclusion = {0};
  vc_library_settings library = {0};
  const vc_option options[] = {
      VC_CONCLUSION_OPTIONS(&wanted, &conclusion),
      {"plugin", "LIB", "for --html: load ops to time; may be repeated", .words = &library.plugins},
  };
  if (!vc_parse_options(invocation, options, VC_LENGTH(options)) ||
      !loses_no_file(&wanted, &conclusion, &library, invocation))
    return invocation->status;
  if (invocation->argument_count == 0)
    return vc_cannot_run("merge needs the files that `verify --shard I/N --results FILE` wrote");
  vc_runner runner;
  vc_error error;
  bool merged = vc_succeeded(vc_runner_open(&runner, &wanted, &error), &error) &&
                vc_prepare_plots(&conclusion, &runner, &library) &&
                vc_succeeded(merge(&runner, invocation, &error), &error);
  vc_exit status = merged ? vc_conclude(&conclusion, &runner) : VC_EXIT_CANNOT_RUN;
  vc_timings_free(&conclusion.timings);
  vc_runner_close(&runner);
  return status;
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
