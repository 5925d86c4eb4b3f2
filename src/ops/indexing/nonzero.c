/* nonzero: a row of coordinates for each element that is not zero, in row-major order. */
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
