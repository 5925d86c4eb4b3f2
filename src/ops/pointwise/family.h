/* What the pointwise ops share. An op is a line of kernels/formulas.inc, the same formula in scalar
 * form for the device VC_REF, its partials, and a descriptor whose data is a vc_pointwise. */
#ifndef VC_OPS_POINTWISE_FAMILY_H
#define VC_OPS_POINTWISE_FAMILY_H

#include "ops/kernels/pointwise.h"
#include "ops/library.h"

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

/* Gives `d`, which has the result's dtype, times the partial derivative by one argument. Making the
 * product itself, it can divide or mask `d` where a factor would cost a pass or breed a NaN. */
typedef vc_tensor *vc_partial_fn(vc_ctx *c, const vc_point *at, vc_tensor *d);

/* Every argument of the op, Tensor or Scalar, is an input of the formula. */
typedef struct {
  vc_formula formula;
  /* The scalar forms. The second is for bool and integers, which wrap around as they are stored. */
  double (*real)(const double *x);
  int64_t (*integer)(const int64_t *x);
  vc_typing typing;
  bool costly; /* see vc_mapping */
  /* If set, the last argument is `alpha`, which has no say in promotion, and this is the formula
   * without it, for when it is 1. */
  vc_formula unscaled;
  vc_partial_fn *partials[VC_FORMULA_INPUTS]; /* for each argument; NULL is zero */
} vc_pointwise;

vc_infer_fn vc_infer_pointwise;
/* For an op whose first argument is its result. */
vc_infer_fn vc_infer_pointwise_in_place;
vc_kernel_fn vc_pointwise_kernel;
vc_kernel_fn vc_pointwise_reference;

/* Rules made of the partials. */
vc_jvp_fn vc_jvp_pointwise;
/* The op is linear in all the arguments that have a partial together, as add and where are. */
vc_jvp_fn vc_jvp_pointwise_linear;
vc_transpose_fn vc_transpose_pointwise;
/* It is linear in the first of its two tensors alone, as div is. */
vc_transpose_fn vc_transpose_first;

/* The fields of a descriptor, given its infer function and the fields of its vc_pointwise. */
#define VC_POINTWISE_WITH(infer_function, ...)                                                     \
  .infer = (infer_function), .kernel = vc_pointwise_kernel, .reference = vc_pointwise_reference,   \
  .rule = vc_rule_pointwise, .data = &(const vc_pointwise) {                                       \
    __VA_ARGS__                                                                                    \
  }
#define VC_POINTWISE(...) VC_POINTWISE_WITH(vc_infer_pointwise, __VA_ARGS__)

/* Samples that suit most ops of two tensors. */
#define VC_PAIR_SAMPLES                                                                            \
  "[3, 4], [3, 4]", "[], []", "[2, 1, 4], [3, 1]", "[], [37]", "[0, 3], [3]", "[2, 3], i32[3]",    \
      "f64[5], []", "[3], [4] -> shape_mismatch"

/* Declares the first argument as the result, if values of `shape` broadcast to it. */
void vc_infer_overwrite(vc_ctx *c, vc_call *call, vc_ints shape);

extern const vc_op vc_neg_op, vc_abs_op, vc_sign_op, vc_square_op, vc_relu_op, vc_sqrt_op,
    vc_rsqrt_op, vc_exp_op, vc_log_op, vc_tanh_op;
extern const vc_op vc_add_op, vc_add_scalar_op, vc_add_in_place_op, vc_sub_op, vc_mul_op,
    vc_mul_scalar_op, vc_div_op;
extern const vc_op vc_maximum_op, vc_eq_op, vc_lt_op, vc_where_op;
extern const vc_op vc_tanh_backward_op, vc_threshold_backward_op;
extern const vc_op vc_clone_op, vc_to_op, vc_copy_in_place_op;

#endif
