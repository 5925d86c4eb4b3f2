/* Each pass traces the function of its name in autodiff.h, applied to the program. */
#include "autodiff/passes.h"

#include <string.h>

#include "autodiff/checks.h"
#include "base/symbols.h"
#include "tensor/context.h"
#include "trace/interpreter.h"

enum { WRT, VALUE };

typedef struct {
  const vc_program *program;
  vc_tracer tracer;
  vc_symbols names; /* those that are taken */
  bool has_run;
  vc_function function;
  vc_tensor **in;
  vc_ints wrt;
} derivation;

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
  return !vc_find_symbol(&d->names, name) && vc_allocated(c, vc_add_symbol(&d->names, name, 0));
}

/* The first of d_x, d2_x, d3_x and so on that is free; NULL to go by a number. */
static const char *derivative_name(vc_ctx *c, derivation *d, const char *original) {
  enum { MOST_ATTEMPTS = 99 };
  for (int attempt = 1; original && attempt <= MOST_ATTEMPTS; attempt++) {
    char *name =
        vc_allocated(c, attempt == 1 ? vc_arena_format(&c->scratch, "d_%s", original)
                                     : vc_arena_format(&c->scratch, "d%d_%s", attempt, original));
    if (name && strlen(name) <= VC_LONGEST_NAME && take_name(c, d, name))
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

static int64_t position_of(vc_ctx *c, const vc_literal *item, const vc_program *program) {
  if (item->kind == VC_LITERAL_INT)
    return item->integer;
  for (int i = 0; i < program->parameter_count; i++)
    if (program->variables[i].name && vc_substring_is(item->text, program->variables[i].name))
      return i;
  vc_fail(c, VC_ERROR_ARGUMENT, "it has no parameter %%%s", item->text.start);
  return 0;
}

/* Those that the option lists, or for None all that are floats. */
static vc_ints chosen_parameters(vc_ctx *c, const vc_literal *wrt, const vc_program *program) {
  bool is_list = wrt->kind == VC_LITERAL_LIST;
  int64_t *positions =
      vc_scratch(c, is_list ? wrt->count : program->parameter_count, sizeof *positions);
  int count = 0;
  for (const vc_literal *item = is_list ? wrt->items : NULL; positions && item; item = item->next)
    positions[count++] = position_of(c, item, program);
  for (int i = 0; positions && !is_list && i < program->parameter_count; i++)
    if (vc_dtype_is_float(program->variables[i].dtype))
      positions[count++] = i;
  if (count == 0)
    vc_fail(c, VC_ERROR_ARGUMENT, "no parameter is a float, and only floats have derivatives");
  return (vc_ints){positions, count};
}

/* Starts a trace with the program's parameters. It must be ended, even after an error. */
static void begin(vc_ctx *c, derivation *d, const char *name, const vc_program *program,
                  const vc_literal *const *options) {
  *d = (derivation){.program = program};
  d->function = (vc_function){run_original, program->parameter_count, program->result_count, d};
  vc_ints wrt = chosen_parameters(c, options[WRT], program);
  for (int i = 0; i < program->variable_count; i++)
    if (program->variables[i].name)
      take_name(c, d, program->variables[i].name);
  vc_tracer_begin(c, &d->tracer, program->name, program->file);
  d->in = vc_tensor_slots(c, program->parameter_count);
  for (int i = 0; d->in && i < program->parameter_count; i++)
    d->in[i] = vc_add_parameter(&d->tracer, &program->variables[i]);
  if (!vc_failed(c))
    d->wrt = vc_chosen_inputs(c, name, d->function, d->in, wrt);
}

/* The program that returns those of the `count` results that are not NULL. */
static vc_program *end(derivation *d, vc_tensor **results, int count) {
  int kept = 0;
  for (int i = 0; results && i < count; i++)
    if (results[i])
      results[kept++] = results[i];
  vc_symbols_free(&d->names);
  return vc_tracer_end(&d->tracer, (vc_tensors){results, kept});
}

static vc_program *jvp(vc_ctx *c, const vc_program *program, const vc_literal *const *options) {
  derivation d;
  begin(c, &d, "jvp", program, options);
  int count = program->result_count;
  vc_tensor **tangents = vc_tensor_slots(c, program->parameter_count);
  vc_tensor **out = vc_tensor_slots(c, 2 * count);
  if (vc_failed(c))
    return end(&d, NULL, 0);
  for (int i = 0; i < d.wrt.count; i++)
    tangents[d.wrt.items[i]] = add_derivative_parameter(c, &d, d.wrt.items[i]);
  vc_jvp(c, d.function, d.in, tangents, out, out + count);
  return end(&d, out, 2 * count);
}

static vc_program *vjp(vc_ctx *c, const vc_program *program, const vc_literal *const *options) {
  derivation d;
  begin(c, &d, "vjp", program, options);
  int count = program->result_count;
  vc_tensor **cotangents = vc_tensor_slots(c, count);
  vc_tensor **out = vc_tensor_slots(c, count + d.wrt.count);
  if (vc_failed(c))
    return end(&d, NULL, 0);
  for (int i = 0; i < count; i++)
    if (vc_dtype_is_float(program->variables[program->results[i]].dtype))
      cotangents[i] = add_derivative_parameter(c, &d, program->results[i]);
  vc_pullback *pullback = vc_vjp(c, d.function, d.in, d.wrt, out);
  vc_pull_back(c, pullback, cotangents, out + count);
  vc_pullback_free(pullback);
  return end(&d, out, count + d.wrt.count);
}

static vc_program *grad(vc_ctx *c, const vc_program *program, const vc_literal *const *options) {
  derivation d;
  begin(c, &d, "grad", program, options);
  int count = program->result_count;
  vc_tensor **out = vc_tensor_slots(c, count + d.wrt.count);
  if (!vc_failed(c))
    vc_grad(c, d.function, d.in, d.wrt, options[VALUE]->integer ? out : NULL, out + count);
  return end(&d, out, count + d.wrt.count);
}

static vc_program *jacobians(vc_ctx *c, const vc_program *program, const vc_literal *const *options,
                             bool forward) {
  derivation d;
  begin(c, &d, forward ? "jacfwd" : "jacrev", program, options);
  int64_t count = (int64_t)program->result_count * d.wrt.count;
  if (count > VC_MOST_VARIABLES)
    vc_fail(c, VC_ERROR_RESOURCE, "a program has at most %d results", VC_MOST_VARIABLES);
  vc_tensor **out = vc_failed(c) ? NULL : vc_tensor_slots(c, (int)count);
  if (out)
    (forward ? vc_jacfwd : vc_jacrev)(c, d.function, d.in, d.wrt, out);
  return end(&d, out, (int)count);
}

static vc_program *jacfwd(vc_ctx *c, const vc_program *program, const vc_literal *const *options) {
  return jacobians(c, program, options, true);
}

static vc_program *jacrev(vc_ctx *c, const vc_program *program, const vc_literal *const *options) {
  return jacobians(c, program, options, false);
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
