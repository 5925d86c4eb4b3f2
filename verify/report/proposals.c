#include "verify/report/proposals.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/json.h"
#include "base/quoted.h"
#include "verify/expect/narrowing.h"
#include "verify/results/stored/fields.h"

/* PyTorch's lists take only its own objects as dtypes. Ours take those too. */
static void write_dtypes(FILE *stream, vc_dtypes dtypes, bool for_torch) {
  const char *before = ", dtypes=[";
  for (const char *name; (name = vc_take_dtype_name(&dtypes)); before = ", ")
    if (for_torch)
      fprintf(stream, "%storch.%s", before, vc_torch_dtype_name(name));
    else
      fprintf(stream, "%s'%s'", before, name);
  fputc(']', stream);
}

static void write_proposal(FILE *stream, const vc_proposal *proposal) {
  fputs(proposal->skips ? "skip(" : "xfail(", stream);
  vc_write_quoted(stream, proposal->op);
  if (*proposal->variant || proposal->has_other_variants) {
    fputs(", ", stream);
    vc_write_quoted(stream, proposal->variant);
  }
  if (proposal->device) {
    fputs(", device_type=", stream);
    vc_write_quoted(stream, proposal->device);
  }
  if (proposal->dtypes != VC_EVERY_DTYPE)
    write_dtypes(stream, proposal->dtypes, proposal->is_of_torch);
  vc_scope_of_failure scope = {proposal->dtypes, proposal->kinds ? proposal->kinds : VC_EVERY_KIND,
                               proposal->dimensions ? proposal->dimensions : VC_EVERY_DIMENSION};
  fprintf(stream, "%s),\n", vc_spell_narrowing(scope).text);
}

void vc_write_proposals(FILE *stream, const vc_proposals *proposals) {
  for (int i = 0; i < proposals->count; i++) {
    const vc_proposal *proposal = &proposals->items[i];
    if (i == 0 || proposal->suite != proposal[-1].suite)
      fprintf(stream, "%s# %s\n", i ? "\n" : "", proposal->suite->name);
    write_proposal(stream, proposal);
  }
}

/* If the list that this is appended to has no final line break, a heading that began there would be
 * a remark on its last entry. */
void vc_write_proposals_for_output(FILE *stream, const vc_proposals *proposals) {
  struct stat output;
  if (proposals->count > 0 && fstat(STDOUT_FILENO, &output) == 0 && S_ISREG(output.st_mode) &&
      output.st_size > 0)
    fputc('\n', stream);
  vc_write_proposals(stream, proposals);
}

static void show_unplaced(const vc_terminal *terminal, const vc_proposals *proposals) {
  if (proposals->unplaced)
    vc_show(terminal, VC_YELLOW, "%d FAILED line%s could not be placed:\n",
            proposals->unplaced_count, vc_plural(proposals->unplaced_count));
  for (const vc_unplaced *line = proposals->unplaced; line; line = line->next)
    vc_show(terminal, VC_PLAIN, "  %s:%d: %s: %s\n", line->file, line->line, line->cause,
            line->text);
}

static void show_doubtful(const vc_terminal *terminal, const vc_proposals *proposals) {
  for (int i = 0, shown = 0; i < proposals->count; i++) {
    const vc_proposal *proposal = &proposals->items[i];
    if (!proposal->may_pass)
      continue;
    if (shown++ == 0)
      vc_show(terminal, VC_YELLOW,
              "the log does not say why these failed, so each may be an unexpected success, which "
              "needs no xfail; run pytest with -vv to tell:\n");
    vc_show(terminal, VC_PLAIN, "  %s%s%s [%s]\n", proposal->op, *proposal->variant ? "." : "",
            proposal->variant, proposal->suite->name);
  }
}

void vc_show_caveats(const vc_terminal *terminal, const vc_proposals *proposals) {
  show_unplaced(terminal, proposals);
  show_doubtful(terminal, proposals);
  if (proposals->unlisted_count > 0)
    vc_show(terminal, VC_YELLOW,
            "the suggestions are partial: pytest counts %" PRId64
            " more failure%s than it lists; run it with -rf\n",
            proposals->unlisted_count, vc_plural(proposals->unlisted_count));
}

/* These may have dtypes that only PyTorch knows. */
static json_t *dtypes_json(vc_dtypes dtypes) {
  json_t *names = json_array();
  for (const char *name; (name = vc_take_dtype_name(&dtypes));)
    names = vc_json_append(names, json_string(name));
  return names;
}

static json_t *proposal_json(const vc_proposal *proposal) {
  return json_pack("{ss so so so so* so* so* so*}", "suite", proposal->suite->name, "op",
                   vc_json_text(proposal->op), "variant", vc_json_text(proposal->variant),
                   "device_type", proposal->device ? vc_json_text(proposal->device) : json_null(),
                   "dtypes",
                   proposal->dtypes == VC_EVERY_DTYPE ? NULL : dtypes_json(proposal->dtypes),
                   "kinds", proposal->kinds ? vc_kinds_json(proposal->kinds) : NULL, "axes",
                   proposal->dimensions ? vc_dimensions_json(proposal->dimensions) : NULL, "skip",
                   proposal->skips ? json_true() : NULL);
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
