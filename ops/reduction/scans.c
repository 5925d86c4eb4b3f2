/* Running sums, products and maxima. As in PyTorch, totals of f32 are kept in f64 and rounded as
 * they are stored. */
#include "ops/kernels/scan.h"
#include "ops/reduction/reduction.h"

/* A running maximum is slow without vectors, which can run only across the lines. */
enum { PARALLEL_THRESHOLD = 16384, SHORT_LINE = 128 };

static void infer_running_total(vc_ctx *c, vc_call *call) {
  vc_tensor *self = vc_tensor_arg(call, 0);
  vc_line_axis(call);
  vc_declare_result(call, vc_sum_dtype(vc_dtype_of(self)), vc_shape(self));
}

static void scan(vc_ctx *c, const vc_call *call, const vc_line_kernels *kernels, vc_tensor **out) {
  vc_run_lines(c,
               &(vc_line_job){.kernels = kernels,
                              .in = vc_array_arg(call, 0),
                              .axis = vc_line_axis(call),
                              .out = vc_array_of(c, out[0]),
                              .indices = vc_result_count(call) > 1 ? vc_array_of(c, out[1]) : NULL,
                              .short_length = vc_call_op(call) == &vc_cummax_op ? SHORT_LINE : 0,
                              .parallel_threshold = PARALLEL_THRESHOLD});
}

static void running_total_reference(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  bool multiplies = vc_call_op(call) == &vc_cumprod_op;
  vc_plain_lines in = vc_lines_of(c, call, vc_tensor_arg(call, 0));
  vc_array result = vc_lines_of(c, call, out[0]).array;
  for (int64_t line = 0; line < in.count; line++) {
    double real = multiplies;
    uint64_t integer = multiplies;
    for (int64_t at = line * in.length; at < (line + 1) * in.length; at++) {
      if (vc_dtype_is_float(result.dtype)) {
        double x = vc_read(&in.array, at);
        real = multiplies ? real * x : real + x;
        vc_write(&result, at, real);
      } else {
        uint64_t x = (uint64_t)vc_read_int(&in.array, at);
        integer = multiplies ? integer * x : integer + x;
        vc_write_int(&result, at, (int64_t)integer);
      }
    }
  }
}

static void cumsum_kernel(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  scan(c, call, VC_KERNELS(c, vc_running_sum), out);
}

static void transpose_cumsum(vc_ctx *c, const vc_call *call, vc_tensor *const *cotangents) {
  int axis = vc_line_axis(call);
  vc_tensor *from_end = vc_cumsum(c, vc_flip(c, cotangents[0], VC_INTS(axis)), axis);
  vc_pass_back(call, 0, vc_flip(c, from_end, VC_INTS(axis)));
}

const vc_op vc_cumsum_op = {
    .schema = "vc::cumsum(Tensor self, Axis dim) -> Tensor",
    .infer = infer_running_total,
    .kernel = cumsum_kernel,
    .reference = running_total_reference,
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

static void cumprod_kernel(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  scan(c, call, VC_KERNELS(c, vc_running_product), out);
}

static vc_tensor *without_first(vc_ctx *c, vc_tensor *self, int axis, int64_t count) {
  return vc_slice(c, self, axis, count, vc_extent(self, axis), 1);
}

static vc_tensor *without_last(vc_ctx *c, vc_tensor *self, int axis, int64_t count) {
  return vc_slice(c, self, axis, 0, -count, 1);
}

vc_tensor *vc_products_before(vc_ctx *c, vc_tensor *self, int axis) {
  vc_tensor *ones =
      vc_full(c, vc_ints_replace(c, vc_shape(self), axis, 1), vc_int(1), vc_dtype_of(self));
  return vc_cat(c, VC_TENSORS(ones, vc_cumprod(c, without_last(c, self, axis, 1), axis)), axis);
}

/* The tangents obey dy[i] = x[i] dy[i - 1] + y[i - 1] dx[i]. Each round doubles how far back that
 * is unrolled, and spans[j] is the product of x[j + 1] to x[j + reach]. Nothing is divided, so
 * derivatives of every order hold at zeros. */
static void jvp_cumprod(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_tensor *self = vc_tensor_arg(call, 0);
  int axis = vc_line_axis(call);
  int64_t length = vc_extent(self, axis);
  out[0] = vc_tangent_arg(call, 0);
  if (length <= 1)
    return;
  out[0] = vc_mul(c, vc_products_before(c, self, axis), out[0]);
  vc_tensor *spans = without_first(c, self, axis, 1);
  for (int64_t reach = 1; reach < length; reach *= 2) {
    if (reach > 1)
      spans = vc_mul(c, without_last(c, spans, axis, reach / 2),
                     without_first(c, spans, axis, reach / 2));
    vc_tensor *carried = vc_mul(c, spans, without_last(c, out[0], axis, reach));
    vc_tensor *rest = vc_add(c, without_first(c, out[0], axis, reach), carried);
    out[0] = vc_cat(c, VC_TENSORS(vc_slice(c, out[0], axis, 0, reach, 1), rest), axis);
  }
}

static const char *const samples[] = {
    "[3, 6], 1", "[4, 2, 3], -3", "[], 0", "[3, 0], 1", "[2, 3], 2 -> axis_out_of_range", NULL,
};

const vc_op vc_cumprod_op = {
    .schema = "vc::cumprod(Tensor self, Axis dim) -> Tensor",
    .infer = infer_running_total,
    .kernel = cumprod_kernel,
    .reference = running_total_reference,
    .rule = vc_rule_along_axis,
    .jvp = jvp_cumprod,
    .dtypes = VC_ALL_DTYPES,
    .samples = samples,
};

vc_tensor *vc_cumprod(vc_ctx *c, vc_tensor *self, int64_t dim) {
  return vc_apply(c, &vc_cumprod_op, VC_ARGS(vc_operand(self), vc_int(dim)));
}

static void cummax_kernel(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  scan(c, call, VC_KERNELS(c, vc_running_max), out);
}

static void cummax_reference(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_plain_lines in = vc_lines_of(c, call, vc_tensor_arg(call, 0));
  vc_array values = vc_lines_of(c, call, out[0]).array;
  vc_array indices = vc_lines_of(c, call, out[1]).array;
  for (int64_t at = 0, best = 0; at < in.count * in.length; at++) {
    if (at % in.length == 0 || !vc_is_greater(&in.array, best, at))
      best = at;
    vc_copy_element(&values, at, &in.array, best);
    vc_write_int(&indices, at, best % in.length);
  }
}

const vc_op vc_cummax_op = {
    .schema = "vc::cummax(Tensor self, Axis dim) -> (Tensor values, Tensor indices)",
    .infer = vc_infer_by_indices,
    .kernel = cummax_kernel,
    .reference = cummax_reference,
    .rule = vc_rule_along_axis,
    .jvp = vc_jvp_by_indices,
    .dtypes = VC_ALL_DTYPES,
    .flags = VC_OP_EXACT,
    .samples = samples,
};

vc_indexed vc_cummax(vc_ctx *c, vc_tensor *self, int64_t dim) {
  return vc_as_indexed(vc_apply_all(c, &vc_cummax_op, VC_ARGS(vc_operand(self), vc_int(dim))));
}
