#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/common.h"
#include "base/dtype.h"
#include "cli/operands.h"
#include "subjects/op/facts.h"
#include "verify/results/stored/fields.h"
#include "verify/workers/process.h"

static vc_spelling spell_dtypes(vc_dtypes dtypes) {
  vc_spelling spelling;
  vc_writer writer = VC_WRITER(spelling.text);
  for (vc_dtype dtype = VC_BOOL; dtype <= VC_F64; dtype++)
    if (vc_dtype_in(dtype, dtypes))
      vc_put(&writer, "%s%s", writer.length ? " " : "", vc_dtype_name(dtype));
  return spelling;
}

static void show_ops(const vc_terminal *terminal, const vc_op_facts *ops, int count) {
  for (int i = 0; i < count; i++) {
    vc_show(terminal, VC_BOLD, "%s\n", ops[i].schema);
    vc_show_row(terminal, "dtypes", "%s\n", spell_dtypes(ops[i].dtypes).text);
    vc_show_row(terminal, "batching", "%s\n", ops[i].batching);
    vc_show_row(terminal, "derivative", "%s\n", ops[i].derivative);
  }
  vc_show(terminal, VC_BOLD, "%d op%s\n", count, vc_plural(count));
}

static const char preface[] =
    "# Op reference\n\n"
    "`./dev ops --markdown` generates this page from the ops' descriptors. The built-in ops have "
    "PyTorch's meaning, apart from the "
    "[deliberate differences](runtime.md#deliberate-differences-from-pytorch).\n\n"
    "| column | meaning |\n"
    "| --- | --- |\n"
    "| dtypes | those that the op is verified in. It may take others |\n"
    "| batching | a [stock rule](ops.md#rules) by name, its own rule, its decomposition into other "
    "ops, or the fallback. An op is unbatchable if the shape of its result depends on the values "
    "|\n"
    "| derivative | a [stock rule](derivatives.md#writing-a-rule) by name, its own rule, that of "
    "its decomposition, or none. An op is not differentiable if it writes in place, or takes or "
    "gives no floats |\n\n";

/* A bar would end the cell, even in code. */
static void show_code_cell(const vc_terminal *terminal, const char *text) {
  vc_show(terminal, VC_PLAIN, "| `");
  for (; *text; text++)
    vc_show(terminal, VC_PLAIN, "%s%c", *text == '|' ? "\\" : "", *text);
  vc_show(terminal, VC_PLAIN, "` ");
}

static void show_rule_cell(const vc_terminal *terminal, const char *text) {
  if (strncmp(text, "vc_", strlen("vc_")) == 0)
    show_code_cell(terminal, text);
  else
    vc_show(terminal, VC_PLAIN, "| %s ", text);
}

static void show_op_reference(const vc_terminal *terminal, const vc_op_facts *ops, int count) {
  fprintf(terminal->stream,
          "%s## %d op%s\n\n| schema | dtypes | batching | derivative |\n"
          "| --- | --- | --- | --- |\n",
          preface, count, vc_plural(count));
  for (int i = 0; i < count; i++) {
    show_code_cell(terminal, ops[i].schema);
    vc_show(terminal, VC_PLAIN, "| %s ", spell_dtypes(ops[i].dtypes).text);
    show_rule_cell(terminal, ops[i].batching);
    show_rule_cell(terminal, ops[i].derivative);
    vc_show(terminal, VC_PLAIN, "|\n");
  }
}

static json_t *samples_json(const char *const *samples) {
  json_t *list = json_array();
  for (; samples && *samples; samples++)
    list = vc_json_append(list, vc_json_text(*samples));
  return list;
}

static json_t *ops_json(const vc_op_facts *ops, int count) {
  json_t *list = json_array();
  for (const vc_op_facts *op = ops; op < ops + count; op++)
    list = vc_json_append(list,
                          json_pack("{so so so ss ss so}", "name", vc_json_text(op->name), "schema",
                                    vc_json_text(op->schema), "dtypes", vc_dtypes_json(op->dtypes),
                                    "batching", op->batching, "derivative", op->derivative,
                                    "samples", samples_json(op->samples)));
  return json_pack("{so}", "ops", list);
}

static int by_name(const void *a, const void *b) {
  return strcmp(((const vc_op_facts *)a)->name, ((const vc_op_facts *)b)->name);
}

/* In memory that a child shares. Its facts point only to what the parent has too. */
typedef struct {
  _Atomic int count;
  vc_op_facts facts[];
} survey;

/* An op's infer and its decomposition run on its samples, and may crash or hang, so a child calls
 * them. */
static const vc_op_facts *sorted_facts(const vc_selection *ops) {
  enum { MOST_SECONDS = 60 };
  survey *found = mmap(NULL, sizeof *found + (size_t)ops->count * sizeof *found->facts,
                       PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  vc_require_memory(found != MAP_FAILED);
  vc_process child = {.pid = vc_start_process()};
  if (child.pid < 0)
    vc_cannot_run("cannot start a process: %s", strerror(errno));
  if (child.pid == 0) {
    vc_divert_output();
    for (; found->count < ops->count; found->count++)
      found->facts[found->count] = vc_facts_of(&ops->subjects[found->count]);
    fflush(stdout);
    _exit(EXIT_SUCCESS);
  }
  vc_death death = vc_await_process(&child, MOST_SECONDS);
  if (found->count < ops->count)
    vc_cannot_run("%s %s as its samples are tried on their types: %s; `verify` shows the sample",
                  ops->subjects[found->count].subject.name, vc_verdict_headline(death.verdict),
                  death.cause);
  qsort(found->facts, (size_t)ops->count, sizeof *found->facts, by_name);
  return found->facts;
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
  const vc_selection *ops =
      vc_select_ops(&library, invocation->arguments, invocation->argument_count);
  if (ops->program_count > 0)
    vc_cannot_run("ops takes no .vc file; `coverage` lists the ops in one");
  const vc_op_facts *facts = sorted_facts(ops);
  if (json)
    vc_answer_in_json(ops_json(facts, ops->count));
  else
    (markdown ? show_op_reference : show_ops)(VC_TERMINAL(stdout), facts, ops->count);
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
