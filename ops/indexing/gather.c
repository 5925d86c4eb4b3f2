/* Reading through indices. index_select is a gather whose index is the same across the other axes,
 * so one loop serves both. It is scalar: it waits on memory, and vector gathers measure slower. */
#include <stdatomic.h>
#include <string.h>

#include "base/array.h"
#include "base/common.h"
#include "ops/indexing/indexing.h"
#include "ops/isa.h"
#include "ops/tile_view.h"
#include "tensor/parallel.h"

enum { THREAD_THRESHOLD = 16384 };

/* The operands of the walk. */
enum { OUT, INDEX, ORIGIN };

typedef struct {
  vc_walk walk;
  vc_tiling tiling;
  vc_planes_fn *visit;
  uint64_t extent; /* unsigned, so that one comparison catches negative indices too */
  int64_t step;    /* in bytes, from one index to the next */
  atomic_bool out_of_range;
} gathering;

/* How a row is read: in pieces of `size` bytes, and with steps in bytes. These functions are
 * inlined for the usual patterns, which the compiler then folds in. */
typedef struct {
  int64_t size;
  uint64_t extent;
  int64_t step;
  int64_t out_step;
  int64_t index_step;
  int64_t origin_step;
} pattern;

VC_INLINE bool pick(pattern how, char *out, const char *indices, const char *origin, int64_t i) {
  int64_t index = *(const int64_t *)(indices + i * how.index_step);
  if (__builtin_expect((uint64_t)index >= how.extent, false))
    return false;
  memcpy(out + i * how.out_step, origin + i * how.origin_step + index * how.step, (size_t)how.size);
  return true;
}

/* A processor cannot foresee jumps within a table. So if each row has a table of its own, most of
 * whose cache lines it will hit, a later row's is fetched: `pace` bytes for each index. */
VC_INLINE bool pick_rows(pattern how, const vc_plane *planes, int64_t length, int64_t rows,
                         int64_t pace) {
  enum { GROUP = 8, LEAD_BYTES = 2048 };
  const vc_plane results = planes[OUT], choices = planes[INDEX], tables = planes[ORIGIN];
  int64_t lead = pace ? 1 + LEAD_BYTES / (pace * length) : 0;
  for (int64_t row = 0; row < rows; row++) {
    char *out = vc_plane_at(results, 0, row);
    const char *indices = vc_plane_at(choices, 0, row);
    const char *origin = vc_plane_at(tables, 0, row);
    const char *later = origin + (row + lead < rows ? lead * tables.row_step : 0);
    int64_t i = 0;
    for (; i + GROUP <= length; i += GROUP) {
      if (pace) {
        __builtin_prefetch(later + i * pace);
        __builtin_prefetch(later + (i + GROUP / 2) * pace);
      }
#pragma GCC unroll 8
      for (int j = 0; j < GROUP; j++)
        if (!pick(how, out, indices, origin, i + j))
          return false;
    }
    for (; i < length; i++)
      if (!pick(how, out, indices, origin, i))
        return false;
  }
  return true;
}

/* Down each column in turn, for rows too short to repay a loop. */
VC_INLINE bool pick_columns(const gathering *job, int64_t size, const vc_plane *planes,
                            int64_t columns, int64_t rows) {
  const vc_plane turned[] = {vc_plane_transposed(planes[OUT]), vc_plane_transposed(planes[INDEX]),
                             vc_plane_transposed(planes[ORIGIN])};
  pattern how = {size,
                 job->extent,
                 job->step,
                 planes[OUT].row_step,
                 planes[INDEX].row_step,
                 planes[ORIGIN].row_step};
  return pick_rows(how, turned, rows, columns, 0);
}

/* One index serves each whole row of adjacent elements. A short row is moved as its first and its
 * last `piece` bytes, which may overlap. */
VC_INLINE bool pick_slices(const gathering *job, const vc_plane *planes, int64_t bytes,
                           int64_t rows, int64_t piece) {
  const vc_plane results = planes[OUT], choices = planes[INDEX], tables = planes[ORIGIN];
  const uint64_t extent = job->extent;
  const int64_t step = job->step;
  for (int64_t row = 0; row < rows; row++) {
    int64_t index = *(const int64_t *)vc_plane_at(choices, 0, row);
    if ((uint64_t)index >= extent)
      return false;
    char *to = vc_plane_at(results, 0, row);
    const char *from = vc_plane_at(tables, 0, row) + index * step;
    memcpy(to, from, (size_t)piece);
    if (bytes > piece)
      memcpy(to + bytes - piece, from + bytes - piece, (size_t)piece);
  }
  return true;
}

