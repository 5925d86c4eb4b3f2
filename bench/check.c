#include "bench/check.h"

#include <inttypes.h>
#include <math.h>

#include <vmapcheck/ops.h>

#include "base/array.h"
#include "bench/methods.h"

enum {
  /* Floats may differ by this many epsilon of the result's scale: sums are taken in other orders,
   * and some pass through further products. */
  EPSILONS = 512,
  /* With fewer lanes than this, a rule that mixes them up may well go unnoticed. */
  TELLING_BATCH = 7,
};

/* What one method leaves behind. */
typedef struct {
  vc_tensor *in[VC_MAX_INPUTS];
  vc_tensor *out[VC_MAX_OUTPUTS];
} effects;

typedef struct {
  const vc_problem *problem;
  vc_batch_plan plan;
  vc_tensor *in[VC_MAX_INPUTS];
  effects loop;
  vc_bench_row *row;
} check;

static bool are_close(double a, double b, double allowed) {
  return a == b || fabs(a - b) <= allowed || (isnan(a) && isnan(b));
}

/* The row-major position, or -1. */
static int64_t first_difference(const vc_array *expected, const vc_array *actual) {
  bool discrete = vc_dtype_is_discrete(expected->dtype);
  /* The scale is no less than that of a typical input. */
  double scale = fmax(vc_largest_finite(expected), 1);
  double allowed = EPSILONS * vc_dtype_table[expected->dtype].epsilon * scale;
  for (int64_t i = 0, count = vc_array_count(expected); i < count; i++)
    if (discrete ? vc_read_int(expected, i) != vc_read_int(actual, i)
                 : !are_close(vc_read(expected, i), vc_read(actual, i), allowed))
      return i;
  return -1;
}

static void require_same(vc_ctx *c, vc_method method, vc_tensor *by_loop, vc_tensor *by_method) {
  const vc_array *expected = vc_array_of(c, by_loop);
  const vc_array *actual = vc_array_of(c, by_method);
  if (actual->dtype != expected->dtype || !vc_ints_equal(vc_shape(by_method), vc_shape(by_loop)))
    vc_fail(c, VC_ERROR_BAD_RULE, "the %s gives %s, the loop %s", vc_method_name(method),
            vc_spell_type(actual).text, vc_spell_type(expected).text);
  int64_t position = vc_failed(c) ? -1 : first_difference(expected, actual);
  if (position >= 0)
    vc_fail(c, VC_ERROR_BAD_RULE, "in lane %" PRId64 " of %" PRId64 " the %s gives %g, the loop %g",
            position / (vc_count(by_loop) / expected->shape[0]), expected->shape[0],
            vc_method_name(method), vc_read(actual, position), vc_read(expected, position));
}

static void run(vc_ctx *c, const check *k, vc_method method, effects *result) {
  vc_spare_inputs(c, k->problem, k->in, result->in);
  vc_run_batch(c, &k->plan, method, result->in, result->out);
}

static void hold_against_loop(vc_ctx *c, const check *k, vc_method method, effects *result) {
  run(c, k, method, result);
  for (int i = 0; i < k->plan.function.output_count && !vc_failed(c); i++)
    require_same(c, method, k->loop.out[i], result->out[i]);
  for (int i = 0; i < k->problem->input_count && !vc_failed(c); i++) {
    int in_dim = k->problem->inputs[i].in_dim;
    if (k->problem->inputs[i].lane.written && in_dim != VC_UNBATCHED)
      require_same(c, method, vc_movedim(c, k->loop.in[i], in_dim, 0),
                   vc_movedim(c, result->in[i], in_dim, 0));
  }
}

static bool gives_view(const check *k, const effects *result) {
  for (int i = 0; i < k->plan.function.output_count; i++)
    for (int j = 0; j < k->problem->input_count; j++)
      if (k->plan.outputs[i].updated < 0 && vc_shares_storage(result->out[i], result->in[j]))
        return true;
  return false;
}

/* What a reader has to know to make sense of the times. */
static const char *remark_on(const check *k, const effects *by_rule, bool fell_back) {
  if (fell_back)
    return "no rule: vmap takes the fallback";
  for (int i = 0; i < k->problem->input_count; i++)
    if (k->problem->inputs[i].lane.written)
      return "in place";
  return gives_view(k, by_rule) ? "the rule gives a view; the others copy" : "";
}

static void check_vmap(vc_ctx *c, check *k) {
  effects result;
  int64_t fallback_uses = vc_fallback_uses(c, NULL);
  vc_prepare_batch(c, k->problem, k->in, &k->plan);
  hold_against_loop(c, k, VC_BY_RULE, &result);
  if (vc_failed(c))
    return;
  bool fell_back = vc_fallback_uses(c, NULL) > fallback_uses;
  vc_bench_note(k->row, VC_BENCH_TIMED, "%s", remark_on(k, &result, fell_back));
  k->row->rule_computes = !fell_back && !gives_view(k, &result);
  if (!k->row->request.omits[VC_BY_FALLBACK])
    hold_against_loop(c, k, VC_BY_FALLBACK, &result);
}

/* Only where the loop works can an error of vmap's be the fault of a rule. */
static vc_bench_status verdict_on(vc_error_kind vmap_error, vc_error_kind loop_error) {
  if (vmap_error == VC_ERROR_UNBATCHABLE)
    return VC_BENCH_SKIPPED;
  return loop_error || vmap_error == VC_ERROR_RESOURCE ? VC_BENCH_ERROR : VC_BENCH_WRONG;
}

static bool agrees_at(vc_ctx *c, const vc_problem *problem, int64_t batch, vc_bench_row *row) {
  check k = {.problem = problem, .row = row};
  vc_scope_begin(c);
  vc_make_problem_inputs(c, problem, batch, k.in);
  vc_plan_batch(c, problem, batch, k.in, &k.plan);
  k.plan.function.run = problem->run_to_compare;
  bool planned = !vc_failed(c);
  run(c, &k, VC_BY_LOOP, &k.loop);
  vc_error loop_error = vc_take_error(c);
  if (!loop_error.kind)
    check_vmap(c, &k);
  else if (planned) /* The lanes' results may differ in shape, which vmap would say. */
    run(c, &k, VC_BY_RULE, &k.loop);
  vc_error vmap_error = vc_take_error(c);
  vc_prepared_free(k.plan.prepared);
  vc_scope_end(c);
  if (!loop_error.kind && !vmap_error.kind)
    return true;
  vc_bench_status status = verdict_on(vmap_error.kind, loop_error.kind);
  bool blame_loop = loop_error.kind && status == VC_BENCH_ERROR;
  vc_bench_note(row, status, "%s", blame_loop ? loop_error.message : vmap_error.message);
  return false;
}

bool vc_check_problem(vc_ctx *c, const vc_problem *problem, vc_bench_row *row) {
  return (row->batch >= TELLING_BATCH || agrees_at(c, problem, TELLING_BATCH, row)) &&
         agrees_at(c, problem, row->batch, row);
}
