/* Ops whose samples are good, poor or beside the point, for `verify --mutate`. */
#include <string.h>

#include <vmapcheck/vmapcheck.h>

#define SHIFT "(Tensor self, Tensor? offset=None, str sign='plus') -> Tensor"

static void shift(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_tensor *self = vc_tensor_arg(call, 0);
  out[0] = strcmp(vc_text_arg(call, 2), "minus") == 0 ? vc_neg(c, self) : vc_clone(c, self);
  if (vc_has_arg(call, 1))
    out[0] = vc_add(c, out[0], vc_tensor_arg(call, 1));
}

static const vc_op well_op = {
    .schema = "sampled::well" SHIFT,
    .decompose = shift,
    .rule = vc_rule_pointwise,
    .samples = VC_SAMPLES("[2, 3], [3], 'minus'", "[]", "[0]"),
};

static const vc_op poorly_op = {
    .schema = "sampled::poorly" SHIFT,
    .decompose = shift,
    .rule = vc_rule_pointwise,
    .samples = VC_SAMPLES("[]"),
    .dtypes = VC_DTYPE_BIT(VC_F32),
};

static void misplacing_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_rule_pointwise(c, call, out);
  out[0].position = 0;
}

static const vc_op broken_op = {
    .schema = "sampled::broken" SHIFT,
    .decompose = shift,
    .rule = misplacing_rule,
    .samples = VC_SAMPLES("[3]"),
};

static const vc_op ruleless_op = {
    .schema = "sampled::ruleless" SHIFT,
    .decompose = shift,
    .samples = VC_SAMPLES("[3]"),
};

/* Nothing is less than itself, so no fault in the values or the axis can show. */
static void never(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_tensor *totals = vc_cumsum(c, vc_tensor_arg(call, 0), vc_int_arg(call, 1));
  out[0] = vc_lt(c, totals, totals);
}

static const vc_op never_op = {
    .schema = "sampled::never(Tensor self, Axis dim=0) -> Tensor",
    .decompose = never,
    .rule = vc_rule_along_axis,
    .samples = VC_SAMPLES("[2, 3], 1"),
};

static void is_positive(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = vc_lt(c, vc_neg(c, vc_tensor_arg(call, 0)), vc_tensor_arg(call, 0));
}

/* Its result is the same in every lane, but only because of the sample's range. */
static const vc_op narrowly_op = {
    .schema = "sampled::narrowly(Tensor self) -> Tensor",
    .decompose = is_positive,
    .rule = vc_rule_pointwise,
    .samples = VC_SAMPLES("[3] range(1, 2)"),
};

static void take(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  if (vc_require_rank(call, 0, 1, 1) && vc_require_dtype(call, 1, VC_DTYPE_BIT(VC_I64)))
    out[0] = vc_index_select(c, vc_tensor_arg(call, 0), 0,
                             vc_reshape(c, vc_tensor_arg(call, 1), VC_INTS(2)));
}

/* It takes no floats, no vector of rank 0, and not its arguments in the other order. */
static const vc_op strictly_op = {
    .schema = "sampled::strictly(Tensor self, Tensor pair) -> Tensor",
    .decompose = take,
    .rule = vc_rule_fallback,
    .samples = VC_SAMPLES("[3], i64[2] index(3)"),
    .dtypes = VC_DTYPE_BIT(VC_I32),
};

VC_PLUGIN(.ops = VC_OPS(&well_op, &poorly_op, &broken_op, &ruleless_op, &never_op, &narrowly_op,
                        &strictly_op));
