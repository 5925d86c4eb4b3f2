/* A covering array: a few rows of choices, in which every two or three columns meet in every
 * combination. Nearly all faults need no more than three inputs to be just so. */
#ifndef VC_VERIFY_PLAN_COVERING_H
#define VC_VERIFY_PLAN_COVERING_H

#include "verify/case/random.h"
#include "verify/case/sample.h"

typedef struct {
  int column_count;                 /* more than `strength` */
  int value_counts[VC_MAX_BUNDLES]; /* of each column */
  int strength;                     /* 2 or 3 */

  /* The rest is private, and starts as zeros. */
  int firsts[VC_MAX_BUNDLES + 1]; /* each value of each column has a number, from these on */
  bool *is_covered;               /* by the numbers of a combination's values, in rising order */
  int64_t next;                   /* all the combinations before this one are covered */
} vc_covering;

/* Fills `row` with a value for each column. False if the rows so far cover everything. */
bool vc_next_row(vc_covering *covering, vc_workspace *space, vc_random *random, uint8_t *row);

#endif
