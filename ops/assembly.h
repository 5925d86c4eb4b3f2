/* Making a result out of several copies. */
#ifndef VC_OPS_ASSEMBLY_H
#define VC_OPS_ASSEMBLY_H

#include <vmapcheck/op.h>

#include "ops/kernels/copy.h"

/* Two arrays of one shape, that share no memory. */
typedef struct {
  vc_array to;
  vc_array from;
} vc_piece;

/* Whether index i of the piece's first axis lies within index i of the whole's, for every i, and it
 * pays to copy it so. */
bool vc_can_be_banded(const vc_piece *piece, const vc_array *whole);

/* Copies `length` indices of the first axis, on the calling thread. */
void vc_copy_band(const vc_copy_kernels *kernels, vc_piece piece, int64_t first, int64_t length);

/* How many indices of an array's first axis make a band that stays in cache. */
int64_t vc_band_length(const vc_array *array);

/* For kernels: copies each piece in turn to its part of `whole`, which is row-major. */
void vc_assemble(vc_ctx *c, const vc_array *whole, const vc_piece *pieces, int count);

#endif
