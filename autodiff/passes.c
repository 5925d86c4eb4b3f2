/* Each pass traces the function of its name in autodiff.h, applied to the program. */
#include "autodiff/passes.h"

#include <string.h>

#include "autodiff/checks.h"
#include "base/symbols.h"
#include "tensor/context.h"
#include "trace/interpreter.h"
#include "trace/syntax.h"

enum { WRT, VALUE };

typedef struct {
  const vc_program *program;
  const vc_literal *const *options;
  vc_tracer tracer;
  vc_symbols names; /* those that are taken */
  bool has_run;
  vc_function function;
  vc_tensor **in;
  vc_ints wrt;
} derivation;

/* Gives the new program's results. Any that is NULL is left out. */
typedef vc_tensors derive_fn(vc_ctx *c, derivation *d);

/* jacfwd runs the program once for each of `wrt`, and only one of those runs can have the names. */
static void run_original(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  derivation *d = user;
  vc_interpretation how = {.step = vc_execute, .tracer = d->has_run ? NULL : &d->tracer};
  d->has_run = true;
  vc_interpret(c, d->program, how, in, out);
}

/* False if it was taken already. The text must outlast the table. */
static bool take_name(vc_ctx *c, derivation *d, const char *text) {
  vc_substring name = {text, (int)strlen(text)};
  if (vc_find_symbol(&d->names, name))
    return false;
  if (!vc_add_symbol(&d->names, name, 0))
    vc_fail_out_of_memory(c);
  return true;
}

/* The first of d_x, d2_x, d3_x and so on that is free; NULL to go by a number. */
static const char *derivative_name(vc_ctx *c, derivation *d, const char *original) {
  enum { ROOM = VC_LONGEST_NAME + 2, MOST_ATTEMPTS = 99 };
  char *name = original ? vc_scratch(c, ROOM, 1) : NULL;
  for (int attempt = 1; name && attempt <= MOST_ATTEMPTS; attempt++) {
    vc_writer writer = {name, ROOM, 0};
    if (attempt == 1)
      vc_put(&writer, "d_%s", original);
    else
      vc_put(&writer, "d%d_%s", attempt, original);
    if (strlen(name) > VC_LONGEST_NAME)
      break;
    if (take_name(c, d, name))
      return name;
  }
  return NULL;
}

static vc_tensor *add_derivative_parameter(vc_ctx *c, derivation *d, int64_t variable) {
  const vc_variable *like = &d->program->variables[variable];
  return vc_add_parameter(&d->tracer, &(vc_variable){.name = derivative_name(c, d, like->name),
                                                     .dtype = like->dtype,
                                                     .shape = like->shape});
}

static vc_tensors derive_jvp(vc_ctx *c, derivation *d) {
  int count = d->function.output_count;
  vc_tensor **tangents = vc_tensor_slots(c, d->function.input_count);
  vc_tensor **out = vc_tensor_slots(c, 2 * count);
  if (!tangents || !out)
    return (vc_tensors){0};
  for (int i = 0; i < d->wrt.count; i++)
    tangents[d->wrt.items[i]] = add_derivative_parameter(c, d, d->wrt.items[i]);
  vc_jvp(c, d->function, d->in, tangents, out, out + count);
  return (vc_tensors){out, 2 * count};
}

static vc_tensors derive_vjp(vc_ctx *c, derivation *d) {
  const vc_program *program = d->program;
  int count = program->result_count;
  vc_tensor **cotangents = vc_tensor_slots(c, count);
  vc_tensor **out = vc_tensor_slots(c, count + d->wrt.count);
  if (!cotangents || !out)
    return (vc_tensors){0};
  for (int i = 0; i < count; i++)
    if (vc_dtype_is_float(program->variables[program->results[i]].dtype))
      cotangents[i] = add_derivative_parameter(c, d, program->results[i]);
  vc_pullback *pullback = vc_vjp(c, d->function, d->in, d->wrt, out);
  vc_pull_back(c, pullback, cotangents, out + count);
  vc_pullback_free(pullback);
  return (vc_tensors){out, count + d->wrt.count};
}

static vc_tensors derive_grad(vc_ctx *c, derivation *d) {
  int count = d->function.output_count;
  vc_tensor **out = vc_tensor_slots(c, count + d->wrt.count);
  if (!out)
    return (vc_tensors){0};
  vc_grad(c, d->function, d->in, d->wrt, d->options[VALUE]->integer ? out : NULL, out + count);
  return (vc_tensors){out, count + d->wrt.count};
}

typedef void jacobian_fn(vc_ctx *c, vc_function function, vc_tensor *const *in, vc_ints wrt,
                         vc_tensor **jacobians);

