/* The suites for vc_jacrev and vc_jacfwd, each of which is a vmap over a basis. The plain call
 * takes a derivative along a few vectors of that basis, one at a time. Under vmap the whole
 * Jacobians are formed, and the same few rows or columns are taken from them. */
#include <vmapcheck/ops.h>

#include "subjects/derived/primal.h"
#include "tensor/context.h"

/* A vector of the basis: the tensor that has the 1, and the element that is it. */
typedef struct {
  int place;
  int64_t element;
} unit_vector;

/* The first of the first tensor, the last of the last, and the middle one of that in the middle. */
static unit_vector choose_vector(vc_tensor *const *tensors, vc_ints spanned, int pick) {
  int place = (int)(pick * (spanned.count - 1) / (VC_FEW - 1));
  return (unit_vector){place, pick * (vc_count(tensors[spanned.items[place]]) - 1) / (VC_FEW - 1)};
}

static vc_tensor *one_at(vc_ctx *c, const vc_tensor *like, int64_t element) {
  vc_tensor *is_it =
      vc_eq(c, vc_arange(c, vc_count(like), VC_I64), vc_constant(c, VC_I64, vc_int(element)));
  return vc_reshape(c, vc_to(c, is_it, vc_dtype_of(like)), vc_shape(like));
}

/* A row has the input's shape, and a column the output's. */
static vc_tensor *line_of(vc_ctx *c, vc_tensor *jacobian, const vc_tensor *output,
                          const vc_tensor *input, bool is_row, int64_t element) {
  vc_tensor *matrix = vc_reshape(c, jacobian, VC_INTS(vc_count(output), vc_count(input)));
  return vc_reshape(c, vc_select(c, matrix, !is_row, element), vc_shape(is_row ? input : output));
}

static void derive_along(vc_ctx *c, const vc_primal *primal, vc_tensor *const *in,
                         vc_tensor *const *vector, bool by_rows, vc_tensor **lines) {
  const vc_extension *form = primal->form;
  if (by_rows) {
    vc_pullback *pullback = vc_vjp(c, primal->function, in, form->floats, NULL);
    vc_pull_back(c, pullback, vector, lines);
    vc_pullback_free(pullback);
    return;
  }
  vc_tensor *tangents[VC_MAX_INPUTS];
  vc_jvp(c, primal->function, in, vector, NULL, tangents);
  for (int i = 0; i < form->float_outputs.count; i++)
    lines[i] = tangents[form->float_outputs.items[i]];
}

static void take_lines(vc_ctx *c, const vc_extension *form, vc_tensor *const *in,
                       vc_tensor *const *out, vc_tensor *const *jacobians, unit_vector unit,
                       bool by_rows, vc_tensor **lines) {
  for (int i = 0; i < (by_rows ? form->floats : form->float_outputs).count; i++) {
    int input = by_rows ? i : unit.place;
    int64_t output = form->float_outputs.items[by_rows ? unit.place : i];
    lines[i] = line_of(c, jacobians[output * form->floats.count + input], out[output],
                       in[form->floats.items[input]], by_rows, unit.element);
  }
}

static vc_tensors call_lines(vc_ctx *c, const vc_op_request *request, vc_tensor *const *in,
                             bool by_rows) {
  vc_primal primal;
  vc_primal_init(&primal, request);
  const vc_extension *form = primal.form;
  vc_ints spanned = by_rows ? form->float_outputs : form->floats;
  int width = (by_rows ? form->floats : form->float_outputs).count, count = 0;
  vc_tensor **out = vc_outputs_of(c, primal.function, in);
  vc_tensor **lines = vc_tensor_slots(c, VC_FEW * width);
  vc_tensor **jacobians = vc_tensor_slots(c, form->output_count * form->floats.count);
  bool is_at_once = request->call->level_count > 0;
  if (is_at_once && !vc_failed(c))
    (by_rows ? vc_jacrev : vc_jacfwd)(c, primal.function, in, form->floats, jacobians);
  for (int pick = 0; pick < VC_FEW && !vc_failed(c); pick++) {
    vc_tensor *const *tensors = by_rows ? out : in;
    unit_vector unit = choose_vector(tensors, spanned, pick);
    int64_t index = spanned.items[unit.place];
    if (vc_count(tensors[index]) == 0)
      continue;
    vc_tensor *vector[VC_MAX_INPUTS] = {0};
    vector[index] = one_at(c, tensors[index], unit.element);
    if (is_at_once)
      take_lines(c, form, in, out, jacobians, unit, by_rows, lines + count);
    else
      derive_along(c, &primal, in, vector, by_rows, lines + count);
    count += width;
  }
  request->subject->host->notes = NULL; /* they were of the origin's outputs */
  return vc_failed(c) ? (vc_tensors){0} : (vc_tensors){lines, count};
}

static vc_tensors call_rows(vc_ctx *c, const vc_op_request *request, vc_tensor *const *in) {
  return call_lines(c, request, in, true);
}

static vc_tensors call_columns(vc_ctx *c, const vc_op_request *request, vc_tensor *const *in) {
  return call_lines(c, request, in, false);
}

const vc_derivation vc_its_jacrev = {call_rows, NULL, vc_why_no_derivative,
                                     .added = VC_ADD_BASIS_OF_OUTPUTS, .is_light = true};
const vc_derivation vc_its_jacfwd = {call_columns, NULL, vc_why_no_derivative,
                                     .added = VC_ADD_BASIS_OF_INPUTS, .is_light = true};
