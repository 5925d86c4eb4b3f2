/* searchsorted: where values would go in sorted lines. */
#include "base/array.h"
#include "base/common.h"
#include "ops/arguments.h"
#include "ops/idioms.h"
#include "ops/reduction/reduction.h"
#include "tensor/parallel.h"

enum { SEQUENCE, SELF, OUT_INT32, RIGHT, SIDE, SORTER };

static vc_dtype compared_dtype(const vc_call *call) {
  return vc_promote(vc_dtype_of(vc_tensor_arg(call, SEQUENCE)),
                    vc_dtype_of(vc_tensor_arg(call, SELF)));
}

static const char *problem_with(const vc_call *call) {
  vc_tensor *sequence = vc_tensor_arg(call, SEQUENCE);
  vc_tensor *sorter = vc_tensor_arg(call, SORTER);
  if (vc_rank(sequence) > 1 &&
      !vc_ints_equal(vc_leading_shape(sequence, 1), vc_leading_shape(vc_tensor_arg(call, SELF), 1)))
    return "`sorted_sequence` must be a vector, or differ from `self` only along the last axis";
  if (compared_dtype(call) == VC_BOOL)
    return "`sorted_sequence` and `self` cannot both be bool";
  if (vc_has_arg(call, SIDE) && !vc_text_arg_is(call, SIDE, "left") &&
      !vc_text_arg_is(call, SIDE, "right"))
    return "`side` must be 'left' or 'right'";
  if (vc_text_arg_is(call, SIDE, "left") && vc_bool_arg(call, RIGHT))
    return "`side` and `right` contradict each other";
  if (sorter &&
      (vc_dtype_of(sorter) != VC_I64 || !vc_ints_equal(vc_shape(sorter), vc_shape(sequence))))
    return "`sorter` must be i64, with the shape of `sorted_sequence`";
  if (vc_bool_arg(call, OUT_INT32) && vc_extent(sequence, -1) >= INT32_MAX)
    return "`sorted_sequence` is too long for `out_int32`";
  return NULL;
}

static void infer_searchsorted(vc_ctx *c, vc_call *call) {
  if (!vc_require_rank(call, SEQUENCE, 1, VC_MAX_RANK))
    return;
  const char *problem = problem_with(call);
  if (problem)
    vc_fail(c, VC_ERROR_ARGUMENT, "%s", problem);
  else
    vc_declare_result(call, vc_bool_arg(call, OUT_INT32) ? VC_I32 : VC_I64,
                      vc_shape(vc_tensor_arg(call, SELF)));
}

/* Searches made side by side hide each other's waits for memory. */
enum { SIDE_BY_SIDE = 8, PARALLEL_THRESHOLD = 2048 };

/* A sorted line is read where it lies, since a search looks at little of it. */
typedef struct {
  const vc_array *lines;
  const vc_array *values; /* row-major, and of the same dtype */
  const vc_array *result;
  int64_t per_line;
  bool right;
} search;

/* Whether a value goes before an element. As in PyTorch, it never does if either is NaN. */
VC_INLINE bool goes_before(vc_dtype dtype, bool right, const void *value, const void *element) {
  if (dtype < VC_F32) {
    int64_t a = vc_load_int(value, dtype), b = vc_load_int(element, dtype);
    return right ? a < b : a <= b;
  }
  double a = vc_load_real(value, dtype), b = vc_load_real(element, dtype);
  return right ? a < b : a <= b;
}

/* It probes what PyTorch's does, so that the two agree on a line that is not sorted, but it takes
 * no branch that depends on a value. */
VC_INLINE void bisect(const search *job, vc_dtype dtype, bool right, int64_t first, int64_t count) {
  const vc_array *lines = job->lines;
  int64_t size = vc_dtype_table[dtype].size;
  int64_t length = lines->shape[lines->rank - 1], step = lines->strides[lines->rank - 1] * size;
  const char *line = length ? vc_array_at(lines, first / job->per_line * length) : NULL;
  const char *values = vc_array_offset(job->values, first);
  int64_t low[SIDE_BY_SIDE] = {0}, high[SIDE_BY_SIDE];
  for (int64_t k = 0; k < count; k++)
    high[k] = length;
  for (int64_t most = length; most > 0; most /= 2)
    for (int64_t k = 0; k < count; k++) {
      /* A search that has ended repeats a probe, which moves nothing. */
      int64_t middle = vc_smaller((low[k] + high[k]) >> 1, length - 1);
      int64_t before = -(int64_t)goes_before(dtype, right, values + k * size, line + middle * step);
      high[k] += (middle - high[k]) & before;
      low[k] += (middle + 1 - low[k]) & ~before;
    }
  for (int64_t k = 0; k < count; k++)
    vc_store_int(vc_array_offset(job->result, first + k), job->result->dtype, low[k]);
}

