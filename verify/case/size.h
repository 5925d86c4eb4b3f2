/* What a case takes in memory and time, reckoned in bytes from shapes alone, so that it is the same
 * on every machine. Sizes are doubles, since those of cases that are never run may be vast. */
#ifndef VC_VERIFY_CASE_SIZE_H
#define VC_VERIFY_CASE_SIZE_H

#include "base/common.h"
#include "base/dtype.h"
#include "verify/case/case.h"

#define VC_MIB 0x1p20

/* In all the lanes of one input. A case id can name no more. */
enum { VC_MOST_CASE_ELEMENTS = 1 << 28 };

/* Drawing and comparing an element of fewer than 4 bytes takes just as long. */
static inline double vc_size_of(int64_t elements, vc_dtype dtype) {
  return (double)elements * (double)vc_larger(vc_dtype_table[dtype].size, 4);
}

/* Of the inputs, and of the results and intermediates, which take `made_size` in each lane. */
double vc_size_of_batch(const vc_batch *batch, double made_size);

/* The same for one plain call. */
static inline double vc_lane_size(const vc_sample *sample, double made_size) {
  return vc_size_of_batch(&(vc_batch){.sample = sample, .level_count = 1, .sizes = {1}}, made_size);
}

/* Times as multiples of the size: of drawing a batch and running its loop; of repeating a call for
 * the leak check; and of a batch that fails, for which the loop is run again on nudged inputs. */
enum { VC_BATCH_COST = 3, VC_LEAK_COST = 5, VC_FAILURE_COST = 128 };

#endif
