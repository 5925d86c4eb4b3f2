#include "report/proposals.h"

#include "base/error.h"
#include "base/literal.h"
#include "report/findings.h"
#include "report/json.h"

static void write_dtypes(FILE *stream, vc_dtypes dtypes) {
  const char *before = ", dtypes=[";
  for (const char *name; (name = vc_take_dtype_name(&dtypes)); before = ", ")
    fprintf(stream, "%s'%s'", before, name);
  fputc(']', stream);
}

static void write_proposal(FILE *stream, const vc_proposal *proposal) {
  fputs(proposal->skips ? "skip(" : "xfail(", stream);
  vc_write_literal(stream, proposal->op);
  if (*proposal->variant || proposal->has_other_variants) {
    fputs(", ", stream);
    vc_write_literal(stream, proposal->variant);
  }
  if (proposal->device) {
    fputs(", device_type=", stream);
    vc_write_literal(stream, proposal->device);
  }
  if (proposal->dtypes != VC_EVERY_DTYPE)
    write_dtypes(stream, proposal->dtypes);
  fputs("),\n", stream);
}

void vc_write_proposals(FILE *stream, const vc_proposals *proposals) {
  for (int i = 0; i < proposals->count; i++) {
    const vc_proposal *proposal = &proposals->items[i];
    if (i == 0 || proposal->suite != proposal[-1].suite)
      fprintf(stream, "%s# %s\n", i ? "\n" : "", proposal->suite->name);
    write_proposal(stream, proposal);
  }
}

void vc_show_unplaced(const vc_terminal *terminal, const vc_proposals *proposals) {
  if (!proposals->unplaced)
    return;
  vc_show(terminal, VC_YELLOW, "%d FAILED line%s could not be placed:", proposals->unplaced_count,
          vc_plural(proposals->unplaced_count));
  vc_end_line(terminal);
  for (const vc_unplaced *line = proposals->unplaced; line; line = line->next) {
    vc_show(terminal, VC_PLAIN, "  %s:%d: %s: %s", line->file, line->line, line->cause, line->text);
    vc_end_line(terminal);
  }
}

static json_t *proposal_json(const vc_proposal *proposal) {
  json_t *object =
      json_pack("{ss so so so}", "suite", proposal->suite->name, "op", vc_json_text(proposal->op),
                "variant", vc_json_text(proposal->variant), "device_type",
                proposal->device ? vc_json_text(proposal->device) : json_null());
  if (proposal->dtypes != VC_EVERY_DTYPE)
    object = vc_json_join(object, json_pack("{so}", "dtypes", vc_dtypes_json(proposal->dtypes)));
  return proposal->skips ? vc_json_join(object, json_pack("{sb}", "skip", true)) : object;
}

json_t *vc_proposals_json(const vc_proposals *proposals) {
  json_t *suggestions = json_array(), *lines = json_array();
  for (int i = 0; i < proposals->count; i++)
    suggestions = vc_json_append(suggestions, proposal_json(&proposals->items[i]));
  for (const vc_unplaced *line = proposals->unplaced; line; line = line->next)
    lines = vc_json_append(lines, json_pack("{so si ss so}", "file", vc_json_text(line->file),
                                            "line", line->line, "cause", line->cause, "text",
                                            vc_json_text(line->text)));
  return json_pack("{so si so}", "suggestions", suggestions, "unplaced", proposals->unplaced_count,
                   "unplaced_lines", lines);
}

static bool note_ops(vc_proposals *proposals, const json_t *results) {
  for (size_t i = 0; i < json_array_size(results); i++) {
    const char *name = json_string_value(json_object_get(json_array_get(results, i), "op"));
    if (name && !vc_note_op(proposals, name))
      return false;
  }
  return true;
}

static bool read_failure(json_t *failure, vc_proposal *proposal, vc_verdict *verdict) {
  const char *suite = NULL, *kind = NULL;
  json_t *dtypes = NULL;
  if (json_unpack(failure, "{ss ss ss so}", "op", &proposal->op, "suite", &suite, "kind", &kind,
                  "dtypes", &dtypes) != 0)
    return false;
  for (size_t i = 0; i < json_array_size(dtypes); i++)
    if (json_is_string(json_array_get(dtypes, i)))
      proposal->dtypes |= vc_dtype_named(json_string_value(json_array_get(dtypes, i)));
  *verdict = vc_failure_named(kind);
  proposal->suite = vc_find_suite(suite, strlen(suite));
  return proposal->suite;
}

static bool propose_for_document(vc_proposals *proposals, const char *name, const json_t *document,
                                 vc_error *error) {
  const json_t *failures = json_object_get(document, "failures");
  if (!json_is_array(failures))
    return vc_error_set(error, VC_ERROR_ARGUMENT,
                        "%s:1: this JSON is not from `verify --results` or `verify --json`", name);
  if (!note_ops(proposals, json_object_get(document, "results")))
    return vc_error_out_of_memory(error);
  for (size_t i = 0; i < json_array_size(failures); i++) {
    vc_proposal proposal = {.dtypes_of_op = VC_EVERY_DTYPE};
    vc_verdict verdict = VC_FAIL_VALUES;
    if (!read_failure(json_array_get(failures, i), &proposal, &verdict))
      return vc_error_set(error, VC_ERROR_ARGUMENT,
                          "%s: failure %zu lacks its op, its kind, its dtypes or a known suite",
                          name, i + 1);
    if (!vc_propose_for_verdict(proposals, proposal, verdict))
      return vc_error_out_of_memory(error);
  }
  return true;
}

bool vc_propose_for_json(vc_proposals *proposals, const char *name, const char *text,
                         vc_error *error) {
  json_error_t cause;
  json_t *document = json_loads(text, 0, &cause);
  bool read = document ? propose_for_document(proposals, name, document, error)
                       : vc_error_set(error, VC_ERROR_ARGUMENT, "%s:%d: %s", name, cause.line,
                                      vc_json_mistake(&cause));
  json_decref(document);
  return read;
}
