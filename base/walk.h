/* Strided iteration over several arrays at once. Adjacent axes are merged first, so that one loop
 * over a row serves every layout. */
#ifndef VC_BASE_WALK_H
#define VC_BASE_WALK_H

#include <vmapcheck/array.h>

enum { VC_WALK_OPERANDS = 8 };

typedef struct {
  int operand_count;
  int rank;      /* at least 1; axis 0 is the innermost, the row */
  int64_t count; /* of elements */
  int64_t shape[VC_MAX_RANK];
  int64_t steps[VC_MAX_RANK][VC_WALK_OPERANDS]; /* in bytes */
  char *data[VC_WALK_OPERANDS];
} vc_walk;

/* The first operand gives the shape, and the others are broadcast to it. Elements are visited in
 * the order of the first operand's memory: row-major order, if that is row-major. */
void vc_walk_init(vc_walk *walk, const vc_array *const *operands, int count);

/* After either of these, the order of the visits is no longer that of memory. */
void vc_walk_exchange_axes(vc_walk *walk, int first, int second);
void vc_walk_longest_rows(vc_walk *walk);

/* Operand k's elements are at data[k] + i * steps[k], for i below `count`. */
typedef void vc_row_fn(char *const *data, const int64_t *steps, int64_t count, void *user);

/* Visits the elements from `begin` up to `end`, a row or part of a row at a time. */
void vc_walk_rows(const vc_walk *walk, int64_t begin, int64_t end, vc_row_fn *row, void *user);

#endif