static vc_tensors derive_jacobians(vc_ctx *c, derivation *d, jacobian_fn *method) {
  int64_t count = (int64_t)d->function.output_count * d->wrt.count;
  if (count > VC_MOST_VARIABLES)
    vc_fail(c, VC_ERROR_RESOURCE, "a program has at most %d results", VC_MOST_VARIABLES);
  vc_tensor **jacobians = vc_failed(c) ? NULL : vc_tensor_slots(c, (int)count);
  if (!jacobians)
    return (vc_tensors){0};
  method(c, d->function, d->in, d->wrt, jacobians);
  return (vc_tensors){jacobians, (int)count};
}

static vc_tensors derive_jacfwd(vc_ctx *c, derivation *d) {
  return derive_jacobians(c, d, vc_jacfwd);
}

static vc_tensors derive_jacrev(vc_ctx *c, derivation *d) {
  return derive_jacobians(c, d, vc_jacrev);
}

static vc_ints float_parameters(vc_ctx *c, const vc_program *program) {
  int64_t *positions = vc_scratch(c, program->parameter_count, sizeof *positions);
  int count = 0;
  for (int i = 0; positions && i < program->parameter_count; i++)
    if (vc_dtype_is_float(program->variables[i].dtype))
      positions[count++] = i;
  if (count == 0)
    vc_fail(c, VC_ERROR_ARGUMENT, "no parameter is a float, and only floats have derivatives");
  return (vc_ints){positions, count};
}

static vc_tensors without_nulls(vc_ctx *c, vc_tensors tensors) {
  vc_tensor **kept = vc_tensor_slots(c, tensors.count);
  int count = 0;
  for (int i = 0; kept && i < tensors.count; i++)
    if (tensors.items[i])
      kept[count++] = tensors.items[i];
  return (vc_tensors){kept, count};
}

static vc_program *trace_derivative(vc_ctx *c, const vc_program *program,
                                    const vc_literal *const *options, const char *name,
                                    derive_fn *derive) {
  derivation d = {.program = program, .options = options};
  d.function = (vc_function){run_original, program->parameter_count, program->result_count, &d};
  d.in = vc_tensor_slots(c, program->parameter_count);
  vc_ints wrt = options[WRT]->kind == VC_LITERAL_NONE
                    ? float_parameters(c, program)
                    : vc_option_parameters(c, options[WRT], program);
  if (!d.in || vc_failed(c))
    return NULL;
  for (int i = 0; i < program->variable_count; i++)
    if (program->variables[i].name)
      take_name(c, &d, program->variables[i].name);

  vc_tracer_begin(c, &d.tracer, program->name, program->file);
  for (int i = 0; i < program->parameter_count; i++)
    d.in[i] = vc_add_parameter(&d.tracer, &program->variables[i]);
  d.wrt = vc_chosen_inputs(c, name, d.function, d.in, wrt);
  vc_tensors results = vc_failed(c) ? (vc_tensors){0} : without_nulls(c, derive(c, &d));
  vc_symbols_free(&d.names);
  return vc_tracer_end(&d.tracer, results);
}

static vc_program *jvp(vc_ctx *c, const vc_program *program, const vc_literal *const *options) {
  return trace_derivative(c, program, options, "jvp", derive_jvp);
}

static vc_program *vjp(vc_ctx *c, const vc_program *program, const vc_literal *const *options) {
  return trace_derivative(c, program, options, "vjp", derive_vjp);
}

static vc_program *grad(vc_ctx *c, const vc_program *program, const vc_literal *const *options) {
  return trace_derivative(c, program, options, "grad", derive_grad);
}

static vc_program *jacfwd(vc_ctx *c, const vc_program *program, const vc_literal *const *options) {
  return trace_derivative(c, program, options, "jacfwd", derive_jacfwd);
}

static vc_program *jacrev(vc_ctx *c, const vc_program *program, const vc_literal *const *options) {
  return trace_derivative(c, program, options, "jacrev", derive_jacrev);
}

#define WRT_OPTION [WRT] = {"wrt", VC_PASS_PARAMETERS, "None"}

const vc_pass *const vc_autodiff_passes[] = {
    &(const vc_pass){"jvp", "take tangents too, and give the results' tangents", jvp, {WRT_OPTION}},
    &(const vc_pass){"vjp", "take cotangents too, and give the gradients", vjp, {WRT_OPTION}},
    &(const vc_pass){"grad",
                     "give the gradients of the first result",
                     grad,
                     {WRT_OPTION, [VALUE] = {"value", VC_PASS_FLAG, "False"}}},
    &(const vc_pass){"jacfwd", "give the Jacobians, by forward mode", jacfwd, {WRT_OPTION}},
    &(const vc_pass){"jacrev", "give the Jacobians, by reverse mode", jacrev, {WRT_OPTION}},
    NULL,
};
