/* How much rounding there is in each element of the loop's results. The engine cannot see the terms
 * that made an element, so it runs the plain call again, in rounds of three kinds:
 *
 *   - On inputs that are nudged by a few units in the last place. An element moves by about as much
 *     as its terms are rounded, however far they cancel.
 *   - In higher precision, which shows the loop's own error.
 *   - On inputs that are moved further. In 1 - tanh(9 x) a nudge is too small to change how tanh
 *     rounds, but a longer step does. The rounding there is the error against higher precision, or
 *     without that, what is left when a cubic is fitted to five points on a line.
 *
 * A program gets a few more, in which its constants are nudged. A user's function gets them to look
 * for small jumps nearby, as where an adaptive solver takes one step more.
 *
 * Each round can only raise what is known, so a caller stops as soon as that is enough. */
#ifndef VC_VERIFY_EXECUTE_NOISE_H
#define VC_VERIFY_EXECUTE_NOISE_H

#include "verify/execute/rerun.h"

/* Of a real element, or of one part of a complex one. */
typedef struct {
  /* The difference that rounding explains, with its margin. For an element that is not finite, the
   * least magnitude of the finite values that it took instead. */
  double size;
  bool moves;  /* it was seen to depend on a float input */
  bool swings; /* a step of up to a fifth changes it by a third */
  bool flips;  /* a nudge changes it, if it is discrete, or else makes or unmakes an infinity or NaN
                */
  bool turns_finite; /* it is not finite, but was on other inputs or in higher precision */
} vc_element_noise;

typedef struct {
  /* The largest finite magnitude, with 1 in place of any that dwarfs the others, as a masked logit
   * does. */
  double ordinary_size;
  /* The greatest `size` among the ordinary elements, if the function magnifies its rounding, and
   * otherwise 0. It is set by the last round. */
  double magnified;
  vc_element_noise *parts; /* lane after lane; NULL before the first round */
} vc_result_noise;

/* Of lanes that are measured together: one, or all if they are coupled. */
typedef struct {
  int64_t first_lane;
  int64_t lane_count;
  vc_result_noise *results;
  int rounds;
  bool is_complete; /* every kind of round has been made, and any further one is a nudge */
  bool has_higher_precision;
  bool has_jumps; /* so that a count of steps may change too */
} vc_noise;

/* The measurements that cover one of the loop's lanes. `*all` starts as NULL, and holds them. */
vc_noise *vc_noise_of_lane(const vc_reference *reference, vc_noise **all, int64_t lane);

vc_element_noise vc_noise_in(const vc_reference *reference, const vc_noise *noise, int result,
                             int64_t lane, int64_t part);

/* Makes one more round, which runs the subject. */
void vc_measure_more(const vc_reference *reference, vc_noise *noise);

/* Whether a discrete element goes back and forth between its value and `other`, and takes no third,
 * along some line through the inputs. A threshold that is crossed changes it only once. */
bool vc_flickers_to(const vc_reference *reference, const vc_noise *noise, int result, int64_t lane,
                    int64_t part, double other);

#endif
