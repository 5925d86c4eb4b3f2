/* Telling rounding from bugs.
 *
 * A value may differ from the loop's by VC_ROUNDING_FACTOR times the largest of
 *   - epsilon times the lane's scale,
 *   - the loop's own error against higher precision, and
 *   - how far the loop moves when its inputs are nudged by a few units in the last place.
 * A discrete value may differ only if such a nudge changes it. The last two cost more runs of the
 * loop, so they are measured only as far as a difference calls for. */
#ifndef VC_VERIFY_ROUNDING_H
#define VC_VERIFY_ROUNDING_H

#include "verify/oracle.h"

enum { VC_ROUNDING_FACTOR = 8 };

typedef struct {
  vc_workspace *space;
  const vc_subject *subject;
  const vc_scene *scene;
  const vc_lanes *inputs;
  const vc_loop_outcome *loop;
  uint64_t seed;
  struct vc_leeway *leeways; /* for each result; NULL until one is needed */
  int rounds;                /* of measuring so far */
} vc_rounding;

/* Whether one part of one of the loop's lanes may come out as `actual`, which is another number. */
bool vc_is_rounding(vc_rounding *rounding, int result, int64_t lane, int64_t part, double actual);

/* The difference allowed in a lane of floats, as measured so far. */
double vc_allowed_difference(vc_rounding *rounding, int result, int64_t lane);

#endif
