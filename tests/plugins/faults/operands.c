/* Rules that hold only for some ways of batching their operands, or for some ranks and sizes. */
#include "faults.h"

static void infer_inner(vc_ctx *c, vc_call *call) {
  if (require_two_vectors(c, call) && vc_require_dtype(call, 0, VC_FLOATS)) {
    vc_dtype dtype = vc_dtype_of(vc_tensor_arg(call, 0));
    vc_require_dtype(call, 1, VC_DTYPE_BIT(dtype));
    vc_declare_result(call, dtype, VC_NO_INTS);
  }
}

/* It adds up in double precision, which the rules' matrix products do not. */
static void inner(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  const vc_array *a = vc_array_arg(call, 0);
  const vc_array *b = vc_array_arg(call, 1);
  double sum = 0;
  for (int64_t i = 0; i < a->shape[0]; i++) {
    sum += vc_read(a, i) * vc_read(b, i);
  }
  vc_write(vc_array_of(c, out[0]), 0, sum);
}
#define INNER                                                                                      \
  "(Tensor self, Tensor other) -> Tensor", .infer = infer_inner, .kernel = inner,                  \
                                           .samples = VC_SAMPLES("[6], [6]")

static vc_batched inner_of_rows(vc_ctx *c, vc_tensor *a, vc_tensor *b) {
  vc_tensor *products = vc_matmul(c, vc_unsqueeze(c, a, 1), vc_unsqueeze(c, b, 2));
  return leading(vc_squeeze(c, vc_squeeze(c, products, 2), 1));
}

static void needs_both_batched_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_batched other = vc_batched_arg(call, 1);
  vc_tensor *rows =
      is_wrong(call) ? vc_movedim(c, other.value, other.position, 0) : front(c, call, 1);
  out[0] = inner_of_rows(c, front(c, call, 0), rows);
}
FAULT(needs_both_batched, INNER);

static void needs_equal_positions_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_batched self = vc_batched_arg(call, 0);
  vc_batched other = vc_batched_arg(call, 1);
  if (is_wrong(call) && vc_is_batched(self) && vc_is_batched(other)) {
    other.position = self.position;
  }
  out[0] = inner_of_rows(c, front(c, call, 0), vc_move_batch(c, other, 0));
}
FAULT(needs_equal_positions, INNER);

/* In place on a fresh tensor, which an outer level has not batched. */
static void accumulates_in_place_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_tensor *sums = inner_of_rows(c, front(c, call, 0), front(c, call, 1)).value;
  vc_tensor *zeros = vc_full(c, vc_shape(sums), vc_int(0), vc_dtype_of(sums));
  out[0] = leading(is_wrong(call) ? vc_add_(c, zeros, sums) : vc_add(c, zeros, sums));
}
FAULT(accumulates_in_place, INNER);

/* A shortcut that looks at the values, which an outer level hides. */
static void peeks_at_values_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_batched other = vc_batched_arg(call, 1);
  if (is_wrong(call) && !vc_is_batched(other)) {
    other.value = vc_borrow(c, vc_array_of(c, other.value));
  }
  out[0] = inner_of_rows(c, front(c, call, 0), vc_move_batch(c, other, 0));
}
FAULT(peeks_at_values, INNER);

static void squeezes_everything_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  out[0] = inner_of_rows(c, front(c, call, 0), front(c, call, 1));
  if (is_wrong(call)) {
    out[0].value = vc_squeeze(c, out[0].value, 0);
  }
}
FAULT(squeezes_everything, INNER);

static void affine(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  require_two_vectors(c, call);
  out[0] = vc_mul(c, vc_tensor_arg(call, 0), vc_tensor_arg(call, 1));
  if (vc_has_arg(call, 2) && vc_require_rank(call, 2, 1, 1)) {
    out[0] = vc_add(c, out[0], vc_tensor_arg(call, 2));
  }
}

static void ignores_optional_position_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  out[0] = leading(vc_mul(c, front(c, call, 0), front(c, call, 1)));
  if (vc_has_arg(call, 2)) {
    vc_tensor *bias = is_wrong(call) ? vc_tensor_arg(call, 2) : front(c, call, 2);
    out[0].value = vc_add(c, out[0].value, bias);
  }
}
FAULT(ignores_optional_position, "(Tensor self, Tensor weight, Tensor? bias=None) -> Tensor",
      .decompose = affine, .samples = VC_SAMPLES("[4], [4], [4]"));

