/* From classes to vectors: rows of a table, or of the identity. */
#include <math.h>

#include "base/array.h"
#include "ops/idioms.h"
#include "ops/indexing/indexing.h"

enum { WEIGHT, INDICES, PADDING_INDEX };

static void infer_embedding(vc_ctx *c, vc_call *call) {
  const vc_tensor *weight = vc_tensor_arg(call, WEIGHT);
  vc_ints shape = vc_shape(vc_tensor_arg(call, INDICES));
  vc_require_rank(call, WEIGHT, 2, 2);
  vc_require_dtype(call, INDICES, VC_INDEX_DTYPES);
  vc_declare_result(call, vc_dtype_of(weight),
                    vc_ints_insert(c, shape, shape.count, vc_extent(weight, 1)));
}

static void decompose_embedding(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_tensor *weight = vc_tensor_arg(call, WEIGHT);
  vc_tensor *indices = vc_flattened(c, vc_tensor_arg(call, INDICES));
  vc_tensor *rows = vc_index_select(c, weight, 0, indices);
  int64_t padding = vc_int_arg(call, PADDING_INDEX);
  if (padding >= 0) {
    vc_tensor *is_padding = vc_eq(c, indices, vc_full(c, VC_NO_INTS, vc_int(padding), VC_I64));
    rows = vc_where(c, vc_unsqueeze(c, is_padding, 1), vc_detach(c, rows), rows);
  }
  out[0] = vc_reshape(c, rows, vc_result_shape(call, 0));
}

const vc_op vc_embedding_op = {
    .schema = "vc::embedding(Tensor weight, Tensor indices, int padding_idx=-1) -> Tensor",
    .infer = infer_embedding,
    .decompose = decompose_embedding,
    .dtypes = VC_FLOATS | VC_DTYPE_BIT(VC_I64),
    .flags = VC_OP_EXACT | VC_OP_SURROGATE_DERIVATIVE,
    .samples = VC_SAMPLES("[5, 4], i64[2, 3] index(5)", "[3, 2], i32[7] index(3), 0",
                          "[3, 4], i64[] index(3)", "[3, 4], i64[0] index(3)",
                          "[3], i64[2] index(3) -> rank_too_low",
                          "[3, 4], i64[2] range(-3, -1) -> index_out_of_range"),
};

vc_tensor *vc_embedding(vc_ctx *c, vc_tensor *weight, vc_tensor *indices, int64_t padding_idx) {
  return vc_apply(c, &vc_embedding_op,
                  VC_ARGS(vc_operand(weight), vc_operand(indices), vc_int(padding_idx)));
}

enum { CLASSES_FROM_VALUES = -1 };

static void infer_one_hot(vc_ctx *c, vc_call *call) {
  const vc_tensor *self = vc_tensor_arg(call, 0);
  int64_t classes = vc_int_arg(call, 1);
  vc_require_dtype(call, 0, VC_DTYPE_BIT(VC_I64));
  if (classes > 0)
    vc_declare_result(call, VC_I64, vc_ints_insert(c, vc_shape(self), vc_rank(self), classes));
  else if (classes == CLASSES_FROM_VALUES && vc_count(self) > 0)
    vc_declare_data_dependent(call);
  else
    vc_fail(c, VC_ERROR_ARGUMENT, "`num_classes` must be positive, or -1 if `self` is not empty");
}

static int64_t class_count(vc_ctx *c, const vc_call *call) {
  if (vc_int_arg(call, 1) != CLASSES_FROM_VALUES)
    return vc_int_arg(call, 1);
  double highest = vc_item(c, vc_amax(c, vc_tensor_arg(call, 0), VC_NO_INTS, false));
  return (int64_t)fmin(fmax(highest, 0), (double)VC_MAX_ELEMENTS) + 1;
}

/* A comparison with arange would let a class that is out of range pass for none. */
static void decompose_one_hot(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_tensor *self = vc_tensor_arg(call, 0);
  vc_ints shape = vc_ints_insert(c, vc_shape(self), vc_rank(self), class_count(c, call));
  out[0] = vc_scatter_value(c, vc_zeros_view(c, VC_I64, shape), -1, vc_unsqueeze(c, self, -1),
                            vc_int(1));
}

const vc_op vc_one_hot_op = {
    .schema = "vc::one_hot(Tensor self, SymInt num_classes=-1) -> Tensor",
    .infer = infer_one_hot,
    .decompose = decompose_one_hot,
    .dtypes = VC_DTYPE_BIT(VC_I64),
    .flags = VC_OP_EXACT,
    .samples = VC_SAMPLES("i64[2, 3] index(4), 4", "i64[] index(3), 3", "i64[0] index(2), 2",
                          "i64[0], 0 -> no_classes", "f32[2], 3 -> index_not_integer",
                          "i64[2] range(3, 5), 3 -> index_out_of_range"),
};

vc_tensor *vc_one_hot(vc_ctx *c, vc_tensor *self, int64_t num_classes) {
  return vc_apply(c, &vc_one_hot_op, VC_ARGS(vc_operand(self), vc_int(num_classes)));
}
