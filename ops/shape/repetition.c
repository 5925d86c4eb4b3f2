/* roll and repeat: both read an axis as if it began again at its end. */
#include "base/array.h"
#include "ops/shape/shape.h"

enum { SELF, SHIFTS, DIMS };
enum { REPEATS = SELF + 1 };

static void infer_roll(vc_ctx *c, vc_call *call) {
  int rank = vc_rank(vc_tensor_arg(call, SELF));
  vc_ints dims = vc_ints_arg(call, DIMS);
  if (vc_ints_arg(call, SHIFTS).count != (dims.count > 0 ? dims.count : 1))
    vc_fail(c, VC_ERROR_ARGUMENT, "`shifts` must have an item for each of `dims`, or one for none");
  /* vc_axes_arg would refuse an axis that is rolled twice, and let rank 0 have one. */
  for (int i = 0; i < dims.count; i++)
    if (dims.items[i] < -rank || dims.items[i] >= rank)
      vc_fail(c, VC_ERROR_ARGUMENT, "`dims[%d]` is out of range for rank %d", i, rank);
  vc_infer_like_first(c, call);
}

static vc_tensor *roll_axis(vc_ctx *c, vc_tensor *self, int64_t axis, int64_t shift) {
  int64_t extent = vc_extent(self, axis);
  /* Where it is negative, slice counts it from the end. */
  int64_t first = extent > 0 ? -(shift % extent) : 0;
  vc_tensor *front = vc_slice(c, self, axis, first, extent, 1);
  return vc_cat(c, VC_TENSORS(front, vc_slice(c, self, axis, 0, first, 1)), axis);
}

static void decompose_roll(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_tensor *self = vc_tensor_arg(call, SELF);
  vc_ints shifts = vc_ints_arg(call, SHIFTS);
  vc_ints dims = vc_ints_arg(call, DIMS);
  if (dims.count == 0) {
    vc_tensor *flat = vc_reshape(c, self, VC_INTS(vc_count(self)));
    self = vc_reshape(c, roll_axis(c, flat, 0, shifts.items[0]), vc_shape(self));
  }
  for (int i = 0; i < dims.count; i++)
    self = roll_axis(c, self, dims.items[i], shifts.items[i]);
  out[0] = self;
}

const vc_op vc_roll_op = {
    .schema = "vc::roll(Tensor self, int[] shifts, Axis[] dims=[]) -> Tensor",
    .infer = infer_roll,
    .decompose = decompose_roll,
    .dtypes = VC_ALL_DTYPES,
    .flags = VC_OP_EXACT,
    .samples = VC_SAMPLES("[3, 4], [1], [1]", "[3, 4], [-5, 7, 2], [-1, 0, 1]", "[2, 3], [2]",
                          "[], [1]", "[0, 3], [1], [0]", "[3, 4], [1, 2], [0] -> counts_differ",
                          "[3], [1], [1] -> axis_out_of_range"),
};

vc_tensor *vc_roll(vc_ctx *c, vc_tensor *self, vc_ints shifts, vc_ints dims) {
  return vc_apply(c, &vc_roll_op,
                  VC_ARGS(vc_operand(self), vc_int_list(shifts), vc_int_list(dims)));
}

static void infer_repeat(vc_ctx *c, vc_call *call) {
  const vc_tensor *self = vc_tensor_arg(call, SELF);
  vc_ints repeats = vc_ints_arg(call, REPEATS);
  const char *problem = repeats.count < vc_rank(self) ? "has fewer items than `self` has axes"
                                                      : vc_shape_problem(repeats);
  int64_t shape[VC_MAX_RANK];
  for (int axis = 0; !problem && axis < repeats.count; axis++)
    if (__builtin_mul_overflow(repeats.items[axis], vc_extent(self, axis - repeats.count),
                               &shape[axis]))
      problem = "makes the result too large";
  if (problem)
    vc_fail(c, VC_ERROR_ARGUMENT, "`repeats` %s", problem);
  else
    vc_declare_result(call, vc_dtype_of(self), (vc_ints){shape, repeats.count});
}

/* From the last axis on, the block that begins at that axis is repeated. Three axes serve for any
 * rank, where a new one beside each old one could pass VC_MAX_RANK. */
static void decompose_repeat(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_tensor *self = vc_tensor_arg(call, SELF);
  vc_ints repeats = vc_ints_arg(call, REPEATS);
  vc_tensor *result = self;
  int64_t block = 1;
  for (int axis = -1; axis >= -repeats.count; axis--) {
    int64_t times = repeats.items[repeats.count + axis];
    block *= vc_extent(self, axis);
    if (times != 1 && block > 0) {
      vc_tensor *blocks = vc_reshape(c, result, VC_INTS(vc_count(result) / block, 1, block));
      result = vc_clone(c, vc_expand(c, blocks, VC_INTS(-1, times, -1)));
    }
    block *= times;
  }
  out[0] = vc_reshape(c, result == self ? vc_clone(c, self) : result, vc_result_shape(call, 0));
}

const vc_op vc_repeat_op = {
    .schema = "vc::repeat(Tensor self, int[] repeats) -> Tensor",
    .infer = infer_repeat,
    .decompose = decompose_repeat,
    .dtypes = VC_ALL_DTYPES,
    .flags = VC_OP_EXACT,
    .samples =
        VC_SAMPLES("[3, 4], [2, 3]", "[3], [2, 1]", "[], []", "[2, 3], [3, 0]", "[0, 3], [2, 2]",
                   "[3, 4], [2] -> too_few_repeats", "[3], [-1] -> negative_extent"),
};

vc_tensor *vc_repeat(vc_ctx *c, vc_tensor *self, vc_ints repeats) {
  return vc_apply(c, &vc_repeat_op, VC_ARGS(vc_operand(self), vc_int_list(repeats)));
}
