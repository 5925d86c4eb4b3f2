#include "autodiff/forward.h"

#include <vmapcheck/ops.h>

#include "autodiff/checks.h"
#include "autodiff/loops.h"
#include "autodiff/rule.h"
#include "base/array.h"
#include "dispatch/level.h"
#include "tensor/context.h"
#include "vmap/function.h"

static vc_tensor *wrap(vc_ctx *c, const vc_level *level, vc_tensor *primal, vc_tensor *tangent) {
  if (!tangent || vc_failed(c))
    return primal;
  vc_tensor *dual = vc_wrap(c, level->serial, primal, VC_UNBATCHED);
  if (!vc_failed(c))
    dual->tangent = vc_retain(tangent);
  return dual;
}

static vc_tensor *primal_of(const vc_level *level, vc_tensor *tensor) {
  return tensor->level == level->serial ? tensor->inner : tensor;
}

static vc_tensor *tangent_of(const vc_level *level, vc_tensor *tensor) {
  return tensor->level == level->serial ? tensor->tangent : NULL;
}

/* The primals and then the tangents, or NULL. */
static vc_tensor **unwrap_all(vc_ctx *c, const vc_level *level, vc_tensors tensors) {
  vc_tensor **parts = vc_tensor_slots(c, 2 * tensors.count);
  for (int i = 0; parts && i < tensors.count; i++) {
    parts[i] = primal_of(level, tensors.items[i]);
    parts[tensors.count + i] = tangent_of(level, tensors.items[i]);
  }
  return vc_failed(c) ? NULL : parts;
}

static bool require_pure(vc_ctx *c, const vc_signature *signature) {
  for (int i = 0; i < signature->argument_count; i++)
    if (signature->arguments[i].written)
      vc_fail(c, VC_ERROR_NO_DERIVATIVE, "it cannot be differentiated: it writes to `%s` in place",
              signature->arguments[i].name);
  return !vc_failed(c);
}

static vc_tensor *fit_tangent(vc_ctx *c, const vc_level *level, vc_tensor *tangent,
                              const vc_tensor *result, int index) {
  if (!tangent || !vc_is_floating(result) || !vc_require_result(c, tangent, index, "jvp rule"))
    return NULL;
  if (tangent->level >= level->serial || !vc_broadcasts_to(vc_shape(tangent), vc_shape(result)))
    return vc_fail(c, VC_ERROR_BAD_RULE, "the jvp rule's %s is no tangent for result %d, %s",
                   vc_spell_type(&tangent->array).text, index, vc_spell_type(&result->array).text);
  if (vc_dtype_of(tangent) != vc_dtype_of(result))
    tangent = vc_to(c, tangent, vc_dtype_of(result));
  return vc_ints_equal(vc_shape(tangent), vc_shape(result))
             ? tangent
             : vc_expand(c, tangent, vc_shape(result));
}

/* Sets out[] to the tangents. */
static void run_rule(const vc_level *level, const vc_call *call, vc_tensor **out) {
  vc_ctx *c = call->c;
  const vc_entry *enclosing = c->differentiated;
  vc_scope *frame = c->scope;
  c->differentiated = call->entry;
  if (call->entry->op.jvp)
    call->entry->op.jvp(c, call, out);
  else
    vc_fail(c, VC_ERROR_NO_DERIVATIVE, "it has no derivative rule");
  vc_frame_settle(c, frame, VC_ERROR_BAD_RULE);
  for (int i = 0; i < call->result_count; i++)
    out[i] = fit_tangent(c, level, out[i], call->results[i], i);
  c->differentiated = enclosing;
}

static void differentiate(const vc_level *level, const vc_call *call, vc_tensor **out) {
  vc_ctx *c = call->c;
  const vc_signature *signature = &call->entry->signature;
  vc_tensors operands = vc_operands_of(c, signature, call->args);
  vc_tensor **parts = unwrap_all(c, level, operands);
  if (!parts)
    return;
  vc_differentials given = {{parts, operands.count}, parts + operands.count, NULL, NULL};
  vc_call primal = {.c = c,
                    .entry = call->entry,
                    .args = vc_with_operands(c, signature, call->args, parts),
                    .differentials = &given};
  vc_tensors results = vc_apply_entry(c, call->entry, primal.args);
  if (vc_failed(c))
    return;
  primal.results = (vc_tensor **)results.items;
  primal.result_count = results.count;
  if (vc_count_floats(results) > 0)
    run_rule(level, &primal, out);
  for (int i = 0; i < results.count; i++)
    out[i] = wrap(c, level, results.items[i], out[i]);
  if (vc_failed(c))
    vc_blame(call, "the jvp of");
}

static void handle(vc_level *level, const vc_call *call, vc_tensor **out) {
  const vc_op *op = &call->entry->op;
  if (!require_pure(call->c, &call->entry->signature))
    vc_blame(call, "the jvp of");
  else if (!op->jvp && op->decompose &&
           vc_count_floats((vc_tensors){call->results, call->result_count}) > 0)
    vc_run_decomposition(call, out);
  else
    differentiate(level, call, out);
}

