/* For each suite an op that fails it but passes vmap_exhaustive, and twins that pass them all. */
#include <vmapcheck/vmapcheck.h>

#define OP(name, function, ...)                                                                    \
  {                                                                                                \
    .schema = name "(Tensor x) -> Tensor", .infer = vc_infer_like_first, .kernel = (function),     \
    .samples = VC_SAMPLES("[2, 3]"), __VA_ARGS__                                                   \
  }
#define POINTWISE(name, function, ...) OP(name, function, .rule = vc_rule_pointwise, __VA_ARGS__)

static vc_tensor *times(vc_ctx *c, vc_tensor *x, int factor) {
  return vc_mul_scalar(c, x, vc_int(factor));
}

/* The product of two tensors, for derivative rules to call. */

static void infer_product(vc_ctx *c, vc_call *call) {
  vc_tensor *a = vc_tensor_arg(call, 0);
  vc_declare_result(call, vc_dtype_of(a),
                    vc_broadcast_shapes(c, vc_shape(a), vc_shape(vc_tensor_arg(call, 1))));
}

static void product(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = vc_mul(c, vc_tensor_arg(call, 0), vc_tensor_arg(call, 1));
}

static void rule_that_reverses_lanes(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_rule_pointwise(c, call, out);
  out[0].value = vc_flip(c, out[0].value, VC_INTS(out[0].position));
}

static void rule_that_needs_both_batched(vc_ctx *c, const vc_call *call, vc_batched *out) {
  bool both = vc_is_batched(vc_batched_arg(call, 0)) && vc_is_batched(vc_batched_arg(call, 1));
  (both ? vc_rule_pointwise : rule_that_reverses_lanes)(c, call, out);
}

#define PRODUCT(name, its_rule)                                                                    \
  {                                                                                                \
    .schema = name "(Tensor a, Tensor b) -> Tensor", .infer = infer_product, .kernel = product,    \
    .rule = (its_rule)                                                                             \
  }

static const vc_op reversing = PRODUCT("helper::reversing", rule_that_reverses_lanes);
static const vc_op needing_both = PRODUCT("helper::needing_both", rule_that_needs_both_batched);
static const vc_op ruleless = PRODUCT("helper::ruleless", NULL);

static vc_tensor *by_helper(const vc_call *call, vc_ctx *c, vc_tensor *a, vc_tensor *b) {
  return vc_apply(c, vc_op_data(call), VC_ARGS(vc_operand(a), vc_operand(b)));
}

/* Three times x. */

static void triple(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = times(c, vc_tensor_arg(call, 0), 3);
}

static void one_step_short(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = vc_add(c, vc_tensor_arg(call, 0), vc_tensor_arg(call, 0));
}

static void in_steps(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  one_step_short(c, call, out);
  out[0] = vc_add(c, out[0], vc_tensor_arg(call, 0));
}

/* The trace refers to the factor, which is zero by the time that the program is printed. */
static void rule_that_spoils_its_constant(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_batched x = vc_batched_arg(call, 0);
  vc_tensor *factor = vc_constant(c, vc_dtype_of(x.value), vc_int(3));
  out[0] = (vc_batched){vc_mul(c, x.value, factor), x.position};
  vc_write(vc_array_of(c, factor), 0, 0);
}

static void rule_that_detaches(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_batched x = vc_batched_arg(call, 0);
  out[0] = (vc_batched){vc_add(c, times(c, x.value, 2), vc_detach(c, x.value)), x.position};
}

static void transpose(vc_ctx *c, const vc_call *call, vc_tensor *const *cotangents) {
  vc_pass_back(call, 0, times(c, cotangents[0], 3));
}

static void flipping_transpose(vc_ctx *c, const vc_call *call, vc_tensor *const *cotangents) {
  vc_pass_back(call, 0, vc_flip(c, times(c, cotangents[0], 3), VC_INTS(-1)));
}

static void transpose_by_helper(vc_ctx *c, const vc_call *call, vc_tensor *const *cotangents) {
  vc_tensor *three = vc_constant(c, vc_dtype_of(cotangents[0]), vc_int(3));
  vc_pass_back(call, 0, by_helper(call, c, cotangents[0], three));
}

#define LINEAR(name, its_transpose, ...)                                                           \
  POINTWISE(name, triple, .jvp = vc_jvp_linear, .transpose = its_transpose, __VA_ARGS__)

/* The square of x. */

static void square(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = vc_square(c, vc_tensor_arg(call, 0));
}

static void jvp(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = vc_mul(c, vc_tangent_arg(call, 0), times(c, vc_tensor_arg(call, 0), 2));
}

static void slightly_wrong_jvp(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  jvp(c, call, out);
  out[0] = vc_mul_scalar(c, out[0], vc_real(1.0001));
}

static void forgetful_jvp(vc_ctx *c, const vc_call *call, vc_tensor **out) {}

static void detaching_jvp(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = vc_mul(c, vc_tangent_arg(call, 0), times(c, vc_detach(c, vc_tensor_arg(call, 0)), 2));
}

static void jvp_by_helper(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = by_helper(call, c, vc_tangent_arg(call, 0), times(c, vc_tensor_arg(call, 0), 2));
}

/* Twice x. Only a second derivative of the square meets the derivative of this. */
static void twice(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = times(c, vc_tensor_arg(call, 0), 2);
}

static void twice_jvp(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_tensor *two = vc_constant(c, vc_dtype_of(vc_tensor_arg(call, 0)), vc_int(2));
  out[0] = by_helper(call, c, vc_tangent_arg(call, 0), two);
}

