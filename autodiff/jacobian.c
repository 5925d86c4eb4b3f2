/* Jacobians: vmap of jvp, or of a pullback, over a basis. */
#include <vmapcheck/ops.h>

#include "autodiff/checks.h"
#include "tensor/context.h"
#include "vmap/function.h"

typedef struct {
  vc_function function;
  vc_tensor *const *in;
  vc_ints chosen;
  vc_tensor **jacobians;
  int varied;                  /* the input, or in reverse mode the output, that the basis is of */
  const vc_pullback *pullback; /* only in reverse mode */
} jacobian;

/* Its lanes are of the type of `like`, and each has a single 1. */
static vc_tensor *basis_for(vc_ctx *c, const vc_tensor *like) {
  vc_tensor *numbers = vc_arange(c, vc_count(like), VC_I64);
  vc_tensor *identity = vc_to(c, vc_eq(c, vc_unsqueeze(c, numbers, 1), numbers), vc_dtype_of(like));
  return vc_reshape(c, identity, vc_ints_insert(c, vc_shape(like), 0, vc_count(like)));
}

static vc_tensor *shaped(vc_ctx *c, vc_tensor *flat, vc_ints output, vc_ints input) {
  for (int axis = 0; axis < input.count; axis++)
    output = vc_ints_insert(c, output, output.count, input.items[axis]);
  return vc_keep(c, vc_reshape(c, flat, output));
}

/* vmap needs every output set, so one that is no float stands in for its own tangent. */
static void column(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  const jacobian *j = user;
  vc_tensor **tangents = vc_tensor_slots(c, j->function.input_count);
  vc_tensor **values = vc_tensor_slots(c, j->function.output_count);
  if (!tangents || !values)
    return;
  tangents[j->varied] = in[0];
  vc_jvp(c, j->function, j->in, tangents, values, out);
  for (int i = 0; i < j->function.output_count; i++)
    out[i] = out[i] ? out[i] : values[i];
}

static void by_columns(vc_ctx *c, jacobian *j) {
  int count = j->function.output_count;
  vc_tensor **columns = vc_tensor_slots(c, count);
  int *last = vc_scratch(c, count, sizeof *last);
  for (int i = 0; last && i < count; i++)
    last[i] = -1;
  for (int k = 0; k < j->chosen.count && !vc_failed(c); k++) {
    j->varied = (int)j->chosen.items[k];
    vc_tensor *basis = basis_for(c, j->in[j->varied]);
    vc_vmap(c, (vc_function){column, 1, count, j}, (vc_vmap_options){.out_dims = last}, &basis,
            columns);
    for (int i = 0; i < count && !vc_failed(c); i++) {
      vc_ints output = {vc_shape(columns[i]).items, vc_rank(columns[i]) - 1};
      j->jacobians[i * j->chosen.count + k] =
          vc_is_floating(columns[i]) ? shaped(c, columns[i], output, vc_shape(j->in[j->varied]))
                                     : NULL;
    }
  }
}

static void row(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  const jacobian *j = user;
  vc_tensor **cotangents = vc_tensor_slots(c, j->function.output_count);
  if (cotangents)
    cotangents[j->varied] = in[0];
  vc_pull_back(c, j->pullback, cotangents, out);
}

static void by_rows(vc_ctx *c, jacobian *j) {
  vc_tensor **values = vc_tensor_slots(c, j->function.output_count);
  vc_pullback *pullback = values ? vc_vjp(c, j->function, j->in, j->chosen, values) : NULL;
  j->pullback = pullback;
  for (j->varied = 0; pullback && j->varied < j->function.output_count; j->varied++) {
    vc_tensor *output = values[j->varied];
    vc_tensor **rows = &j->jacobians[(int64_t)j->varied * j->chosen.count];
    vc_tensor *basis = vc_is_floating(output) ? basis_for(c, output) : NULL;
    if (basis)
      vc_vmap(c, (vc_function){row, 1, j->chosen.count, j}, (vc_vmap_options){0}, &basis, rows);
    for (int k = 0; k < j->chosen.count; k++)
      rows[k] =
          basis ? shaped(c, rows[k], vc_shape(output), vc_shape(j->in[j->chosen.items[k]])) : NULL;
  }
  vc_pullback_free(pullback);
}

static void compute(vc_ctx *c, const char *name, void (*method)(vc_ctx *, jacobian *), jacobian j) {
  int inputs = j.chosen.count > 0 ? j.chosen.count : j.function.input_count;
  vc_scope_begin(c);
  if (vc_require_function(c, name, j.function, j.in, j.jacobians))
    j.chosen = vc_chosen_inputs(c, name, j.function, j.in, j.chosen);
  /* The caller may have the Jacobians overwrite the inputs, which are needed to the end. */
  vc_tensor **in = vc_failed(c) ? NULL : vc_tensor_slots(c, j.function.input_count);
  for (int i = 0; in && i < j.function.input_count; i++)
    in[i] = j.in[i];
  j.in = in;
  if (in)
    method(c, &j);
  vc_scope_end(c);
  vc_poison_if_failed(c, j.jacobians, inputs * j.function.output_count);
}

void vc_jacfwd(vc_ctx *c, vc_function function, vc_tensor *const *in, vc_ints wrt,
               vc_tensor **jacobians) {
  compute(c, "jacfwd", by_columns, (jacobian){function, in, wrt, jacobians, 0, NULL});
}

void vc_jacrev(vc_ctx *c, vc_function function, vc_tensor *const *in, vc_ints wrt,
               vc_tensor **jacobians) {
  compute(c, "jacrev", by_rows, (jacobian){function, in, wrt, jacobians, 0, NULL});
}
