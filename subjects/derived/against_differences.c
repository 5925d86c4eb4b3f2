/* The suites that hold a derivative against central differences. A rule takes other branches when
 * an argument has no tangent, or a result no cotangent, so each is also tried alone, and each
 * tangent is left out. */
#include <math.h>

#include <vmapcheck/ops.h>

#include "base/dtype.h"
#include "subjects/derived/differences.h"
#include "subjects/derived/primal.h"
#include "tensor/context.h"
#include "trace/program.h"

/* One side of a comparison, as it is put together. The plain call gives the differences, and has
 * `notes` on how far to trust them. The call under vmap gives the derivatives, and has none. */
typedef struct {
  vc_ctx *c;
  vc_primal primal;
  vc_base_point point;
  vc_tensor **outputs;
  int count;
  vc_output *notes;
} side;

/* Calls the function itself. False if that fails, or is all that the engine asks for. */
static bool open_side(side *s, vc_ctx *c, const vc_op_request *request, vc_tensor *const *in) {
  *s = (side){.c = c};
  vc_primal_init(&s->primal, request);
  vc_function function = s->primal.function;
  int most = (2 * s->primal.form->floats.count + 1) * (function.output_count + 1);
  s->outputs = vc_tensor_slots(c, most);
  s->notes = request->call->level_count ? NULL : vc_output_notes(request, most);
  s->point =
      (vc_base_point){function, in, vc_outputs_of(c, function, in),
                      s->primal.sample.coarsest_epsilon, s->primal.request.subject->is_derivative};
  return !vc_failed(c) && !request->call->is_probe;
}

static vc_tensors outputs_of(const side *s) {
  return (vc_tensors){s->outputs, vc_failed(s->c) ? 0 : s->count};
}

/* A vjp with no elements has empty inputs, and the op may be at a pole that no difference shows, as
 * a variance is. What is left of the second derivative is the jvp, which its own suite judges. */
static bool is_empty_vjp(const vc_base_point *point) {
  for (int i = 0; i < point->function.output_count; i++)
    if (vc_count(point->outputs[i]) > 0)
      return false;
  return point->is_derivative;
}

static void add_expected(side *s, vc_slopes slopes, const char *name) {
  for (int64_t i = 0; !vc_failed(s->c) && is_empty_vjp(&s->point) && i < vc_count(slopes.slopes);
       i++)
    slopes.leeway[i] = INFINITY;
  s->notes[s->count] = (vc_output){.name = name, .leeway = slopes.leeway};
  s->outputs[s->count++] = slopes.slopes;
}

static const vc_input *float_input(const side *s, int index) {
  return &s->primal.sample.inputs[s->primal.form->floats.items[index]];
}

/* The floating inputs that have a tangent: one, or all but that one. */
typedef struct {
  int input;
  bool is_left_out;
} choice;

static const choice all_inputs = {-1, true};

static vc_tensor **tangents_of(const side *s, choice chosen) {
  vc_ints floats = s->primal.form->floats;
  vc_tensor **tangents = vc_tensor_slots(s->c, s->primal.form->input_count);
  for (int i = 0; tangents && i < floats.count; i++)
    if ((i == chosen.input) != chosen.is_left_out)
      tangents[floats.items[i]] = vc_tangent_for(s->c, &s->primal, s->point.in, i);
  return tangents;
}

static void add_tangents(side *s, choice chosen) {
  vc_ctx *c = s->c;
  int count = s->primal.form->output_count;
  vc_tensor **tangents = tangents_of(s, chosen);
  vc_tensor **pushed = vc_tensor_slots(c, count);
  vc_slopes *slopes = vc_scratch(c, count, sizeof *slopes);
  if (!tangents || !pushed || !slopes)
    return;
  if (s->notes)
    vc_slopes_along(c, &s->point, tangents, slopes);
  else
    vc_jvp(c, s->point.function, s->point.in, tangents, NULL, pushed);
  for (int i = 0; i < count && !vc_failed(c); i++) {
    if (pushed[i])
      s->outputs[s->count++] = pushed[i];
    else if (s->notes && vc_is_floating(s->point.outputs[i]))
      add_expected(
          s, *slopes++,
          vc_arena_format(&c->scratch, "tangent of output %d, from %s%s", i,
                          chosen.input >= 0 && chosen.is_left_out ? "all inputs but " : "",
                          chosen.input < 0 ? "all inputs" : float_input(s, chosen.input)->name));
  }
}

