/* What the pointwise ops share. An op is a line of kernels/formulas.inc, the same formula in scalar
 * form for the device VC_REF, its partials, and a descriptor whose data is a vc_pointwise. */
#ifndef VC_OPS_POINTWISE_FAMILY_H
#define VC_OPS_POINTWISE_FAMILY_H

#include "ops/idioms.h"
#include "ops/library.h"
#include "ops/map.h"

/* How the dtype that an op computes in, and its result's, follow from the operands' promotion. */
typedef enum {
  VC_TYPING_ANY,
  VC_TYPING_NUMBERS,   /* no operand may be bool */
  VC_TYPING_COUNTING,  /* bool becomes i64 */
  VC_TYPING_FLOATING,  /* bool and integers become f32 */
  VC_TYPING_PREDICATE, /* the result is bool */
} vc_typing;

/* Where a partial derivative is taken. The arguments keep their own dtypes. */
typedef struct {
  const vc_call *call;
  vc_tensor *self;   /* the first argument */
  vc_tensor *other;  /* the second, if it is a tensor */
  vc_tensor *result; /* NULL in a transpose */
} vc_point;

/* An argument in the dtype that the op computed in. */
vc_tensor *vc_promoted_arg(vc_ctx *c, const vc_point *at, int index);

/* Gives `d`, which has the result's dtype, times the partial derivative by one argument. Making the
 * product itself, it can divide or mask `d` where a factor would cost a pass or breed a NaN. */
typedef vc_tensor *vc_partial_fn(vc_ctx *c, const vc_point *at, vc_tensor *d);

/* Every argument of the op, Tensor or Scalar, is an input of the formula. */
typedef struct vc_pointwise {
  vc_formula formula;
  /* The scalar forms. The second is for bool and integers, which wrap around as they are stored. */
  double (*real)(const double *x);
  int64_t (*integer)(const int64_t *x);
  vc_typing typing;
  bool costly; /* see vc_mapping */
  /* If set, the last argument is `alpha`, which has no say in promotion, and this is the formula
   * without it, for when it is 1. */
  vc_formula unscaled;
  vc_dtypes refuses; /* the promotions that it is not defined for */
  /* If set, the last argument is no input: this reads it, and gives what to compute instead. */
  const struct vc_pointwise *(*variant)(const vc_call *call);
  vc_partial_fn *partials[VC_FORMULA_INPUTS]; /* for each argument; NULL is zero */
} vc_pointwise;

vc_infer_fn vc_infer_pointwise;
/* For an op whose first argument is its result. */
vc_infer_fn vc_infer_pointwise_in_place;
vc_kernel_fn vc_pointwise_kernel;
vc_kernel_fn vc_pointwise_reference;

/* What vc_pointwise_kernel computes for a call. Its inputs are the first arguments. */
vc_loop vc_loop_of_call(const vc_call *call);

/* The partial by an argument that is only added. */
vc_partial_fn vc_partial_of_one;

/* Rules made of the partials. */
vc_jvp_fn vc_jvp_pointwise;
/* The op is linear in all the arguments that have a partial together, as add and where are. */
vc_jvp_fn vc_jvp_pointwise_linear;
vc_transpose_fn vc_transpose_pointwise;
/* It is linear in the first of its two tensors alone, as div is. */
vc_transpose_fn vc_transpose_first;

/* The fields of a descriptor, given the fields of its vc_pointwise and any functions of its own. */
#define VC_POINTWISE_USING(infer_function, kernel_function, reference_function, ...)               \
  .infer = (infer_function), .kernel = (kernel_function), .reference = (reference_function),       \
  .rule = vc_rule_pointwise, .data = &(const vc_pointwise) {                                       \
    __VA_ARGS__                                                                                    \
  }
#define VC_POINTWISE_WITH(infer_function, ...)                                                     \
  VC_POINTWISE_USING(infer_function, vc_pointwise_kernel, vc_pointwise_reference, __VA_ARGS__)
#define VC_POINTWISE(...) VC_POINTWISE_WITH(vc_infer_pointwise, __VA_ARGS__)

/* The fields of a composite op, given its decomposition and the fields that decide its dtype. */
#define VC_POINTWISE_COMPOSITE(decomposition, ...)                                                 \
  .infer = vc_infer_pointwise, .decompose = (decomposition), .data = &(const vc_pointwise) {       \
    __VA_ARGS__                                                                                    \
  }

