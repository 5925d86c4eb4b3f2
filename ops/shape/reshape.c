/* reshape: a view wherever the strides allow one. */
#include <inttypes.h>

#include "base/array.h"
#include "ops/shape/shape.h"

/* Copies the shape asked for with 1 in place of its first -1, and returns that axis, or -1. */
static int copy_known_extents(vc_ints wanted, int64_t *shape) {
  int open_axis = -1;
  for (int axis = 0; axis < wanted.count; axis++) {
    if (wanted.items[axis] == -1 && open_axis < 0)
      open_axis = axis;
    shape[axis] = axis == open_axis ? 1 : wanted.items[axis];
  }
  return open_axis;
}

static void infer_reshape(vc_ctx *c, vc_call *call) {
  const vc_tensor *self = vc_tensor_arg(call, 0);
  vc_ints wanted = vc_ints_arg(call, 1);
  int64_t extents[VC_MAX_RANK];
  vc_ints shape = {extents, wanted.count};
  int open_axis = wanted.count <= VC_MAX_RANK ? copy_known_extents(wanted, extents) : -1;
  const char *problem = vc_shape_problem(shape);
  if (problem) {
    vc_fail(c, VC_ERROR_ARGUMENT, "`shape` %s", problem);
    return;
  }
  int64_t count = vc_count(self);
  int64_t known = vc_shape_count(shape);
  if (open_axis >= 0 && known > 0 && count % known == 0)
    extents[open_axis] = count / known;
  else if (known != count)
    vc_fail(c, VC_ERROR_ARGUMENT, "`shape` does not fit the %" PRId64 " elements of `self`", count);
  else if (open_axis >= 0)
    vc_fail(c, VC_ERROR_ARGUMENT, "the -1 in `shape` could be any extent, since another is 0");
  if (!vc_failed(c))
    vc_declare_result(call, vc_dtype_of(self), shape);
}

/* Gives `view` the strides that visit the elements of a non-empty `self` in the same order, if
 * there are any. From the last axis on, each axis of the view is cut from a run of evenly spaced
 * elements, which takes in the next axes of `self` for as long as they continue it. */
static bool find_strides(const vc_array *self, vc_array *view) {
  int next = self->rank - 1;
  int64_t run = 1;
  int64_t stride = 1;
  for (int axis = view->rank - 1; axis >= 0; axis--) {
    int64_t extent = view->shape[axis];
    for (; run % extent != 0; run *= self->shape[next--]) {
      if (run == 1)
        stride = self->strides[next];
      else if (self->shape[next] != 1 && self->strides[next] != run * stride)
        return false;
    }
    view->strides[axis] = stride;
    stride *= extent;
    run /= extent;
  }
  return true;
}

static void reshape_kernel(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  const vc_array *self = vc_array_arg(call, 0);
  vc_ints shape = vc_result_shape(call, 0);
  vc_array view;
  vc_array_init(&view, self->data, self->dtype, shape);
  if (vc_array_is_row_major(self) || find_strides(self, &view))
    out[0] = vc_view_of(c, vc_tensor_arg(call, 0), &view);
  else
    out[0] = vc_reshape(c, vc_clone(c, vc_tensor_arg(call, 0)), shape);
}

/* At either end, the batch axis splits no run of a lane: the batch is a view whenever a lane is. */
static void reshape_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_batched self = vc_batched_arg(call, 0);
  vc_ints lane = vc_result_shape(call, 0);
  bool is_last = self.position > 0 && self.position == vc_lane_rank(self);
  int position = is_last ? lane.count : 0;
  vc_ints shape = vc_ints_insert(c, lane, position, vc_batch_size(call));
  out[0] = (vc_batched){vc_reshape(c, is_last ? self.value : vc_move_batch(c, self, 0), shape),
                        position};
}

const vc_op vc_reshape_op = {
    .schema = "vc::reshape(Tensor(a) self, SymInt[] shape) -> Tensor(a)",
    .infer = infer_reshape,
    .kernel = reshape_kernel,
    .rule = reshape_rule,
    .jvp = vc_jvp_linear,
    .transpose = vc_transpose_by_reshape,
    .dtypes = VC_ALL_DTYPES,
    .flags = VC_OP_EXACT | VC_OP_MAY_COPY,
    .samples = VC_SAMPLES("[3, 4], [2, 6]", "[2, 3, 4], [-1]", "[2, 3, 4], [4, -1, 2]",
                          "[3, 4], [3, 1, 4]", "[], [1, 1]", "[1], []", "[0, 3], [-1, 5]",
                          "[3, 4], [5, 2] -> count_differs", "[3, 4], [-1, -1] -> negative_extent",
                          "[0, 3], [-1, 0] -> ambiguous_extent"),
};

vc_tensor *vc_reshape(vc_ctx *c, vc_tensor *self, vc_ints shape) {
  return vc_apply(c, &vc_reshape_op, VC_ARGS(vc_operand(self), vc_int_list(shape)));
}
