#include "verify/report/coverage.h"

#include <string.h>

#include "base/common.h"
#include "base/json.h"

enum { STATUS_WIDTH = sizeof "unbatchable" - 1 };

static vc_ink status_ink(vc_status status) {
  static const vc_ink inks[VC_STATUS_COUNT] = {VC_GREEN, VC_GREEN, VC_RED, VC_YELLOW};
  return inks[status];
}

static void show_remark(const vc_terminal *terminal, const char *text) {
  if (text[0])
    vc_show(terminal, VC_PLAIN, "  (%s)", text);
}

static void show_lack(const vc_terminal *terminal, const char *mode, const char *op) {
  if (op)
    vc_show(terminal, VC_RED, "  (its %s calls %s, which falls back)", mode, op);
}

static void show_op(const vc_terminal *terminal, const vc_coverage *op, int width) {
  static const vc_ink inks[VC_DERIVATIVE_COUNT] = {VC_GREEN, VC_GREEN, VC_YELLOW, VC_PLAIN,
                                                   VC_YELLOW};
  const vc_derivative_coverage *derivative = &op->derivative;
  vc_show(terminal, VC_PLAIN, "%-*s  ", width, op->name);
  vc_show(terminal, status_ink(op->status), "%-*s", STATUS_WIDTH, vc_status_name(op->status));
  vc_show(terminal, VC_PLAIN, "  derivative: ");
  vc_show(terminal, inks[derivative->status], "%s", vc_derivative_status_name(derivative->status));
  show_remark(terminal, derivative->note);
  show_lack(terminal, "vjp", derivative->vjp_lacks);
  show_lack(terminal, "jvp", derivative->jvp_lacks);
  show_remark(terminal, op->note);
  vc_end_line(terminal);
}

static void show_totals(const vc_terminal *terminal, const vc_coverage *ops, int count) {
  int statuses[VC_STATUS_COUNT] = {0}, derivatives[VC_DERIVATIVE_COUNT] = {0};
  for (int i = 0; i < count; i++) {
    statuses[ops[i].status]++;
    derivatives[ops[i].derivative.status]++;
  }
  vc_show(terminal, VC_BOLD, "%d op%s:", count, vc_plural(count));
  for (vc_status status = 0; status < VC_STATUS_COUNT; status++)
    vc_show(terminal, VC_PLAIN, "%s %d %s", status ? "," : "", statuses[status],
            vc_status_name(status));
  vc_end_line(terminal);
  vc_show(terminal, VC_BOLD, "derivatives:");
  for (vc_derivative_status status = 0; status < VC_DERIVATIVE_COUNT; status++)
    vc_show(terminal, VC_PLAIN, "%s %d %s", status ? "," : "", derivatives[status],
            vc_derivative_status_name(status));
}

void vc_show_coverage(const vc_terminal *terminal, const vc_coverage *ops, int count,
                      bool gaps_only) {
  int width = 0, gaps = 0;
  for (int i = 0; i < count; i++)
    width = (int)vc_larger(width, (int64_t)strlen(ops[i].name));
  for (int i = 0; i < count; i++) {
    gaps += vc_has_gap(&ops[i]);
    if (!gaps_only || vc_has_gap(&ops[i]))
      show_op(terminal, &ops[i], width);
  }
  if (gaps_only)
    vc_show(terminal, VC_BOLD, "%d of %d op%s lack%s a rule", gaps, count, vc_plural(count),
            gaps == 1 ? "s" : "");
  else
    show_totals(terminal, ops, count);
  vc_end_line(terminal);
}

static json_t *text_or_null(const char *text) { return text ? vc_json_text(text) : json_null(); }

static json_t *op_json(const vc_coverage *op) {
  const vc_derivative_coverage *derivative = &op->derivative;
  return json_pack("{so ss sb so s{ss so so so}}", "name", vc_json_text(op->name), "status",
                   vc_status_name(op->status), "partial", op->partial, "note",
                   vc_json_text(op->note), "derivative", "status",
                   vc_derivative_status_name(derivative->status), "note",
                   vc_json_text(derivative->note), "vjp_lacks", text_or_null(derivative->vjp_lacks),
                   "jvp_lacks", text_or_null(derivative->jvp_lacks));
}

json_t *vc_coverage_json(const vc_coverage *ops, int count, bool gaps_only) {
  json_t *list = json_array();
  for (int i = 0; i < count; i++)
    if (!gaps_only || vc_has_gap(&ops[i]))
      list = vc_json_append(list, op_json(&ops[i]));
  return json_pack("{so}", "ops", list);
}

typedef struct {
  int with[VC_STATUS_COUNT], copiers; /* instructions */
  int64_t copied_bytes;
} totals;

static totals totals_of(const vc_program_coverage *coverage) {
  totals sum = {0};
  for (int i = 0; i < coverage->count; i++) {
    int64_t before = sum.copied_bytes;
    for (const vc_cost *cost = coverage->instructions[i].costs; cost; cost = cost->next)
      sum.copied_bytes += cost->bytes;
    sum.copiers += sum.copied_bytes > before;
    sum.with[coverage->instructions[i].status]++;
  }
  return sum;
}

static bool is_gap(const vc_instruction_coverage *instruction) {
  return instruction->status == VC_STATUS_FALLBACK || instruction->status == VC_STATUS_UNBATCHABLE;
}

