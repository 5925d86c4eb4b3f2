/* Copies of `self` in which a view is overwritten by `src`: the transposes of those views. Each
 * op's data is the view's op, whose attributes it takes after `src`. */
#include "base/array.h"
#include "base/text.h"
#include "ops/assembly.h"
#include "ops/shape/shape.h"
#include "ops/view.h"

enum { SELF, SOURCE, MOST_ARGUMENTS = 6 };

/* Calls `op` on `tensors`, and then on the arguments of `call` from `first_attribute` on. */
static vc_tensor *apply_alike(vc_ctx *c, const vc_op *op, vc_tensors tensors, const vc_call *call,
                              int first_attribute) {
  vc_value args[MOST_ARGUMENTS];
  int count = 0;
  for (int i = 0; i < tensors.count; i++)
    args[count++] = vc_operand(tensors.items[i]);
  for (int i = first_attribute; i < vc_arg_count(call); i++)
    args[count++] = vc_arg(call, i);
  return vc_apply(c, op, args, count);
}

void vc_transpose_view(vc_ctx *c, const vc_call *call, const vc_op *overwrite,
                       vc_tensor *cotangent) {
  vc_tensor *zeros = vc_zeros_if_null(c, NULL, vc_tensor_arg(call, SELF));
  vc_pass_back(call, SELF, apply_alike(c, overwrite, VC_TENSORS(zeros, cotangent), call, SELF + 1));
}

static void narrow_to_view(vc_ctx *c, const vc_call *call, vc_array *array) {
  const vc_op *view = vc_op_data(call);
  const vc_geometry *geometry = view->data;
  geometry->edit(c, call, array);
}

static void infer_overwrite(vc_ctx *c, vc_call *call) {
  int64_t element = 0;
  vc_array view;
  vc_init_stand_in(&view, vc_tensor_arg(call, SELF), &element);
  narrow_to_view(c, call, &view);
  if (!vc_failed(c) && !vc_ints_equal(vc_shape(vc_tensor_arg(call, SOURCE)), vc_array_shape(&view)))
    vc_fail(c, VC_ERROR_ARGUMENT, "`src` must have the shape %s of the part that it overwrites",
            vc_spell_ints(vc_array_shape(&view)).text);
  vc_infer_like_first(c, call);
}

static void overwrite_kernel(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  const vc_array *whole = vc_array_of(c, out[0]);
  vc_piece pieces[] = {{*whole, *vc_array_arg(call, SELF)}, {*whole, *vc_array_arg(call, SOURCE)}};
  narrow_to_view(c, call, &pieces[SOURCE].to);
  vc_assemble(c, whole, pieces, 2);
}

/* vc_jvp_linear would take a `src` of integers for an index, and keep its values. */
static void overwrite_jvp(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_tensor *self = vc_zeros_if_null(c, vc_tangent_arg(call, SELF), vc_tensor_arg(call, SELF));
  vc_tensor *source =
      vc_zeros_if_null(c, vc_tangent_arg(call, SOURCE), vc_tensor_arg(call, SOURCE));
  out[0] = apply_alike(c, vc_call_op(call), VC_TENSORS(self, source), call, SOURCE + 1);
}

static void overwrite_transpose(vc_ctx *c, const vc_call *call, vc_tensor *const *cotangents) {
  if (vc_is_linear_arg(call, SOURCE))
    vc_pass_back(call, SOURCE,
                 apply_alike(c, vc_op_data(call), VC_TENSORS(cotangents[0]), call, SOURCE + 1));
  if (vc_is_linear_arg(call, SELF)) {
    vc_tensor *zeros = vc_zeros_if_null(c, NULL, vc_tensor_arg(call, SOURCE));
    vc_pass_back(
        call, SELF,
        apply_alike(c, vc_call_op(call), VC_TENSORS(cotangents[0], zeros), call, SOURCE + 1));
  }
}

/* The batch axis stays where `self` has it. `src` must have it where the view would. */
static int kept_position(const vc_call *call) {
  vc_batched self = vc_batched_arg(call, SELF);
  return vc_is_batched(self) ? self.position : 0;
}

static int physical_axis_arg(const vc_call *call, int index) {
  int axis = vc_axis_arg(call, index, vc_result_shape(call, 0).count);
  return vc_new_physical_axis(kept_position(call), axis);
}

static void select_scatter_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  int position = kept_position(call);
  int axis = physical_axis_arg(call, 2);
  vc_tensor *self = vc_move_batch(c, vc_batched_arg(call, SELF), position);
  vc_tensor *source =
      vc_move_batch(c, vc_batched_arg(call, SOURCE), vc_position_without(position, axis));
  out[0] = (vc_batched){vc_select_scatter(c, self, source, axis, vc_int_arg(call, 3)), position};
}

