/* Layouts and sizes for testing the ops that work along an axis. */
#ifndef VC_TESTS_LINES_H
#define VC_TESTS_LINES_H

#include "support/testing.h"

typedef vc_tensor *along_fn(vc_ctx *c, vc_tensor *matrix, int64_t axis);

/* Holds `op` on VC_CPU against VC_REF for matrices of `dtype`, with lines along either axis and on
 * odd strides, at sizes either side of the vector widths and tiles. If
 * `with_specials`, some elements are ties, zeros, infinite or NaN. */
void assert_lines_match_ref(vc_ctx *c, along_fn *op, vc_dtype dtype, bool with_specials,
                            double epsilons);

/* The same bits with one thread and three, past every threshold, for long lines and short. */
void assert_lines_ignore_threads(vc_ctx *c, along_fn *op);

/* vmap of `op` along a lane's last axis, with the batch axis anywhere and the fallback off, against
 * `op` on the whole. */
void assert_lines_batch(vc_ctx *c, along_fn *op);

#endif
