/* Kernels whose results depend on what their buffers held, under right rules, and some that only
 * look so. */
#include <math.h>

#include <vmapcheck/vmapcheck.h>

#define KERNEL(name, condition, value)                                                             \
  static void name(vc_ctx *c, const vc_call *call, vc_tensor **out) {                              \
    const vc_array *x = vc_array_arg(call, 0), *y = vc_array_of(c, out[0]);                        \
    for (int64_t i = 0; i < vc_array_count(x); i++)                                                \
      if (condition)                                                                               \
        vc_write(y, i, value);                                                                     \
  }

KERNEL(adds_to_result, true, vc_read(y, i) + vc_read(x, i))
KERNEL(takes_greater, true, fmax(vc_read(y, i), vc_read(x, i)))
KERNEL(skips_negatives, vc_read(x, i) >= 0, vc_read(x, i))
KERNEL(skips_nan, !isnan(vc_read(x, i)), vc_read(x, i))
KERNEL(skips_rank_zero, x->rank > 0, vc_read(x, i))
KERNEL(gives_minus_one, true, -1)
KERNEL(gives_nan_for_negatives, true, sqrt(vc_read(x, i)))

/* The fill passes through a kernel that is not to blame, and is then overwritten. */
static void copies_blank(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_tensor *x = vc_tensor_arg(call, 0);
  vc_tensor *blank = vc_clone(c, vc_empty(c, vc_dtype_of(x), vc_shape(x)));
  out[0] = vc_where(c, vc_eq(c, x, x), x, vc_add(c, blank, x));
}

#define OP(space, name, function, ...)                                                             \
  &(const vc_op) {                                                                                 \
    .schema = #space "::" #name "(Tensor x) -> Tensor", .infer = vc_infer_like_first,              \
    .kernel = (function), .rule = vc_rule_pointwise, .samples = VC_SAMPLES("[3, 4]"), __VA_ARGS__  \
  }

VC_PLUGIN(.ops =
              VC_OPS(OP(unwritten, adds_to_result, adds_to_result, .dtypes = VC_FLOATS),
                     OP(unwritten, adds_integers, adds_to_result, .dtypes = VC_DTYPE_BIT(VC_I32)),
                     OP(unwritten, takes_greater, takes_greater, .dtypes = VC_FLOATS),
                     OP(unwritten, skips_negatives, skips_negatives, .dtypes = VC_FLOATS),
                     OP(unwritten, skips_nan, skips_nan, .dtypes = VC_FLOATS),
                     OP(unwritten, skips_rank_zero, skips_rank_zero, .dtypes = VC_FLOATS),
                     OP(written, gives_minus_one, gives_minus_one, .dtypes = VC_DTYPE_BIT(VC_I32)),
                     OP(written, gives_nan, gives_nan_for_negatives, .dtypes = VC_FLOATS),
                     OP(written, copies_blank, copies_blank, .dtypes = VC_FLOATS)));
