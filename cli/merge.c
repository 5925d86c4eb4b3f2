#include "base/common.h"
#include "cli/conclusion.h"
#include "verify/results/stored/reader.h"

static bool add_file(vc_results *results, const char *path, vc_error *error) {
  vc_text_file file;
  bool added = vc_text_file_read(&file, path, error) && vc_results_add(results, &file, error);
  vc_text_file_free(&file);
  return added;
}

static vc_exit merge(vc_conclusion *conclusion, const vc_invocation *invocation,
                     vc_results *results) {
  vc_error error;
  for (int i = 0; i < invocation->argument_count; i++)
    if (!add_file(results, invocation->arguments[i], &error))
      return vc_cannot_run("%s", error.message);
  if (!vc_results_require_all(results, &error))
    return vc_cannot_run("%s", error.message);
  if (!vc_expect_of_results(&conclusion->expecting, results))
    return VC_EXIT_CANNOT_RUN;
  if (!vc_results_summarize(results, &error))
    return vc_cannot_run("%s", error.message);
  return vc_conclude(conclusion, &results->findings, results->replay);
}

static bool loses_no_file(const vc_conclusion *conclusion, const vc_library_settings *library,
                          const vc_invocation *invocation) {
  vc_files files = {0};
  for (int i = 0; i < invocation->argument_count; i++)
    vc_list_input(&files, "an operand", invocation->arguments[i]);
  vc_list_plugins(&files, &library->plugins);
  vc_list_conclusion(&files, conclusion);
  return vc_no_file_is_lost(&files);
}

static vc_exit run(vc_invocation *invocation) {
  vc_conclusion conclusion = {0};
  vc_library_settings library = {0};
  const vc_option options[] = {
      VC_CONCLUSION_OPTIONS(&conclusion),
      {"plugin", "LIB", "for --html: load ops to time; may be repeated", .words = &library.plugins},
  };
  if (!vc_parse_options(invocation, options, VC_LENGTH(options)) ||
      !loses_no_file(&conclusion, &library, invocation))
    return invocation->status;
  if (invocation->argument_count == 0)
    return vc_cannot_run("merge needs the files that `verify --shard I/N --results FILE` wrote");
  vc_results results = {0};
  vc_exit status = vc_open_reports(&conclusion.reports, &library)
                       ? merge(&conclusion, invocation, &results)
                       : VC_EXIT_CANNOT_RUN;
  vc_close_reports(&conclusion.reports);
  vc_results_free(&results);
  vc_close_expecting(&conclusion.expecting);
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