static vc_tensors call_jvp(vc_ctx *c, const vc_op_request *request, vc_tensor *const *in) {
  side s;
  if (!open_side(&s, c, request, in))
    return outputs_of(&s);
  int floats = s.primal.form->floats.count;
  for (int i = 0; i < floats; i++)
    add_tangents(&s, (choice){i, false});
  if (floats > 1)
    add_tangents(&s, all_inputs);
  for (int i = 0; floats > 2 && i < floats; i++)
    add_tangents(&s, (choice){i, true});
  return outputs_of(&s);
}

static bool is_symmetric(const side *s, int index) {
  const vc_input *input = float_input(s, index);
  return (input->domain.words & VC_DOMAINS_SYMMETRIC) && input->rank >= 2 &&
         input->shape[input->rank - 1] == input->shape[input->rank - 2];
}

/* Adds one input's gradient, or in the plain call its differences under the `cotangents`. Within
 * symmetric matrices, only the symmetric part of a gradient means anything. */
static void add_gradient(side *s, vc_tensor *const *cotangents, vc_tensor *gradient, int index) {
  vc_ctx *c = s->c;
  int input = (int)s->primal.form->floats.items[index];
  if (s->notes)
    add_expected(s, vc_slopes_by_element(c, &s->point, cotangents, input, is_symmetric(s, index)),
                 vc_arena_format(&c->scratch, "gradient of %s", float_input(s, index)->name));
  else if (is_symmetric(s, index))
    s->outputs[s->count++] =
        vc_mul_scalar(c, vc_add(c, gradient, vc_transpose(c, gradient, -1, -2)), vc_real(0.5));
  else
    s->outputs[s->count++] = gradient;
}

typedef struct {
  vc_function function;
  vc_tensor *const *weights;
} weighted_sum;

static void run_weighted_sum(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  const weighted_sum *sum = user;
  out[0] = vc_constant(c, VC_F64, vc_int(0));
  vc_tensor **values = vc_outputs_of(c, sum->function, in);
  for (int i = 0; values && i < sum->function.output_count && !vc_failed(c); i++)
    if (sum->weights[i])
      out[0] =
          vc_add(c, out[0], vc_sum(c, vc_mul(c, values[i], sum->weights[i]), VC_NO_INTS, false));
}

static vc_tensors call_grad(vc_ctx *c, const vc_op_request *request, vc_tensor *const *in) {
  side s;
  vc_tensor **weights =
      open_side(&s, c, request, in) ? vc_cotangents_for(c, &s.primal, in, s.point.outputs) : NULL;
  weighted_sum sum = {s.point.function, weights};
  vc_function loss = {run_weighted_sum, sum.function.input_count, 1, &sum};
  for (int i = 0; weights && i < s.primal.form->floats.count && !vc_failed(c); i++) {
    vc_tensor *gradient = NULL;
    if (!s.notes)
      vc_grad(c, loss, in, VC_INTS(s.primal.form->floats.items[i]), NULL, &gradient);
    add_gradient(&s, weights, gradient, i);
  }
  return outputs_of(&s);
}

/* Adds the products of the elements of two tensors to `*sum`, and their rounding to `*leeway`. */
static void add_products(const side *s, vc_tensor *a, vc_tensor *b, double *sum, double *leeway) {
  vc_ctx *c = s->c;
  for (int64_t i = 0; a && b && i < vc_count(a) && !vc_failed(c); i++) {
    double product = vc_read(vc_array_of(c, a), i) * vc_read(vc_array_of(c, b), i);
    *sum += product;
    *leeway += fabs(product) * (1e-10 + 100 * s->point.epsilon);
  }
}

