#include "verify/plan/lengthening.h"

#include <math.h>

/* A function's cost may grow with any power of an extent, as a Kronecker product's does with the
 * fourth. So it is asked about ever longer ones, and each answer foretells the next. */
const vc_sample *vc_lengthened(vc_planning *plan, vc_set chosen, int64_t extent) {
  static const int64_t lengths[] = {17, 67, 1031};
  enum { MOST_ELEMENTS = 1 << 14, MOST_RESULT_ELEMENTS = 1 << 16 };
  const vc_sample *longest = NULL;
  double made = plan->request->answer.made_size + 1, power = 1;
  for (int k = 0; k < VC_LENGTH(lengths); k++) {
    if (lengths[k] <= extent)
      continue;
    vc_sample *sample = vc_variation_of(plan, plan->sample);
    vc_extents extents = vc_extents_of(sample);
    vc_resize(sample, &extents, chosen, lengths[k]);
    double growth = (double)lengths[k] / (double)extent;
    if (vc_greatest_rank(sample) > 5 || vc_largest_lane(sample) > MOST_ELEMENTS ||
        made * pow(growth, power) > 4 * VC_MIB || !vc_is_accepted(plan, sample))
      break;
    vc_answer answer = vc_ask(plan, sample);
    if (answer.largest_result > MOST_RESULT_ELEMENTS)
      break;
    power = fmax(log((answer.made_size + 1) / made) / log(growth), 1);
    made = answer.made_size + 1;
    extent = lengths[k];
    longest = sample;
  }
  return longest;
}
