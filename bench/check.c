/* Holding a batch's results against those of its loop, by the engine's comparison. */
#include <inttypes.h>

#include <vmapcheck/ops.h>

#include "base/print.h"
#include "bench/methods.h"
#include "tensor/context.h"
#include "verify/execute/given.h"

enum { MOST_RESULTS = VC_MAX_OUTPUTS + VC_MAX_INPUTS };

/* What one method leaves behind. */
typedef struct {
  vc_tensor *in[VC_MAX_INPUTS];
  vc_tensor *out[VC_MAX_OUTPUTS];
} effects;

/* It takes a lane's inputs and then its results. */
static void canonical_lane(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  const vc_batch_plan *plan = user;
  const vc_problem *problem = plan->problem;
  vc_tensors given = {in + plan->function.input_count, plan->function.output_count};
  vc_tensors results = vc_canonical_results(c, problem->subject.entry, &problem->sample, in, given);
  memcpy(out, results.items, (size_t)results.count * sizeof(vc_tensor *));
}

/* For results that the op gave as it is timed, or that come from elsewhere. */
static void make_canonical(vc_ctx *c, const vc_batch_plan *plan, vc_tensor **out) {
  const vc_entry *entry = plan->problem->subject.entry;
  if (!entry || !entry->op.canonical || vc_failed(c))
    return;
  int inputs = plan->function.input_count, outputs = plan->function.output_count;
  vc_tensor *in[MOST_RESULTS];
  int in_dims[MOST_RESULTS];
  for (int i = 0; i < inputs + outputs; i++) {
    in[i] = i < inputs ? plan->in[i] : out[i - inputs];
    in_dims[i] = i < inputs ? plan->in_dims[0][i] : 0;
  }
  vc_vmap(c, (vc_function){canonical_lane, inputs + outputs, outputs, (void *)plan},
          (vc_vmap_options){.in_dims = in_dims}, in, out);
}

/* A method gets copies of the inputs, which are row-major, so that a change to one shows. */
static void run(vc_ctx *c, const vc_batch_plan *plan, vc_method method, effects *result) {
  const vc_sample *sample = &plan->problem->sample;
  vc_batch_plan canonical = *plan;
  canonical.function.run = plan->problem->run_to_compare;
  for (int i = 0; i < sample->input_count; i++)
    result->in[i] = vc_clone(c, plan->in[i]);
  vc_run_batch(c, &canonical, method, result->in, result->out);
  if (method == VC_BY_RULE && plan->prepared)
    make_canonical(c, plan, result->out);
  for (int i = 0; i < sample->input_count && !vc_failed(c); i++) {
    const vc_array *before = vc_array_of(c, plan->in[i]);
    size_t bytes = (size_t)vc_array_count(before) * vc_dtype_size(before->dtype);
    if (!sample->inputs[i].written && bytes > 0 &&
        memcmp(before->data, vc_array_of(c, result->in[i])->data, bytes) != 0)
      vc_fail(c, VC_ERROR_BAD_RULE, "%s: the %s changes input %d",
              vc_verdict_headline(VC_FAIL_OVERWRITE), vc_method_name(method), i);
  }
}

static void take_lane(vc_array *array, int axis, int64_t lane) {
  array->data = vc_array_offset(array, lane * array->strides[axis]);
  vc_array_remove_axis(array, axis);
}

/* A lane is given by its index at each level. */
static vc_array lane_of_input(vc_ctx *c, const vc_problem *problem, vc_tensor *const *in, int input,
                              const int64_t *lane) {
  vc_array array = *vc_array_of(c, in[input]);
  if (problem->in_dims[input] != VC_UNBATCHED)
    take_lane(&array, problem->in_dims[input], lane[problem->levels[input]]);
  return array;
}

/* Gives one lane's outputs and then its written inputs, and their number. An input that the lanes
 * share is given as it was before, since the loop has written to it once for each lane. */
static int results_of_lane(vc_ctx *c, const vc_batch_plan *plan, const effects *all,
                           const int64_t *lane, vc_array *results) {
  const vc_problem *problem = plan->problem;
  int count = 0;
  for (; count < plan->function.output_count; count++) {
    results[count] = *vc_array_of(c, all->out[count]);
    for (int level = 0; level < problem->level_count && level < VC_MAX_LEVELS; level++)
      take_lane(&results[count], 0, lane[level]);
  }
  for (int i = 0; i < problem->sample.input_count; i++)
    if (problem->sample.inputs[i].written)
      results[count++] = lane_of_input(
          c, problem, problem->in_dims[i] == VC_UNBATCHED ? plan->in : all->in, i, lane);
  return count;
}

