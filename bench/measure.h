/* This folder answers whether a rule is worth having. A target, which is a workload, an op or a
 * program, is opened as a problem: a function of one lane, and how its inputs are batched. That is
 * run on a batch by each of three methods, the rule, the fallback and the loop, and their times
 * make a row. peers/ times the same workloads in other frameworks.
 *
 * Nothing is timed that gives a wrong answer. The methods are first held against each other on the
 * very inputs that are timed, by the comparison that `verify` uses. */
#ifndef VC_BENCH_MEASURE_H
#define VC_BENCH_MEASURE_H

#include "bench/target.h"
#include "verify/report/bench.h"

/* Fills in a row that has its batch size, spending about `seconds` on each method. It leaves no
 * error on the context. */
void vc_measure(vc_ctx *c, const vc_target *target, double seconds, vc_bench_row *row);

typedef struct {
  double seconds; /* for each method */
  double timeout; /* how much longer than that a row may take */
} vc_bench_budget;

/* The same in a process of its own, whose printing goes to standard error. A rule that crashes or
 * hangs then costs one row, and no row inherits the buffers or threads of another. The caller must
 * not have started threads, which would not survive the fork. */
void vc_measure_in_child(vc_ctx *c, const vc_target *target, vc_bench_budget budget,
                         vc_bench_row *row);

#endif
