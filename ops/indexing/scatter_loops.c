/* The loops that write through indices. Only elements that differ along `dim` alone can meet in the
 * result. Threads share out another axis, so those are always combined in rising order, by one
 * thread. */
#include <math.h>
#include <stdatomic.h>

#include "base/array.h"
#include "base/common.h"
#include "ops/assembly.h"
#include "ops/indexing/indexing.h"
#include "ops/tile_view.h"
#include "ops/view.h"
#include "tensor/parallel.h"

enum { THREAD_THRESHOLD = 16384 };

/* The operands of the walk. ORDER has no strides, which makes the order row-major whatever the
 * layouts of the others. */
enum { ORDER, INDEX, SOURCE, ORIGIN, OPERAND_COUNT };

typedef struct {
  vc_array operands[OPERAND_COUNT]; /* all of the shape of index */
  int shared_axis;                  /* the one that threads divide */
  uint64_t extent; /* unsigned, so that one comparison catches negative indices too */
  int64_t stride;  /* from one index to the next */
  vc_planes_fn *visit;
  /* If set, `start` is still to be copied to the result: each band just before it is scattered
   * into. */
  const vc_copy_kernels *copy;
  vc_piece start;
  atomic_bool out_of_range;
} scattering;

/* Combines a term into its target. */
typedef void combine_fn(char *target, const char *term);

/* The compiler vectorises the blocks. Returns how many elements they came to. */
VC_INLINE int64_t combine_blocks(combine_fn *combine, int64_t size, char *restrict targets,
                                 const char *restrict terms, int64_t term_step, int64_t length) {
  enum { BLOCK = 4 };
  int64_t i = 0;
  for (; i + BLOCK <= length; i += BLOCK)
#pragma GCC unroll 4
    for (int64_t j = 0; j < BLOCK; j++)
      combine(targets + (i + j) * size, terms + (i + j) * term_step);
  return i;
}

/* One index serves each whole row of adjacent targets. */
VC_INLINE bool scatter_slices(combine_fn *combine, int64_t size, const scattering *job,
                              const vc_plane *planes, int64_t columns, int64_t rows,
                              int64_t term_step) {
  const vc_plane indices = planes[INDEX], source = planes[SOURCE], origins = planes[ORIGIN];
  const uint64_t extent = job->extent;
  const int64_t step = job->stride * size;
  for (int64_t row = 0; row < rows; row++) {
    int64_t index = *(const int64_t *)vc_plane_at(indices, 0, row);
    if ((uint64_t)index >= extent)
      return false;
    char *targets = vc_plane_at(origins, 0, row) + index * step;
    const char *terms = vc_plane_at(source, 0, row);
    for (int64_t i = combine_blocks(combine, size, targets, terms, term_step, columns); i < columns;
         i++)
      combine(targets + i * size, terms + i * term_step);
  }
  return true;
}

/* Returns whether every index was in range. */
VC_INLINE bool scatter_plane(combine_fn *combine, int64_t size, const scattering *job,
                             const vc_plane *planes, int64_t columns, int64_t rows) {
  vc_plane indices = planes[INDEX], source = planes[SOURCE], origins = planes[ORIGIN];
  bool has_slices = indices.column_step == 0 && origins.column_step == size;
  if (has_slices && source.column_step == size)
    return scatter_slices(combine, size, job, planes, columns, rows, size);
  if (has_slices && source.column_step == 0)
    return scatter_slices(combine, size, job, planes, columns, rows, 0);
  if (vc_prefers_columns(columns, rows)) {
    indices = vc_plane_transposed(indices);
    source = vc_plane_transposed(source);
    origins = vc_plane_transposed(origins);
    vc_exchange(&columns, &rows);
  }
  const uint64_t extent = job->extent;
  const int64_t step = job->stride * size;
  for (int64_t row = 0; row < rows; row++) {
    for (int64_t column = 0; column < columns; column++) {
      int64_t index = *(const int64_t *)vc_plane_at(indices, column, row);
      if ((uint64_t)index >= extent)
        return false;
      combine(vc_plane_at(origins, column, row) + index * step, vc_plane_at(source, column, row));
    }
  }
  return true;
}

