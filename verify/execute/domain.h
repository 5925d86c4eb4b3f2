/* Drawing the values of one lane from its domain. */
#ifndef VC_VERIFY_EXECUTE_DOMAIN_H
#define VC_VERIFY_EXECUTE_DOMAIN_H

#include "verify/case/random.h"
#include "verify/case/sample.h"

/* Fills `values`, in row-major order. With `whole` they are small whole numbers, if the domain has
 * any. */
void vc_draw_lane(const vc_input *input, bool whole, vc_random *random, double *values);

/* As many floats in the input's dtype, from its range alone, at a fraction of the cost. */
void vc_draw_floats(const vc_input *input, uint64_t key, void *floats, int64_t count);

#endif
