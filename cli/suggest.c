#include "base/common.h"
#include "cli/conclusion.h"
#include "tensor/context.h"
#include "verify/runner/suggester.h"

static void free_suggester(void *suggester) { vc_suggester_free(suggester); }

static vc_exit run(vc_invocation *invocation) {
  const char *ops_path = NULL;
  vc_library_settings library = {0};
  bool json = false, is_narrow = false;
  const vc_option options[] = {
      {"ops", "FILE", "the op names in a pytest log, one a line (default: the registry's)",
       .text = &ops_path},
      {"narrow", NULL, "name each failure's kind and axes, so that it hides no other",
       .flag = &is_narrow},
      VC_PLUGIN_OPTION(&library.plugins),
      VC_JSON_OPTION(&json),
  };
  vc_parse_options(invocation, options, VC_LENGTH(options));
  if (invocation->argument_count == 0)
    vc_cannot_run("suggest needs a file of results or a pytest log; - is standard input");
  vc_suggester *s = vc_lasting_object(sizeof *s, free_suggester);
  s->proposals.is_narrow = is_narrow;
  const vc_registry *registry = vc_open_library(&library)->registry;
  vc_error error;
  vc_require(ops_path ? vc_suggest_among_listed(s, vc_read_input(ops_path), &error)
                      : vc_suggest_among(s, vc_list_op_names(registry, false, 0), &error),
             &error);
  for (int i = 0; i < invocation->argument_count; i++) {
    vc_text_file *file = vc_read_input(invocation->arguments[i]);
    vc_require(vc_suggest_for_file(s, file, &error), &error);
    vc_text_file_free(file);
  }
  vc_require(vc_finish_suggesting(s, &error), &error);
  vc_show_gaps_in_suggestions(VC_TERMINAL(stderr), s);
  vc_answer_with_proposals(&s->proposals, json);
  return VC_EXIT_OK;
}

const vc_command vc_suggest_command = {
    .name = "suggest",
    .operands = "RESULTS...",
    .summary = "turn failures into lines for --expect",
    .examples = "  vmapcheck suggest results.jsonl >> known.txt\n"
                "  vmapcheck verify --json | vmapcheck suggest -\n"
                "  vmapcheck suggest pytest.log --ops ops.txt\n",
    .run = run,
};
