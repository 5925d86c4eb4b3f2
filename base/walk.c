#include "base/walk.h"

#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "base/dtype.h"

/* The axes that have more than one element, by rising stride. Returns how many there are. */
static int order_axes(const vc_array *lead, int *order) {
  int count = 0;
  for (int axis = lead->rank - 1; axis >= 0; axis--) {
    if (lead->shape[axis] == 1)
      continue;
    int at = count++;
    for (; at > 0 && llabs(lead->strides[order[at - 1]]) > llabs(lead->strides[axis]); at--)
      order[at] = order[at - 1];
    order[at] = axis;
  }
  return count;
}

static int64_t broadcast_step(const vc_array *operand, int axis_from_end) {
  int axis = operand->rank - axis_from_end;
  if (axis < 0 || operand->shape[axis] == 1)
    return 0;
  return operand->strides[axis] * vc_dtype_table[operand->dtype].size;
}

void vc_walk_init(vc_walk *walk, const vc_array *const *operands, int count) {
  const vc_array *lead = operands[0];
  int order[VC_MAX_RANK];
  int axis_count = order_axes(lead, order);
  int rank = 0;
  walk->operand_count = count;
  walk->count = 1;
  walk->shape[0] = 1;
  for (int k = 0; k < count; k++) {
    walk->data[k] = operands[k]->data;
    walk->steps[0][k] = vc_dtype_table[operands[k]->dtype].size;
  }
  for (int i = 0; i < axis_count; i++) {
    bool merges = rank > 0;
    for (int k = 0; k < count; k++) {
      int64_t step = broadcast_step(operands[k], lead->rank - order[i]);
      walk->steps[rank][k] = step;
      merges = merges && step == walk->steps[rank - 1][k] * walk->shape[rank - 1];
    }
    int64_t extent = lead->shape[order[i]];
    walk->count *= extent;
    if (merges)
      walk->shape[rank - 1] *= extent;
    else
      walk->shape[rank++] = extent;
  }
  walk->rank = rank ? rank : 1;
}

void vc_walk_exchange_axes(vc_walk *walk, int first, int second) {
  vc_exchange(&walk->shape[first], &walk->shape[second]);
  for (int k = 0; k < walk->operand_count; k++)
    vc_exchange(&walk->steps[first][k], &walk->steps[second][k]);
}

void vc_walk_longest_rows(vc_walk *walk) {
  int longest = 0;
  for (int axis = 1; axis < walk->rank; axis++)
    if (walk->shape[axis] > walk->shape[longest])
      longest = axis;
  vc_walk_exchange_axes(walk, 0, longest);
}

static void advance(const vc_walk *walk, char **data, int axis, int64_t distance) {
  for (int k = 0; k < walk->operand_count; k++)
    data[k] += distance * walk->steps[axis][k];
}

void vc_walk_rows(const vc_walk *walk, int64_t begin, int64_t end, vc_row_fn *row, void *user) {
  if (begin >= end)
    return;
  char *data[VC_WALK_OPERANDS];
  memcpy(data, walk->data, sizeof data);
  int64_t index[VC_MAX_RANK] = {0};
  for (int64_t axis = 0, rest = begin; rest > 0; rest /= walk->shape[axis++]) {
    index[axis] = rest % walk->shape[axis];
    advance(walk, data, (int)axis, index[axis]);
  }
  for (int64_t left = end - begin;;) {
    int64_t count = vc_smaller(walk->shape[0] - index[0], left);
    row(data, walk->steps[0], count, user);
    left -= count;
    if (left == 0)
      return;
    if (index[0] != 0) {
      advance(walk, data, 0, -index[0]);
      index[0] = 0;
    }
    int axis = 1;
    for (; index[axis] + 1 == walk->shape[axis]; axis++) {
      advance(walk, data, axis, -index[axis]);
      index[axis] = 0;
    }
    index[axis]++;
    advance(walk, data, axis, 1);
  }
}
