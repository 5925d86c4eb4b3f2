/* `coverage --rank`: the ops that fall back, by what that costs. */
#include "cli/coverage.h"

#include "cli/program.h"
#include "dispatch/names.h"
#include "tensor/context.h"
#include "verify/report/ranking.h"

static vc_exit report(const vc_coverage_settings *s, vc_ranking *ranking) {
  vc_sort_ranking(ranking);
  vc_exit status = s->missing && ranking->count > 0 ? VC_EXIT_FOUND : VC_EXIT_OK;
  if (s->json)
    return vc_answer_in_json(vc_ranking_json(ranking), status);
  vc_terminal terminal = vc_terminal_on(stdout);
  vc_show_ranking(&terminal, ranking);
  return status;
}

/* The row's costs last to the end of the scope, and are NULL unless it was timed. */
static vc_bench_row find_costs(const vc_coverage_settings *s, const vc_target *target) {
  vc_bench_row row = {.name = target->name,
                      .batch = s->batch_size,
                      .costs = vc_scratch(s->c, s->c->registry->count, sizeof *row.costs)};
  vc_measure_in_child(s->c, target, s->budget, &row);
  if (row.status != VC_BENCH_TIMED)
    row.costs = NULL;
  return row;
}

/* Of all the loops that the op makes, its own or those of ops that it calls. A partial rule may
 * cover the in-dims that are timed, and then the cost is what the fallback would take. */
static vc_fallback_cost cost_of_op(const vc_bench_row *row, int op_count) {
  vc_fallback_cost total = {0, 0};
  for (int i = 0; i < op_count; i++) {
    total.calls += row->costs[i].calls;
    total.microseconds += row->costs[i].microseconds;
  }
  return total.calls ? total : (vc_fallback_cost){1, row->microseconds[VC_BY_FALLBACK]};
}

static void time_op(const vc_coverage_settings *s, const vc_coverage *op, vc_ranked_op *ranked) {
  vc_ctx *c = s->c;
  vc_target target = {op->name, .op = vc_find_entry(c, op->name)};
  if (!target.op)
    return;
  vc_scope_begin(c);
  vc_bench_row row = find_costs(s, &target);
  *ranked = (vc_ranked_op){.name = op->name};
  if (row.costs)
    ranked->cost = cost_of_op(&row, c->registry->count);
  vc_writer note = VC_WRITER(ranked->note);
  vc_put_text(&note, row.costs ? op->note : row.note);
  vc_scope_end(c);
}

vc_exit vc_rank_ops(const vc_coverage_settings *s, const vc_coverage *ops, int count) {
  vc_ctx *c = s->c;
  vc_ranking ranking = {vc_scratch(c, count, sizeof *ranking.ops), .batch_size = s->batch_size};
  if (!ranking.ops)
    return vc_cannot_run_for(c);
  for (int i = 0; i < count && !vc_failed(c) && !vc_was_interrupted(); i++)
    if (ops[i].status == VC_STATUS_FALLBACK)
      time_op(s, &ops[i], &ranking.ops[ranking.count++]);
  if (vc_was_interrupted())
    return vc_cannot_run("interrupted");
  return vc_failed(c) ? vc_cannot_run_for(c) : report(s, &ranking);
}

vc_exit vc_rank_in_program(const vc_coverage_settings *s, vc_program *program) {
  vc_ctx *c = s->c;
  vc_target target = {program->name, .program = program,
                      .in_dims = vc_parse_in_dims(c, program, s->in_dims)};
  vc_ranking ranking = {vc_scratch(c, c->registry->count, sizeof *ranking.ops),
                        .batch_size = s->batch_size, .function = program->name};
  if (vc_failed(c) || !ranking.ops)
    return vc_cannot_run_for(c);
  vc_bench_row row = find_costs(s, &target);
  if (!row.costs)
    return vc_cannot_run("`%s` cannot be timed: %s", program->name, row.note);
  ranking.microseconds = row.microseconds[VC_BY_RULE];
  for (int i = 0; i < c->registry->count; i++)
    if (row.costs[i].calls)
      ranking.ops[ranking.count++] =
          (vc_ranked_op){c->registry->entries[i]->signature.name, .cost = row.costs[i]};
  return report(s, &ranking);
}
