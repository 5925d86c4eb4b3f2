/* The ops that choose by uniform draws. */
#include "base/array.h"
#include "ops/random/random.h"

static void infer_bernoulli(vc_ctx *c, vc_call *call) {
  if (!vc_require_keys(c, call) || !vc_require_dtype(call, 1, VC_FLOATS))
    return;
  vc_ints keys = vc_shape(vc_tensor_arg(call, 0));
  vc_tensor *self = vc_tensor_arg(call, 1);
  keys.count--;
  if (keys.count <= vc_rank(self) &&
      vc_ints_equal(keys, (vc_ints){vc_shape(self).items, keys.count}))
    vc_declare_result(call, vc_dtype_of(self), vc_shape(self));
  else
    vc_fail(c, VC_ERROR_ARGUMENT, "`self` must begin with the axes of `key` before its last");
}

static void require_probabilities(vc_ctx *c, vc_tensor *chances) {
  if (vc_item(c, vc_amin(c, chances, VC_NO_INTS, false)) >= 0 &&
      vc_item(c, vc_amax(c, chances, VC_NO_INTS, false)) <= 1)
    return;
  for (int64_t i = 0; i < vc_count(chances) && !vc_failed(c); i++) {
    double chance = vc_read(vc_array_of(c, chances), i);
    if (!(chance >= 0 && chance <= 1))
      vc_fail(c, VC_ERROR_DATA, "`self` holds %g, which is no probability", chance);
  }
}

/* Lanes that share a key draw once. */
static vc_tensor *distinct_keys(vc_ctx *c, vc_tensor *key) {
  for (int axis = 0; axis < vc_rank(key) - 1; axis++)
    if (vc_array_of(c, key)->strides[axis] == 0)
      key = vc_slice(c, key, axis, 0, 1, 1);
  return key;
}

static void bernoulli_kernel(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_tensor *key = distinct_keys(c, vc_tensor_arg(call, 0));
  vc_tensor *chances = vc_tensor_arg(call, 1);
  if (vc_count(chances) > 0)
    require_probabilities(c, chances);
  vc_ints shape = vc_shape(out[0]);
  int key_axes = vc_rank(key) - 1;
  vc_ints size = {shape.items + key_axes, shape.count - key_axes};
  vc_copy_(c, out[0], vc_lt(c, vc_rand(c, key, size, VC_F64), chances));
}

const vc_op vc_bernoulli_op = {
    .schema = "vc::bernoulli(Tensor key, Tensor self) -> Tensor",
    .infer = infer_bernoulli,
    .kernel = bernoulli_kernel,
    .rule = vc_rule_leading_axis,
    .jvp = vc_jvp_zero,
    .flags = VC_OP_EXACT,
    .samples = VC_SAMPLES("i64[2], [3, 5] range(0.1, 0.9)", "i64[3, 2], [3, 4] range(0.1, 0.9)",
                          "i64[2], [] range(0.1, 0.9)", "i64[2], [0, 3]",
                          "i64[3, 2], [4] range(0, 1) -> leading_axes_differ",
                          "i64[2], [3] range(2, 3) -> not_a_probability"),
};

vc_tensor *vc_bernoulli(vc_ctx *c, vc_tensor *key, vc_tensor *self) {
  return vc_apply(c, &vc_bernoulli_op, VC_ARGS(vc_operand(key), vc_operand(self)));
}

static void infer_dropout(vc_ctx *c, vc_call *call) {
  vc_tensor *input = vc_tensor_arg(call, 1);
  double p = vc_real_arg(call, 2);
  if (!(p >= 0 && p <= 1))
    vc_fail(c, VC_ERROR_ARGUMENT, "`p` must be from 0 to 1");
  if (vc_bool_arg(call, 3) && p > 0 && p < 1)
    vc_require_dtype(call, 1, VC_FLOATS);
  if (vc_require_keys(c, call) && vc_require_rank(call, 0, 1, 1))
    vc_declare_result(call, vc_dtype_of(input), vc_shape(input));
}

static void decompose_dropout(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_tensor *input = vc_tensor_arg(call, 1);
  vc_dtype dtype = vc_dtype_of(input);
  double p = vc_real_arg(call, 2);
  if (!vc_bool_arg(call, 3) || p == 0) {
    out[0] = vc_clone(c, input);
    return;
  }
  vc_tensor *draws = vc_rand(c, vc_tensor_arg(call, 0), vc_shape(input), VC_F32);
  vc_tensor *dropped = vc_lt(c, draws, vc_constant(c, VC_F32, vc_real(p)));
  vc_tensor *scale = vc_constant(c, dtype, vc_real(p < 1 ? 1 / (1 - p) : 0));
  out[0] = vc_mul(c, input, vc_where(c, dropped, vc_constant(c, dtype, vc_int(0)), scale));
}

const vc_op vc_dropout_op = {
    .schema = "vc::dropout(Tensor key, Tensor input, float p, bool train) -> Tensor",
    .infer = infer_dropout,
    .decompose = decompose_dropout,
    .samples =
        VC_SAMPLES("i64[2], [3, 5], 0.3, True", "i64[2], [4], 0.5, False", "i64[2], [], 1.0, True",
                   "i64[2], [0, 3], 0.5, True", "i64[2], [3], 1.5, True -> not_a_probability",
                   "i64[2], i64[3], 0.5, True -> not_floating"),
};

vc_tensor *vc_dropout(vc_ctx *c, vc_tensor *key, vc_tensor *input, double p, bool train) {
  return vc_apply(c, &vc_dropout_op,
                  VC_ARGS(vc_operand(key), vc_operand(input), vc_real(p), vc_bool(train)));
}

static void infer_randperm(vc_ctx *c, vc_call *call) {
  vc_declare_draws(c, call, VC_I64, VC_INTS(vc_int_arg(call, 1)));
}

/* Two draws that tie keep their order, but a pair ties only once in 2^53. */
static void decompose_randperm(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_tensor *draws = vc_rand(c, vc_tensor_arg(call, 0), VC_INTS(vc_int_arg(call, 1)), VC_F64);
  out[0] = vc_argsort(c, draws, -1, false);
}

const vc_op vc_randperm_op = {
    .schema = "vc::randperm(Tensor key, SymInt n) -> Tensor",
    .infer = infer_randperm,
    .decompose = decompose_randperm,
    .dtypes = VC_DTYPE_BIT(VC_I64),
    .flags = VC_OP_EXACT,
    .samples = VC_SAMPLES("[2], 7", "[3, 2], 4", "[2], 0", "[2], -1 -> negative_extent"),
};

vc_tensor *vc_randperm(vc_ctx *c, vc_tensor *key, int64_t n) {
  return vc_apply(c, &vc_randperm_op, VC_ARGS(vc_operand(key), vc_int(n)));
}
