/* `coverage --rank`: the ops that fall back, by what that costs. */
#include "cli/coverage.h"

#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "base/json.h"
#include "cli/program.h"
#include "dispatch/names.h"
#include "tensor/context.h"

enum { TIME_WIDTH = 10 };

typedef struct {
  const char *name;
  vc_fallback_cost cost; /* it has no calls if it could not be timed */
  const char *note;
  const char *shapes; /* of an op that was timed alone */
  const char *lines;  /* of a program, at which it falls back */
} ranked_op;

typedef struct {
  ranked_op *ops;
  int count;
  /* If the costs are those in a program: its name, and the time of one call of it under vmap. */
  const char *function;
  double microseconds;
} ranking;

/* The costliest first, and those that could not be timed last. */
static int compare_costs(const void *left, const void *right) {
  const ranked_op *a = left, *b = right;
  if (a->cost.microseconds != b->cost.microseconds)
    return a->cost.microseconds > b->cost.microseconds ? -1 : 1;
  return strcmp(a->name, b->name);
}

static void show_ranking(const vc_terminal *terminal, const ranking *all, int64_t lanes) {
  int name_width = 0;
  for (int i = 0; i < all->count; i++)
    name_width = (int)vc_larger(name_width, (int64_t)strlen(all->ops[i].name));
  for (const ranked_op *op = all->ops; op < all->ops + all->count; op++) {
    vc_show(terminal, VC_PLAIN, "%-*s", name_width, op->name);
    if (op->cost.calls)
      vc_show(terminal, VC_BOLD, "%*s us", TIME_WIDTH, vc_spell_figure(op->cost.microseconds).text);
    else
      vc_show(terminal, VC_YELLOW, "%*s", TIME_WIDTH + (int)strlen(" us"), "not timed");
    if (all->function)
      vc_show(terminal, VC_PLAIN, "  %3.0f%%  in %s call%s",
              100 * op->cost.microseconds / all->microseconds, vc_spell_count(op->cost.calls).text,
              vc_plural(op->cost.calls));
    if (op->lines)
      vc_show(terminal, VC_PLAIN, ", at %s", op->lines);
    if (op->shapes)
      vc_show(terminal, VC_DIM, "  %s", op->shapes);
    if (op->note[0])
      vc_show(terminal, VC_PLAIN, "  (%s)", op->note);
    vc_end_line(terminal);
  }
  vc_show(terminal, VC_BOLD, "%d op%s fall%s back", all->count, vc_plural(all->count),
          all->count == 1 ? "s" : "");
  if (all->function)
    vc_show(terminal, VC_PLAIN, " in %s, which takes %s us for %s lane%s", all->function,
            vc_spell_figure(all->microseconds).text, vc_spell_count(lanes).text, vc_plural(lanes));
  else if (all->count > 0)
    vc_show(terminal, VC_PLAIN, "; a time is for %s lane%s, at the shapes shown",
            vc_spell_count(lanes).text, vc_plural(lanes));
  vc_end_line(terminal);
}

static json_t *ranking_json(const ranking *all, int64_t lanes) {
  json_t *ops = json_array();
  for (const ranked_op *op = all->ops; op < all->ops + all->count; op++) {
    json_t *item = json_pack("{so so so ss*}", "name", vc_json_text(op->name), "fallback_us",
                             op->cost.calls ? json_real(op->cost.microseconds) : json_null(),
                             "note", vc_json_text(op->note), "shapes", op->shapes);
    if (all->function)
      item = vc_json_join(item, json_pack("{so sI sf}", "where", vc_json_text(op->lines), "calls",
                                          (json_int_t)op->cost.calls, "share",
                                          op->cost.microseconds / all->microseconds));
    ops = vc_json_append(ops, item);
  }
  return json_pack("{sI so so* so*}", "batch_size", (json_int_t)lanes, "ops", ops, "function",
                   all->function ? vc_json_text(all->function) : NULL, "total_us",
                   all->function ? json_real(all->microseconds) : NULL);
}

static vc_exit report(const vc_coverage_settings *s, ranking *all) {
  qsort(all->ops, (size_t)all->count, sizeof *all->ops, compare_costs);
  if (s->json)
    vc_answer_in_json(ranking_json(all, s->batch_size));
  else
    show_ranking(VC_TERMINAL(stdout), all, s->batch_size);
  return s->missing && all->count > 0 ? VC_EXIT_FOUND : VC_EXIT_OK;
}

static vc_bench_row find_costs(const vc_coverage_settings *s, const vc_target *target) {
  vc_require_no_error(s->c);
  vc_bench_row row = {.name = target->name,
                      .batch = s->batch_size,
                      .costs = vc_lasting(s->c->registry->count, sizeof *row.costs)};
  vc_measure_in_child(s->c, target, s->budget, &row);
  return row;
}

