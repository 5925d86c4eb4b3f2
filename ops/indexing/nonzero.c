/* For each element that is not zero, in row-major order, nonzero gives a row of coordinates and
 * masked_select the element of another tensor. */
#include "ops/idioms.h"
#include "ops/indexing/indexing.h"

static void infer_nonzero(vc_ctx *c, vc_call *call) { vc_declare_data_dependent(call); }

static void step_coordinates(const vc_array *array, int64_t *coordinates) {
  for (int axis = array->rank - 1; axis >= 0 && ++coordinates[axis] == array->shape[axis]; axis--)
    coordinates[axis] = 0;
}

static void nonzero_kernel(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  const vc_array *mask = vc_array_of(c, vc_to(c, vc_tensor_arg(call, 0), VC_BOOL));
  const uint8_t *flags = mask->data;
  int64_t found = 0;
  for (int64_t i = 0, count = vc_array_count(mask); i < count; i++)
    found += flags[i] != 0;
  out[0] = vc_empty(c, VC_I64, VC_INTS(found, mask->rank));
  int64_t *rows = vc_array_of(c, out[0])->data;
  if (vc_failed(c))
    return;
  /* Every element is written, and kept only if it is flagged: a branch would be mispredicted. */
  int64_t coordinates[VC_MAX_RANK] = {0};
  for (int64_t i = 0, row = 0; row < found; row += flags[i++] != 0) {
    for (int axis = 0; axis < mask->rank; axis++)
      rows[row * mask->rank + axis] = coordinates[axis];
    step_coordinates(mask, coordinates);
  }
}

const vc_op vc_nonzero_op = {
    .schema = "vc::nonzero(Tensor self) -> Tensor",
    .infer = infer_nonzero,
    .kernel = nonzero_kernel,
    .dtypes = VC_ALL_DTYPES,
    .flags = VC_OP_EXACT,
    .samples = VC_SAMPLES("[3, 4]", "i32[2, 3, 4] range(0, 1)", "[5] range(0, 0)", "[0, 3]", "[]"),
};

vc_tensor *vc_nonzero(vc_ctx *c, vc_tensor *self) {
  return vc_apply(c, &vc_nonzero_op, VC_ARGS(vc_operand(self)));
}

static vc_ints masked_shape(vc_ctx *c, const vc_call *call) {
  return vc_broadcast_shapes(c, vc_shape(vc_tensor_arg(call, 0)), vc_shape(vc_tensor_arg(call, 1)));
}

static void infer_masked_select(vc_ctx *c, vc_call *call) {
  vc_require_dtype(call, 1, VC_DTYPE_BIT(VC_BOOL));
  masked_shape(c, call);
  vc_declare_data_dependent(call);
}

static void decompose_masked_select(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_ints shape = masked_shape(c, call);
  vc_tensor *self = vc_flattened(c, vc_expand(c, vc_tensor_arg(call, 0), shape));
  vc_tensor *mask = vc_flattened(c, vc_expand(c, vc_tensor_arg(call, 1), shape));
  out[0] = vc_index_select(c, self, 0, vc_flattened(c, vc_nonzero(c, mask)));
}

const vc_op vc_masked_select_op = {
    .schema = "vc::masked_select(Tensor self, Tensor mask) -> Tensor",
    .infer = infer_masked_select,
    .decompose = decompose_masked_select,
    .dtypes = VC_ALL_DTYPES,
    .flags = VC_OP_EXACT,
    .samples = VC_SAMPLES("[3, 4], bool[3, 4]", "[3, 1], bool[4]", "[], bool[]", "[0, 3], bool[3]",
                          "[3], bool[4] -> shapes_differ", "[3], i64[3] -> mask_not_bool"),
};

vc_tensor *vc_masked_select(vc_ctx *c, vc_tensor *self, vc_tensor *mask) {
  return vc_apply(c, &vc_masked_select_op, VC_ARGS(vc_operand(self), vc_operand(mask)));
}
