/* Pieces that lie side by side share the lines of the cache. So where each spans the first axis,
 * all are copied for one band of that axis before the next band is begun. */
#include "ops/assembly.h"

#include "base/array.h"
#include "base/common.h"
#include "ops/tile_copy.h"
#include "ops/view.h"
#include "tensor/parallel.h"

enum { BAND_BYTES = 64 << 10, THREAD_THRESHOLD = 32768, BANDS_FOR_THREAD = 4 };

typedef struct {
  const vc_piece *pieces;
  int count;
  int64_t band; /* in indices of the first axis */
  const vc_copy_kernels *kernels;
} assembly;

typedef struct {
  const vc_copy_kernels *kernels;
  vc_dtype dtype;
  vc_walk walk;
} band_copy;

static void copy_tile(const vc_tile *tile, void *user) {
  const band_copy *copy = user;
  vc_tile_view to;
  vc_tile_view from;
  vc_view_operand(&to, &copy->walk, 0, copy->dtype, tile);
  vc_view_operand(&from, &copy->walk, 1, copy->dtype, tile);
  vc_copy_tile(copy->kernels, tile, &to, &from, NULL);
}

void vc_copy_band(const vc_copy_kernels *kernels, vc_piece piece, int64_t first, int64_t length) {
  vc_narrow_axis(&piece.to, 0, first, length);
  vc_narrow_axis(&piece.from, 0, first, length);
  band_copy copy = {.kernels = kernels, .dtype = piece.to.dtype};
  vc_walk_init(&copy.walk, (const vc_array *[]){&piece.to, &piece.from}, 2);
  if (copy.walk.count == 0)
    return;
  int64_t size = vc_dtype_table[copy.dtype].size;
  vc_tiling tiling;
  vc_plan_tiles(&tiling, &copy.walk, (const int64_t[]){size, size});
  vc_lengthen_tiles(&tiling, 1);
  vc_walk_tiles(&copy.walk, &tiling, 0, tiling.count, copy_tile, &copy);
}

int64_t vc_band_length(const vc_array *array) {
  int64_t bytes = vc_array_count(array) * vc_dtype_table[array->dtype].size;
  return vc_divide_up(BAND_BYTES, vc_larger(bytes / array->shape[0], 1));
}

static void copy_bands(int64_t begin, int64_t end, int thread, void *user) {
  const assembly *job = user;
  for (int64_t first = begin; first < end; first += job->band)
    for (int i = 0; i < job->count; i++)
      vc_copy_band(job->kernels, job->pieces[i], first, vc_smaller(end - first, job->band));
}

/* A source that is transposed against the first axis would be read once for each band. */
bool vc_can_be_banded(const vc_piece *piece, const vc_array *whole) {
  const vc_array *to = &piece->to, *from = &piece->from;
  if (from->dtype != whole->dtype || to->rank == 0)
    return false;
  bool is_transposed = from->strides[0] == 1 && vc_array_count(from) > from->shape[0];
  return to->shape[0] == whole->shape[0] && to->strides[0] == whole->strides[0] && !is_transposed;
}

void vc_assemble(vc_ctx *c, const vc_array *whole, const vc_piece *pieces, int count) {
  if (vc_failed(c))
    return;
  int64_t elements = vc_array_count(whole);
  int64_t bytes = elements * vc_dtype_table[whole->dtype].size;
  int threads = vc_threads_for(c, elements, THREAD_THRESHOLD);
  bool is_banded = vc_get_device(c) != VC_REF && bytes > BAND_BYTES &&
                   whole->shape[0] >= (int64_t)BANDS_FOR_THREAD * threads;
  for (int i = 0; i < count; i++)
    is_banded = is_banded && vc_can_be_banded(&pieces[i], whole);
  if (!is_banded) {
    for (int i = 0; i < count; i++)
      vc_copy_view(c, &pieces[i].to, &pieces[i].from);
    return;
  }
  assembly job = {pieces, count, vc_band_length(whole), VC_KERNELS(c, vc_copy)};
  vc_parallel_for(threads, whole->shape[0], 1, copy_bands, &job);
}