static void search_range(int64_t begin, int64_t end, int thread, void *user) {
  const search *job = user;
  for (int64_t first = begin, count; first < end; first += count) {
    count =
        vc_smaller(vc_smaller(end - first, SIDE_BY_SIDE), job->per_line - first % job->per_line);
    if (job->lines->dtype != VC_F32)
      bisect(job, job->lines->dtype, job->right, first, count);
    else if (job->right)
      bisect(job, VC_F32, true, first, count);
    else
      bisect(job, VC_F32, false, first, count);
  }
}

static void searchsorted_kernel(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_tensor *sequence = vc_tensor_arg(call, SEQUENCE);
  vc_tensor *self = vc_tensor_arg(call, SELF);
  if (vc_has_arg(call, SORTER))
    sequence = vc_gather(c, sequence, -1, vc_tensor_arg(call, SORTER));
  vc_dtype dtype = compared_dtype(call);
  int64_t count = vc_count(self);
  search job = {vc_array_of(c, vc_as_dtype(c, sequence, dtype)),
                vc_array_of(c, vc_to(c, self, dtype)), vc_array_of(c, out[0]),
                vc_rank(sequence) > 1 ? vc_extent(self, -1) : count,
                vc_bool_arg(call, RIGHT) || vc_text_arg_is(call, SIDE, "right")};
  if (!vc_failed(c))
    vc_parallel_for(vc_threads_for(c, count, PARALLEL_THRESHOLD), count, SIDE_BY_SIDE, search_range,
                    &job);
}

/* One vector serves values of any shape. A vector for each lane takes that lane's as one line. */
static void searchsorted_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_batched sequence = vc_batched_arg(call, SEQUENCE);
  vc_batched self = vc_batched_arg(call, SELF);
  vc_batched sorter = vc_batched_arg(call, SORTER);
  if (vc_lane_rank(sequence) > 1) {
    vc_rule_leading_axis(c, call, out);
    return;
  }
  vc_value *args = vc_copy_args(c, call);
  if (!args)
    return;
  if (!vc_is_batched(sequence) && !vc_is_batched(sorter)) {
    out[0] = (vc_batched){vc_reapply(c, call, args).items[0], self.position};
    return;
  }
  vc_tensor *values = vc_move_batch(c, self, 0);
  int64_t per_lane = vc_shape_count(vc_result_shape(call, 0));
  args[SELF].tensor = vc_reshape(c, values, VC_INTS(vc_batch_size(call), per_lane));
  args[SEQUENCE].tensor = vc_move_batch(c, sequence, 0);
  if (sorter.value)
    args[SORTER].tensor = vc_move_batch(c, sorter, 0);
  out[0] = (vc_batched){vc_reshape(c, vc_reapply(c, call, args).items[0], vc_shape(values)), 0};
}

const vc_op vc_searchsorted_op = {
    .schema =
        "vc::searchsorted.Tensor(Tensor sorted_sequence, Tensor self, *, bool out_int32=False, "
        "bool right=False, str? side=None, Tensor? sorter=None) -> Tensor",
    .infer = infer_searchsorted,
    .kernel = searchsorted_kernel,
    .rule = searchsorted_rule,
    .dtypes = VC_DTYPE_BIT(VC_F32) | VC_DTYPE_BIT(VC_I64),
    .flags = VC_OP_EXACT,
    .samples =
        VC_SAMPLES("[7] sorted, [2, 3]", "[2, 5] sorted, i32[2, 4], right=True, out_int32=True",
                   "i64: [6] sorted, [], side='right'", "f32: [4], [3], sorter=i64[4] index(4)",
                   "f32: [0], [2]", "[2, 5], [3, 4] -> leading_axes_differ",
                   "[3], [2], right=True, side='left' -> sides_contradict"),
};

vc_tensor *vc_searchsorted(vc_ctx *c, vc_tensor *sorted_sequence, vc_tensor *self, bool right,
                           vc_tensor *sorter) {
  return vc_apply(c, &vc_searchsorted_op,
                  VC_ARGS(vc_operand(sorted_sequence), vc_operand(self), vc_bool(false),
                          vc_bool(right), vc_none(), vc_operand(sorter)));
}
