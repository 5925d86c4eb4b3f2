/* Running one lane of a loop again, on inputs near its own or in higher precision. */
#ifndef VC_VERIFY_EXECUTE_RERUN_H
#define VC_VERIFY_EXECUTE_RERUN_H

#include "verify/execute/loop.h"

/* The loop of one batch, and what is needed to run it again. */
typedef struct {
  vc_workspace *space;
  const vc_subject *subject;
  const vc_batch *batch;
  const vc_lanes *inputs;
  const vc_loop_outcome *loop;
  vc_watch *watch;
  uint64_t seed;
} vc_reference;

typedef struct {
  const vc_reference *reference;
  int number;       /* it chooses the directions in which the inputs move */
  vc_batch batch;   /* of the lane alone, unless the lanes are coupled */
  vc_lanes *inputs; /* of that batch */
  double margin;    /* that of the coarsest input */
  double epsilon;   /* likewise; 0 if no input is a float */
} vc_rerun;

vc_rerun vc_begin_rerun(const vc_reference *reference, int64_t lane, int number);

/* The inputs, nudged by `factor` times a few units in the last place. */
const vc_lanes *vc_nudged_inputs(const vc_rerun *rerun, double factor);

/* A step, relative to the value that takes it, is this power of epsilon, but at most 1/16. */
double vc_step_size(double epsilon, double power);
/* The inputs, so many such steps along a line. */
const vc_lanes *vc_stepped_inputs(const vc_rerun *rerun, double power, int steps);

/* Each gives the results, or NULL if the call fails on these inputs or gives other shapes. */
const vc_expected *vc_run_on(const vc_rerun *rerun, const vc_lanes *inputs);
const vc_expected *vc_run_with_jitter(const vc_rerun *rerun, const vc_lanes *inputs, bool of_all);
const vc_expected *vc_run_in_higher_precision(const vc_rerun *rerun, const vc_lanes *inputs);

#endif