bool vc_program_has_gap(const vc_program_coverage *coverage) {
  totals sum = totals_of(coverage);
  return sum.with[VC_STATUS_FALLBACK] || sum.with[VC_STATUS_UNBATCHABLE];
}

typedef struct {
  char text[2 * VC_MESSAGE_SIZE];
} note;

static note note_on(const vc_instruction_coverage *instruction) {
  note result;
  vc_writer writer = VC_WRITER(result.text);
  vc_put_text(&writer, instruction->refusal ? instruction->refusal : "");
  for (const vc_cost *cost = instruction->costs; cost; cost = cost->next) {
    vc_put_text(&writer, writer.length ? "; " : "");
    if (cost->kind != VC_COST_LOOP)
      vc_put(&writer, "%s copies %s bytes%s", cost->op, vc_spell_count(cost->bytes).text,
             cost->kind == VC_COST_REPEAT ? " to repeat an operand" : "");
    else if (strcmp(cost->op, instruction->op) == 0)
      vc_put_text(&writer, "it runs once for each lane");
    else
      vc_put(&writer, "it calls %s, which runs once for each lane", cost->op);
  }
  return result;
}

static void show_instruction(const vc_terminal *terminal, const char *file, int line_width,
                             const vc_instruction_coverage *instruction) {
  vc_show(terminal, VC_DIM, "%s:%-*d  ", file, line_width, instruction->line);
  if (instruction->batched)
    vc_show(terminal, status_ink(instruction->status), "%-*s", STATUS_WIDTH,
            vc_status_name(instruction->status));
  else
    vc_show(terminal, VC_DIM, "%-*s", STATUS_WIDTH, "shared");
  vc_show(terminal, VC_PLAIN, "  %s\n", instruction->text);
  note remark = note_on(instruction);
  int indent = (int)strlen(file) + line_width + STATUS_WIDTH + (int)strlen(":    ");
  if (remark.text[0])
    vc_show(terminal, VC_YELLOW, "%*s^ %s\n", indent, "", remark.text);
}

static void show_summary(const vc_terminal *terminal, const vc_program_coverage *coverage) {
  totals sum = totals_of(coverage);
  int loops = sum.with[VC_STATUS_FALLBACK], refusals = sum.with[VC_STATUS_UNBATCHABLE];
  vc_show(terminal, VC_BOLD, "%s, %s lane%s:", coverage->function,
          vc_spell_count(coverage->batch_size).text, vc_plural(coverage->batch_size));
  vc_show(terminal, VC_PLAIN, " of %s instruction%s, ", vc_spell_count(coverage->count).text,
          vc_plural(coverage->count));
  if (refusals)
    vc_show(terminal, VC_PLAIN, "%d cannot be batched, ", refusals);
  vc_show(terminal, VC_PLAIN, "%d fall%s back and %d make%s copies", loops, loops == 1 ? "s" : "",
          sum.copiers, sum.copiers == 1 ? "s" : "");
  if (sum.copiers)
    vc_show(terminal, VC_PLAIN, " (%s bytes)", vc_spell_count(sum.copied_bytes).text);
  vc_end_line(terminal);
}

void vc_show_program_coverage(const vc_terminal *terminal, const vc_program_coverage *coverage,
                              bool gaps_only) {
  int last_line = coverage->count ? coverage->instructions[coverage->count - 1].line : 0;
  int line_width = snprintf(NULL, 0, "%d", last_line);
  for (int i = 0; i < coverage->count; i++)
    if (!gaps_only || is_gap(&coverage->instructions[i]))
      show_instruction(terminal, coverage->file, line_width, &coverage->instructions[i]);
  show_summary(terminal, coverage);
}

static json_t *instruction_json(const vc_instruction_coverage *instruction) {
  json_t *loops = json_array();
  json_t *copies = json_array();
  for (const vc_cost *cost = instruction->costs; cost; cost = cost->next) {
    if (cost->kind == VC_COST_LOOP)
      loops = vc_json_append(loops, vc_json_text(cost->op));
    else
      copies = vc_json_append(copies, json_pack("{so sI sb}", "op", vc_json_text(cost->op), "bytes",
                                                (json_int_t)cost->bytes, "repeats",
                                                cost->kind == VC_COST_REPEAT));
  }
  return json_pack("{so ss si so sb so so so}", "name", vc_json_text(instruction->op), "status",
                   vc_status_name(instruction->status), "line", instruction->line, "text",
                   vc_json_text(instruction->text), "batched", instruction->batched, "fallbacks",
                   loops, "copies", copies, "note", vc_json_text(note_on(instruction).text));
}

json_t *vc_program_coverage_json(const vc_program_coverage *coverage, bool gaps_only) {
  json_t *ops = json_array();
  for (int i = 0; i < coverage->count; i++)
    if (!gaps_only || is_gap(&coverage->instructions[i]))
      ops = vc_json_append(ops, instruction_json(&coverage->instructions[i]));
  return json_pack("{so so sI sI so}", "file", vc_json_text(coverage->file), "function",
                   vc_json_text(coverage->function), "batch_size", (json_int_t)coverage->batch_size,
                   "copied_bytes", (json_int_t)totals_of(coverage).copied_bytes, "ops", ops);
}
