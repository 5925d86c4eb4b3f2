/* Adding through indices. Only elements that differ along `dim` alone can meet in the result.
 * Threads share out another axis, so those are always added in rising order, by one thread. */
#include <stdatomic.h>

#include "base/array.h"
#include "base/walk.h"
#include "ops/indexing/indexing.h"
#include "ops/parallel.h"
#include "ops/view.h"

enum { THREAD_THRESHOLD = 16384 };

/* The operands of the walk. ORDER has no strides, which makes the order row-major whatever the
 * layouts of the others. */
enum { ORDER, INDEX, SOURCE, ORIGIN, OPERAND_COUNT };

typedef struct {
  vc_array operands[OPERAND_COUNT]; /* all of the shape of index */
  int shared_axis;                  /* the one that threads divide */
  uint64_t extent; /* unsigned, so that one comparison catches negative indices too */
  int64_t stride;  /* from one index to the next */
  atomic_bool out_of_range;
} scattering;

/* Integers are added as unsigned, so that they wrap around. */
#define DEFINE_SCATTER_ROW(name, type, OPERATOR)                                                   \
  static void name(char *const *data, const int64_t *steps, int64_t count, void *user) {           \
    typedef type element;                                                                          \
    scattering *job = user;                                                                        \
    const uint64_t extent = job->extent;                                                           \
    const int64_t stride = job->stride;                                                            \
    for (int64_t i = 0; i < count; i++) {                                                          \
      int64_t index = *(const int64_t *)(data[INDEX] + i * steps[INDEX]);                          \
      if ((uint64_t)index >= extent) {                                                             \
        job->out_of_range = true;                                                                  \
        return;                                                                                    \
      }                                                                                            \
      element *sum = (element *)(data[ORIGIN] + i * steps[ORIGIN]) + index * stride;               \
      element term = *(const element *)(data[SOURCE] + i * steps[SOURCE]);                         \
      *sum = *sum OPERATOR term;                                                                   \
    }                                                                                              \
  }

DEFINE_SCATTER_ROW(scatter_row_bool, uint8_t, |)
DEFINE_SCATTER_ROW(scatter_row_i8, uint8_t, +)
DEFINE_SCATTER_ROW(scatter_row_i32, uint32_t, +)
DEFINE_SCATTER_ROW(scatter_row_i64, uint64_t, +)
DEFINE_SCATTER_ROW(scatter_row_f32, float, +)
DEFINE_SCATTER_ROW(scatter_row_f64, double, +)

static vc_row_fn *const scatter_rows[VC_RUNTIME_DTYPE_COUNT] = {
    [VC_BOOL] = scatter_row_bool, [VC_I8] = scatter_row_i8,   [VC_I32] = scatter_row_i32,
    [VC_I64] = scatter_row_i64,   [VC_F32] = scatter_row_f32, [VC_F64] = scatter_row_f64,
};

static void scatter_range(int64_t begin, int64_t end, int thread, void *user) {
  scattering *job = user;
  vc_array parts[OPERAND_COUNT];
  for (int k = 0; k < OPERAND_COUNT; k++) {
    parts[k] = job->operands[k];
    vc_narrow_axis(&parts[k], job->shared_axis, begin, end - begin);
  }
  vc_walk walk;
  vc_walk_init(&walk,
               (const vc_array *[]){&parts[ORDER], &parts[INDEX], &parts[SOURCE], &parts[ORIGIN]},
               OPERAND_COUNT);
  vc_walk_rows(&walk, 0, walk.count, scatter_rows[parts[SOURCE].dtype], job);
}

/* The outermost axis, other than `axis`, that has an index for each thread; failing that, the
 * longest; failing that, `axis` itself. */
static int choose_shared_axis(const vc_array *index, int axis, int threads) {
  int chosen = axis;
  int64_t longest = 1;
  for (int i = 0; i < index->rank && longest < threads; i++) {
    if (i != axis && index->shape[i] > longest) {
      chosen = i;
      longest = index->shape[i];
    }
  }
  return chosen;
}

static void scatter_add_kernel(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_copy_view(c, vc_array_of(c, out[0]), vc_array_arg(call, VC_ARG_SELF));
  vc_array index = vc_index_array(c, call);
  vc_array source = vc_ranked_array(c, vc_tensor_arg(call, VC_ARG_SOURCE));
  vc_array sums = vc_ranked_array(c, out[0]);
  int64_t count = vc_array_count(&index);
  if (vc_failed(c) || count == 0)
    return;
  int axis = vc_axis_arg(call, VC_ARG_DIM, sums.rank);
  int threads = vc_threads_for(c, count, THREAD_THRESHOLD);
  scattering job = {
      .operands = {index, index, source, vc_index_origins(&sums, axis, &index)},
      .shared_axis = choose_shared_axis(&index, axis, threads),
      .extent = (uint64_t)sums.shape[axis],
      .stride = sums.strides[axis],
  };
  for (int i = 0; i < index.rank; i++) {
    job.operands[ORDER].strides[i] = 0;
    job.operands[SOURCE].shape[i] = index.shape[i];
  }
  if (job.extent > 0)
    vc_parallel_for(job.shared_axis == axis ? 1 : threads, index.shape[job.shared_axis], 1,
                    scatter_range, &job);
  if (job.extent == 0 || job.out_of_range)
    vc_require_indices_in_range(c, call);
}