static const vc_op slope = {.schema = "helper::slope(Tensor x) -> Tensor",
                            .infer = vc_infer_like_first,
                            .kernel = twice,
                            .rule = vc_rule_pointwise,
                            .jvp = twice_jvp,
                            .data = &reversing};

static void jvp_by_slope(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = vc_mul(c, vc_tangent_arg(call, 0),
                  vc_apply(c, &slope, VC_ARGS(vc_operand(vc_tensor_arg(call, 0)))));
}

/* It has the value and the slope of the square, and no curvature. */
static void rule_by_the_tangent_line(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_batched x = vc_batched_arg(call, 0);
  vc_tensor *at = vc_detach(c, x.value);
  out[0] = (vc_batched){vc_mul(c, at, vc_sub(c, times(c, x.value, 2), at)), x.position};
}

/* Values that are hard on differences. */

static void tiny_square(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = vc_mul_scalar(c, vc_square(c, vc_tensor_arg(call, 0)), vc_real(1e-10));
}

static void tiny_jvp(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  jvp(c, call, out);
  out[0] = vc_mul_scalar(c, out[0], vc_real(1e-10));
}

static void cancelling_square(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = vc_add_scalar(c, vc_square(c, vc_tensor_arg(call, 0)), vc_real(1e12));
  out[0] = vc_add_scalar(c, out[0], vc_real(-1e12));
}

static void softmax(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = vc_softmax(c, vc_tensor_arg(call, 0), -1);
}

/* The sum of three tensors. */

static void sum_of_three(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] =
      vc_add(c, vc_add(c, vc_tensor_arg(call, 0), vc_tensor_arg(call, 1)), vc_tensor_arg(call, 2));
}

static void jvp_that_is_wrong_for_a_pair(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  if (vc_tangent_arg(call, 0) && !vc_tangent_arg(call, 2))
    out[0] = vc_tangent_arg(call, 0);
  else
    vc_jvp_linear(c, call, out);
}

#define AN(...) &(const vc_op)__VA_ARGS__

VC_PLUGIN(
        .ops = VC_OPS(
            &reversing, &needing_both, &ruleless, &slope,
            AN(LINEAR("right::triple", transpose, .decompose = in_steps)),
            AN(POINTWISE("right::square", square, .jvp = jvp)),
            AN(POINTWISE("right::tiny", tiny_square, .jvp = tiny_jvp)),
            AN({.schema = "hard::saturated(Tensor x) -> Tensor",
                .decompose = softmax,
                .samples = VC_SAMPLES("[2] range(-50, 50)", "[3] range(-200, 200)")}),
            AN(POINTWISE("hard::tiny", tiny_square, .jvp = forgetful_jvp)),
            AN({.schema = "hard::cancelling(Tensor x) -> Tensor",
                .decompose = cancelling_square,
                .jvp = jvp,
                .samples = VC_SAMPLES("[2, 3] range(8, 9)")}),
            AN({.schema = "hard::pair(Tensor a, Tensor b, Tensor c) -> Tensor",
                .decompose = sum_of_three,
                .jvp = jvp_that_is_wrong_for_a_pair,
                .samples = VC_SAMPLES("[3], [3], [3]")}),
            AN(OP("wrong::op_has_batch_rule", triple, .rule = NULL)),
            AN(OP("wrong::make_fx_exhaustive", triple, .rule = rule_that_spoils_its_constant)),
            AN(POINTWISE("wrong::decomposition", triple, .decompose = one_step_short)),
            AN(POINTWISE("wrong::grad", square, .jvp = forgetful_jvp)),
            AN(LINEAR("wrong::vjp", flipping_transpose, .data = NULL)),
            AN(POINTWISE("wrong::jvp", square, .jvp = slightly_wrong_jvp)),
            AN(POINTWISE("wrong::vjpvjp", square, .jvp = detaching_jvp)),
            AN(POINTWISE("wrong::jvpvjp", square, .jvp = detaching_jvp)),
            AN(LINEAR("wrong::vmapvjp", transpose_by_helper, .data = &reversing)),
            AN(OP("wrong::vjpvmap", triple, .rule = rule_that_detaches, .decompose = in_steps)),
            AN(POINTWISE("wrong::vmapjvp", square, .jvp = jvp_by_helper, .data = &reversing)),
            AN(POINTWISE("wrong::vmapjvpall", square, .jvp = jvp_by_helper, .data = &needing_both)),
            AN(LINEAR("wrong::vmap_autograd_grad", transpose_by_helper, .data = &needing_both)),
            AN(OP("wrong::jvpvmap", triple, .rule = rule_that_detaches, .decompose = in_steps)),
            AN(OP("wrong::jvpvjpvmap", square, .rule = rule_by_the_tangent_line, .jvp = jvp)),
            AN(LINEAR("wrong::vmapjacrev", transpose_by_helper, .data = &needing_both)),
            AN(POINTWISE("wrong::vmapjacfwd", square, .jvp = jvp_by_helper, .data = &needing_both)),
            AN(OP("wrong::vmap_prepared", triple, .rule = rule_that_spoils_its_constant)),
            AN(POINTWISE("wrong::vmaphessian", square, .jvp = jvp_by_slope)),
            AN(LINEAR("wrong::vmapvjp_has_batch_rule", transpose_by_helper, .data = &ruleless)),
            AN(POINTWISE("wrong::vmapjvpall_has_batch_rule", square, .jvp = jvp_by_helper,
                         .data = &ruleless))));
