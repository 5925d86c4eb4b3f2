/* Why a program is slow under vmap, found by running it one instruction at a time. */
#ifndef VC_SUBJECTS_PROGRAM_COVERAGE_H
#define VC_SUBJECTS_PROGRAM_COVERAGE_H

#include "trace/program.h"
#include "verify/report/coverage.h"

/* Runs the program on the batch `in`. An instruction that cannot be batched is noted and passed
 * over; any other error ends the run. Either way the coverage's memory is to be freed. */
vc_program_coverage vc_cover_program(vc_ctx *c, const vc_program *program, const int *in_dims,
                                     vc_tensor *const *in);

#endif
