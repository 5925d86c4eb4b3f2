#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "cli/operands.h"
#include "subjects/op/facts.h"

static int by_name(const void *a, const void *b) {
  return strcmp(((const vc_op_facts *)a)->name, ((const vc_op_facts *)b)->name);
}

static const vc_op_facts *sorted_facts(const vc_selection *ops) {
  vc_op_facts *facts = vc_lasting(ops->count, sizeof *facts);
  int saved_output = vc_divert_output();
  for (int i = 0; i < ops->count; i++)
    facts[i] = vc_facts_of(&ops->subjects[i]);
  vc_restore_output(saved_output);
  qsort(facts, (size_t)ops->count, sizeof *facts, by_name);
  return facts;
}

static vc_exit run(vc_invocation *invocation) {
  vc_library_settings library = {0};
  bool markdown = false, json = false;
  const vc_option options[] = {
      VC_PLUGIN_OPTION(&library.plugins),
      {"markdown", NULL, "print a page like docs/op-reference.md", .flag = &markdown},
      VC_JSON_OPTION(&json),
  };
  vc_parse_options(invocation, options, VC_LENGTH(options));
  if (markdown && json)
    vc_cannot_run("give --markdown or --json, not both");
  vc_selection ops;
  vc_select_ops(&ops, &library, invocation->arguments, invocation->argument_count);
  if (ops.program_count > 0)
    vc_cannot_run("ops takes no .vc file; `coverage` lists the ops in one");
  const vc_op_facts *facts = sorted_facts(&ops);
  if (json)
    vc_answer_in_json(vc_ops_json(facts, ops.count));
  else
    (markdown ? vc_show_op_reference : vc_show_ops)(VC_TERMINAL(stdout), facts, ops.count);
  vc_close_selection(&ops);
  return VC_EXIT_OK;
}

const vc_command vc_ops_command = {
    .name = "ops",
    .operands = "[OP...]",
    .summary = "list each op's schema, dtypes, batching rule and derivative",
    .examples = "  vmapcheck ops 'conv*'\n"
                "  vmapcheck ops --plugin ./demo.so 'demo::*'\n"
                "  vmapcheck ops --markdown > docs/op-reference.md\n",
    .run = run,
};