static void add_plainly(void *sum, const void *term, vc_dtype dtype) {
  if (vc_dtype_is_discrete(dtype))
    vc_store_int(sum, dtype,
                 (int64_t)((uint64_t)vc_load_int(sum, dtype) + (uint64_t)vc_load_int(term, dtype)));
  else
    vc_store_real(sum, dtype, vc_load_real(sum, dtype) + vc_load_real(term, dtype));
}

static void scatter_add_reference(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  if (!vc_require_indices_in_range(c, call))
    return;
  vc_array_copy(vc_array_of(c, out[0]), vc_array_arg(call, VC_ARG_SELF));
  vc_array index = vc_ranked_array(c, vc_tensor_arg(call, VC_ARG_INDEX));
  vc_array source = vc_ranked_array(c, vc_tensor_arg(call, VC_ARG_SOURCE));
  vc_array sums = vc_ranked_array(c, out[0]);
  int axis = vc_axis_arg(call, VC_ARG_DIM, sums.rank);
  for (int64_t i = 0, count = vc_array_count(&index); i < count; i++)
    add_plainly(vc_indexed_element(&sums, &index, i, axis, vc_read_int(&index, i)),
                vc_indexed_element(&source, &index, i, -1, 0), sums.dtype);
}

static void infer_scatter_add(vc_ctx *c, vc_call *call) {
  const vc_tensor *self = vc_tensor_arg(call, VC_ARG_SELF);
  vc_require_dtype(call, VC_ARG_INDEX, VC_INDEX_DTYPES);
  vc_require_dtype(call, VC_ARG_SOURCE, VC_DTYPE_BIT(vc_dtype_of(self)));
  vc_require_index_within(c, call, VC_ARG_SELF, vc_axis_arg(call, VC_ARG_DIM, vc_rank(self)));
  vc_require_index_within(c, call, VC_ARG_SOURCE, -1);
  vc_infer_like_first(c, call);
}

/* Appends zeros along each axis that is too short: `index` may cover only a corner of `src`. */
static vc_tensor *pad_to(vc_ctx *c, vc_tensor *corner, vc_ints shape) {
  if (vc_rank(corner) != shape.count) /* one has rank 0, and the other rank 1 */
    corner = vc_reshape(c, corner, shape.count > 0 ? VC_INTS(1) : VC_NO_INTS);
  for (int axis = 0; axis < shape.count && !vc_failed(c); axis++) {
    if (vc_extent(corner, axis) == shape.items[axis])
      continue;
    vc_ints longer = vc_ints_replace(c, vc_shape(corner), axis, shape.items[axis]);
    corner = vc_slice_scatter(c, vc_zeros_view(c, vc_dtype_of(corner), longer), corner, axis, 0,
                              vc_extent(corner, axis), 1);
  }
  return corner;
}

static void scatter_add_transpose(vc_ctx *c, const vc_call *call, vc_tensor *const *cotangents) {
  vc_tensor *index = vc_tensor_arg(call, VC_ARG_INDEX);
  vc_pass_back(call, VC_ARG_SELF, cotangents[0]);
  if (vc_count(index) == 0 || !vc_is_linear_arg(call, VC_ARG_SOURCE)) {
    vc_pass_back(call, VC_ARG_SOURCE, NULL);
    return;
  }
  vc_tensor *read = vc_gather(c, cotangents[0], vc_int_arg(call, VC_ARG_DIM), index);
  vc_pass_back(call, VC_ARG_SOURCE, pad_to(c, read, vc_shape(vc_tensor_arg(call, VC_ARG_SOURCE))));
}

const vc_op vc_scatter_add_op = {
    .schema = "vc::scatter_add(Tensor self, Axis dim, Tensor index, Tensor src) -> Tensor",
    .infer = infer_scatter_add,
    .kernel = scatter_add_kernel,
    .reference = scatter_add_reference,
    .rule = vc_rule_indexed,
    .jvp = vc_jvp_linear,
    .transpose = scatter_add_transpose,
    .dtypes = VC_ALL_DTYPES,
    .samples = VC_SAMPLES(
        "[3, 4], 1, i64[3, 5] index(4), [3, 5]", "[3, 4], -2, i32[5, 2] index(3), [6, 7]",
        "[], 0, i64[] index(1), []", "[], -1, i64[3] index(1), [4]", "[4], 0, i64[] index(4), [2]",
        "[3, 4], 1, i64[0] index(4), [2]", "[3], 1, i64[2] index(3), [2] -> axis_out_of_range",
        "[3], 0, i64[4] index(3), [2] -> index_too_long",
        "[3, 4], 0, i64[2] index(3), [2] -> ranks_differ",
        "f32: [3], 0, i64[2] index(3), f64[2] -> dtypes_differ",
        "[3], 0, i64[2] range(3, 5), [2] -> index_out_of_range"),
};

vc_tensor *vc_scatter_add(vc_ctx *c, vc_tensor *self, int64_t dim, vc_tensor *index,
                          vc_tensor *source) {
  return vc_apply(c, &vc_scatter_add_op,
                  VC_ARGS(vc_operand(self), vc_int(dim), vc_operand(index), vc_operand(source)));
}
