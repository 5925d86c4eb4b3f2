#include "verify/report/ranking.h"

#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "base/json.h"

enum { TIME_WIDTH = 10 };

static int compare_costs(const void *left, const void *right) {
  const vc_ranked_op *a = left;
  const vc_ranked_op *b = right;
  if (a->cost.microseconds != b->cost.microseconds)
    return a->cost.microseconds > b->cost.microseconds ? -1 : 1;
  return strcmp(a->name, b->name);
}

void vc_sort_ranking(vc_ranking *ranking) {
  qsort(ranking->ops, (size_t)ranking->count, sizeof *ranking->ops, compare_costs);
}

static double share_of(const vc_ranking *ranking, const vc_ranked_op *op) {
  return op->cost.microseconds / ranking->microseconds;
}

static void show_op(const vc_terminal *terminal, const vc_ranking *ranking, const vc_ranked_op *op,
                    int name_width) {
  vc_show(terminal, VC_PLAIN, "%-*s", name_width, op->name);
  if (op->cost.calls)
    vc_show(terminal, VC_BOLD, "%*s us", TIME_WIDTH, vc_spell_figure(op->cost.microseconds).text);
  else
    vc_show(terminal, VC_YELLOW, "%*s", TIME_WIDTH + (int)strlen(" us"), "not timed");
  if (ranking->function)
    vc_show(terminal, VC_PLAIN, "  %3.0f%%  in %s call%s", 100 * share_of(ranking, op),
            vc_spell_count(op->cost.calls).text, vc_plural(op->cost.calls));
  if (op->note[0])
    vc_show(terminal, VC_PLAIN, "  (%s)", op->note);
  vc_end_line(terminal);
}

void vc_show_ranking(const vc_terminal *terminal, const vc_ranking *ranking) {
  int name_width = 0;
  for (int i = 0; i < ranking->count; i++)
    name_width = (int)vc_larger(name_width, (int64_t)strlen(ranking->ops[i].name));
  for (int i = 0; i < ranking->count; i++)
    show_op(terminal, ranking, &ranking->ops[i], name_width);
  vc_show(terminal, VC_BOLD, "%d op%s fall%s back", ranking->count, vc_plural(ranking->count),
          ranking->count == 1 ? "s" : "");
  vc_spelling lanes = vc_spell_count(ranking->batch_size);
  if (ranking->function)
    vc_show(terminal, VC_PLAIN, " in %s, which takes %s us for %s lane%s", ranking->function,
            vc_spell_figure(ranking->microseconds).text, lanes.text,
            vc_plural(ranking->batch_size));
  else if (ranking->count > 0)
    vc_show(terminal, VC_PLAIN, "; a time is for %s lane%s of the op's first sample", lanes.text,
            vc_plural(ranking->batch_size));
  vc_end_line(terminal);
}

static json_t *op_json(const vc_ranking *ranking, const vc_ranked_op *op) {
  json_t *json = json_pack("{so so so}", "name", vc_json_text(op->name), "fallback_us",
                           op->cost.calls ? json_real(op->cost.microseconds) : json_null(), "note",
                           vc_json_text(op->note));
  if (!ranking->function)
    return json;
  return vc_json_join(json, json_pack("{sI sf}", "calls", (json_int_t)op->cost.calls, "share",
                                      share_of(ranking, op)));
}

json_t *vc_ranking_json(const vc_ranking *ranking) {
  json_t *ops = json_array();
  for (int i = 0; i < ranking->count; i++)
    ops = vc_json_append(ops, op_json(ranking, &ranking->ops[i]));
  json_t *json = json_pack("{sI so}", "batch_size", (json_int_t)ranking->batch_size, "ops", ops);
  if (!ranking->function)
    return json;
  return vc_json_join(json, json_pack("{so sf}", "function", vc_json_text(ranking->function),
                                      "total_us", ranking->microseconds));
}