/* <cotangent, jvp(tangent)> = <vjp(cotangent), tangent> holds for every element, and at kinks. */
static void add_dot_product(side *s, const vc_pullback *pullback, vc_tensor *const *cotangents,
                            const char *name) {
  vc_ctx *c = s->c;
  vc_ints floats = s->primal.form->floats;
  vc_tensor **tangents = tangents_of(s, all_inputs);
  vc_tensor *derivatives[VC_MAX_INPUTS];
  double *leeway = vc_scratch(c, 1, sizeof *leeway);
  if (s->notes)
    vc_jvp(c, s->point.function, s->point.in, tangents, NULL, derivatives);
  else
    vc_pull_back(c, pullback, cotangents, derivatives);
  if (!tangents || !leeway || vc_failed(c))
    return;
  double sum = 0;
  *leeway = 1e-10 + 100 * s->point.epsilon;
  for (int i = 0; s->notes && i < s->primal.form->output_count; i++)
    add_products(s, cotangents[i], derivatives[i], &sum, leeway);
  for (int i = 0; !s->notes && i < floats.count; i++)
    add_products(s, derivatives[i], tangents[floats.items[i]], &sum, leeway);
  *leeway = isfinite(*leeway) ? *leeway : INFINITY;
  vc_slopes product = {vc_constant(c, VC_F64, vc_real(sum)), leeway};
  if (s->notes)
    add_expected(s, product, name);
  else
    s->outputs[s->count++] = product.slopes;
}

static vc_tensors call_vjp(vc_ctx *c, const vc_op_request *request, vc_tensor *const *in) {
  side s;
  vc_tensor **cotangents =
      open_side(&s, c, request, in) ? vc_cotangents_for(c, &s.primal, in, s.point.outputs) : NULL;
  if (!cotangents)
    return outputs_of(&s);
  const vc_extension *form = s.primal.form;
  vc_pullback *pullback = s.notes ? NULL : vc_vjp(c, s.point.function, in, form->floats, NULL);
  vc_tensor *gradients[VC_MAX_INPUTS] = {0};
  if (!s.notes)
    vc_pull_back(c, pullback, cotangents, gradients);
  for (int i = 0; i < form->floats.count && !vc_failed(c); i++)
    add_gradient(&s, cotangents, gradients[i], i);
  for (int i = 0; form->first_tangent - form->input_count > 1 && i < form->output_count; i++) {
    vc_tensor *alone[VC_MAX_INPUTS] = {0};
    alone[i] = cotangents[i];
    if (alone[i])
      add_dot_product(
          &s, pullback, alone,
          vc_arena_format(
              &c->scratch,
              "the dot product for output %d alone, with the jvp in place of differences", i));
  }
  add_dot_product(&s, pullback, cotangents,
                  "the dot product, with the jvp in place of differences");
  vc_pullback_free(pullback);
  return outputs_of(&s);
}

static bool is_surrogate(const vc_entry *entry) {
  return entry && (entry->op.flags & VC_OP_SURROGATE_DERIVATIVE);
}

static const char *why_no_differences(const vc_op_subject *origin) {
  const char *const surrogate = "its derivative is on purpose not the true one";
  const char *const too_coarse = "differences need f64, which it does not take";
  if (is_surrogate(origin->entry))
    return surrogate;
  for (int i = 0; origin->program && i < origin->program->variable_count; i++)
    if (origin->program->variables[i].dtype == VC_F32)
      return too_coarse;
  for (int i = 0; origin->program && i < origin->program->instruction_count; i++)
    if (is_surrogate(origin->program->instructions[i].entry))
      return surrogate;
  const char *reason = vc_why_no_derivative(origin);
  return reason || vc_dtype_in(VC_F64, origin->subject.dtypes) ? reason : too_coarse;
}

#define BY_DIFFERENCES(function, inputs)                                                           \
  function, vc_evaluate_directly, why_no_differences, inputs, VC_BATCH_NOTHING, .in_f64 = true

const vc_derivation vc_grad_by_differences = {BY_DIFFERENCES(call_grad, VC_ADD_COTANGENTS)};
const vc_derivation vc_vjp_by_differences = {
    BY_DIFFERENCES(call_vjp, VC_ADD_COTANGENTS | VC_ADD_TANGENTS)};
const vc_derivation vc_jvp_by_differences = {BY_DIFFERENCES(call_jvp, VC_ADD_TANGENTS)};
