#include "verify/report/ops.h"

#include <string.h>

#include "base/dtype.h"
#include "base/json.h"
#include "verify/results/stored/fields.h"

static vc_spelling spell_dtypes(vc_dtypes dtypes) {
  vc_spelling spelling;
  vc_writer writer = VC_WRITER(spelling.text);
  for (vc_dtype dtype = VC_BOOL; dtype <= VC_F64; dtype++)
    if (vc_dtype_in(dtype, dtypes))
      vc_put(&writer, "%s%s", writer.length ? " " : "", vc_dtype_name(dtype));
  return spelling;
}

void vc_show_ops(const vc_terminal *terminal, const vc_op_facts *ops, int count) {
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

void vc_show_op_reference(const vc_terminal *terminal, const vc_op_facts *ops, int count) {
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

static json_t *op_json(const vc_op_facts *op) {
  return json_pack("{so so so ss ss}", "name", vc_json_text(op->name), "schema",
                   vc_json_text(op->schema), "dtypes", vc_dtypes_json(op->dtypes), "batching",
                   op->batching, "derivative", op->derivative);
}

json_t *vc_ops_json(const vc_op_facts *ops, int count) {
  json_t *list = json_array();
  for (int i = 0; i < count; i++)
    list = vc_json_append(list, op_json(&ops[i]));
  return json_pack("{so}", "ops", list);
}