static bool pick_any_slices(const gathering *job, const vc_plane *planes, int64_t bytes,
                            int64_t rows) {
  if (bytes >= 8 && bytes < 16)
    return pick_slices(job, planes, bytes, rows, 8);
  if (bytes >= 16 && bytes <= 32)
    return pick_slices(job, planes, bytes, rows, 16);
  if (bytes > 32 && bytes <= 64)
    return pick_slices(job, planes, bytes, rows, 32);
  return pick_slices(job, planes, bytes, rows, bytes);
}

/* The result is row-major, so its columns are adjacent. */
VC_INLINE bool pick_plane(const gathering *job, int64_t size, const vc_plane *planes,
                          int64_t columns, int64_t rows) {
  int64_t index_step = planes[INDEX].column_step;
  int64_t origin_step = planes[ORIGIN].column_step;
  if (index_step == 0 && origin_step == size)
    return pick_any_slices(job, planes, columns * size, rows);
  if (vc_prefers_columns(columns, rows))
    return pick_columns(job, size, planes, columns, rows);
  if (index_step != sizeof(int64_t) || origin_step != 0 || job->step != size)
    return pick_rows((pattern){size, job->extent, job->step, size, index_step, origin_step}, planes,
                     columns, rows, 0);
  pattern usual = {size, job->extent, size, size, sizeof(int64_t), 0};
  int64_t pace = planes[ORIGIN].row_step ? (int64_t)job->extent * size / columns : 0;
  if (pace > 0 && pace <= VC_CACHE_LINE)
    return pick_rows(usual, planes, columns, rows, pace);
  return pick_rows(usual, planes, columns, rows, 0);
}

#define DEFINE_GATHER(size)                                                                        \
  static void gather_rows_##size(const vc_plane *planes, int64_t columns, int64_t rows,            \
                                 void *job) {                                                      \
    if (!pick_plane(job, size, planes, columns, rows))                                             \
      ((gathering *)job)->out_of_range = true;                                                     \
  }

DEFINE_GATHER(1)
DEFINE_GATHER(4)
DEFINE_GATHER(8)

static void gather_range(int64_t begin, int64_t end, int thread, void *user) {
  gathering *job = user;
  vc_walk_planes(&job->walk, &job->tiling, begin, end, job->visit, job);
}

/* Where each element of a long row has a table of its own, all the rows that read the same tables
 * are to follow one another. */
static void group_by_table(vc_walk *walk) {
  enum { LONG_ROW = 64 };
  if (walk->shape[0] < LONG_ROW || walk->steps[0][ORIGIN] == 0 || walk->steps[0][INDEX] == 0)
    return;
  for (int axis = 2; axis < walk->rank; axis++)
    if (walk->steps[axis][ORIGIN] == 0)
      vc_walk_exchange_axes(walk, 1, axis);
}

/* `index` broadcasts to the shape of the result, which is not empty. */
static void gather(vc_ctx *c, const vc_call *call, vc_tensor *result, const vc_array *index) {
  static vc_planes_fn *const visit_for_size[] = {
      [1] = gather_rows_1, [4] = gather_rows_4, [8] = gather_rows_8};
  vc_array self = vc_ranked_array(c, vc_tensor_arg(call, VC_ARG_SELF));
  vc_array out = vc_ranked_array(c, result);
  int axis = vc_axis_arg(call, VC_ARG_DIM, self.rank);
  if (vc_failed(c))
    return;
  vc_array origins = vc_index_origins(&self, axis, &out);
  int64_t size = vc_dtype_table[self.dtype].size;
  gathering job = {.visit = visit_for_size[size],
                   .extent = (uint64_t)self.shape[axis],
                   .step = self.strides[axis] * size};
  vc_walk_init(&job.walk, (const vc_array *[]){&out, index, &origins}, 3);
  int threads = vc_threads_for(c, job.walk.count, THREAD_THRESHOLD);
  group_by_table(&job.walk);
  vc_plan_tiles(&job.tiling, &job.walk, (const int64_t[]){size, sizeof(int64_t), size});
  if (job.walk.shape[0] >= VC_SHORT_LOOP)
    vc_lengthen_tiles(&job.tiling, threads);
  if (job.extent > 0)
    vc_parallel_for(threads, job.tiling.count, 1, gather_range, &job);
  if (job.extent == 0 || job.out_of_range)
    vc_require_indices_in_range(c, call);
}

