#include "tiny.h"

#include <stdbool.h>
#include <stdlib.h>

static int64_t count_of(const tiny_tensor *x) {
  int64_t count = 1;
  for (int axis = 0; axis < x->rank; axis++)
    count *= x->shape[axis];
  return count;
}

/* The element at a row-major position. */
static double *at(const tiny_tensor *x, int64_t position) {
  double *element = x->data;
  for (int axis = x->rank - 1; axis >= 0; position /= x->shape[axis--])
    element += position % x->shape[axis] * x->strides[axis];
  return element;
}

static tiny_tensor zeros_like(tiny_tensor x) {
  int64_t count = 1;
  for (int axis = x.rank - 1; axis >= 0; count *= x.shape[axis--])
    x.strides[axis] = count;
  x.data = calloc((size_t)count + 1, sizeof(double));
  x.error = x.data ? NULL : "out of memory";
  return x;
}

static tiny_tensor move_axis(tiny_tensor x, int from, int to) {
  tiny_tensor moved = x;
  for (int axis = 0, next = 0; axis < x.rank; axis++) {
    next += next == from;
    int source = axis == to ? from : next++;
    moved.shape[axis] = x.shape[source];
    moved.strides[axis] = x.strides[source];
  }
  return moved;
}

/* The kernels work along physical axes. */

static tiny_tensor sum_kernel(tiny_tensor x, int axis) {
  x = move_axis(x, axis, x.rank - 1);
  tiny_tensor sums = x;
  sums.rank--;
  sums = zeros_like(sums);
  for (int64_t i = 0; !sums.error && i < count_of(&x); i++)
    sums.data[i / x.shape[sums.rank]] += *at(&x, i);
  return sums;
}

static tiny_tensor cumsum_kernel(tiny_tensor x, int axis) {
  x = move_axis(x, axis, x.rank - 1);
  tiny_tensor sums = zeros_like(x);
  for (int64_t i = 0; !sums.error && i < count_of(&x); i++)
    sums.data[i] = *at(&x, i) + (i % x.shape[x.rank - 1] ? sums.data[i - 1] : 0);
  return move_axis(sums, x.rank - 1, axis);
}

/* The ops check what one lane looks like. Their batching rules then find the physical axis. */

static bool has_axis(const tiny_tensor *x, int64_t axis) {
  return axis >= x->batch_rank - x->rank && axis < x->rank - x->batch_rank;
}

tiny_tensor tiny_add(tiny_tensor a, tiny_tensor b) {
  for (int axis = 0; axis < a.rank || axis < b.rank; axis++)
    if (a.rank != b.rank || a.shape[axis] != b.shape[axis])
      return (tiny_tensor){.error = "the shapes differ"};
  tiny_tensor sums = zeros_like(a);
  for (int64_t i = 0; !sums.error && i < count_of(&a); i++)
    sums.data[i] = *at(&a, i) + *at(&b, i);
  return sums;
}

tiny_tensor tiny_sum(tiny_tensor x, int64_t axis) {
  if (!has_axis(&x, axis))
    return (tiny_tensor){.error = "there is no such axis"};
  return sum_kernel(x, (int)axis + (axis < 0 ? x.rank : x.batch_rank));
}

/* This rule is WRONG: it steps over the batch axes even for an axis that counts from the end. */
tiny_tensor tiny_cumsum(tiny_tensor x, int64_t axis) {
  if (!has_axis(&x, axis))
    return (tiny_tensor){.error = "there is no such axis"};
  int physical = (int)axis + x.batch_rank;
  return cumsum_kernel(x, physical < 0 ? physical + x.rank : physical);
}

/* An unbatched input is repeated, so that all have the same batch axes. */
static tiny_tensor enter_batch(tiny_tensor x, int axis, int64_t size) {
  if (axis == TINY_UNBATCHED) {
    x.shape[x.rank] = size;
    x.strides[x.rank++] = 0;
    axis = -1;
  }
  x = move_axis(x, axis + (axis < 0 ? x.rank : x.batch_rank), x.batch_rank);
  x.batch_rank++;
  return x;
}

tiny_tensor tiny_vmap(tiny_function *function, void *user, const tiny_tensor *in,
                      tiny_batching batching) {
  tiny_tensor batched[TINY_MAX_INPUTS] = {0};
  for (int i = 0; i < batching.input_count; i++)
    batched[i] = enter_batch(in[i], batching.in_axes[i], batching.size);
  tiny_tensor out = function(batched, user);
  if (out.error)
    return out;
  out.batch_rank--;
  int axis = batching.out_axis;
  return move_axis(out, out.batch_rank, axis + (axis < 0 ? out.rank : out.batch_rank));
}
