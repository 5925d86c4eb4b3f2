/* Reverse mode: forward mode with traced tangents gives a linear program, which is then run
 * backwards. The primals are computed at once, and those that it needs are its constants. */
#include <vmapcheck/ops.h>

#include "autodiff/checks.h"
#include "autodiff/forward.h"
#include "autodiff/transpose.h"
#include "tensor/context.h"
#include "trace/tracer.h"
#include "vmap/function.h"

/* The program's results are the tangents of all outputs. One that is zero, or is no float's, is a
 * constant that has only its type. */
struct vc_pullback {
  vc_program program;
};

static bool require_transpose(vc_ctx *c, const vc_entry *entry) {
  if (!entry->op.transpose)
    vc_fail(c, VC_ERROR_NO_DERIVATIVE,
            "it is applied to a tangent, but has no transpose, so reverse mode cannot undo it");
  return !vc_failed(c);
}

static void record_linear(vc_level *level, const vc_call *call, vc_tensor **out) {
  ((vc_tracer *)level)->origin = call->c->differentiated;
  if (!call->entry->op.transpose && call->entry->op.decompose)
    vc_run_decomposition(call, out);
  else if (require_transpose(call->c, call->entry))
    vc_tracing.handle(level, call, out);
  else
    vc_blame(call, "a call of");
}

static void record_linear_loop(vc_level *level, const vc_looped *call, vc_tensor **out) {
  ((vc_tracer *)level)->origin = call->c->differentiated;
  if (require_transpose(call->c, call->entry))
    vc_tracing.handle_looped(level, call, out);
  else
    vc_blame_loop(call);
}

static vc_program *linearize(vc_ctx *c, vc_function function, vc_tensor *const *in, vc_ints chosen,
                             vc_tensor **out) {
  static const vc_transform linear_tracing = {record_linear, record_linear_loop};
  vc_tracer tracer;
  vc_tracer_begin(c, &tracer, "pullback", NULL);
  tracer.level.transform = &linear_tracing;
  c->stage = tracer.outer_stage;
  vc_tensor **tangents = vc_tensor_slots(c, function.input_count);
  vc_tensor **results = vc_tensor_slots(c, function.output_count);
  for (int i = 0; tangents && i < chosen.count; i++) {
    const vc_tensor *input = in[chosen.items[i]];
    tangents[chosen.items[i]] = vc_add_parameter(
        &tracer, &(vc_variable){.dtype = vc_dtype_of(input), .shape = vc_shape(input)});
  }
  if (!vc_failed(c))
    vc_push_forward(c, function, in, tangents, out, results);
  for (int i = 0; i < function.output_count && !vc_failed(c); i++) {
    if (out[i]->level == tracer.level.serial)
      vc_fail(c, VC_ERROR_BAD_RULE, "output %d is a tangent", i);
    vc_keep(c, out[i]);
    if (!results[i])
      results[i] = vc_declare(c, vc_dtype_of(out[i]), vc_shape(out[i]));
  }
  return vc_tracer_end(&tracer, (vc_tensors){results, function.output_count});
}

vc_pullback *vc_vjp(vc_ctx *c, vc_function function, vc_tensor *const *in, vc_ints wrt,
                    vc_tensor **out) {
  vc_program *program = NULL;
  if (vc_require_function(c, "vjp", function, in, true)) {
    vc_ints chosen = vc_chosen_inputs(c, "vjp", function, in, wrt);
    out = out ? out : vc_tensor_slots(c, function.output_count);
    program = vc_failed(c) ? NULL : linearize(c, function, in, chosen, out);
  }
  if (program && vc_require_float_output(c, "vjp", (vc_tensors){out, function.output_count}))
    return (vc_pullback *)program;
  vc_program_free(program);
  vc_poison_if_failed(c, out, function.output_count);
  return NULL;
}

void vc_pullback_free(vc_pullback *pullback) { vc_program_free((vc_program *)pullback); }

