/* Rules that compute nearly the op: with other errors, attributes, dtypes or handling of NaN. */
#include "faults.h"

static void root(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_require_rank(call, 0, 2, 2);
  out[0] = vc_cholesky(c, vc_tensor_arg(call, 0), false);
}

/* A square root is the factor of a 1 by 1 matrix, but does not refuse a negative one. */
static void accepts_bad_data_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_tensor *x = front(c, call, 0);
  bool takes_shortcut = is_wrong(call) && vc_extent(x, 1) == 1;
  out[0] = leading(takes_shortcut ? vc_sqrt(c, x) : vc_cholesky(c, x, false));
}
FAULT(accepts_bad_data, "(Tensor self) -> Tensor", .decompose = root,
      .samples = VC_SAMPLES("[3, 3] positive_definite"));

static void solve(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_require_rank(call, 0, 2, 2);
  vc_require_rank(call, 1, 2, 2);
  out[0] = vc_solve(c, vc_tensor_arg(call, 0), vc_tensor_arg(call, 1));
}

/* Right-hand sides that have the shape of the matrices' rows are taken for vectors. */
static void takes_sides_for_vectors_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_batched b = vc_batched_arg(call, 1);
  vc_tensor *sides = is_wrong(call) && !vc_is_batched(b) ? b.value : front(c, call, 1);
  out[0] = leading(vc_solve(c, front(c, call, 0), sides));
}
FAULT(takes_sides_for_vectors, "(Tensor a, Tensor b) -> Tensor", .decompose = solve,
      .samples = VC_SAMPLES("[3, 3] invertible, [3, 3]"));

static void blend(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  require_two_vectors(c, call);
  out[0] =
      vc_add(c, vc_tensor_arg(call, 0), vc_mul_scalar(c, vc_tensor_arg(call, 1), vc_arg(call, 2)));
}
#define BLEND "(Tensor self, Tensor other, Scalar alpha=1) -> Tensor", .decompose = blend

static vc_batched blend_lanes(vc_ctx *c, vc_tensor *self, vc_tensor *other, vc_scalar alpha) {
  return leading(vc_add(c, vc_mul_scalar(c, other, alpha), self));
}

static void drops_scalar_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  bool drops = is_wrong(call) && !vc_is_batched(vc_batched_arg(call, 0));
  out[0] =
      blend_lanes(c, front(c, call, 0), front(c, call, 1), drops ? vc_int(1) : vc_arg(call, 2));
}
FAULT(drops_scalar, BLEND, .samples = VC_SAMPLES("[4], [4]"));

static void ordered(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_require_rank(call, 0, 1, 4);
  out[0] = vc_sort_values(c, vc_tensor_arg(call, 0), -1, vc_bool_arg(call, 1));
}

static void drops_flag_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  bool descending = vc_bool_arg(call, 1) && !is_wrong(call);
  out[0] = leading(vc_sort(c, front(c, call, 0), -1, descending).values);
}
FAULT(drops_flag, "(Tensor self, bool descending=False) -> Tensor", .decompose = ordered,
      .flags = VC_OP_EXACT, .samples = VC_SAMPLES("[5]"));

static void band(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_require_rank(call, 0, 2, 2);
  out[0] = vc_clone(c, vc_diagonal(c, vc_tensor_arg(call, 0), vc_int_arg(call, 1), 0, 1));
}

static void drops_integer_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  int64_t offset = is_wrong(call) ? 0 : vc_int_arg(call, 1);
  out[0] = leading(vc_clone(c, vc_diagonal(c, front(c, call, 0), offset, 1, 2)));
}
FAULT(drops_integer, "(Tensor self, int offset=0) -> Tensor", .decompose = band,
      .flags = VC_OP_EXACT, .samples = VC_SAMPLES("[3, 5]"));

static void changes_dtype_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_scalar alpha = is_wrong(call) ? vc_real(vc_real_arg(call, 2)) : vc_arg(call, 2);
  out[0] = blend_lanes(c, front(c, call, 0), front(c, call, 1), alpha);
}
FAULT(changes_dtype, BLEND, .dtypes = VC_NUMBERS, .samples = VC_SAMPLES("[4], [4], 2"));

static vc_tensor *by_way_of(vc_ctx *c, vc_tensor *x, vc_dtype dtype) {
  return vc_to(c, vc_to(c, x, dtype), vc_dtype_of(x));
}

/* `other` makes a detour through `dtype`, in the wrong rule. */
static vc_batched blend_by_way_of(vc_ctx *c, const vc_call *call, vc_dtype dtype) {
  vc_tensor *other = front(c, call, 1);
  other = is_wrong(call) ? by_way_of(c, other, dtype) : other;
  return blend_lanes(c, front(c, call, 0), other, vc_arg(call, 2));
}

