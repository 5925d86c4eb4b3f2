/* Drawing the values of one lane from its domain. */
#ifndef VC_VERIFY_EXECUTE_DOMAIN_H
#define VC_VERIFY_EXECUTE_DOMAIN_H

#include "verify/case/random.h"
#include "verify/case/sample.h"

enum {
  /* Those that tie an element to others. */
  VC_DOMAINS_STRUCTURED =
      VC_DOMAINS_OF_MATRICES | VC_DOMAIN_DISTINCT | VC_DOMAIN_SORTED | VC_DOMAIN_DRAWN,
};

/* Whether a value outside its domain, if it has one, is still judged. */
static inline bool vc_is_free(const vc_input *input) {
  return !input->domain.words || (input->domain.words & VC_DOMAIN_TENTATIVE);
}

/* Fills `values`, in row-major order. With `whole` they are small whole numbers, if the domain has
 * any. */
void vc_draw_lane(const vc_input *input, bool whole, vc_random *random, double *values);

#endif
