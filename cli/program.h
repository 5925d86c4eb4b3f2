/* What the commands that take a .vc file share. */
#ifndef VC_CLI_PROGRAM_H
#define VC_CLI_PROGRAM_H

#include "base/scanner.h"
#include "base/text.h"
#include "trace/program.h"

#define VC_IN_DIMS_OPTION(target, by_default)                                                      \
  {                                                                                                \
    "in-dims", "D,D,...",                                                                          \
        "each parameter's batch axis or None, or NAME=D for some (default: " by_default ")",       \
        .text = (target)                                                                           \
  }

/* A batch axis for each parameter, or each result, from text such as "0,None,-1". One item stands
 * for all, and NULL for "0". In-dims can also be given by name, as in "x=0". The axes are counted
 * from 0. An error goes to the context. */
const int *vc_parse_in_dims(vc_ctx *c, const vc_program *program, const char *text);
const int *vc_parse_out_dims(vc_ctx *c, const vc_program *program, const char *text);

/* %x, or %0 */
vc_phrase vc_spell_parameter(const vc_program *program, int index);
/* The parameter whose name that is, without the %; or -1. */
int vc_find_parameter(const vc_program *program, vc_substring name);

/* The .npy files that a program is given: one of each for every parameter. */
typedef struct {
  const char **paths;
  vc_tensor **tensors;
} vc_inputs;

/* An operand is NAME=PATH, or a path for the first parameter that has none. `in_dims` is NULL for
 * a plain call. A mistake ends the command. */
vc_inputs vc_load_inputs(vc_ctx *c, const vc_program *program, const int *in_dims,
                         char *const *operands, int operand_count);

#endif
