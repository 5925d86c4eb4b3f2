/* The .npy files that `run` gives a program. A mistake in one names its parameter. */
#ifndef VC_CLI_INPUTS_H
#define VC_CLI_INPUTS_H

#include "trace/program.h"

/* One of each for every parameter. */
typedef struct {
  const char **paths;
  vc_tensor **tensors;
} vc_inputs;

/* An operand is NAME=PATH, or a path for the first parameter that has none. `in_dims` is NULL for
 * a plain call. */
vc_inputs vc_load_inputs(vc_ctx *c, const vc_program *program, const int *in_dims,
                         char *const *operands, int operand_count);

#endif
