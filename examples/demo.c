/* A plugin of three ops: one with a right rule, one with a wrong rule, and one with none.
 *
 *   ./dev verify   --plugin build/examples/demo.so 'demo::*'    finds the wrong rule
 *   ./dev coverage --plugin build/examples/demo.so --missing    finds the missing one
 *
 * An op's infer function and kernel are written for one sample, a lane. Its rule gets all the lanes
 * in one tensor, whose batch axis may be anywhere, and says where that axis is in the result. */
#include <vmapcheck/vmapcheck.h>

/* demo::diff gives the differences between neighbours along the last axis. Its rule is right. */

static void diff_infer(vc_ctx *c, vc_call *call) {
  vc_tensor *x = vc_tensor_arg(call, 0);
  if (!vc_require_dtype(call, 0, VC_FLOATS) || !vc_require_rank(call, 0, 1, VC_MAX_RANK))
    return;
  int64_t length = vc_extent(x, -1);
  vc_ints shape = vc_ints_replace(c, vc_shape(x), vc_rank(x) - 1, length > 0 ? length - 1 : 0);
  vc_declare_result(call, vc_dtype_of(x), shape);
}

static void diff_kernel(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  const vc_array *x = vc_array_arg(call, 0);
  const vc_array *result = vc_array_of(c, out[0]);
  for (int64_t i = 0; i < vc_array_count(result); i++) {
    /* Each row of x is one longer than a row of the result. */
    int64_t left = i + i / vc_extent(out[0], -1);
    vc_write(result, i, vc_read(x, left + 1) - vc_read(x, left));
  }
}

/* The op treats all leading axes alike, so the batch can be one more of them. */
static void diff_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_tensor *lanes = vc_move_batch(c, vc_batched_arg(call, 0), 0);
  out[0].value = vc_apply(c, vc_call_op(call), VC_ARGS(vc_operand(lanes)));
  out[0].position = 0;
}

/* The op is linear, so its derivative is the differences of the tangent. Written with slices, which
 * can be transposed, this one rule gives reverse mode too. */
static void diff_jvp(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_tensor *tangent = vc_tangent_arg(call, 0);
  out[0] = vc_sub(c, vc_slice(c, tangent, -1, 1, INT64_MAX, 1), vc_slice(c, tangent, -1, 0, -1, 1));
}

static const vc_op diff_op = {
    .schema = "demo::diff(Tensor x) -> Tensor",
    .infer = diff_infer,
    .kernel = diff_kernel,
    .rule = diff_rule,
    .jvp = diff_jvp,
    /* Shapes to try. vmapcheck makes the values, and every way of batching them. */
    .samples = VC_SAMPLES("[3, 4]", "[5]", "[2, 0]", "[] -> no_last_axis"),
};

/* demo::center subtracts the mean of all the elements. Its rule is WRONG. */

static double total_of(const vc_array *array) {
  double total = 0;
  for (int64_t i = 0; i < vc_array_count(array); i++)
    total += vc_read(array, i);
  return total;
}

static void center_infer(vc_ctx *c, vc_call *call) {
  if (vc_require_dtype(call, 0, VC_FLOATS) && vc_require_rank(call, 0, 1, VC_MAX_RANK))
    vc_infer_like_first(c, call);
}

static void center_kernel(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  const vc_array *x = vc_array_arg(call, 0);
  int64_t count = vc_array_count(x);
  double total = total_of(x);
  for (int64_t i = 0; i < count; i++)
    vc_write(vc_array_of(c, out[0]), i, vc_read(x, i) - total / count);
}

/* The mistake: the batch axis is averaged over too, so each lane is shifted by the others. The
 * shapes are right, and so are the values for a batch of one or a batch of copies. */
static void center_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_batched x = vc_batched_arg(call, 0);
  out[0].value = vc_apply(c, vc_call_op(call), VC_ARGS(vc_operand(x.value)));
  out[0].position = x.position;
}

static const vc_op center_op = {
    .schema = "demo::center(Tensor x) -> Tensor",
    .infer = center_infer,
    .kernel = center_kernel,
    .rule = center_rule,
    .samples = VC_SAMPLES("[4]", "[2, 3]"),
};

/* demo::total adds up all the elements. It has no rule, so vmap falls back on a loop over the
 * lanes, which is right but slow. */

static void total_infer(vc_ctx *c, vc_call *call) {
  if (vc_require_dtype(call, 0, VC_FLOATS))
    vc_declare_result(call, vc_dtype_of(vc_tensor_arg(call, 0)), VC_NO_INTS);
}

static void total_kernel(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_write(vc_array_of(c, out[0]), 0, total_of(vc_array_arg(call, 0)));
}

static const vc_op total_op = {
    .schema = "demo::total(Tensor x) -> Tensor",
    .infer = total_infer,
    .kernel = total_kernel,
    .samples = VC_SAMPLES("[4]", "[2, 3]", "[]"),
};

VC_PLUGIN(.ops = VC_OPS(&diff_op, &center_op, &total_op));
