/* What the modes of `coverage` share. */
#ifndef VC_CLI_COVERAGE_H
#define VC_CLI_COVERAGE_H

#include "bench/measure.h"
#include "cli/operands.h"
#include "cli/running.h"
#include "subjects/program/coverage.h"
#include "verify/results/coverage.h"

typedef struct {
  vc_library_settings library;
  /* Opened from that to run a program or to time ops, since a selection's own context guards its
   * buffers and watches its rules. */
  vc_ctx *c;
  const char *in_dims;
  const char *passes;
  int64_t batch_size;
  const vc_profile *profile;
  vc_bench_budget budget;
  vc_worker_options run;
  bool missing;
  bool rank;
  bool suggest;
  bool json;
} vc_coverage_settings;

/* Runs the program once on a random batch. A failure ends the command. */
vc_program_coverage vc_survey_program(const vc_coverage_settings *s, const vc_program *program,
                                      const int *in_dims);

vc_exit vc_rank_ops(const vc_coverage_settings *s, const vc_coverage *ops, int count);
/* Each operand is OP(SAMPLE), or names ops whose grown samples are timed at `in_dims`. */
vc_exit vc_rank_calls(const vc_coverage_settings *s, char *const *operands, int count);
vc_exit vc_rank_in_program(const vc_coverage_settings *s, vc_program *program);

/* An op that has a decomposition in place of a rule is left alone unless the ops were `named`. */
vc_exit vc_suggest_rules(const vc_coverage_settings *s, const vc_selection *ops, bool named);

#endif
