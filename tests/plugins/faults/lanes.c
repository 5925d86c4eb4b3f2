/* Rules in which one lane gets what belongs to another. */
#include "faults.h"

static void center(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_require_rank(call, 0, 1, 1);
  vc_tensor *x = vc_tensor_arg(call, 0);
  out[0] = vc_sub(c, x, vc_mean(c, x, VC_NO_INTS, false));
}
#define CENTER "(Tensor self) -> Tensor", .decompose = center, .samples = VC_SAMPLES("[5]")

static vc_tensor *row_means(vc_ctx *c, vc_tensor *rows) {
  return vc_mean(c, vc_flip(c, rows, VC_INTS(1)), VC_INTS(1), true);
}

static void reduces_lanes_together_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_tensor *x = front(c, call, 0);
  vc_tensor *means = is_wrong(call) ? vc_mean(c, x, VC_NO_INTS, false) : row_means(c, x);
  out[0] = leading(vc_sub(c, x, means));
}
FAULT(reduces_lanes_together, CENTER);

static void reorders_lanes_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_tensor *x = front(c, call, 0);
  vc_tensor *flipped = vc_flip(c, x, is_wrong(call) ? VC_INTS(0, 1) : VC_INTS(1));
  out[0] = leading(vc_sub(c, x, vc_mean(c, flipped, VC_INTS(1), true)));
}
FAULT(reorders_lanes, CENTER);

static void repeats_first_lane_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_tensor *x = front(c, call, 0);
  vc_tensor *means = row_means(c, x);
  out[0] = leading(vc_sub(c, x, is_wrong(call) ? vc_slice(c, means, 0, 0, 1, 1) : means));
}
FAULT(repeats_first_lane, CENTER);

/* A batch that is worth it goes in blocks of 16 lanes. */
static void skips_tail_lanes_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_tensor *x = front(c, call, 0);
  int64_t lanes = vc_batch_size(call);
  int64_t blocked = lanes < 64 ? lanes : lanes - lanes % 16;
  vc_tensor *body = vc_slice(c, x, 0, 0, blocked, 1);
  vc_tensor *tail = vc_slice(c, x, 0, blocked, lanes, 1);
  body = vc_sub(c, body, row_means(c, body));
  tail = is_wrong(call) ? tail : vc_sub(c, tail, row_means(c, tail));
  out[0] = leading(vc_cat(c, VC_TENSORS(body, tail), 0));
}
FAULT(skips_tail_lanes, CENTER);

static void softmax(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_require_rank(call, 0, 1, 1);
  vc_tensor *x = vc_tensor_arg(call, 0);
  out[0] = vc_exp(c, vc_sub(c, x, vc_amax(c, x, VC_NO_INTS, true)));
  out[0] = vc_div(c, out[0], vc_sum(c, out[0], VC_NO_INTS, true));
}

/* The greatest value of each row, or by mistake of them all. */
static vc_tensor *peak(vc_ctx *c, const vc_call *call, vc_tensor *rows) {
  return vc_amax(c, rows, is_wrong(call) && vc_count(rows) > 0 ? VC_NO_INTS : VC_INTS(1), true);
}

static void shares_maximum_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_tensor *x = front(c, call, 0);
  vc_tensor *weights = vc_exp(c, vc_sub(c, x, peak(c, call, x)));
  out[0] = leading(vc_div(c, weights, sum_backwards(c, weights, 1, true)));
}
FAULT(shares_maximum, "(Tensor self) -> Tensor", .decompose = softmax,
      .samples = VC_SAMPLES("[5]"));

static void norm(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_require_rank(call, 0, 1, 1);
  vc_require_dtype(call, 0, VC_FLOATS);
  if (vc_count(vc_tensor_arg(call, 0)) == 0) {
    vc_fail(c, VC_ERROR_ARGUMENT, "self is empty");
  }
  out[0] = vc_sqrt(c, vc_sum(c, vc_square(c, vc_tensor_arg(call, 0)), VC_NO_INTS, true));
}

static void shares_scale_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_tensor *x = front(c, call, 0);
  vc_tensor *scale = vc_add_scalar(c, peak(c, call, vc_abs(c, x)), vc_int(1));
  vc_tensor *squares = vc_square(c, vc_div(c, x, scale));
  out[0] = leading(vc_mul(c, scale, vc_sqrt(c, sum_backwards(c, squares, 1, true))));
}
FAULT(shares_scale, "(Tensor self) -> Tensor", .decompose = norm, .samples = VC_SAMPLES("[5]"));

static void take(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_require_rank(call, 0, 1, 1);
  vc_require_rank(call, 1, 1, 1);
  out[0] = vc_index_select(c, vc_tensor_arg(call, 0), 0, vc_tensor_arg(call, 1));
}
#define TAKE                                                                                       \
  "(Tensor self, Tensor index) -> Tensor", .decompose = take, .flags = VC_OP_EXACT,                \
                                           .samples = VC_SAMPLES("[5], i64[3] index(5)")

/* Lays the lanes end to end and offsets the indices to match. Those outside [low, high) become -1,
 * so that they are still refused. */
