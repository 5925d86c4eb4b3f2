/* Rules that give the right values and a wrong derivative, each with its right twin. */
#include <vmapcheck/vmapcheck.h>

static bool is_wrong(const vc_call *call) { return vc_op_data(call) != NULL; }

/* The product of two vectors. The wrong rule takes one that the lanes share for a constant. */

static void product(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = vc_dot(c, vc_tensor_arg(call, 0), vc_tensor_arg(call, 1));
}

static vc_tensor *rows_of(vc_ctx *c, const vc_call *call, int argument) {
  vc_batched x = vc_batched_arg(call, argument);
  if (vc_is_batched(x))
    return vc_movedim(c, x.value, x.position, 0);
  return is_wrong(call) ? vc_detach(c, x.value) : x.value;
}

static void product_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_tensor *terms = vc_mul(c, rows_of(c, call, 0), rows_of(c, call, 1));
  out[0] = (vc_batched){vc_sum(c, terms, VC_INTS(1), false), 0};
}

/* x and its negation. The rule calls an op whose wrong transpose needs both cotangents. */

static void both_signs(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = vc_clone(c, vc_tensor_arg(call, 0));
  out[1] = vc_neg(c, vc_tensor_arg(call, 0));
}

static void infer_two(vc_ctx *c, vc_call *call) {
  vc_infer_like_first(c, call);
  vc_infer_like_first(c, call);
}

static void signs_transpose(vc_ctx *c, const vc_call *call, vc_tensor *const *cotangents) {
  if (cotangents[0] && cotangents[1])
    vc_pass_back(call, 0, vc_sub(c, cotangents[0], cotangents[1]));
  else if (cotangents[0])
    vc_pass_back(call, 0, cotangents[0]);
  else
    vc_pass_back(call, 0, is_wrong(call) ? cotangents[1] : vc_neg(c, cotangents[1]));
}

#define SIGNS(name, its_data)                                                                      \
  {                                                                                                \
    .schema = name "(Tensor x) -> (Tensor, Tensor)", .infer = infer_two, .kernel = both_signs,     \
    .jvp = vc_jvp_linear, .transpose = signs_transpose, .data = (its_data)                         \
  }

static const vc_op right_signs = SIGNS("helper::right_signs", NULL);
static const vc_op wrong_signs = SIGNS("helper::wrong_signs", "wrong");

static void signs_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_batched x = vc_batched_arg(call, 0);
  vc_tensors signs =
      vc_apply_all(c, is_wrong(call) ? &wrong_signs : &right_signs, VC_ARGS(vc_operand(x.value)));
  for (int i = 0; i < signs.count; i++)
    out[i] = (vc_batched){signs.items[i], x.position};
}

/* An element of a vector, at an index that is clamped. The wrong rule gives no gradient then. */

static vc_tensor *clamped(vc_ctx *c, vc_tensor *index, int64_t extent) {
  return vc_minimum(c, vc_maximum(c, index, vc_constant(c, VC_I64, vc_int(0))),
                    vc_constant(c, VC_I64, vc_int(extent - 1)));
}

static void element(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_tensor *x = vc_tensor_arg(call, 0);
  if (vc_rank(x) != 1 || vc_rank(vc_tensor_arg(call, 1)) != 1)
    vc_fail(c, VC_ERROR_ARGUMENT, "it takes vectors");
  out[0] = vc_gather(c, x, 0, clamped(c, vc_tensor_arg(call, 1), vc_extent(x, 0)));
}

static void element_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_tensor *x = vc_move_batch(c, vc_batched_arg(call, 0), 0);
  vc_tensor *index = vc_move_batch(c, vc_batched_arg(call, 1), 0);
  vc_tensor *safe = clamped(c, index, vc_extent(x, 1)), *picked = vc_gather(c, x, 1, safe);
  if (is_wrong(call))
    picked = vc_where(c, vc_eq(c, index, safe), picked, vc_detach(c, picked));
  out[0] = (vc_batched){picked, 0};
}

/* For ops that lack a derivative even without vmap. */

static void negation(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = vc_neg(c, vc_tensor_arg(call, 0));
}

#define NEGATION(name, ...)                                                                        \
  &(const vc_op) {                                                                                 \
    .schema = name "(Tensor x) -> Tensor", .infer = vc_infer_like_first, .kernel = negation,       \
    .rule = vc_rule_pointwise, .samples = VC_SAMPLES("[3]"), __VA_ARGS__                           \
  }
#define OP(its_schema, function, its_rule, sample, its_data)                                       \
  &(const vc_op) {                                                                                 \
    .schema = (its_schema), .decompose = (function), .rule = (its_rule),                           \
    .samples = VC_SAMPLES(sample), .data = (its_data)                                              \
  }
#define TWINS(name, ...)                                                                           \
  OP("right::" name, __VA_ARGS__, NULL), OP("wrong::" name, __VA_ARGS__, "wrong")

VC_PLUGIN(.ops = VC_OPS(
              &right_signs, &wrong_signs,
              TWINS("shared(Tensor a, Tensor b) -> Tensor", product, product_rule, "[3], [3]"),
              TWINS("unused(Tensor x) -> (Tensor, Tensor)", both_signs, signs_rule, "[3]"),
              TWINS("clamped(Tensor x, Tensor index) -> Tensor", element, element_rule,
                    "[4], i64[2] index(4)"),
              NEGATION("lacking::reverse_mode", .jvp = vc_jvp_linear),
              NEGATION("lacking::derivative", .jvp = NULL)));
