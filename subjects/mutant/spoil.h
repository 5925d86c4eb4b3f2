/* What faults do to a batched tensor. */
#ifndef VC_SUBJECTS_MUTANT_SPOIL_H
#define VC_SUBJECTS_MUTANT_SPOIL_H

#include <vmapcheck/rule.h>

/* It is given a batched tensor. What it returns may be wrong in any way, but is safe to read. */
typedef vc_batched vc_spoil_fn(vc_ctx *c, vc_batched tensor);

/* These give views. */
vc_spoil_fn vc_spoil_position_later, vc_spoil_position_earlier, vc_spoil_unbatched,
    vc_spoil_first_lane, vc_spoil_strides, vc_spoil_at_size_0, vc_spoil_at_size_1, vc_spoil_nested;

/* These may copy. */
vc_spoil_fn vc_spoil_position_ignored, vc_spoil_lanes_rotated, vc_spoil_lane_repeated,
    vc_spoil_past_128, vc_spoil_nan_leaks, vc_spoil_dtype, vc_spoil_through_f32, vc_spoil_copied;

#endif
