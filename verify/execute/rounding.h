/* Telling rounding from bugs. Each element has an allowance of its own, the largest of
 *
 *   - a few units in its last place,
 *   - the rounding that is measured in it (see noise.h), and
 *   - a little that it borrows from the ordinary results beside it, for terms that no measurement
 *     reaches. A result that dwarfs the others lends nothing.
 *
 * A tolerance of the user's is added to that. A discrete value may differ only if a nudge changes
 * it. Measuring costs more runs of the plain call, so it goes only as far as a difference calls
 * for. */
#ifndef VC_VERIFY_EXECUTE_ROUNDING_H
#define VC_VERIFY_EXECUTE_ROUNDING_H

#include "verify/execute/noise.h"

typedef struct {
  vc_reference reference;
  vc_noise *noise; /* NULL until some is needed, and again whenever the loop has been run anew */
} vc_rounding;

/* One real number in the loop's results. */
typedef struct {
  int result;
  int64_t lane;
  int64_t part;
} vc_place_in_loop;

typedef enum {
  VC_WRONG,
  VC_ROUNDED,
  VC_EXCUSED, /* it is far off, but so may a right value be, and nothing has been learned */
} vc_difference;

/* Judges `actual`, which is another number than the loop's. */
vc_difference vc_judge_difference(vc_rounding *rounding, vc_place_in_loop at, double actual);

enum { VC_ROUNDING_BLOCK = 16 };

/* Of `count` floats at `actual`, for the places from `at` on, how many at the start are so close to
 * the loop's that `vc_judge_difference` would call them rounded without measuring. It counts whole
 * blocks. */
int64_t vc_count_plainly_rounded(vc_rounding *rounding, vc_place_in_loop at, const float *actual,
                                 int64_t count);

/* Whether a float agrees to about three digits, be that rounding or not. */
bool vc_is_near(vc_rounding *rounding, vc_place_in_loop at, double actual);

/* The difference that any float is allowed, relative to itself. */
double vc_last_places(vc_dtype dtype);

/* The difference allowed in a finite float, as measured so far. */
double vc_allowed_difference(vc_rounding *rounding, vc_place_in_loop at);

#endif
