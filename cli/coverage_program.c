/* `coverage FILE.vc`: where a function loops and copies under vmap. */
#include "bench/problem.h"
#include "cli/coverage.h"
#include "cli/program.h"
#include "subjects/program/coverage.h"

static vc_exit report(const vc_coverage_settings *s, const vc_program_coverage *coverage) {
  vc_exit status = s->missing && vc_program_has_gap(coverage) ? VC_EXIT_FOUND : VC_EXIT_OK;
  if (s->json)
    return vc_answer_in_json(vc_program_coverage_json(coverage, s->missing), status);
  vc_terminal terminal = vc_terminal_on(stdout);
  vc_show_program_coverage(&terminal, coverage, s->missing);
  return status;
}

vc_exit vc_cover_in_program(const vc_coverage_settings *s, vc_program *program) {
  vc_ctx *c = s->c;
  const int *in_dims = vc_parse_in_dims(c, program, s->in_dims);
  vc_problem problem;
  vc_open_program(c, program, in_dims, &problem);
  vc_tensor *in[VC_MAX_INPUTS];
  vc_make_problem_inputs(c, &problem, s->batch_size, in);
  vc_close_problem(&problem);
  if (vc_failed(c))
    return vc_cannot_run_for(c);
  int saved_output = vc_divert_output();
  vc_program_coverage coverage = vc_cover_program(c, program, in_dims, in);
  vc_restore_output(saved_output);
  vc_error error = vc_take_error(c);
  const char *hint = error.kind == VC_ERROR_DATA
                         ? "; the inputs are random, so a parameter may need a domain"
                         : "";
  vc_exit status = error.kind ? vc_cannot_run("%s%s", error.message, hint) : report(s, &coverage);
  vc_arena_free(&coverage.memory);
  return status;
}
