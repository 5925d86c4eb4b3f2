/* Scaled dot-product attention. */
#include <math.h>

#include "ops/arguments.h"
#include "ops/idioms.h"
#include "ops/network/network.h"

enum { QUERY, KEY, VALUE, MASK, IS_CAUSAL, SCALE };

static bool require_operands(vc_ctx *c, const vc_call *call) {
  vc_require_dtype(call, QUERY, VC_FLOATS);
  for (int index = QUERY; index <= VALUE; index++) {
    vc_require_dtype_of_first(call, index);
    vc_require_rank(call, index, 2, VC_MAX_RANK);
  }
  const vc_tensor *query = vc_tensor_arg(call, QUERY);
  const vc_tensor *key = vc_tensor_arg(call, KEY);
  if (vc_extent(query, -1) != vc_extent(key, -1))
    vc_fail(c, VC_ERROR_ARGUMENT, "query and key must have as many columns");
  else if (vc_extent(key, -2) != vc_extent(vc_tensor_arg(call, VALUE), -2))
    vc_fail(c, VC_ERROR_ARGUMENT, "key and value must have as many rows");
  else if (vc_has_arg(call, MASK) && vc_bool_arg(call, IS_CAUSAL))
    vc_fail(c, VC_ERROR_ARGUMENT, "attn_mask cannot be given with is_causal");
  else if (vc_has_arg(call, MASK))
    vc_require_dtype(call, MASK,
                     VC_DTYPE_BIT(VC_BOOL) | VC_DTYPE_BIT(VC_F32) |
                         VC_DTYPE_BIT(vc_dtype_of(query)));
  return !vc_failed(c);
}

static vc_tensor *causal_weights(vc_ctx *c, vc_tensor *scores) {
  vc_tensor *hidden = vc_full(c, VC_INTS(vc_extent(scores, -2), vc_extent(scores, -1)),
                              vc_real(-INFINITY), vc_dtype_of(scores));
  return vc_softmax(c, vc_add(c, scores, vc_triu(c, hidden, 1)), -1);
}

/* A query that may see no key gets weights of 0. Its scores are replaced before the softmax too, so
 * that no NaN reaches a derivative. */
static vc_tensor *masked_weights(vc_ctx *c, const vc_call *call, vc_tensor *scores) {
  if (!vc_require_broadcast_to(c, call, MASK, scores, "the scores") || vc_count(scores) == 0)
    return scores;
  vc_tensor *mask = vc_tensor_arg(call, MASK);
  vc_tensor *hidden = vc_full(c, VC_NO_INTS, vc_real(-INFINITY), vc_dtype_of(scores));
  if (vc_dtype_of(mask) == VC_BOOL)
    mask = vc_masked_fill(c, hidden, mask, vc_int(0));
  scores = vc_add(c, scores, mask);
  vc_tensor *is_blind = vc_eq(c, vc_amax(c, vc_detach(c, scores), VC_INTS(-1), true), hidden);
  vc_tensor *weights = vc_softmax(c, vc_masked_fill(c, scores, is_blind, vc_int(0)), -1);
  return vc_masked_fill(c, weights, is_blind, vc_int(0));
}

static void attention_decompose(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  if (!require_operands(c, call))
    return;
  vc_tensor *query = vc_tensor_arg(call, QUERY);
  double scale =
      vc_has_arg(call, SCALE) ? vc_real_arg(call, SCALE) : 1 / sqrt((double)vc_extent(query, -1));
  query = vc_mul_scalar(c, query, vc_real(scale));
  vc_tensor *scores = vc_matmul(c, query, vc_transposed(c, vc_tensor_arg(call, KEY)));
  vc_tensor *weights = vc_has_arg(call, MASK)         ? masked_weights(c, call, scores)
                       : vc_bool_arg(call, IS_CAUSAL) ? causal_weights(c, scores)
                                                      : vc_softmax(c, scores, -1);
  out[0] = vc_matmul(c, weights, vc_tensor_arg(call, VALUE));
}

const vc_op vc_scaled_dot_product_attention_op = {
    .schema = "vc::scaled_dot_product_attention(Tensor query, Tensor key, Tensor value, "
              "Tensor? attn_mask=None, bool is_causal=False, *, float? scale=None) -> Tensor",
    .decompose = attention_decompose,
    .samples = VC_SAMPLES(
        "f32: [3, 4], [5, 4], [5, 2]", "f32: [2, 3, 4], [5, 4], [5, 1], is_causal=True, scale=0.25",
        "f32: [4, 3], [2, 3], [2, 1], bool[4, 2]", "f64: [2, 3], [4, 3], [4, 1], [4]",
        "f32: [2, 3], [0, 3], [0, 4]", "f32: [2, 3], [4, 2], [4, 2] -> feature_mismatch",
        "f32: [3], [4, 3], [4, 2] -> rank_too_low"),
};

vc_tensor *vc_scaled_dot_product_attention(vc_ctx *c, vc_tensor *query, vc_tensor *key,
                                           vc_tensor *value, vc_tensor *attn_mask, bool is_causal,
                                           vc_value scale) {
  return vc_apply(c, &vc_scaled_dot_product_attention_op,
                  VC_ARGS(vc_operand(query), vc_operand(key), vc_operand(value),
                          vc_operand(attn_mask), vc_bool(is_causal), scale));
}