static void check_cotangents(vc_ctx *c, const vc_program *program, vc_tensor *const *cotangents) {
  for (int i = 0; i < program->result_count; i++) {
    const vc_variable *output = &program->variables[program->results[i]];
    if (cotangents[i] && !vc_dtype_is_float(output->dtype))
      vc_fail(c, VC_ERROR_ARGUMENT, "vjp: output %d is of %s, so its cotangent must be NULL", i,
              vc_dtype_name(output->dtype));
    else if (cotangents[i])
      vc_require_derivative_type(c, "vjp: the cotangent of output", i, cotangents[i], output->dtype,
                                 output->shape);
  }
}

static void check_constants(vc_ctx *c, const vc_program *program) {
  for (int i = 0; i < program->instruction_count; i++) {
    const vc_instruction *saved = &program->instructions[i];
    if (saved->constant && vc_writes_to(c, saved->constant) != saved->writes_before)
      vc_fail(c, VC_ERROR_NO_DERIVATIVE,
              "vjp: the %s that the derivative of %s needs has since been written to in place",
              vc_spell_type(&saved->constant->array).text,
              saved->origin ? saved->origin->signature.name : "an op");
  }
}

void vc_pull_back(vc_ctx *c, const vc_pullback *pullback, vc_tensor *const *cotangents,
                  vc_tensor **gradients) {
  if (!pullback || !cotangents || !gradients || pullback->program.c != c)
    vc_fail(c, VC_ERROR_ARGUMENT,
            "vjp: a pullback of this context, its cotangents or its gradients are missing");
  if (!pullback || !cotangents || !gradients) {
    vc_poison_if_failed(c, gradients, pullback ? pullback->program.parameter_count : 0);
    return;
  }
  const vc_program *program = &pullback->program;
  vc_scope_begin(c);
  if (!vc_failed(c)) {
    check_cotangents(c, program, cotangents);
    check_constants(c, program);
  }
  if (!vc_failed(c))
    vc_run_transposed(c, program, cotangents, gradients);
  for (int i = 0; i < program->parameter_count && !vc_failed(c); i++) {
    const vc_variable *input = &program->variables[i];
    gradients[i] =
        vc_keep(c, gradients[i] ? gradients[i] : vc_full(c, input->shape, vc_int(0), input->dtype));
  }
  vc_scope_end(c);
  vc_poison_if_failed(c, gradients, program->parameter_count);
}

void vc_grad(vc_ctx *c, vc_function function, vc_tensor *const *in, vc_ints wrt, vc_tensor **out,
             vc_tensor **gradients) {
  int count = function.output_count;
  vc_pullback *pullback = NULL;
  vc_scope_begin(c);
  if (vc_require_function(c, "grad", function, in, gradients))
    vc_chosen_inputs(c, "grad", function, in, wrt);
  vc_tensor **values = vc_failed(c) ? NULL : vc_tensor_slots(c, 2 * count);
  if (values)
    pullback = vc_vjp(c, function, in, wrt, values);
  if (pullback && (vc_rank(values[0]) != 0 || !vc_is_floating(values[0])))
    vc_fail(c, VC_ERROR_ARGUMENT, "grad: the first output is %s, but must be a float of rank 0",
            vc_spell_type(&values[0]->array).text);
  if (pullback && !vc_failed(c)) {
    values[count] = vc_full(c, VC_NO_INTS, vc_int(1), vc_dtype_of(values[0]));
    vc_pull_back(c, pullback, &values[count], gradients);
    for (int i = 0; i < pullback->program.parameter_count; i++)
      vc_keep(c, gradients[i]);
    for (int i = 0; out && i < count; i++)
      out[i] = vc_keep(c, values[i]);
  }
  vc_pullback_free(pullback);
  vc_scope_end(c);
  vc_poison_if_failed(c, out, count);
  vc_poison_if_failed(c, gradients, wrt.count > 0 ? wrt.count : function.input_count);
}