/* Define vc_NAME and vc_NAME_op for an op with the usual schema, given the other fields. */
#define VC_UNARY_OP(name, ...)                                                                     \
  vc_tensor *vc_##name(vc_ctx *c, vc_tensor *self) {                                               \
    return vc_apply(c, &vc_##name##_op, VC_ARGS(vc_operand(self)));                                \
  }                                                                                                \
  const vc_op vc_##name##_op = {.schema = "vc::" #name "(Tensor self) -> Tensor", __VA_ARGS__}
#define VC_BINARY_OP(name, ...)                                                                    \
  vc_tensor *vc_##name(vc_ctx *c, vc_tensor *self, vc_tensor *other) {                             \
    return vc_apply(c, &vc_##name##_op, VC_ARGS(vc_operand(self), vc_operand(other)));             \
  }                                                                                                \
  const vc_op vc_##name##_op = {.schema = "vc::" #name "(Tensor self, Tensor other) -> Tensor",    \
                                __VA_ARGS__}

#define VC_ONLY_BOOL VC_DTYPE_BIT(VC_BOOL)
#define VC_NO_FLOATS (VC_ONLY_BOOL | VC_INTEGERS)

/* Samples for an op of one tensor, given the words of its domain. */
#define VC_SINGLE_SAMPLES(domain) "[3, 4] " domain, "[] " domain, "[37] " domain, "[2, 0]"
/* The same for two, given the domain of each. The ops share one rule, so most need no more. */
#define VC_FEW_PAIR_SAMPLES(first, second)                                                         \
  "[3, 4] " first ", [4] " second, "[] " first ", [] " second, "[0], [1] " second,                 \
      "[3], [4] -> shape_mismatch"
/* For the ops that hold that rule to more ranks and kinds of broadcasting. */
#define VC_PAIR_SAMPLES                                                                            \
  "[3, 4], [3, 4]", "[], []", "[2, 1, 4], [3, 1]", "[], [37]", "[0, 3], [3]", "[2, 3], i32[3]",    \
      "f64[5], []", "[3], [4] -> shape_mismatch"

/* For partials: 1 - x, and `d` but 0 where `mask` holds. */
static inline vc_tensor *vc_one_minus(vc_ctx *c, vc_tensor *x) {
  return vc_sub(c, vc_constant_like(c, x, 1), x);
}

static inline vc_tensor *vc_zero_where(vc_ctx *c, vc_tensor *mask, vc_tensor *d) {
  return vc_where(c, mask, vc_constant_like(c, d, 0), d);
}

/* Declares the first argument as the result, if values of `shape` broadcast to it. */
void vc_infer_overwrite(vc_ctx *c, vc_call *call, vc_ints shape);

extern const vc_op vc_neg_op, vc_abs_op, vc_sign_op, vc_square_op, vc_relu_op, vc_floor_op,
    vc_ceil_op, vc_round_op, vc_trunc_op;
extern const vc_op vc_reciprocal_op, vc_sqrt_op, vc_rsqrt_op, vc_exp_op, vc_exp2_op, vc_expm1_op,
    vc_log_op, vc_log2_op, vc_log1p_op, vc_sin_op, vc_cos_op, vc_tan_op, vc_asin_op, vc_acos_op,
    vc_atan_op, vc_sinh_op, vc_cosh_op, vc_tanh_op, vc_erf_op, vc_sigmoid_op;
extern const vc_op vc_silu_op, vc_gelu_op, vc_softplus_op;
extern const vc_op vc_add_op, vc_add_scalar_op, vc_add_in_place_op, vc_sub_op, vc_mul_op,
    vc_mul_in_place_op, vc_mul_scalar_op, vc_addcmul_op;
extern const vc_op vc_div_op, vc_remainder_op, vc_floor_divide_op;
extern const vc_op vc_pow_op, vc_pow_scalar_op, vc_atan2_op, vc_logaddexp_op, vc_lerp_op;
extern const vc_op vc_eq_op, vc_ne_op, vc_lt_op, vc_le_op, vc_gt_op, vc_ge_op, vc_isnan_op,
    vc_isfinite_op;
extern const vc_op vc_bitwise_and_op, vc_logical_and_op, vc_bitwise_or_op, vc_logical_or_op,
    vc_bitwise_xor_op, vc_logical_xor_op, vc_bitwise_not_op, vc_logical_not_op;
extern const vc_op vc_maximum_op, vc_minimum_op, vc_where_op;
extern const vc_op vc_clamp_op, vc_masked_fill_op, vc_masked_fill_in_place_op, vc_nan_to_num_op;
extern const vc_op vc_tanh_backward_op, vc_threshold_backward_op;
extern const vc_op vc_clone_op, vc_to_op, vc_copy_in_place_op;

#endif
