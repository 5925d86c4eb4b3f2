/* Running sums. As in PyTorch, those of f32 are kept in f64 and rounded as they are stored. */
#include "ops/kernels/scan.h"
#include "ops/reduction/reduction.h"

enum { PARALLEL_THRESHOLD = 16384 };

static void infer_cumsum(vc_ctx *c, vc_call *call) {
  vc_tensor *self = vc_tensor_arg(call, 0);
  vc_line_axis(call);
  vc_declare_result(call, vc_sum_dtype(vc_dtype_of(self)), vc_shape(self));
}

static void cumsum_kernel(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_run_lines(c, &(vc_line_job){.kernels = VC_KERNELS(c, vc_running_sum),
                                 .in = vc_widened(c, vc_tensor_arg(call, 0)),
                                 .axis = vc_line_axis(call),
                                 .out = vc_array_of(c, out[0]),
                                 .parallel_threshold = PARALLEL_THRESHOLD});
}

static void cumsum_reference(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_plain_lines in = vc_lines_of(c, call, vc_tensor_arg(call, 0));
  vc_array result = vc_lines_of(c, call, out[0]).array;
  for (int64_t line = 0; line < in.count; line++) {
    double real = 0;
    uint64_t integer = 0;
    for (int64_t at = line * in.length; at < (line + 1) * in.length; at++) {
      if (vc_dtype_is_float(result.dtype)) {
        real += vc_read(&in.array, at);
        vc_write(&result, at, real);
      } else {
        integer += (uint64_t)vc_read_int(&in.array, at);
        vc_write_int(&result, at, (int64_t)integer);
      }
    }
  }
}

static void transpose_cumsum(vc_ctx *c, const vc_call *call, vc_tensor *const *cotangents) {
  int axis = vc_line_axis(call);
  vc_tensor *from_end = vc_cumsum(c, vc_flip(c, cotangents[0], VC_INTS(axis)), axis);
  vc_pass_back(call, 0, vc_flip(c, from_end, VC_INTS(axis)));
}

const vc_op vc_cumsum_op = {
    .schema = "vc::cumsum(Tensor self, Axis dim) -> Tensor",
    .infer = infer_cumsum,
    .kernel = cumsum_kernel,
    .reference = cumsum_reference,
    .rule = vc_rule_along_axis,
    .jvp = vc_jvp_linear,
    .transpose = transpose_cumsum,
    .dtypes = VC_ALL_DTYPES,
    .samples = VC_SAMPLES("[5, 19], 1", "[4, 2, 3], 0", "[2, 5, 3], -2", "[], 0", "[3, 0], 1",
                          "[2, 3], 2 -> axis_out_of_range"),
};

vc_tensor *vc_cumsum(vc_ctx *c, vc_tensor *self, int64_t dim) {
  return vc_apply(c, &vc_cumsum_op, VC_ARGS(vc_operand(self), vc_int(dim)));
}
