#include "bench/program.h"

#include "subjects/program/subject.h"

void vc_program_problem(vc_ctx *c, const vc_program *program, const int *in_dims,
                        vc_problem *problem) {
  vc_function function = vc_program_function(program);
  *problem = (vc_problem){
      .run = function.run, .run_to_compare = function.run, .user = function.user, .level_count = 1};
  if (function.input_count > VC_MAX_INPUTS || function.output_count > VC_MAX_OUTPUTS)
    vc_fail(c, VC_ERROR_RESOURCE,
            "`%s` has %d parameters and %d results; this command takes up to %d and %d",
            program->name, function.input_count, function.output_count, VC_MAX_INPUTS,
            VC_MAX_OUTPUTS);
  for (int i = 0; i < function.input_count && !vc_failed(c); i++)
    problem->inputs[problem->input_count++] =
        (vc_problem_input){.lane = vc_parameter_as_input(program, i), .in_dim = in_dims[i]};
}
