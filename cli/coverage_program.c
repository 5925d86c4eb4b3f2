/* Running a program for `coverage` and its `--rank`. */
#include "bench/problem.h"
#include "cli/coverage.h"
#include "tensor/context.h"

vc_program_coverage vc_survey_program(const vc_coverage_settings *s, const vc_program *program,
                                      const int *in_dims) {
  vc_ctx *c = s->c;
  vc_problem problem;
  vc_open_program(c, program, in_dims, &problem);
  vc_tensor *in[VC_MAX_INPUTS];
  vc_make_problem_inputs(c, &problem, s->batch_size, in);
  vc_close_problem(&problem);
  vc_require_no_error(c);
  int saved_output = vc_divert_output();
  vc_program_coverage coverage = vc_cover_program(c, program, in_dims, in);
  vc_restore_output(saved_output);
  if (c->error.kind == VC_ERROR_DATA)
    vc_extend_error(c, "; the inputs are random, so a parameter may need a domain");
  vc_require_no_error(c);
  return coverage;
}