static void gather_plainly(vc_ctx *c, const vc_call *call, vc_tensor *result,
                           bool one_index_a_slice) {
  if (!vc_require_indices_in_range(c, call))
    return;
  vc_array self = vc_ranked_array(c, vc_tensor_arg(call, VC_ARG_SELF));
  vc_array out = vc_ranked_array(c, result);
  const vc_array *index = vc_array_arg(call, VC_ARG_INDEX);
  int axis = vc_axis_arg(call, VC_ARG_DIM, self.rank);
  for (int64_t i = 0, count = vc_array_count(&out); i < count; i++) {
    int64_t chosen =
        vc_read_int(index, one_index_a_slice ? i / out.strides[axis] % out.shape[axis] : i);
    memcpy(vc_array_at(&out, i), vc_indexed_element(&self, &out, i, axis, chosen),
           vc_dtype_size(self.dtype));
  }
}

static void infer_gather(vc_ctx *c, vc_call *call) {
  const vc_tensor *self = vc_tensor_arg(call, VC_ARG_SELF);
  vc_require_dtype(call, VC_ARG_INDEX, VC_INDEX_DTYPES);
  vc_require_index_within(c, call, VC_ARG_SELF, vc_axis_arg(call, VC_ARG_DIM, vc_rank(self)));
  vc_declare_result(call, vc_dtype_of(self), vc_shape(vc_tensor_arg(call, VC_ARG_INDEX)));
}

static void gather_kernel(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  if (vc_count(out[0]) == 0)
    return;
  vc_array index = vc_index_array(c, call);
  gather(c, call, out[0], &index);
}

static void gather_reference(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  gather_plainly(c, call, out[0], false);
}

static void gather_transpose(vc_ctx *c, const vc_call *call, vc_tensor *const *cotangents) {
  vc_tensor *zeros = vc_zeros_if_null(c, NULL, vc_tensor_arg(call, VC_ARG_SELF));
  vc_pass_back(call, VC_ARG_SELF,
               vc_scatter_add(c, zeros, vc_int_arg(call, VC_ARG_DIM),
                              vc_tensor_arg(call, VC_ARG_INDEX), cotangents[0]));
}

const vc_op vc_gather_op = {
    .schema = "vc::gather(Tensor self, Axis dim, Tensor index) -> Tensor",
    .infer = infer_gather,
    .kernel = gather_kernel,
    .reference = gather_reference,
    .rule = vc_rule_indexed,
    .jvp = vc_jvp_linear,
    .transpose = gather_transpose,
    .dtypes = VC_ALL_DTYPES,
    .flags = VC_OP_EXACT,
    .samples = VC_SAMPLES(
        "[3, 4], 1, i64[3, 2] index(4)", "[3, 4], -2, i64[5, 2] index(3)",
        "[5], 0, i32[7] index(5)", "[], 0, i64[] index(1)", "[], -1, i64[3] index(1)",
        "[4], 0, i64[] index(4)", "[3, 4], 1, i64[0] index(4)",
        "[3, 4], 2, i64[3, 2] index(4) -> axis_out_of_range",
        "[3, 4], 0, i64[2] index(3) -> ranks_differ",
        "[3, 4], 1, i64[5, 2] index(4) -> index_too_long", "[3], 0, f32[2] -> index_not_integer",
        "[3], 0, i64[2] range(3, 5) -> index_out_of_range"),
};

vc_tensor *vc_gather(vc_ctx *c, vc_tensor *self, int64_t dim, vc_tensor *index) {
  return vc_apply(c, &vc_gather_op, VC_ARGS(vc_operand(self), vc_int(dim), vc_operand(index)));
}

static void infer_index_select(vc_ctx *c, vc_call *call) {
  vc_declare_result(call, vc_dtype_of(vc_tensor_arg(call, VC_ARG_SELF)),
                    vc_selected_shape(c, call));
}

