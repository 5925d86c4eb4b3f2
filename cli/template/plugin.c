/* One op, with its samples, batching rule and derivative. Replace it with your own. */
#include <vmapcheck/vmapcheck.h>

/* Rejects bad arguments and declares the result. Like the kernel, it sees one lane. */
static void infer(vc_ctx *c, vc_call *call) {
  vc_axis_arg(call, 1, vc_rank(vc_tensor_arg(call, 0)));
  if (vc_require_dtype(call, 0, VC_FLOATS))
    vc_infer_like_first(c, call);
}

/* The running sum of squares along `dim`. */
static void kernel(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  const vc_array *x = vc_array_arg(call, 0);
  const vc_array *result = vc_array_of(c, out[0]);
  int axis = vc_axis_arg(call, 1, vc_rank(out[0]));
  /* Elements are numbered in row-major order, so neighbours along the axis are `step` apart, and
   * the sums start afresh every `period`. */
  int64_t step = 1, period = 1;
  for (int k = vc_rank(out[0]) - 1; k >= axis; k--) {
    step = period;
    period *= vc_extent(out[0], k);
  }
  for (int64_t i = 0; i < vc_array_count(x); i++) {
    double so_far = i % period < step ? 0 : vc_read(result, i - step);
    vc_write(result, i, so_far + vc_read(x, i) * vc_read(x, i));
  }
}

/* Gets all the lanes in one tensor, whose batch axis may be anywhere, and says where that axis is
 * in the result. */
static void rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_batched x = vc_batched_arg(call, 0);
  out[0].position = x.position;
  if (vc_lane_rank(x) == 0) {
    /* A scalar lane takes dim 0 and -1, but the only axis here is the batch. */
    out[0].value = vc_square(c, x.value);
    return;
  }
  int axis = vc_physical_axis(x, vc_int_arg(call, 1));
  out[0].value = vc_apply(c, vc_call_op(call), VC_ARGS(vc_operand(x.value), vc_int(axis)));
}

/* The tangent meets only linear ops, so this one function gives reverse mode too. */
static void jvp(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_tensor *slope = vc_mul_scalar(c, vc_tensor_arg(call, 0), vc_int(2));
  out[0] = vc_cumsum(c, vc_mul(c, slope, vc_tangent_arg(call, 0)), vc_int_arg(call, 1));
}

static const vc_op running_energy_op = {
    .schema = "@NAMESPACE@::running_energy(Tensor x, Axis dim) -> Tensor",
    .infer = infer,
    .kernel = kernel,
    .rule = rule,
    .jvp = jvp,
    /* Shapes and attributes. vmapcheck makes the values, and every way of batching them. */
    .samples = VC_SAMPLES("[5], dim=0", "[2, 3, 4], dim=1", "[3, 0], dim=-1", "[], dim=0",
                          "[3, 4], dim=2 -> axis_out_of_range"),
};

VC_PLUGIN(.ops = VC_OPS(&running_energy_op));