const vc_op vc_select_scatter_op = {
    .schema = "vc::select_scatter(Tensor self, Tensor src, Axis dim, int index) -> Tensor",
    .infer = infer_overwrite,
    .kernel = overwrite_kernel,
    .data = &vc_select_op,
    .rule = select_scatter_rule,
    .jvp = overwrite_jvp,
    .transpose = overwrite_transpose,
    .dtypes = VC_ALL_DTYPES,
    .flags = VC_OP_EXACT,
    .samples =
        VC_SAMPLES("[3, 4], [4], 0, 1", "[2, 3, 4], [2, 4], -2, -1", "[3, 4], i32[3], 1, -4",
                   "[4], [], 0, 3", "[3, 0], [0], 0, 2", "[3, 4], [3], 0, 1 -> shapes_differ",
                   "[3, 4], [4], 0, 3 -> index_out_of_range",
                   "[3, 4], [4], 2, 0 -> axis_out_of_range", "[], [], 0, 0 -> rank_too_low"),
};

vc_tensor *vc_select_scatter(vc_ctx *c, vc_tensor *self, vc_tensor *source, int64_t dim,
                             int64_t index) {
  return vc_apply(c, &vc_select_scatter_op,
                  VC_ARGS(vc_operand(self), vc_operand(source), vc_int(dim), vc_int(index)));
}

const vc_op vc_slice_scatter_op = {
    .schema = "vc::slice_scatter(Tensor self, Tensor src, Axis dim=0, int? start=None, "
              "int? end=None, int step=1) -> Tensor",
    .infer = infer_overwrite,
    .kernel = overwrite_kernel,
    .data = &vc_slice_op,
    .rule = vc_rule_along_axis,
    .jvp = overwrite_jvp,
    .transpose = overwrite_transpose,
    .dtypes = VC_ALL_DTYPES,
    .flags = VC_OP_EXACT,
    .samples = VC_SAMPLES(
        "[3, 5], [3, 2], 1, 1, 3", "[7, 2], [3, 2], step=3", "[4, 6, 3], [4, 2, 3], -2, -5, -1, 2",
        "[5], i32[2], 0, -9, 2", "[3, 4], [0, 4], 0, 2, 1", "[0, 4], [0, 2], 1, end=2",
        "[3, 4], [4] -> shapes_differ", "[3, 4], [3, 4], step=0 -> step_not_positive",
        "[3, 4], [3, 4], 2 -> axis_out_of_range", "[], [] -> rank_too_low"),
};

vc_tensor *vc_slice_scatter(vc_ctx *c, vc_tensor *self, vc_tensor *source, int64_t dim,
                            int64_t start, int64_t end, int64_t step) {
  return vc_apply(c, &vc_slice_scatter_op,
                  VC_ARGS(vc_operand(self), vc_operand(source), vc_int(dim), vc_int(start),
                          vc_int(end), vc_int(step)));
}

static void diagonal_scatter_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  int position = kept_position(call);
  int rows = physical_axis_arg(call, 3);
  int columns = physical_axis_arg(call, 4);
  vc_tensor *self = vc_move_batch(c, vc_batched_arg(call, SELF), position);
  vc_tensor *source = vc_move_batch(c, vc_batched_arg(call, SOURCE),
                                    position - (rows < position) - (columns < position));
  out[0].value = vc_diagonal_scatter(c, self, source, vc_int_arg(call, 2), rows, columns);
  out[0].position = position;
}

const vc_op vc_diagonal_scatter_op = {
    .schema = "vc::diagonal_scatter(Tensor self, Tensor src, int offset=0, Axis dim1=0, "
              "Axis dim2=1) -> Tensor",
    .infer = infer_overwrite,
    .kernel = overwrite_kernel,
    .data = &vc_diagonal_op,
    .rule = diagonal_scatter_rule,
    .jvp = overwrite_jvp,
    .transpose = overwrite_transpose,
    .dtypes = VC_ALL_DTYPES,
    .flags = VC_OP_EXACT,
    .samples =
        VC_SAMPLES("[3, 4], [3]", "[3, 4], i32[2], 2", "[2, 3, 4], [3, 2], -1, -1, 0",
                   "[2, 3, 4], [2, 3], 1, 1, 2", "[3, 3], [2], 1", "[3, 4], [0], -5", "[0, 3], [0]",
                   "[3, 4], [4] -> shapes_differ", "[3, 4], [3], 0, 1, -1 -> repeated_axis",
                   "[3], [3] -> axis_out_of_range"),
};

vc_tensor *vc_diagonal_scatter(vc_ctx *c, vc_tensor *self, vc_tensor *source, int64_t offset,
                               int64_t dim1, int64_t dim2) {
  return vc_apply(
      c, &vc_diagonal_scatter_op,
      VC_ARGS(vc_operand(self), vc_operand(source), vc_int(offset), vc_int(dim1), vc_int(dim2)));
}
