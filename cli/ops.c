#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "cli/operands.h"
#include "subjects/op/facts.h"

typedef struct {
  vc_library_settings library;
  bool markdown;
  bool json;
} settings;

static int by_name(const void *a, const void *b) {
  return strcmp(((const vc_op_facts *)a)->name, ((const vc_op_facts *)b)->name);
}

static vc_exit report(const settings *s, const vc_op_facts *ops, int count) {
  if (s->json)
    return vc_answer_in_json(vc_ops_json(ops, count), VC_EXIT_OK);
  vc_terminal terminal = vc_terminal_on(stdout);
  (s->markdown ? vc_show_op_reference : vc_show_ops)(&terminal, ops, count);
  return VC_EXIT_OK;
}

static vc_exit list_ops(const settings *s, const vc_selection *ops) {
  if (ops->program_count > 0)
    return vc_cannot_run("ops takes no .vc file; `coverage` lists the ops in one");
  vc_op_facts *facts = calloc((size_t)ops->count, sizeof *facts);
  if (!facts)
    return vc_cannot_run("out of memory");
  int saved_output = vc_divert_output();
  for (int i = 0; i < ops->count; i++)
    facts[i] = vc_facts_of(&ops->subjects[i]);
  vc_restore_output(saved_output);
  qsort(facts, (size_t)ops->count, sizeof *facts, by_name);
  vc_exit status = report(s, facts, ops->count);
  free(facts);
  return status;
}

static vc_exit run(vc_invocation *invocation) {
  settings s = {0};
  const vc_option options[] = {
      VC_PLUGIN_OPTION(&s.library.plugins),
      {"markdown", NULL, "print a page like docs/op-reference.md", .flag = &s.markdown},
      VC_JSON_OPTION(&s.json),
  };
  if (!vc_parse_options(invocation, options, VC_LENGTH(options)))
    return invocation->status;
  if (s.markdown && s.json)
    return vc_cannot_run("give --markdown or --json, not both");
  vc_selection ops;
  bool selected =
      vc_select_ops(&ops, &s.library, invocation->arguments, invocation->argument_count);
  vc_exit status = selected ? list_ops(&s, &ops) : VC_EXIT_CANNOT_RUN;
  vc_close_selection(&ops);
  return status;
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