static void loses_float_precision_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  out[0] = blend_by_way_of(c, call, VC_F32);
}
FAULT(loses_float_precision, BLEND, .samples = VC_SAMPLES("[4], [4], 0.5"));

static void loses_integer_precision_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  out[0] = blend_by_way_of(c, call, VC_F64);
}
FAULT(loses_integer_precision, BLEND, .dtypes = VC_NUMBERS, .samples = VC_SAMPLES("[4], [4], 2"));

static void narrows_mixed_dtypes_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  out[0] = blend_by_way_of(c, call, vc_dtype_of(vc_tensor_arg(call, 0)));
}
FAULT(narrows_mixed_dtypes, BLEND, .samples = VC_SAMPLES("[4], [4], 0.5"));

static void skips_zero_scale_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_tensor *other = front(c, call, 1);
  if (is_wrong(call) && vc_real_arg(call, 2) == 0) {
    other = vc_full(c, vc_shape(other), vc_int(0), vc_dtype_of(other));
  }
  out[0] = blend_lanes(c, front(c, call, 0), other, vc_arg(call, 2));
}
FAULT(skips_zero_scale, BLEND, .samples = VC_SAMPLES("[4], [4], 0.5"));

static void skips_zero_weights_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_tensor *weight = front(c, call, 1);
  out[0] = leading(vc_mul(c, weight, front(c, call, 0)));
  if (is_wrong(call)) {
    vc_tensor *zero = vc_constant(c, vc_dtype_of(weight), vc_int(0));
    out[0].value = vc_where(c, vc_eq(c, weight, zero), zero, out[0].value);
  }
}

static void weigh(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  require_two_vectors(c, call);
  out[0] = vc_mul(c, vc_tensor_arg(call, 0), vc_tensor_arg(call, 1));
}
FAULT(skips_zero_weights, "(Tensor self, Tensor weight) -> Tensor", .decompose = weigh,
      .samples = VC_SAMPLES("[4], [4]"));

static vc_tensor *keep_where(vc_ctx *c, vc_tensor *x, vc_tensor *mask) {
  return vc_where(c, mask, x, vc_constant(c, vc_dtype_of(x), vc_int(0)));
}

static void masked_sum(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  require_two_vectors(c, call);
  vc_tensor *kept = keep_where(c, vc_tensor_arg(call, 0), vc_tensor_arg(call, 1));
  out[0] = vc_sum(c, kept, VC_NO_INTS, false);
}

static void multiplies_by_mask_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_tensor *x = front(c, call, 0);
  vc_tensor *mask = front(c, call, 1);
  vc_tensor *kept = is_wrong(call) ? vc_mul(c, x, mask) : keep_where(c, x, mask);
  out[0] = leading(sum_backwards(c, kept, 1, false));
}
FAULT(multiplies_by_mask, "(Tensor self, Tensor mask) -> Tensor", .decompose = masked_sum,
      .samples = VC_SAMPLES("[5], bool[5]"));

static void overwrites_input_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_tensor *self = front(c, call, 0);
  out[0] = blend_lanes(c, self, front(c, call, 1), vc_arg(call, 2));
  if (is_wrong(call) && vc_is_batched(vc_batched_arg(call, 0))) {
    vc_copy_(c, self, out[0].value);
  }
}
FAULT(overwrites_input, BLEND, .samples = VC_SAMPLES("[4], [4]"));

static void first_row(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = vc_select(c, vc_tensor_arg(call, 0), 0, 0);
}

static void copy_for_view_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_tensor *x = front(c, call, 0);
  bool copies = is_wrong(call) && vc_batched_arg(call, 0).position != 0;
  out[0] = leading(vc_select(c, copies ? vc_clone(c, x) : x, 1, 0));
}
FAULT(copy_for_view, "(Tensor(a) self) -> Tensor(a)", .decompose = first_row, .flags = VC_OP_EXACT,
      .samples = VC_SAMPLES("[3, 4]"));

static void first_row_copy(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  first_row(c, call, out);
  out[0] = vc_clone(c, out[0]);
}

static void view_for_copy_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_tensor *rows = vc_select(c, front(c, call, 0), 1, 0);
  out[0] = leading(is_wrong(call) ? rows : vc_clone(c, rows));
}
FAULT(view_for_copy, "(Tensor self) -> Tensor", .decompose = first_row_copy, .flags = VC_OP_EXACT,
      .samples = VC_SAMPLES("[3, 4]"));