static void needs_optional_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  out[0] = leading(vc_mul(c, front(c, call, 0), front(c, call, 1)));
  if (vc_has_arg(call, 2) || is_wrong(call)) {
    out[0].value = vc_add(c, out[0].value, front(c, call, 2));
  }
}
FAULT(needs_optional, "(Tensor self, Tensor weight, Tensor? bias=None) -> Tensor",
      .decompose = affine, .samples = VC_SAMPLES("[4], [4], [4]", "[4], [4]"));

static void join(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = vc_cat(c, vc_tensors_arg(call, 0), 0);
}

/* Each item's position is taken from the last batched one before it. */
static void carries_position_along_list_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_tensor *joined = vc_clone(c, vc_move_batch(c, vc_batched_item(call, 0, 0), 0));
  int carried = VC_UNBATCHED;
  for (int i = 1; i < vc_tensors_arg(call, 0).count; i++) {
    vc_batched item = vc_batched_item(call, 0, i);
    if (is_wrong(call) && vc_is_batched(item) && carried != VC_UNBATCHED) {
      item.position = carried;
    }
    carried = item.position;
    joined = vc_cat(c, VC_TENSORS(joined, vc_move_batch(c, item, 0)), 1);
  }
  out[0] = leading(joined);
}
FAULT(carries_position_along_list, "(Tensor[] tensors) -> Tensor", .decompose = join,
      .flags = VC_OP_EXACT, .samples = VC_SAMPLES("([2], [3], [4])"));

static void negate_both(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = vc_neg(c, vc_tensor_arg(call, 0));
  out[1] = vc_neg(c, vc_tensor_arg(call, 1));
}

static void batches_constant_output_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  for (int i = 0; i < 2; i++) {
    vc_batched x = vc_batched_arg(call, i);
    out[i] = (vc_batched){vc_neg(c, x.value), is_wrong(call) && !vc_is_batched(x) ? 0 : x.position};
  }
}
FAULT(batches_constant_output, "(Tensor a, Tensor b) -> (Tensor, Tensor)", .decompose = negate_both,
      .samples = VC_SAMPLES("[3], [4]"));

static void shares(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = vc_softmax(c, vc_tensor_arg(call, 0), -1);
}

static void forgets_rank_zero_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_tensor *x = front(c, call, 0);
  if (vc_rank(x) == 1 && !is_wrong(call)) {
    out[0] = leading(vc_squeeze(c, vc_softmax(c, vc_unsqueeze(c, x, 1), -1), 1));
  } else {
    out[0] = leading(vc_exp(c, vc_log_softmax(c, x, -1)));
  }
}
FAULT(forgets_rank_zero, "(Tensor self) -> Tensor", .decompose = shares,
      .samples = VC_SAMPLES("[3, 4]"));

static void product(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = vc_mul(c, vc_tensor_arg(call, 0), vc_tensor_arg(call, 1));
}

static void forgets_unequal_ranks_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  if (is_wrong(call)) {
    out[0] = leading(vc_mul(c, front(c, call, 0), front(c, call, 1)));
  } else {
    vc_rule_pointwise(c, call, out);
  }
}
FAULT(forgets_unequal_ranks, "(Tensor self, Tensor other) -> Tensor", .decompose = product,
      .samples = VC_SAMPLES("[3, 4], [3, 4]"));

static void energy(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = vc_sum(c, vc_square(c, vc_tensor_arg(call, 0)), VC_NO_INTS, false);
}

static void reshapes_empty_batch_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  int64_t count = vc_count(vc_empty(c, VC_BOOL, vc_lane_shape(c, vc_batched_arg(call, 0))));
  vc_tensor *rows =
      vc_reshape(c, front(c, call, 0), VC_INTS(vc_batch_size(call), is_wrong(call) ? -1 : count));
  out[0] = leading(sum_backwards(c, vc_square(c, rows), 1, false));
}
FAULT(reshapes_empty_batch, "(Tensor self) -> Tensor", .decompose = energy,
      .samples = VC_SAMPLES("[3, 4]"));