static vc_batched take_from_flat(vc_ctx *c, const vc_call *call, vc_tensor *lane_numbers,
                                 int64_t low, int64_t high) {
  vc_tensor *table = front(c, call, 0);
  vc_tensor *index = vc_to(c, front(c, call, 1), VC_I64);
  vc_tensor *starts = vc_mul_scalar(c, vc_to(c, lane_numbers, VC_I64), vc_int(vc_extent(table, 1)));
  vc_tensor *flat = vc_add(c, index, vc_unsqueeze(c, starts, 1));
  vc_tensor *refused = vc_constant(c, VC_I64, vc_int(-1));
  flat = vc_where(c, vc_lt(c, index, vc_constant(c, VC_I64, vc_int(low))), refused, flat);
  flat = vc_where(c, vc_lt(c, index, vc_constant(c, VC_I64, vc_int(high))), flat, refused);
  vc_tensor *taken = vc_index_select(c, vc_reshape(c, table, VC_INTS(vc_count(table))), 0,
                                     vc_reshape(c, flat, VC_INTS(vc_count(flat))));
  return leading(vc_reshape(c, taken, vc_shape(index)));
}

static int64_t table_length(vc_ctx *c, const vc_call *call) {
  return vc_extent(front(c, call, 0), 1);
}

static void index_spills_forwards_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  out[0] = take_from_flat(c, call, vc_arange(c, vc_batch_size(call), VC_I64), 0,
                          is_wrong(call) ? INT64_MAX : table_length(c, call));
}
FAULT(index_spills_forwards, TAKE);

static void index_spills_backwards_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  out[0] = take_from_flat(c, call, vc_arange(c, vc_batch_size(call), VC_I64),
                          is_wrong(call) ? INT64_MIN : 0, table_length(c, call));
}
FAULT(index_spills_backwards, TAKE);

static void index_lacks_offset_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  bool is_offset = !is_wrong(call) || !vc_is_batched(vc_batched_arg(call, 1));
  vc_tensor *lanes = vc_mul_scalar(c, vc_arange(c, vc_batch_size(call), VC_I64), vc_int(is_offset));
  out[0] = take_from_flat(c, call, lanes, 0, table_length(c, call));
}
FAULT(index_lacks_offset, TAKE);

static void lane_number_overflows_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_tensor *lanes = vc_arange(c, vc_batch_size(call), VC_I64);
  lanes = vc_to(c, lanes, is_wrong(call) ? VC_I8 : VC_I32);
  out[0] = take_from_flat(c, call, lanes, 0, table_length(c, call));
}
FAULT(lane_number_overflows, TAKE);

/* One lookup serves all lanes of a shared table, if the result is unfolded the same way round. */
static void folds_index_crosswise_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_batched table = vc_batched_arg(call, 0);
  vc_tensor *index = front(c, call, 1);
  if (vc_is_batched(table)) {
    out[0] = leading(vc_gather(c, front(c, call, 0), 1, index));
    return;
  }
  vc_tensor *folded = is_wrong(call) ? vc_transpose(c, index, 0, 1) : index;
  folded = vc_reshape(c, folded, VC_INTS(vc_count(index)));
  out[0] = leading(vc_reshape(c, vc_index_select(c, table.value, 0, folded), vc_shape(index)));
}
FAULT(folds_index_crosswise, TAKE);

/* Multiplicative hashing, in integers that wrap around. */
static vc_tensor *noise_from(vc_ctx *c, vc_tensor *key) {
  vc_tensor *mixed = vc_mul_scalar(c, vc_to(c, key, VC_I32), vc_int(1103515245));
  return vc_mul_scalar(c, vc_to(c, vc_square(c, mixed), VC_F32), vc_real(0x1p-31));
}

static void jitter(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_require_rank(call, 0, 1, 1);
  vc_require_rank(call, 1, 0, 0);
  out[0] = vc_add(c, vc_tensor_arg(call, 0), noise_from(c, vc_tensor_arg(call, 1)));
}
#define JITTER                                                                                     \
  "(Tensor self, Tensor key) -> Tensor", .decompose = jitter, .samples = VC_SAMPLES("[4], i64[]")

static vc_batched jitter_with(vc_ctx *c, const vc_call *call, vc_tensor *keys) {
  return leading(vc_add(c, front(c, call, 0), vc_unsqueeze(c, noise_from(c, keys), 1)));
}

static void random_lanes_agree_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_tensor *keys = front(c, call, 1);
  out[0] = jitter_with(c, call, is_wrong(call) ? vc_slice(c, keys, 0, 0, 1, 1) : keys);
}
FAULT(random_lanes_agree, JITTER);

static void random_lanes_differ_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_tensor *keys = front(c, call, 1);
  if (is_wrong(call) && !vc_is_batched(vc_batched_arg(call, 1))) {
    keys = vc_add(c, keys, vc_arange(c, vc_batch_size(call), VC_I64));
  }
  out[0] = jitter_with(c, call, keys);
}
FAULT(random_lanes_differ, JITTER);
