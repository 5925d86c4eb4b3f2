/* A program as a problem, with the types and domains of its parameters. */
#ifndef VC_BENCH_PROGRAM_H
#define VC_BENCH_PROGRAM_H

#include "bench/problem.h"
#include "trace/program.h"

/* `in_dims` are counted from 0. It fails if the program has too many parameters or results. */
void vc_program_problem(vc_ctx *c, const vc_program *program, const int *in_dims,
                        vc_problem *problem);

#endif