/* `COMBINED` is an expression in `old` and `term`. */
#define DEFINE_SCATTER_ROW(name, type, COMBINED)                                                   \
  static inline void combine_##name(char *target, const char *source) {                            \
    typedef type element;                                                                          \
    element term = *(const element *)source;                                                       \
    __attribute__((unused)) element old = *(element *)target;                                      \
    *(element *)target = (element)(COMBINED);                                                      \
  }                                                                                                \
  static void name(const vc_plane *planes, int64_t columns, int64_t rows, void *job) {             \
    if (!scatter_plane(combine_##name, sizeof(type), job, planes, columns, rows))                  \
      ((scattering *)job)->out_of_range = true;                                                    \
  }

/* Integers are added and multiplied as unsigned, so that they wrap around. A test for NaN stands
 * alone, which leaves the comparison an instruction without a branch. */
#define DEFINE_SCATTER_ROWS(dtype, type, wrapping, IS_NAN)                                         \
  DEFINE_SCATTER_ROW(last_##dtype, type, term)                                                     \
  DEFINE_SCATTER_ROW(sum_##dtype, wrapping, old + term)                                            \
  DEFINE_SCATTER_ROW(product_##dtype, wrapping, (old * term))                                      \
  DEFINE_SCATTER_ROW(greatest_##dtype, type, (IS_NAN) ? term : term > old ? term : old)            \
  DEFINE_SCATTER_ROW(least_##dtype, type, (IS_NAN) ? term : term < old ? term : old)

DEFINE_SCATTER_ROWS(i8, int8_t, uint8_t, false)
DEFINE_SCATTER_ROWS(i32, int32_t, uint32_t, false)
DEFINE_SCATTER_ROWS(i64, int64_t, uint64_t, false)
DEFINE_SCATTER_ROWS(f32, float, float, isnan(term))
DEFINE_SCATTER_ROWS(f64, double, double, isnan(term))

/* Bools are bytes of 0 or 1, whose sum is the greatest. */
static vc_planes_fn *const visitors[VC_RUNTIME_DTYPE_COUNT][VC_COMBINER_COUNT] = {
    [VC_BOOL] = {last_i8, greatest_i8, least_i8, greatest_i8, least_i8},
    [VC_I8] = {last_i8, sum_i8, product_i8, greatest_i8, least_i8},
    [VC_I32] = {last_i32, sum_i32, product_i32, greatest_i32, least_i32},
    [VC_I64] = {last_i64, sum_i64, product_i64, greatest_i64, least_i64},
    [VC_F32] = {last_f32, sum_f32, product_f32, greatest_f32, least_f32},
    [VC_F64] = {last_f64, sum_f64, product_f64, greatest_f64, least_f64},
};

static void scatter_part(scattering *job, int64_t begin, int64_t end) {
  vc_array parts[OPERAND_COUNT];
  for (int k = 0; k < OPERAND_COUNT; k++) {
    parts[k] = job->operands[k];
    vc_narrow_axis(&parts[k], job->shared_axis, begin, end - begin);
  }
  vc_walk walk;
  vc_walk_init(&walk,
               (const vc_array *[]){&parts[ORDER], &parts[INDEX], &parts[SOURCE], &parts[ORIGIN]},
               OPERAND_COUNT);
  int64_t size = vc_dtype_table[parts[ORIGIN].dtype].size;
  vc_tiling tiling;
  vc_plan_tiles(&tiling, &walk, (const int64_t[]){size, sizeof(int64_t), size, size});
  if (walk.shape[0] >= VC_SHORT_LOOP)
    vc_lengthen_tiles(&tiling, 1);
  vc_walk_planes(&walk, &tiling, 0, tiling.count, job->visit, job);
}

static void scatter_range(int64_t begin, int64_t end, int thread, void *user) {
  scattering *job = user;
  int64_t band = job->copy ? vc_band_length(&job->start.to) : end - begin;
  for (int64_t first = begin; first < end; first += band) {
    int64_t length = vc_smaller(end - first, band);
    if (job->copy)
      vc_copy_band(job->copy, job->start, first, length);
    scatter_part(job, first, first + length);
  }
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

void vc_scatter_into(vc_ctx *c, const vc_call *call, vc_tensor *start, vc_combiner combiner,
                     vc_tensor *result) {
  vc_array index = vc_index_array(c, call);
  vc_array source = vc_ranked_array(c, vc_tensor_arg(call, VC_ARG_SOURCE));
  vc_array targets = vc_ranked_array(c, result);
  int64_t count = vc_array_count(&index);
  vc_piece whole = {targets, vc_ranked_array(c, start)};
  if (vc_failed(c) || count == 0) {
    vc_copy_view(c, &whole.to, &whole.from);
    return;
  }
  int axis = vc_axis_arg(call, VC_ARG_DIM, targets.rank);
  int threads = vc_threads_for(c, count, THREAD_THRESHOLD);
  scattering job = {
      .operands = {index, index, source, vc_index_origins(&targets, axis, &index)},
      .shared_axis = choose_shared_axis(&index, axis, threads),
      .extent = (uint64_t)targets.shape[axis],
      .stride = targets.strides[axis],
      .visit = visitors[targets.dtype][combiner],
      .start = whole,
  };
  if (job.shared_axis == 0 && axis != 0 && index.shape[0] == targets.shape[0] &&
      vc_can_be_banded(&whole, &targets))
    job.copy = VC_KERNELS(c, vc_copy);
  else
    vc_copy_view(c, &whole.to, &whole.from);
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

static int64_t combine_integers(vc_combiner combiner, int64_t old, int64_t term) {
  const int64_t results[] = {term, (int64_t)((uint64_t)old + (uint64_t)term),
                             (int64_t)((uint64_t)old * (uint64_t)term), vc_larger(old, term),
                             vc_smaller(old, term)};
  return results[combiner];
}

static double combine_reals(vc_combiner combiner, double old, double term) {
  if (combiner != VC_COMBINE_LAST && (isnan(old) || isnan(term)))
    return old + term;
  const double results[] = {term, old + term, old * term, old < term ? term : old,
                            old > term ? term : old};
  return results[combiner];
}

static void combine_plainly(vc_combiner combiner, void *target, const void *term, vc_dtype dtype) {
  if (vc_dtype_is_discrete(dtype))
    vc_store_int(target, dtype,
                 combine_integers(combiner, vc_load_int(target, dtype), vc_load_int(term, dtype)));
  else
    vc_store_real(target, dtype,
                  combine_reals(combiner, vc_load_real(target, dtype), vc_load_real(term, dtype)));
}

void vc_scatter_plainly(vc_ctx *c, const vc_call *call, vc_tensor *start, vc_combiner combiner,
                        vc_tensor *result) {
  if (!vc_require_indices_in_range(c, call))
    return;
  vc_array_copy(vc_array_of(c, result), vc_array_of(c, start));
  vc_array index = vc_ranked_array(c, vc_tensor_arg(call, VC_ARG_INDEX));
  vc_array source = vc_ranked_array(c, vc_tensor_arg(call, VC_ARG_SOURCE));
  vc_array targets = vc_ranked_array(c, result);
  int axis = vc_axis_arg(call, VC_ARG_DIM, targets.rank);
  for (int64_t i = 0, count = vc_array_count(&index); i < count; i++)
    combine_plainly(combiner, vc_indexed_element(&targets, &index, i, axis, vc_read_int(&index, i)),
                    vc_indexed_element(&source, &index, i, -1, 0), targets.dtype);
}
