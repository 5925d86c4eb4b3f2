#include "ops/indexing/rows.h"

#include <string.h>

#include "base/common.h"

typedef struct {
  const vc_walk *walk;
  vc_rows_fn *visit;
  void *user;
} visitor;

static void visit_one(char *const *data, const int64_t *steps, int64_t length, void *user) {
  static const int64_t no_steps[VC_WALK_OPERANDS] = {0};
  const visitor *self = user;
  self->visit(&(vc_rows){data, no_steps, steps, 1, length}, self->user);
}

static void visit_many(char *const *data, const int64_t *row_steps, int64_t count, void *user) {
  const visitor *self = user;
  self->visit(&(vc_rows){data, row_steps, self->walk->steps[0], count, self->walk->shape[0]},
              self->user);
}

/* The walk over the first element of each row. */
static vc_walk row_starts(const vc_walk *walk) {
  vc_walk starts = *walk;
  starts.rank--;
  starts.count /= walk->shape[0];
  memcpy(starts.shape, walk->shape + 1, (size_t)starts.rank * sizeof *walk->shape);
  memcpy(starts.steps, walk->steps + 1, (size_t)starts.rank * sizeof *walk->steps);
  return starts;
}

void vc_walk_many_rows(const vc_walk *walk, int64_t begin, int64_t end, vc_rows_fn *visit,
                       void *user) {
  enum { FEWEST_ROWS = 8 };
  visitor self = {walk, visit, user};
  int64_t length = walk->shape[0];
  if ((end - begin) / FEWEST_ROWS >= length) {
    vc_walk starts = row_starts(walk);
    int64_t first = vc_divide_up(begin, length);
    int64_t last = end / length;
    vc_walk_rows(walk, begin, first * length, visit_one, &self);
    vc_walk_rows(&starts, first, last, visit_many, &self);
    begin = last * length;
  }
  vc_walk_rows(walk, begin, end, visit_one, &self);
}