static void index_select_kernel(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  if (vc_count(out[0]) == 0) {
    vc_require_indices_in_range(c, call);
    return;
  }
  vc_array index = vc_index_array(c, call);
  int rank = vc_rank(out[0]);
  for (int axis = vc_axis_arg(call, VC_ARG_DIM, rank) + 1; axis < rank; axis++)
    vc_array_insert_axis(&index, index.rank, 1, 0);
  gather(c, call, out[0], &index);
}

static void index_select_reference(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  gather_plainly(c, call, out[0], true);
}

/* Each lane has its own indices and its own `self`, whose batch axis the result keeps in place. */
static vc_batched select_within_lanes(vc_ctx *c, vc_batched self, int axis, vc_batched index) {
  int chosen = vc_physical_axis(self, axis);
  vc_tensor *indices = vc_move_batch(c, index, self.position > chosen);
  vc_ints shape = vc_ints_replace(c, vc_shape(self.value), chosen,
                                  vc_extent(index.value, vc_physical_axis(index, 0)));
  for (int i = 0; i < shape.count; i++)
    if (i != chosen && i != self.position)
      indices = vc_unsqueeze(c, indices, i);
  return (vc_batched){vc_gather(c, self.value, chosen, vc_expand(c, indices, shape)),
                      self.position};
}

static void index_select_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_batched self = vc_ranked_batched_arg(c, call, VC_ARG_SELF);
  vc_batched index = vc_ranked_batched_arg(c, call, VC_ARG_INDEX);
  int axis = vc_axis_arg(call, VC_ARG_DIM, vc_lane_rank(self));
  vc_ints shape = vc_result_shape(call, 0);
  if (!vc_is_batched(index)) {
    out[0].value = vc_index_select(c, self.value, vc_physical_axis(self, axis), index.value);
    out[0].position = shape.count > 0 ? self.position : 0;
  } else if (vc_is_batched(self) && vc_count(self.value) > 0) {
    out[0] = select_within_lanes(c, self, axis, index);
    out[0].position = shape.count > 0 ? self.position : 0;
  } else {
    /* gather would not test the indices into empty lanes, but those are all alike: one serves. */
    if (vc_is_batched(self))
      self.value =
          vc_expand(c, vc_constant(c, vc_dtype_of(self.value), vc_int(0)), vc_lane_shape(c, self));
    out[0] = (vc_batched){vc_index_select(c, self.value, axis, vc_fold_into(c, index, 0)), axis};
  }
  shape = vc_ints_insert(c, shape, out[0].position, vc_batch_size(call));
  if (!vc_ints_equal(vc_shape(out[0].value), shape))
    out[0].value = vc_reshape(c, out[0].value, shape);
}

static void index_select_transpose(vc_ctx *c, const vc_call *call, vc_tensor *const *cotangents) {
  vc_tensor *zeros = vc_zeros_if_null(c, NULL, vc_tensor_arg(call, VC_ARG_SELF));
  vc_pass_back(call, VC_ARG_SELF,
               vc_index_add(c, zeros, vc_int_arg(call, VC_ARG_DIM),
                            vc_tensor_arg(call, VC_ARG_INDEX), cotangents[0], vc_int(1)));
}

const vc_op vc_index_select_op = {
    .schema = "vc::index_select(Tensor self, Axis dim, Tensor index) -> Tensor",
    .infer = infer_index_select,
    .kernel = index_select_kernel,
    .reference = index_select_reference,
    .rule = index_select_rule,
    .jvp = vc_jvp_linear,
    .transpose = index_select_transpose,
    .dtypes = VC_ALL_DTYPES,
    .flags = VC_OP_EXACT,
    .samples = VC_SAMPLES("[3, 4], 0, i64[5] index(3)", "[2, 3, 4], -2, i32[5] index(3)",
                          "[3, 4], 1, i64[] index(4)", "[], 0, i64[1] index(1)",
                          "[3, 4], 1, i64[0] index(4)", "[0, 3], 1, i64[2] index(3)",
                          "[3, 4], 2, i64[2] index(3) -> axis_out_of_range",
                          "[4], 0, i64[2, 3] index(4) -> index_not_a_vector",
                          "[], 0, i64[2] index(1) -> too_many_indices",
                          "[3], 0, i64[2] range(-3, -1) -> index_out_of_range"),
};

vc_tensor *vc_index_select(vc_ctx *c, vc_tensor *self, int64_t dim, vc_tensor *index) {
  return vc_apply(c, &vc_index_select_op,
                  VC_ARGS(vc_operand(self), vc_int(dim), vc_operand(index)));
}
