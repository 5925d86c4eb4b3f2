/* Presents the library of tiny.h to vmapcheck, which finds the rule that is wrong.
 *
 *   ./dev verify --plugin build/examples/tiny.so 'tiny::*'
 *
 * check.c does the same from a program. */
#include <stdlib.h>
#include <string.h>

#include <vmapcheck/plugin.h>

#include "tiny.h"

static tiny_tensor tensor_over(const vc_array *array) {
  tiny_tensor tensor = {.data = array->data, .rank = array->rank};
  memcpy(tensor.shape, array->shape, sizeof array->shape);
  memcpy(tensor.strides, array->strides, sizeof array->strides);
  return tensor;
}

static vc_array array_over(const tiny_tensor *tensor) {
  vc_array array = {.data = tensor->data, .dtype = VC_F64, .rank = tensor->rank};
  memcpy(array.shape, tensor->shape, sizeof array.shape);
  memcpy(array.strides, tensor->strides, sizeof array.strides);
  return array;
}

typedef struct {
  vc_foreign_call *call;
  tiny_function *op;
  int level;
} descent;

/* One vmap for each level that is left, and then the op. */
static tiny_tensor descend(const tiny_tensor *in, void *user) {
  const descent *here = user;
  vc_foreign_call *call = here->call;
  if (here->level == vc_foreign_level_count(call))
    return here->op(in, call);
  tiny_batching batching = {.size = vc_foreign_batch_size(call, here->level),
                            .input_count = vc_foreign_input_count(call),
                            .out_axis = vc_foreign_out_dim(call, here->level, 0)};
  for (int i = 0; i < batching.input_count; i++) {
    int dim = vc_foreign_in_dim(call, here->level, i);
    batching.in_axes[i] = dim == VC_UNBATCHED ? TINY_UNBATCHED : dim;
  }
  return tiny_vmap(descend, &(descent){call, here->op, here->level + 1}, in, batching);
}

static void run(vc_foreign_call *call) {
  tiny_function *const *op = vc_foreign_data(call);
  tiny_tensor in[TINY_MAX_INPUTS] = {0};
  for (int i = 0; i < vc_foreign_input_count(call); i++)
    in[i] = tensor_over(vc_foreign_input(call, i));
  tiny_tensor out = descend(in, &(descent){call, *op, 0});
  vc_array result = array_over(&out);
  if (out.error)
    vc_foreign_fail(call, VC_ERROR_ARGUMENT, "%s", out.error);
  else
    vc_foreign_return(call, &result);
  free(out.data);
}

static tiny_tensor add(const tiny_tensor *in, void *call) { return tiny_add(in[0], in[1]); }

static tiny_tensor sum(const tiny_tensor *in, void *call) {
  return tiny_sum(in[0], vc_foreign_arg(call, 1).integer);
}

static tiny_tensor cumsum(const tiny_tensor *in, void *call) {
  return tiny_cumsum(in[0], vc_foreign_arg(call, 1).integer);
}

static const vc_foreign_op add_op = {
    .schema = "tiny::add(Tensor a, Tensor b) -> Tensor",
    .samples = VC_SAMPLES("[2, 3], [2, 3]", "[], []", "[2], [3] -> shapes_differ"),
    .run = run,
    .dtypes = VC_DTYPE_BIT(VC_F64),
    .data = &(tiny_function *const){add},
};

static const vc_foreign_op sum_op = {
    .schema = "tiny::sum(Tensor x, Axis axis) -> Tensor",
    .samples = VC_SAMPLES("[3, 4], 1", "[3], 1 -> no_such_axis"),
    .run = run,
    .dtypes = VC_DTYPE_BIT(VC_F64),
    .data = &(tiny_function *const){sum},
};

/* No sample has a negative axis. The schema says which argument is an axis, and that is enough. */
static const vc_foreign_op cumsum_op = {
    .schema = "tiny::cumsum(Tensor x, Axis axis) -> Tensor",
    .samples = VC_SAMPLES("[3, 4], 1", "[3], 1 -> no_such_axis"),
    .run = run,
    .dtypes = VC_DTYPE_BIT(VC_F64),
    .data = &(tiny_function *const){cumsum},
};

VC_PLUGIN(.foreign_ops = VC_FOREIGN_OPS(&add_op, &sum_op, &cumsum_op));
