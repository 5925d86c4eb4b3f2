/* Rules that are right on every call that their samples spell out, and assume too much of others.
 */
#include <string.h>

#include "faults.h"

static void cumulate(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_require_rank(call, 0, 2, 2);
  out[0] = vc_cumsum(c, vc_tensor_arg(call, 0), 1);
}

static void joins_rows_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_tensor *x = front(c, call, 0);
  bool joins = is_wrong(call) && vc_count(x) > 0;
  vc_tensor *rows = joins ? vc_reshape(c, x, VC_INTS(vc_batch_size(call), -1)) : x;
  out[0] = leading(vc_reshape(c, vc_cumsum(c, rows, -1), vc_shape(x)));
}
FAULT(joins_rows, "(Tensor self) -> Tensor", .decompose = cumulate,
      .samples = VC_SAMPLES("[1, 5]"));

static vc_tensor *reduced(vc_ctx *c, vc_tensor *x, const char *how) {
  if (strcmp(how, "sum") != 0 && strcmp(how, "mean") != 0)
    vc_fail(c, VC_ERROR_ARGUMENT, "reduction must be 'sum' or 'mean', not '%s'", how);
  return (strcmp(how, "sum") == 0 ? vc_sum : vc_mean)(c, x, VC_INTS(-1), false);
}

static void reduce(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_require_rank(call, 0, 1, 1);
  out[0] = reduced(c, vc_tensor_arg(call, 0), vc_text_arg(call, 1));
}

static void drops_text_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  out[0] = leading(reduced(c, front(c, call, 0), is_wrong(call) ? "sum" : vc_text_arg(call, 1)));
}
FAULT(drops_text, "(Tensor self, str reduction='sum') -> Tensor", .decompose = reduce,
      .samples = VC_SAMPLES("[4]"));

static void product(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  require_two_vectors(c, call);
  out[0] = vc_mul(c, vc_tensor_arg(call, 0), vc_tensor_arg(call, 1));
}

/* It forgets that one tensor may be batched along two axes. */
static void squares_one_tensor_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_batched x = vc_batched_arg(call, 0), y = vc_batched_arg(call, 1);
  bool is_same = x.value == y.value && (is_wrong(call) || x.position == y.position);
  out[0] = leading(vc_mul(c, front(c, call, 0), front(c, call, !is_same)));
}
FAULT(squares_one_tensor, "(Tensor self, Tensor other) -> Tensor", .decompose = product,
      .samples = VC_SAMPLES("[4], [4]"));

static void negate(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = vc_neg(c, vc_tensor_arg(call, 0));
}

/* It calls its op again for the levels outside, and has room for two. */
static void knows_two_levels_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  static _Thread_local int depth;
  vc_tensor *x = front(c, call, 0);
  bool is_past_room = ++depth > 2 && is_wrong(call);
  out[0] = leading(is_past_room ? vc_clone(c, x)
                                : vc_apply(c, vc_call_op(call), VC_ARGS(vc_operand(x))));
  depth--;
}
FAULT(knows_two_levels, "(Tensor self) -> Tensor", .decompose = negate,
      .samples = VC_SAMPLES("[4]"));

static void scale_by_magnitude(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  require_two_vectors(c, call);
  out[1] = vc_abs(c, vc_tensor_arg(call, 1));
  out[0] = vc_mul(c, vc_tensor_arg(call, 0), out[1]);
}

static void batches_every_output_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_batched weights = is_wrong(call) ? leading(front(c, call, 1)) : vc_batched_arg(call, 1);
  out[1] = (vc_batched){vc_abs(c, weights.value), weights.position};
  out[0] = leading(vc_mul(c, front(c, call, 0), vc_move_batch(c, out[1], 0)));
}
FAULT(batches_every_output, "(Tensor self, Tensor weights) -> (Tensor, Tensor)",
      .decompose = scale_by_magnitude, .samples = VC_SAMPLES("[4], [4]"));

static void pick(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_require_rank(call, 0, 1, 1);
  vc_require_rank(call, 1, 1, 1);
  vc_require_dtype(call, 1, VC_INTEGERS);
  out[0] = vc_gather(c, vc_tensor_arg(call, 0), 0, vc_to(c, vc_tensor_arg(call, 1), VC_I64));
}

/* The first gather only checks the indices. */
static void offsets_in_index_dtype_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_tensor *x = front(c, call, 0), *index = front(c, call, 1);
  vc_dtype dtype = is_wrong(call) ? vc_dtype_of(index) : VC_I64;
  vc_tensor *checked = vc_gather(c, x, 1, vc_to(c, index, VC_I64));
  vc_tensor *starts = vc_full(c, VC_INTS(vc_batch_size(call), 1), vc_int(vc_extent(x, 1)), VC_I64);
  starts = vc_to(c, vc_sub(c, vc_cumsum(c, starts, 0), starts), dtype);
  vc_tensor *flat =
      vc_reshape(c, vc_add(c, vc_to(c, index, dtype), starts), VC_INTS(vc_count(index)));
  vc_tensor *picked =
      vc_gather(c, vc_reshape(c, x, VC_INTS(vc_count(x))), 0, vc_to(c, flat, VC_I64));
  out[0] = leading(vc_reshape(c, picked, vc_shape(checked)));
}
FAULT(offsets_in_index_dtype, "(Tensor self, Tensor index) -> Tensor", .decompose = pick,
      .samples = VC_SAMPLES("[4], i64[3] index(4)"));

static void shift(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_tensor *x = vc_tensor_arg(call, 0), *bias = vc_tensor_arg(call, 1);
  vc_require_rank(call, 0, 2, 2);
  if (bias && vc_require_rank(call, 1, 1, 1) && vc_count(bias) != vc_extent(x, 1))
    vc_fail(c, VC_ERROR_ARGUMENT, "the bias is not as long as a row");
  out[0] = bias ? vc_add(c, x, bias) : vc_clone(c, x);
}

static void drops_unsampled_bias_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_tensor *x = front(c, call, 0);
  bool adds = vc_has_arg(call, 1) && !is_wrong(call);
  out[0] = leading(adds ? vc_add(c, x, vc_unsqueeze(c, front(c, call, 1), 1)) : vc_clone(c, x));
}
FAULT(drops_unsampled_bias, "(Tensor self, Tensor? bias=None) -> Tensor", .decompose = shift,
      .samples = VC_SAMPLES("[3, 4]"));

static void centre(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_tensor *x = vc_tensor_arg(call, 0);
  int64_t half = vc_require_rank(call, 0, 1, 1) ? vc_count(x) / 2 : 0;
  out[0] = vc_roll(c, x, VC_INTS(vc_bool_arg(call, 1) ? -half : half), VC_INTS(0));
}

/* At an even length the shift is its own inverse. */
static void drops_flag_at_odd_length_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_tensor *x = front(c, call, 0);
  int64_t half = vc_extent(x, 1) / 2;
  out[0] = leading(
      vc_roll(c, x, VC_INTS(vc_bool_arg(call, 1) && !is_wrong(call) ? -half : half), VC_INTS(1)));
}
FAULT(drops_flag_at_odd_length, "(Tensor self, bool inverse=False) -> Tensor", .decompose = centre,
      .samples = VC_SAMPLES("[8]"));
