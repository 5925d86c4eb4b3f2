/* Folding a set of axes, in passes that each shorten one of them.
 *
 * A long axis is cut into pieces whose totals are folded by the next pass. That bounds the growth
 * of rounding error, and gives threads work to share even in a single line. The cuts depend on the
 * layout alone, so the number of threads cannot change a result. */
#include "ops/kernels/fold.h"
#include "base/common.h"
#include "ops/map.h"
#include "ops/reduction/reduction.h"

enum {
  CONTIGUOUS_PIECE = 16384, /* spread over the elements of several vectors */
  STRIDED_PIECE = 256,
  SHORT_LINE_OF_BOOLS = 8, /* the kernels pack short lines of other dtypes themselves */
  PARALLEL_THRESHOLD = 131072,
};

/* Where one of the axes continues another in memory, gives that one both their elements. */
static void merge_axes(vc_array *array, vc_axis_set axes) {
  for (int inner = 0; inner < array->rank; inner++) {
    if (!vc_has_axis(axes, inner) || array->shape[inner] == 1)
      continue;
    for (int outer = 0; outer < array->rank; outer++) {
      if (outer != inner && vc_has_axis(axes, outer) && array->shape[outer] > 1 &&
          array->strides[outer] == array->strides[inner] * array->shape[inner]) {
        array->shape[inner] *= array->shape[outer];
        array->shape[outer] = 1;
        outer = -1; /* the longer axis may now reach one that was passed over */
      }
    }
  }
}

/* Folding this one first leaves the least for the later passes. */
static int longest_axis(const vc_array *array, vc_axis_set axes) {
  int longest = __builtin_ctz(axes);
  for (int axis = longest + 1; axis < array->rank; axis++)
    if (vc_has_axis(axes, axis) && array->shape[axis] >= array->shape[longest])
      longest = axis;
  return longest;
}

void vc_fold_axes(vc_ctx *c, vc_fold fold, const vc_array *in, vc_axis_set axes,
                  const vc_array *result) {
  if (vc_count_along(vc_array_shape(in), axes) == 1) {
    vc_array kept = vc_with_kept_axes(result, in, axes);
    vc_map(c, &(vc_mapping){.count = 2, .operands = {&kept, in}});
    return;
  }
  vc_array rest = *in;
  vc_line_job job = {.kernels = &(*VC_KERNELS(c, vc_folds))[fold],
                     .in = &rest,
                     .short_length = in->dtype == VC_BOOL ? SHORT_LINE_OF_BOOLS : 0,
                     .wants_adjacent = in->dtype != VC_BOOL,
                     .parallel_threshold = PARALLEL_THRESHOLD};
  for (;;) {
    merge_axes(&rest, axes);
    job.axis = longest_axis(&rest, axes);
    job.piece_length = rest.strides[job.axis] == 1 ? CONTIGUOUS_PIECE : STRIDED_PIECE;
    int64_t length = rest.shape[job.axis];
    if (length <= job.piece_length && length == vc_count_along(vc_array_shape(&rest), axes))
      break;
    int64_t pieces = vc_divide_up(length, job.piece_length);
    vc_ints shape = vc_ints_replace(c, vc_array_shape(&rest), job.axis, pieces);
    job.out = vc_array_of(c, vc_empty(c, result->dtype, shape));
    vc_run_lines(c, &job);
    if (vc_failed(c))
      return;
    rest = *job.out;
  }
  vc_array kept = vc_with_kept_axes(result, in, axes);
  job.out = &kept;
  vc_run_lines(c, &job);
}
