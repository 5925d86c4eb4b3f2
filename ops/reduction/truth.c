/* Reductions that ask only which elements are not zero. */
#include "ops/idioms.h"
#include "ops/reduction/reduction.h"

#define DTYPES (VC_DTYPE_BIT(VC_BOOL) | VC_DTYPE_BIT(VC_I32) | VC_DTYPE_BIT(VC_F32))

static void infer_count_nonzero(vc_ctx *c, vc_call *call) { vc_declare_reduced(call, VC_I64); }

static void decompose_count_nonzero(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_tensor *flags = vc_as_dtype(c, vc_tensor_arg(call, 0), VC_BOOL);
  out[0] = vc_sum(c, flags, vc_ints_arg(call, 1), vc_keeps_axes(call));
}

const vc_op vc_count_nonzero_op = {
    .schema = "vc::count_nonzero(Tensor self, Axis[]? dim=None, bool keepdim=False) -> Tensor",
    .infer = infer_count_nonzero,
    .decompose = decompose_count_nonzero,
    .dtypes = DTYPES,
    .flags = VC_OP_EXACT,
    .samples = VC_SAMPLES(VC_FEW_SAMPLES_OVER_AXES, "i32[3, 4] range(0, 1)", "[3, 0], [1]"),
};

vc_tensor *vc_count_nonzero(vc_ctx *c, vc_tensor *self, vc_ints dims, bool keepdim) {
  return vc_reduce(c, &vc_count_nonzero_op, self, dims, keepdim);
}

/* In PyTorch's any and all, unlike its other reductions, the empty list names no axis. */
static bool reduces_nothing(const vc_call *call) {
  return vc_has_arg(call, 1) && vc_ints_arg(call, 1).count == 0;
}

static void infer_quantifier(vc_ctx *c, vc_call *call) {
  if (reduces_nothing(call))
    vc_declare_result(call, VC_BOOL, vc_shape(vc_tensor_arg(call, 0)));
  else
    vc_declare_reduced(call, VC_BOOL);
}

/* Of bools, the greatest tells whether any is true, and the least whether all are. */
static void decompose_quantifier(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  bool is_all = vc_call_op(call) == &vc_all_op;
  vc_tensor *self = vc_tensor_arg(call, 0);
  if (reduces_nothing(call))
    out[0] = vc_to(c, self, VC_BOOL);
  else if (vc_reduced_count(call) == 0)
    out[0] = vc_full(c, vc_result_shape(call, 0), vc_bool(is_all), VC_BOOL);
  else
    out[0] = vc_reduce(c, is_all ? &vc_amin_op : &vc_amax_op, vc_as_dtype(c, self, VC_BOOL),
                       vc_ints_arg(call, 1), vc_keeps_axes(call));
}

static vc_tensor *quantify(vc_ctx *c, const vc_op *op, vc_tensor *self, vc_ints dims,
                           bool keepdim) {
  vc_value dim = dims.count ? vc_int_list(dims) : vc_none();
  return vc_apply(c, op, VC_ARGS(vc_operand(self), dim, vc_bool(keepdim)));
}

static const char *const quantifier_samples[] = {
    "[7, 2], [1]",
    "[2, 5, 1], [0, -1], keepdim=True",
    "i32[3] range(0, 1)",
    "[2, 3], []",
    "[], [-1]",
    "[3, 0], [1]",
    "[2, 3], [2] -> axis_out_of_range",
    NULL,
};

const vc_op vc_any_op = {
    .schema = "vc::any.dims(Tensor self, Axis[]? dim=None, bool keepdim=False) -> Tensor",
    .infer = infer_quantifier,
    .decompose = decompose_quantifier,
    .dtypes = DTYPES,
    .flags = VC_OP_EXACT,
    .samples = quantifier_samples,
};

vc_tensor *vc_any(vc_ctx *c, vc_tensor *self, vc_ints dims, bool keepdim) {
  return quantify(c, &vc_any_op, self, dims, keepdim);
}

const vc_op vc_all_op = {
    .schema = "vc::all.dims(Tensor self, Axis[]? dim=None, bool keepdim=False) -> Tensor",
    .infer = infer_quantifier,
    .decompose = decompose_quantifier,
    .dtypes = DTYPES,
    .flags = VC_OP_EXACT,
    .samples = quantifier_samples,
};

vc_tensor *vc_all(vc_ctx *c, vc_tensor *self, vc_ints dims, bool keepdim) {
  return quantify(c, &vc_all_op, self, dims, keepdim);
}