static void call_lane(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  const vc_looped *call = user;
  vc_tensors results =
      vc_apply_entry(c, call->entry, vc_with_operands(c, &call->entry->signature, call->args, in));
  for (int i = 0; i < results.count && i < call->lane_results.count; i++)
    out[i] = results.items[i];
}

/* From primals and then tangents, to results and then theirs. vmap needs every output set. */
static void push_lane(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  const vc_looped *call = user;
  int count = call->lane_results.count;
  vc_push_forward(c, (vc_function){call_lane, call->operands.count, count, user}, in,
                  in + call->operands.count, out, out + count);
  for (int i = 0; i < count; i++)
    out[count + i] = vc_zeros_if_null(c, out[count + i], out[i]);
}

static void handle_looped(vc_level *level, const vc_looped *call, vc_tensor **out) {
  vc_ctx *c = call->c;
  int operands = call->operands.count;
  int results = call->lane_results.count;
  vc_tensor **in = unwrap_all(c, level, call->operands);
  vc_tensor **parts = vc_tensor_slots(c, 2 * results);
  int *like = vc_scratch(c, 2 * ((int64_t)operands + results), sizeof *like);
  if (!in || !parts || !like || !require_pure(c, &call->entry->signature)) {
    vc_blame_loop(call);
    return;
  }
  for (int i = 0; i < 2 * (operands + results); i++)
    like[i] = i < 2 * operands ? i % operands : VC_IN_FRONT;
  vc_function lane = {push_lane, 2 * operands, 2 * results, (void *)call};
  vc_vmap_loops(c, call->loops, (vc_lane_function){lane, like, &like[lane.input_count]}, in, parts);
  for (int i = 0; i < results; i++)
    out[i] = wrap(c, level, parts[i], vc_is_floating(parts[i]) ? parts[results + i] : NULL);
}

void vc_push_forward(vc_ctx *c, vc_function function, vc_tensor *const *in,
                     vc_tensor *const *tangents, vc_tensor **out, vc_tensor **out_tangents) {
  static const vc_transform forward = {handle, handle_looped};
  vc_level level;
  vc_scope frame;
  vc_frame_begin(c, &frame);
  vc_level_push(c, &level, &forward);
  vc_tensor **duals = vc_tensor_slots(c, function.input_count);
  vc_tensor **results = vc_tensor_slots(c, function.output_count);
  for (int i = 0; duals && i < function.input_count; i++)
    duals[i] = wrap(c, &level, in[i], tangents[i]);
  if (!vc_failed(c))
    function.run(c, duals, results, function.user);
  vc_frame_settle(c, &frame, VC_ERROR_ARGUMENT);
  for (int i = 0; i < function.output_count; i++) {
    vc_tensor *result = results ? results[i] : NULL;
    if (!result)
      vc_fail(c, VC_ERROR_ARGUMENT, "the differentiated function did not set output %d", i);
    bool usable = result && !vc_failed(c) && vc_require_live(c, result, "an output");
    out[i] = usable ? vc_keep(c, primal_of(&level, result)) : &c->poison;
    out_tangents[i] = usable ? vc_keep(c, tangent_of(&level, result)) : &c->poison;
  }
  vc_level_pop(c);
  vc_frame_end(c, &frame);
}

static bool check_tangents(vc_ctx *c, int count, vc_tensor *const *in, vc_tensor *const *tangents) {
  bool any = false;
  for (int i = 0; tangents && i < count; i++) {
    any = any || tangents[i];
    if (tangents[i] && vc_require_differentiable(c, "jvp", in[i], i))
      vc_require_derivative_type(c, "jvp: the tangent of input", i, tangents[i], vc_dtype_of(in[i]),
                                 vc_shape(in[i]));
  }
  if (!any)
    vc_fail(c, VC_ERROR_ARGUMENT, "jvp: no input has a tangent");
  return !vc_failed(c);
}

void vc_jvp(vc_ctx *c, vc_function function, vc_tensor *const *in, vc_tensor *const *tangents,
            vc_tensor **out, vc_tensor **out_tangents) {
  int count = function.output_count;
  if (vc_require_function(c, "jvp", function, in, out_tangents) &&
      check_tangents(c, function.input_count, in, tangents))
    out = out ? out : vc_tensor_slots(c, count);
  if (!vc_failed(c)) {
    vc_push_forward(c, function, in, tangents, out, out_tangents);
    vc_require_float_output(c, "jvp", (vc_tensors){out, count});
  }
  for (int i = 0; i < count && !vc_failed(c); i++)
    if (!out_tangents[i] && vc_is_floating(out[i]))
      out_tangents[i] = vc_full(c, vc_shape(out[i]), vc_int(0), vc_dtype_of(out[i]));
  vc_poison_if_failed(c, out, count);
  vc_poison_if_failed(c, out_tangents, count);
}
