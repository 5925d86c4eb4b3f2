/* Products of fixed ranks, and the trace. All are made of other ops. */
#include "ops/linalg/linalg.h"

#define FLOATS_AND_I64 (VC_FLOATS | VC_DTYPE_BIT(VC_I64))

/* Requires these ranks of the argument `first` and the one after it. */
static bool require_ranks(const vc_call *call, int first, int left, int right) {
  return vc_require_rank(call, first, left, left) && vc_require_rank(call, first + 1, right, right);
}

static vc_tensor *product_of_ranks(vc_ctx *c, const vc_call *call, int first, int left, int right) {
  require_ranks(call, first, left, right);
  vc_require_dtype_of_first(call, first + 1);
  return vc_matmul(c, vc_tensor_arg(call, first), vc_tensor_arg(call, first + 1));
}

static void mv_decompose(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = product_of_ranks(c, call, 0, 2, 1);
}

const vc_op vc_mv_op = {
    .schema = "vc::mv(Tensor self, Tensor vec) -> Tensor",
    .decompose = mv_decompose,
    .dtypes = FLOATS_AND_I64,
    .samples = VC_SAMPLES("[3, 4], [4]", "[2, 0], [0]", "[3, 4], [3] -> inner_mismatch",
                          "[3, 4], [4, 2] -> rank_too_high"),
};

vc_tensor *vc_mv(vc_ctx *c, vc_tensor *self, vc_tensor *vec) {
  return vc_apply(c, &vc_mv_op, VC_ARGS(vc_operand(self), vc_operand(vec)));
}

static void mm_decompose(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = product_of_ranks(c, call, 0, 2, 2);
}

const vc_op vc_mm_op = {
    .schema = "vc::mm(Tensor self, Tensor mat2) -> Tensor",
    .decompose = mm_decompose,
    .dtypes = FLOATS_AND_I64,
    .samples = VC_SAMPLES("[3, 4], [4, 5]", "[3, 0], [0, 2]", "[3, 4], [3, 2] -> inner_mismatch",
                          "[4], [4, 2] -> rank_too_low"),
};

vc_tensor *vc_mm(vc_ctx *c, vc_tensor *self, vc_tensor *mat2) {
  return vc_apply(c, &vc_mm_op, VC_ARGS(vc_operand(self), vc_operand(mat2)));
}

static void bmm_decompose(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  if (require_ranks(call, 0, 3, 3) &&
      vc_extent(vc_tensor_arg(call, 0), 0) != vc_extent(vc_tensor_arg(call, 1), 0))
    vc_fail(c, VC_ERROR_ARGUMENT, "self and mat2 must hold the same number of matrices");
  out[0] = product_of_ranks(c, call, 0, 3, 3);
}

const vc_op vc_bmm_op = {
    .schema = "vc::bmm(Tensor self, Tensor mat2) -> Tensor",
    .decompose = bmm_decompose,
    .dtypes = FLOATS_AND_I64,
    .samples =
        VC_SAMPLES("[2, 3, 4], [2, 4, 5]", "[0, 3, 2], [0, 2, 4]",
                   "[1, 3, 4], [2, 4, 5] -> count_mismatch", "[2, 3, 4], [4, 5] -> rank_too_low"),
};

vc_tensor *vc_bmm(vc_ctx *c, vc_tensor *self, vc_tensor *mat2) {
  return vc_apply(c, &vc_bmm_op, VC_ARGS(vc_operand(self), vc_operand(mat2)));
}

/* As in BLAS, a term whose factor is 0 is not read, so its NaNs are not passed on. */
static vc_tensor *times_factor(vc_ctx *c, const vc_call *call, vc_tensor *term, int index) {
  double factor = vc_real_arg(call, index);
  if (factor == 0)
    return vc_zeros_view(c, vc_dtype_of(term), vc_shape(term));
  if (factor == 1)
    return term;
  return vc_mul(c, term, vc_full(c, VC_NO_INTS, vc_arg(call, index), vc_dtype_of(term)));
}

static void addmm_decompose(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  enum { SELF, MAT1, MAT2, BETA, ALPHA };
  vc_tensor *product = product_of_ranks(c, call, MAT1, 2, 2);
  vc_require_broadcast_to(c, call, SELF, product, "the product");
  out[0] = vc_add(c, times_factor(c, call, vc_tensor_arg(call, SELF), BETA),
                  times_factor(c, call, product, ALPHA));
}

const vc_op vc_addmm_op = {
    .schema = "vc::addmm(Tensor self, Tensor mat1, Tensor mat2, *, Scalar beta=1, Scalar alpha=1) "
              "-> Tensor",
    .decompose = addmm_decompose,
    .samples = VC_SAMPLES("[5], [3, 4], [4, 5]", "f32: [3, 1], [3, 2], [2, 4], beta=0.5, alpha=-2",
                          "i64[], i64[2, 3], i64[3, 4], beta=3, alpha=2",
                          "f64: [2], [3, 0], [0, 2], beta=0",
                          "f32: [2, 4], [1, 3], [3, 4] -> self_too_large",
                          "f32: f64[4], [2, 3], [3, 4] -> mixed_dtypes"),
};

vc_tensor *vc_addmm(vc_ctx *c, vc_tensor *self, vc_tensor *mat1, vc_tensor *mat2, vc_scalar beta,
                    vc_scalar alpha) {
  return vc_apply(c, &vc_addmm_op,
                  VC_ARGS(vc_operand(self), vc_operand(mat1), vc_operand(mat2), beta, alpha));
}

static void outer_decompose(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  require_ranks(call, 0, 1, 1);
  out[0] = vc_mul(c, vc_unsqueeze(c, vc_tensor_arg(call, 0), 1), vc_tensor_arg(call, 1));
}

const vc_op vc_outer_op = {
    .schema = "vc::outer(Tensor self, Tensor vec2) -> Tensor",
    .decompose = outer_decompose,
    .dtypes = FLOATS_AND_I64,
    .samples = VC_SAMPLES("[3], [4]", "[0], [2]", "i32[2], [3]", "[], [3] -> rank_too_low",
                          "[2], [3, 4] -> rank_too_high"),
};

vc_tensor *vc_outer(vc_ctx *c, vc_tensor *self, vc_tensor *vec2) {
  return vc_apply(c, &vc_outer_op, VC_ARGS(vc_operand(self), vc_operand(vec2)));
}

static void trace_decompose(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_require_dtype(call, 0, VC_NUMBERS);
  vc_require_rank(call, 0, 2, 2);
  out[0] = vc_sum(c, vc_diagonal(c, vc_tensor_arg(call, 0), 0, 0, 1), VC_NO_INTS, false);
}

const vc_op vc_trace_op = {
    .schema = "vc::trace(Tensor self) -> Tensor",
    .decompose = trace_decompose,
    .dtypes = VC_FLOATS | VC_DTYPE_BIT(VC_I32),
    .samples = VC_SAMPLES("[4, 4]", "[2, 3]", "[0, 2]", "[2, 3, 3] -> rank_too_high",
                          "bool[2, 2] -> not_a_number_type"),
};

vc_tensor *vc_matrix_trace(vc_ctx *c, vc_tensor *self) {
  return vc_apply(c, &vc_trace_op, VC_ARGS(vc_operand(self)));
}
