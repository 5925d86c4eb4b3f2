/* Views that put the axes in another order. */
#include "base/array.h"
#include "base/common.h"
#include "ops/shape/shape.h"
#include "ops/view.h"

static void permute(vc_ctx *c, const vc_call *call, vc_array *view) {
  if (vc_ints_arg(call, 1).count != view->rank) {
    vc_fail(c, VC_ERROR_ARGUMENT, "`dims` must name each of the %d axes of `self`", view->rank);
    return;
  }
  vc_ints axes = vc_axes_arg(call, 1, view->rank);
  const vc_array original = *view;
  for (int i = 0; i < axes.count; i++) {
    view->shape[i] = original.shape[axes.items[i]];
    view->strides[i] = original.strides[axes.items[i]];
  }
}

static void permute_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_batched self = vc_batched_arg(call, 0);
  vc_ints dims = vc_ints_arg(call, 1);
  int64_t axes[VC_MAX_RANK];
  axes[self.position] = self.position;
  for (int i = 0; i < dims.count; i++)
    axes[vc_physical_axis(self, i)] = vc_physical_axis(self, dims.items[i]);
  out[0] = (vc_batched){vc_permute(c, self.value, (vc_ints){axes, dims.count + 1}), self.position};
}

static void permute_transpose(vc_ctx *c, const vc_call *call, vc_tensor *const *cotangents) {
  vc_ints axes = vc_axes_arg(call, 1, vc_rank(cotangents[0]));
  int64_t inverse[VC_MAX_RANK];
  for (int i = 0; i < axes.count; i++)
    inverse[axes.items[i]] = i;
  vc_pass_back(call, 0, vc_permute(c, cotangents[0], (vc_ints){inverse, axes.count}));
}

const vc_op vc_permute_op = {
    .schema = "vc::permute(Tensor(a) self, Axis[] dims) -> Tensor(a)",
    .infer = vc_infer_view,
    .kernel = vc_view_kernel,
    .data = &(const vc_geometry){permute},
    .rule = permute_rule,
    .jvp = vc_jvp_linear,
    .transpose = permute_transpose,
    .dtypes = VC_ALL_DTYPES,
    .flags = VC_OP_EXACT,
    .samples =
        VC_SAMPLES("[2, 3, 4], [2, 0, 1]", "[2, 3, 4], [-2, -1, 0]", "[3, 4], [0, 1]",
                   "[3, 0], [1, 0]", "[], []", "[3, 4], [0] -> too_few_axes",
                   "[3, 4], [1, -1] -> repeated_axis", "[3, 4], [0, 2] -> axis_out_of_range"),
};

vc_tensor *vc_permute(vc_ctx *c, vc_tensor *self, vc_ints dims) {
  return vc_apply(c, &vc_permute_op, VC_ARGS(vc_operand(self), vc_int_list(dims)));
}

static void transpose(vc_ctx *c, const vc_call *call, vc_array *view) {
  int first = vc_axis_arg(call, 1, view->rank);
  int second = vc_axis_arg(call, 2, view->rank);
  if (first == second)
    return;
  vc_exchange(&view->shape[first], &view->shape[second]);
  vc_exchange(&view->strides[first], &view->strides[second]);
}

const vc_op vc_transpose_op = {
    .schema = "vc::transpose.int(Tensor(a) self, Axis dim0, Axis dim1) -> Tensor(a)",
    .infer = vc_infer_view,
    .kernel = vc_view_kernel,
    .data = &(const vc_geometry){transpose},
    .rule = vc_rule_along_axis,
    .jvp = vc_jvp_linear,
    .transpose = vc_transpose_symmetric,
    .dtypes = VC_ALL_DTYPES,
    .flags = VC_OP_EXACT,
    .samples = VC_SAMPLES("[3, 4], 0, 1", "[2, 3, 4], -1, 0", "[2, 3, 4], 1, -2", "[0, 3], 1, 0",
                          "[], 0, -1", "[3, 4], 0, 2 -> axis_out_of_range",
                          "[3, 4], -3, 1 -> axis_out_of_range"),
};

vc_tensor *vc_transpose(vc_ctx *c, vc_tensor *self, int64_t dim0, int64_t dim1) {
  return vc_apply(c, &vc_transpose_op, VC_ARGS(vc_operand(self), vc_int(dim0), vc_int(dim1)));
}

static void movedim(vc_ctx *c, const vc_call *call, vc_array *view) {
  int source = vc_axis_arg(call, 1, view->rank);
  int destination = vc_axis_arg(call, 2, view->rank);
  if (source != destination)
    vc_array_move_axis(view, source, destination);
}

static void movedim_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_batched self = vc_batched_arg(call, 0);
  int source = vc_axis_arg(call, 1, vc_lane_rank(self));
  int destination = vc_axis_arg(call, 2, vc_lane_rank(self));
  if (source == destination) {
    out[0] = self;
    return;
  }
  int position = vc_position_without(self.position, source);
  out[0].value = vc_movedim(c, self.value, vc_physical_axis(self, source),
                            vc_new_physical_axis(position, destination));
  out[0].position = vc_position_with(position, destination);
}

static void movedim_transpose(vc_ctx *c, const vc_call *call, vc_tensor *const *cotangents) {
  vc_pass_back(call, 0, vc_movedim(c, cotangents[0], vc_int_arg(call, 2), vc_int_arg(call, 1)));
}

const vc_op vc_movedim_op = {
    .schema = "vc::movedim.int(Tensor(a) self, Axis source, Axis destination) -> Tensor(a)",
    .infer = vc_infer_view,
    .kernel = vc_view_kernel,
    .data = &(const vc_geometry){movedim},
    .rule = movedim_rule,
    .jvp = vc_jvp_linear,
    .transpose = movedim_transpose,
    .dtypes = VC_ALL_DTYPES,
    .flags = VC_OP_EXACT,
    .samples = VC_SAMPLES(
        "[2, 3, 4], 0, 2", "[2, 3, 4], -1, 0", "[2, 3, 4], 2, -2", "[3, 4], 1, -1", "[3, 0], 0, 1",
        "[], 0, -1", "[3, 4], 2, 0 -> axis_out_of_range", "[3, 4], 0, -3 -> axis_out_of_range"),
};

vc_tensor *vc_movedim(vc_ctx *c, vc_tensor *self, int64_t source, int64_t destination) {
  return vc_apply(c, &vc_movedim_op,
                  VC_ARGS(vc_operand(self), vc_int(source), vc_int(destination)));
}
