#include "bench/measure.h"

#include <math.h>

#include "base/clock.h"
#include "bench/machine.h"
#include "bench/methods.h"
#include "tensor/context.h"

/* In seconds: a thousand times what it costs to read the clock. */
static const double SHORTEST_READING = 50e-6;

enum {
  FEWEST_READINGS = 3,
  SECOND_CHANCES = 2,
  /* With fewer lanes than this, a rule that mixes them up may well go unnoticed. */
  TELLING_BATCH = 7,
};

static double seconds_for(vc_ctx *c, const vc_batch_plan *plan, vc_method method,
                          vc_tensor *const *in, int64_t repeats) {
  vc_tensor *out[VC_MAX_OUTPUTS];
  double start = vc_now();
  for (int64_t i = 0; i < repeats; i++) {
    vc_scope_begin(c);
    vc_run_batch(c, plan, method, in, out);
    vc_scope_end(c);
  }
  return vc_now() - start;
}

static bool wants_more(const vc_ctx *c, int64_t readings, double deadline) {
  return (readings < FEWEST_READINGS || vc_now() < deadline) && !vc_failed(c);
}

static double microseconds_by(vc_ctx *c, const vc_batch_plan *plan, vc_method method,
                              double budget) {
  vc_tensor *spared[VC_MAX_INPUTS];
  vc_spare_inputs(c, plan->problem, plan->in, spared);
  double deadline = vc_now() + budget;
  seconds_for(c, plan, method, spared, 1); /* to warm up */
  double best = INFINITY;
  for (int64_t readings = 0, repeats = 1; wants_more(c, readings, deadline);) {
    double seconds = seconds_for(c, plan, method, spared, repeats);
    if (seconds < SHORTEST_READING) {
      repeats *= 2;
    } else {
      best = fmin(best, seconds / (double)repeats);
      readings++;
    }
  }
  return 1e6 * best;
}

/* Gives the best time of the whole in the same readings, so that the parts add up to no more. */
static double find_costs(vc_ctx *c, const vc_batch_plan *plan, double budget,
                         vc_fallback_cost *costs) {
  vc_entry *const *entries = c->registry->entries;
  double deadline = vc_now() + budget;
  double best = INFINITY;
  c->times_fallback = true;
  for (int64_t readings = 0; wants_more(c, readings, deadline); readings++) {
    for (int i = 0; i < c->registry->count; i++) {
      entries[i]->fallback_uses = 0;
      entries[i]->fallback_seconds = 0;
    }
    best = fmin(best, seconds_for(c, plan, VC_BY_RULE, plan->in, 1));
    for (int i = 0; i < c->registry->count; i++)
      costs[i] = (vc_fallback_cost){entries[i]->fallback_uses,
                                    fmin(costs[i].calls ? costs[i].microseconds : INFINITY,
                                         1e6 * entries[i]->fallback_seconds)};
  }
  c->times_fallback = false;
  return best;
}

static void time_batch(vc_ctx *c, const vc_batch_plan *plan, double seconds, vc_bench_row *row) {
  for (vc_method method = 0; method < VC_METHOD_COUNT; method++)
    if (!row->request.omits[method])
      row->microseconds[method] = microseconds_by(c, plan, method, seconds);
  /* A busy moment must not put a rule on the list of slow ones. */
  for (int i = 0; i < SECOND_CHANCES && vc_loses_to_fallback(row); i++)
    row->microseconds[VC_BY_RULE] =
        fmin(row->microseconds[VC_BY_RULE], microseconds_by(c, plan, VC_BY_RULE, seconds));
  if (row->request.limit && plan->problem->work)
    row->limit = vc_find_limit(c, plan, seconds);
  if (row->request.folder)
    vc_save_batch(c, plan, row);
  if (row->costs)
    row->microseconds[VC_BY_RULE] = 1e6 * find_costs(c, plan, seconds, row->costs);
}

/* Checks a batch of `size` lanes, and times it if that is the row's own size. */
static void measure_at(vc_ctx *c, const vc_problem *problem, int64_t size, double seconds,
                       vc_bench_row *row) {
  vc_scope_begin(c);
  vc_tensor *in[VC_MAX_INPUTS];
  vc_make_problem_inputs(c, problem, size, in);
  vc_batch_plan plan;
  vc_plan_batch(c, problem, size, in, &plan);
  if (!vc_failed(c) && row->request.compared)
    vc_check_saved(c, &plan, row);
  else if (!vc_failed(c))
    vc_check_methods(c, &plan, row);
  if (!vc_failed(c) && row->status == VC_BENCH_TIMED && size == row->batch)
    time_batch(c, &plan, seconds, row);
  vc_prepared_free(plan.prepared);
  vc_scope_end(c);
}

void vc_measure(vc_ctx *c, const vc_target *target, double seconds, vc_bench_row *row) {
  vc_problem problem;
  const char *obstacle = NULL;
  if (target->workload)
    vc_open_workload(c, target->workload, row->request.f64, &problem);
  else if (target->program)
    vc_open_program(c, target->program, target->in_dims, &problem);
  else
    obstacle = vc_open_op(c, target, row->request.f64, &problem);
  problem.is_prepared = (!target->op || target->sample) && !row->request.unprepared && !row->costs;
  problem.sample.rtol = problem.sample.atol = row->request.tolerance;
  if (obstacle)
    vc_bench_note(row, VC_BENCH_SKIPPED, "%s", obstacle);
  else if (target->is_grown && !vc_failed(c))
    vc_grow_problem(c, &problem);
  vc_writer shapes = VC_WRITER(row->shapes);
  if (!obstacle && !vc_failed(c))
    vc_put_batch_types(&shapes, &problem);
  vc_spread_threads(c);
  if (row->status == VC_BENCH_TIMED && row->batch < TELLING_BATCH && !row->request.compared)
    measure_at(c, &problem, TELLING_BATCH, seconds, row);
  if (row->status == VC_BENCH_TIMED)
    measure_at(c, &problem, row->batch, seconds, row);
  if (vc_failed(c))
    vc_bench_note(row, VC_BENCH_ERROR, "%s", vc_take_error(c).message);
  vc_close_problem(&problem);
}
