/* Visiting a walk many rows at a time, since rows of indices are often too short to repay a call.
 */
#ifndef VC_OPS_INDEXING_ROWS_H
#define VC_OPS_INDEXING_ROWS_H

#include "base/walk.h"

/* Element i of operand k's row j is at data[k] + j * row_steps[k] + i * steps[k]. */
typedef struct {
  char *const *data;
  const int64_t *row_steps;
  const int64_t *steps;
  int64_t count;
  int64_t length;
} vc_rows;

typedef void vc_rows_fn(const vc_rows *rows, void *user);

/* Visits what vc_walk_rows would, in the same order. */
void vc_walk_many_rows(const vc_walk *walk, int64_t begin, int64_t end, vc_rows_fn *visit,
                       void *user);

#endif