static vc_spelling spell_element(const vc_array *array, int64_t position) {
  vc_spelling spelling;
  vc_writer writer = VC_WRITER(spelling.text);
  vc_put_element(&writer, array, position);
  return spelling;
}

static void require_same_values(vc_ctx *c, const vc_batch_plan *plan, vc_lane_judge *judge,
                                const effects *loop, const effects *other, const char *name) {
  int64_t inner = plan->problem->level_count > 1 ? plan->size : 1;
  vc_array inputs[VC_MAX_INPUTS], expected[MOST_RESULTS], actual[MOST_RESULTS];
  for (int64_t number = 0; number < plan->size * inner && !vc_failed(c); number++) {
    const int64_t lane[VC_MAX_LEVELS] = {number / inner, number % inner};
    for (int i = 0; i < plan->function.input_count; i++)
      inputs[i] = lane_of_input(c, plan->problem, plan->in, i, lane);
    judge->result_count = results_of_lane(c, plan, loop, lane, expected);
    results_of_lane(c, plan, other, lane, actual);
    vc_verdict verdict = vc_judge_lane(judge, inputs, expected, actual);
    vc_mismatch wrong = judge->mismatch;
    if (verdict == VC_FAIL_MEMORY || (verdict == VC_FAIL_VALUES && vc_ran_short(judge->subject)))
      vc_fail(c, VC_ERROR_RESOURCE, "out of memory");
    else if (verdict == VC_FAIL_VALUES)
      vc_fail(c, VC_ERROR_BAD_RULE,
              "in lane %" PRId64 " of %" PRId64 " the %s gives %s, the loop %s", lane[0],
              plan->size, name, spell_element(&actual[wrong.result], wrong.part).text,
              spell_element(&expected[wrong.result], wrong.part).text);
  }
}

/* A difference is an error of the kind VC_ERROR_BAD_RULE. */
static void require_same(vc_ctx *c, const vc_batch_plan *plan, const effects *loop,
                         const effects *other, const char *name) {
  for (int i = 0; i < plan->function.output_count && !vc_failed(c); i++) {
    const vc_array *expected = vc_array_of(c, loop->out[i]);
    const vc_array *actual = vc_array_of(c, other->out[i]);
    if (!vc_has_type(other->out[i], expected->dtype, vc_array_shape(expected)))
      vc_fail(c, VC_ERROR_BAD_RULE, "the %s gives %s, the loop %s", name,
              vc_spell_type(actual).text, vc_spell_type(expected).text);
  }
  /* A host keeps a scope open until it is closed, so the engine's calls get one of their own. */
  vc_op_host host = {.c = c};
  vc_op_subject subject = plan->problem->subject;
  subject.subject.self = &subject;
  subject.host = &host;
  vc_lane_judge judge = {.subject = &subject.subject, .sample = &plan->problem->sample};
  require_same_values(c, plan, &judge, loop, other, name);
  vc_lane_judge_free(&judge);
  vc_op_host_close(&host);
}

static int alias_of(const vc_batch_plan *plan, const effects *result, int output) {
  int input = plan->function.input_count - 1;
  while (input > VC_NO_ALIAS && !vc_shares_storage(result->out[output], result->in[input]))
    input--;
  return input;
}

static bool gives_view(const vc_batch_plan *plan, const effects *result) {
  for (int i = 0; i < plan->function.output_count; i++)
    if (plan->outputs[i].updated < 0 && alias_of(plan, result, i) != VC_NO_ALIAS)
      return true;
  return false;
}

/* Gives whether it has taken the fallback, which a prepared function does as it is prepared. */
static bool check_method(vc_ctx *c, vc_batch_plan *plan, vc_method method, const effects *loop,
                         effects *result) {
  const vc_problem *problem = plan->problem;
  int64_t fallback_uses = vc_fallback_uses(c, NULL);
  if (method == VC_BY_RULE)
    vc_prepare_batch(c, plan);
  run(c, plan, method, result);
  bool fell_back = vc_fallback_uses(c, NULL) > fallback_uses;
  require_same(c, plan, loop, result, vc_method_name(method));
  for (int i = 0; i < plan->function.output_count && !vc_failed(c); i++) {
    vc_output output = {*vc_array_of(c, result->out[i]), .alias = alias_of(plan, result, i)};
    int promised = vc_promised_alias(&problem->subject, &problem->sample, i);
    if (!vc_keeps_aliasing(&output, promised, fell_back))
      vc_fail(c, VC_ERROR_BAD_RULE, "%s: the %s gives %s", vc_verdict_headline(VC_FAIL_ALIAS),
              vc_method_name(method),
              output.alias == VC_NO_ALIAS ? "a copy"
                                          : vc_spell("a view of input %d", output.alias).text);
  }
  return fell_back;
}

