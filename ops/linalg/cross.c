/* The cross product of vectors of three components. */
#include "base/walk.h"
#include "ops/idioms.h"
#include "ops/linalg/linalg.h"
#include "tensor/parallel.h"

enum { OUT, A, B, OPERAND_COUNT };
enum { THREAD_THRESHOLD = 8192, GRAIN = 64 }; /* in vectors */

typedef struct {
  vc_walk starts;
  int64_t strides[OPERAND_COUNT]; /* from one component to the next */
  vc_row_fn *multiply;
} crossing;

#define DEFINE_CROSS_ROW(name, type)                                                               \
  static void name(char *const *data, const int64_t *steps, int64_t count, void *user) {           \
    typedef type element;                                                                          \
    const crossing *job = user;                                                                    \
    const int64_t o = job->strides[OUT], p = job->strides[A], q = job->strides[B];                 \
    for (int64_t i = 0; i < count; i++) {                                                          \
      const element *a = (const element *)(data[A] + i * steps[A]);                                \
      const element *b = (const element *)(data[B] + i * steps[B]);                                \
      element x = a[p] * b[2 * q] - a[2 * p] * b[q];                                               \
      element y = a[2 * p] * b[0] - a[0] * b[2 * q];                                               \
      element z = a[0] * b[q] - a[p] * b[0];                                                       \
      element *out = (element *)(data[OUT] + i * steps[OUT]);                                      \
      out[0] = x, out[o] = y, out[2 * o] = z;                                                      \
    }                                                                                              \
  }

DEFINE_CROSS_ROW(cross_f32, float)
DEFINE_CROSS_ROW(cross_f64, double)

static void cross_range(int64_t begin, int64_t end, int thread, void *user) {
  crossing *job = user;
  vc_walk_rows(&job->starts, begin, end, job->multiply, job);
}

static void cross_kernel(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  enum { SHORT_ROW = 8 };
  vc_array operands[] = {*vc_array_of(c, out[0]), *vc_array_arg(call, 0), *vc_array_arg(call, 1)};
  if (!vc_dtype_is_float(operands[OUT].dtype)) {
    vc_kernel_by_decomposition(c, call, out);
    return;
  }
  int axis = vc_axis_arg(call, 2, operands[OUT].rank);
  crossing job = {.multiply = operands[OUT].dtype == VC_F32 ? cross_f32 : cross_f64};
  for (int k = 0; k < OPERAND_COUNT; k++) {
    job.strides[k] = operands[k].strides[axis];
    operands[k].shape[axis] = 1;
  }
  vc_walk_init(&job.starts, (const vc_array *[]){&operands[OUT], &operands[A], &operands[B]},
               OPERAND_COUNT);
  if (job.starts.shape[0] < SHORT_ROW)
    vc_walk_longest_rows(&job.starts);
  vc_parallel_for(vc_threads_for(c, job.starts.count, THREAD_THRESHOLD), job.starts.count, GRAIN,
                  cross_range, &job);
}

static void cross_infer(vc_ctx *c, vc_call *call) {
  const vc_tensor *self = vc_tensor_arg(call, 0);
  const vc_tensor *other = vc_tensor_arg(call, 1);
  if (!vc_require_dtype(call, 0, VC_NUMBERS) || !vc_require_dtype_of_first(call, 1) ||
      !vc_require_rank(call, 1, vc_rank(self), vc_rank(self)))
    return;
  int axis = vc_axis_arg(call, 2, vc_rank(self));
  if (vc_extent(self, axis) != 3 || vc_extent(other, axis) != 3)
    vc_fail(c, VC_ERROR_ARGUMENT, "self and other must have extent 3 along dim");
  vc_declare_result(call, vc_dtype_of(self),
                    vc_broadcast_shapes(c, vc_shape(self), vc_shape(other)));
}

static void cross_decompose(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  int64_t dim = vc_int_arg(call, 2);
  vc_tensor *a[3];
  vc_tensor *b[3];
  vc_tensor *components[3];
  for (int i = 0; i < 3; i++) {
    a[i] = vc_select(c, vc_tensor_arg(call, 0), dim, i);
    b[i] = vc_select(c, vc_tensor_arg(call, 1), dim, i);
  }
  for (int i = 0; i < 3; i++) {
    int next = (i + 1) % 3;
    int last = (i + 2) % 3;
    vc_tensor *forward = vc_mul(c, a[next], b[last]);
    components[i] = vc_sub(c, forward, vc_mul(c, a[last], b[next]));
  }
  out[0] = vc_stack(c, (vc_tensors){components, 3}, dim);
}

const vc_op vc_cross_op = {
    .schema = "vc::cross(Tensor self, Tensor other, Axis dim=-1) -> Tensor",
    .infer = cross_infer,
    .kernel = cross_kernel,
    .reference = vc_kernel_by_decomposition,
    .decompose = cross_decompose,
    .rule = vc_rule_along_axis,
    .dtypes = VC_FLOATS | VC_DTYPE_BIT(VC_I64),
    .samples = VC_SAMPLES("[4, 3], [4, 3]", "[3], [3]", "[3, 1], [3, 2], dim=-2", "[0, 3], [1, 3]",
                          "[2, 3], [3] -> unequal_ranks", "[2], [2] -> not_three_components"),
};

vc_tensor *vc_cross(vc_ctx *c, vc_tensor *self, vc_tensor *other, int64_t dim) {
  return vc_apply(c, &vc_cross_op, VC_ARGS(vc_operand(self), vc_operand(other), vc_int(dim)));
}
