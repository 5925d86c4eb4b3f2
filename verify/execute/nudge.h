/* Inputs near a lane's own, from which the rounding in its results is learned. */
#ifndef VC_VERIFY_EXECUTE_NUDGE_H
#define VC_VERIFY_EXECUTE_NUDGE_H

#include <string.h>

#include "base/hash.h"
#include "verify/execute/lanes.h"

/* How many times its measured rounding a value may be off. The 16-bit types have too few digits for
 * the usual margin: eight units in the last place of bf16 are 6%. */
static inline double vc_rounding_margin(vc_dtype dtype) {
  return vc_dtype_size(vc_dtype_table[dtype].part) == 2 ? 4 : 8;
}

/* Which way, and how far, to move the float at an index: from -1 to 1. An odd key goes by the
 * value, and so keeps the ties that an even one breaks. */
static inline double vc_tilt(uint64_t key, int64_t index, double value) {
  uint64_t bits = (uint64_t)index;
  if (key & 1)
    memcpy(&bits, &value, sizeof bits);
  return (double)(int64_t)vc_hash_word(vc_hash_word(vc_hash_word(key, bits), 0), 0) * 0x1p-63;
}

/* A copy in which each float x is x (1 + tilt `relative`), and each zero is tilt `absolute`. One
 * that would overflow stays, as the lowest float of a mask must. */
vc_lanes vc_moved(vc_workspace *space, const vc_lanes *lanes, double relative, double absolute,
                  uint64_t key);

/* Copies each matrix's upper triangle onto its lower one. */
void vc_restore_symmetry(const vc_lanes *lanes);

/* Turns each move towards zero into one away from it, so that a whole number is cut back to itself.
 */
void vc_move_outwards(const vc_lanes *moved, const vc_lanes *origin);

/* The next more precise float type; any other type itself. */
vc_dtype vc_wider_than(vc_dtype dtype);

/* A copy of floats, or of complex numbers, in another precision. */
vc_lanes vc_converted(vc_workspace *space, const vc_lanes *lanes, vc_dtype dtype);

#endif