/* What a reader has to know to make sense of the times. */
static const char *remark_on(const vc_batch_plan *plan, const effects *by_rule, bool fell_back) {
  if (fell_back)
    return "no rule: vmap takes the fallback";
  if (vc_sample_writes(&plan->problem->sample))
    return "in place";
  return gives_view(plan, by_rule) ? "the rule gives a view; the others copy" : "";
}

static void check_vmap(vc_ctx *c, vc_batch_plan *plan, const effects *loop, vc_bench_row *row) {
  effects result;
  bool fell_back = check_method(c, plan, VC_BY_RULE, loop, &result);
  if (vc_failed(c))
    return;
  vc_bench_note(row, VC_BENCH_TIMED, "%s", remark_on(plan, &result, fell_back));
  row->rule_computes = !fell_back && !gives_view(plan, &result);
  if (!row->request.omits[VC_BY_FALLBACK])
    check_method(c, plan, VC_BY_FALLBACK, loop, &result);
}

static void note_error(const vc_error *error, vc_bench_row *row) {
  vc_bench_note(row, error->kind == VC_ERROR_RESOURCE ? VC_BENCH_ERROR : VC_BENCH_WRONG, "%s",
                error->message);
}

/* Only where the loop works can an error of vmap's be the fault of a rule. */
void vc_check_methods(vc_ctx *c, vc_batch_plan *plan, vc_bench_row *row) {
  effects loop;
  vc_scope_begin(c);
  run(c, plan, VC_BY_LOOP, &loop);
  vc_error loop_error = vc_take_error(c);
  if (loop_error.kind) /* The lanes' results may differ in shape, which vmap would say. */
    run(c, plan, VC_BY_RULE, &loop);
  else
    check_vmap(c, plan, &loop, row);
  vc_error error = vc_take_error(c);
  vc_scope_end(c);
  if (error.kind == VC_ERROR_UNBATCHABLE)
    vc_bench_note(row, VC_BENCH_SKIPPED, "%s", error.message);
  else if (loop_error.kind)
    vc_bench_note(row, VC_BENCH_ERROR, "%s", loop_error.message);
  else if (error.kind)
    note_error(&error, row);
}

/* NULL after an error. */
static const char *path_of(vc_ctx *c, const char *folder, const vc_bench_row *row, const char *role,
                           int index) {
  char *path = vc_allocated(c, vc_arena_format(&c->scratch, "%s/%s-%" PRId64 "-%s%d.npy", folder,
                                               row->name, row->batch, role, index));
  /* A function's name is a path. */
  for (char *at = path ? path + strlen(folder) + 1 : NULL; at && (at = strchr(at, '/'));)
    *at = '_';
  return path;
}

void vc_save_batch(vc_ctx *c, const vc_batch_plan *plan, const vc_bench_row *row) {
  effects result;
  vc_spare_inputs(c, plan->problem, plan->in, result.in);
  vc_run_batch(c, plan, VC_BY_RULE, result.in, result.out);
  for (int i = 0; i < plan->function.input_count && !vc_failed(c); i++)
    vc_save_npy(c, path_of(c, row->request.folder, row, "input", i), plan->in[i]);
  for (int i = 0; i < plan->function.output_count && !vc_failed(c); i++)
    vc_save_npy(c, path_of(c, row->request.folder, row, "result", i), result.out[i]);
}

void vc_check_saved(vc_ctx *c, const vc_batch_plan *plan, vc_bench_row *row) {
  effects loop;
  run(c, plan, VC_BY_LOOP, &loop);
  effects saved = loop;
  for (int i = 0; i < plan->function.output_count && !vc_failed(c); i++)
    saved.out[i] = vc_load_npy(c, path_of(c, row->request.compared, row, "result", i));
  make_canonical(c, plan, saved.out);
  if (vc_failed(c))
    return;
  require_same(c, plan, &loop, &saved, "saved result");
  vc_error error = vc_take_error(c);
  if (error.kind)
    note_error(&error, row);
  else
    vc_bench_note(row, VC_BENCH_AGREES, "the saved results are the loop's, within rounding");
}