static vc_bench_row require_costs(const vc_coverage_settings *s, const vc_target *target) {
  vc_bench_row row = find_costs(s, target);
  if (row.status != VC_BENCH_TIMED)
    vc_cannot_run("`%s` cannot be timed: %s", target->name, row.note);
  return row;
}

/* Of all the loops that the op makes, its own or those of ops that it calls. */
static vc_fallback_cost cost_of_op(const vc_bench_row *row, int op_count) {
  vc_fallback_cost total = {0, 0};
  for (int i = 0; i < op_count; i++) {
    total.calls += row->costs[i].calls;
    total.microseconds += row->costs[i].microseconds;
  }
  return total;
}

/* At the choice of shared tensors that costs most. A partial rule may cover all that are tried, and
 * then the cost is what the fallback would take. */
static ranked_op time_op(const vc_coverage_settings *s, const vc_coverage *op) {
  vc_target grown[VC_MOST_SHARINGS] = {{op->name, .op = vc_find_entry(s->c, op->name)}};
  int count = vc_grown_targets(s->c, &(vc_target){op->name, .op = grown[0].op}, false, grown);
  ranked_op worst = {op->name, .note = op->note}, covered = worst;
  for (int i = 0; i < vc_larger(count, 1); i++) {
    vc_bench_row row = find_costs(s, &grown[i]);
    if (row.status != VC_BENCH_TIMED)
      return (ranked_op){op->name, .note = vc_lasting_text("%s", row.note)};
    ranked_op timed = {op->name, cost_of_op(&row, s->c->registry->count), op->note,
                       .shapes = vc_lasting_text("%s", row.shapes)};
    if (timed.cost.microseconds > worst.cost.microseconds)
      worst = timed;
    timed.cost = (vc_fallback_cost){1, row.microseconds[VC_BY_FALLBACK]};
    covered = i == 0 ? timed : covered;
  }
  return worst.cost.calls ? worst : covered;
}

vc_exit vc_rank_ops(const vc_coverage_settings *s, const vc_coverage *ops, int count) {
  ranking all = {.ops = vc_lasting(count, sizeof *all.ops)};
  for (int i = 0; i < count && !vc_was_interrupted(); i++)
    if (ops[i].status == VC_STATUS_FALLBACK)
      all.ops[all.count++] = time_op(s, &ops[i]);
  if (vc_was_interrupted())
    vc_cannot_run("interrupted");
  return report(s, &all);
}

vc_exit vc_rank_calls(const vc_coverage_settings *s, char *const *operands, int count) {
  vc_targets calls = vc_room_for_targets(s->c, count);
  for (int i = 0; i < count; i++)
    vc_add_op_targets(s->c, &calls, operands[i]);
  vc_require_no_error(s->c);
  ranking all = {.ops = vc_lasting(calls.count, sizeof *all.ops)};
  for (vc_target *call = calls.items; call < calls.items + calls.count; call++) {
    call->is_grown = !call->sample;
    call->in_dims = vc_in_dims_of_op(s->c, call, false, s->in_dims);
    vc_bench_row row = require_costs(s, call);
    vc_fallback_cost cost = cost_of_op(&row, s->c->registry->count);
    if (cost.calls)
      all.ops[all.count++] = (ranked_op){call->op->signature.name, cost, .note = "",
                                         .shapes = vc_lasting_text("%s", row.shapes)};
  }
  return report(s, &all);
}

/* As "model.vc:3, 7". Passes may have made several instructions of one line. */
static const char *lines_of(const vc_program_coverage *coverage, const char *op) {
  const char *text = coverage->file;
  for (int i = 0, last = 0; i < coverage->count; i++) {
    int line = coverage->instructions[i].line;
    for (const vc_cost *cost = coverage->instructions[i].costs; cost; cost = cost->next) {
      if (cost->kind == VC_COST_LOOP && strcmp(cost->op, op) == 0 && line != last) {
        text = vc_lasting_text("%s%s%d", text, last ? ", " : ":", line);
        last = line;
      }
    }
  }
  return text;
}

vc_exit vc_rank_in_program(const vc_coverage_settings *s, vc_program *program) {
  const vc_registry *registry = s->c->registry;
  const int *in_dims = vc_parse_in_dims(s->c, program, s->in_dims);
  vc_bench_row row =
      require_costs(s, &(vc_target){program->name, .program = program, .in_dims = in_dims});
  ranking all = {vc_lasting(registry->count, sizeof *all.ops), 0, program->name,
                 row.microseconds[VC_BY_RULE]};
  for (int i = 0; i < registry->count; i++)
    if (row.costs[i].calls)
      all.ops[all.count++] =
          (ranked_op){registry->entries[i]->signature.name, row.costs[i], .note = ""};
  vc_program_coverage coverage = vc_survey_program(s, program, in_dims);
  for (ranked_op *op = all.ops; op < all.ops + all.count; op++)
    op->lines = lines_of(&coverage, op->name);
  vc_arena_free(&coverage.memory);
  return report(s, &all);
}
