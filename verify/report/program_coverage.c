#include "verify/report/program_coverage.h"

#include <string.h>

#include "base/json.h"
#include "verify/report/coverage.h"

enum { STATUS_WIDTH = sizeof "unbatchable" - 1 };

static int count_with_status(const vc_program_coverage *coverage, vc_status status) {
  int count = 0;
  for (int i = 0; i < coverage->count; i++)
    count += coverage->instructions[i].status == status;
  return count;
}

static int64_t bytes_copied_by(const vc_instruction_coverage *instruction) {
  int64_t bytes = 0;
  for (const vc_cost *cost = instruction->costs; cost; cost = cost->next)
    bytes += cost->bytes;
  return bytes;
}

static int64_t bytes_copied_in(const vc_program_coverage *coverage) {
  int64_t bytes = 0;
  for (int i = 0; i < coverage->count; i++)
    bytes += bytes_copied_by(&coverage->instructions[i]);
  return bytes;
}

static bool is_gap(const vc_instruction_coverage *instruction) {
  return instruction->status == VC_STATUS_FALLBACK || instruction->status == VC_STATUS_UNBATCHABLE;
}

bool vc_program_has_gap(const vc_program_coverage *coverage) {
  for (int i = 0; i < coverage->count; i++)
    if (is_gap(&coverage->instructions[i]))
      return true;
  return false;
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
    vc_show(terminal, vc_status_ink(instruction->status), "%-*s", STATUS_WIDTH,
            vc_status_name(instruction->status));
  else
    vc_show(terminal, VC_DIM, "%-*s", STATUS_WIDTH, "shared");
  vc_show(terminal, VC_PLAIN, "  %s\n", instruction->text);
  note remark = note_on(instruction);
  if (!remark.text[0])
    return;
  int indent = (int)strlen(file) + line_width + STATUS_WIDTH + (int)strlen(":    ");
  vc_show(terminal, VC_YELLOW, "%*s^ %s\n", indent, "", remark.text);
}

static void show_summary(const vc_terminal *terminal, const vc_program_coverage *coverage) {
  int loops = count_with_status(coverage, VC_STATUS_FALLBACK);
  int refusals = count_with_status(coverage, VC_STATUS_UNBATCHABLE);
  int copiers = 0;
  for (int i = 0; i < coverage->count; i++)
    copiers += bytes_copied_by(&coverage->instructions[i]) > 0;
  vc_show(terminal, VC_BOLD, "%s, %s lane%s:", coverage->function,
          vc_spell_count(coverage->batch_size).text, vc_plural(coverage->batch_size));
  vc_show(terminal, VC_PLAIN, " of %s instruction%s, ", vc_spell_count(coverage->count).text,
          vc_plural(coverage->count));
  if (refusals)
    vc_show(terminal, VC_PLAIN, "%d cannot be batched, ", refusals);
  vc_show(terminal, VC_PLAIN, "%d fall%s back and %d make%s copies", loops, loops == 1 ? "s" : "",
          copiers, copiers == 1 ? "s" : "");
  if (copiers)
    vc_show(terminal, VC_PLAIN, " (%s bytes)", vc_spell_count(bytes_copied_in(coverage)).text);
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
                   "copied_bytes", (json_int_t)bytes_copied_in(coverage), "ops", ops);
}
