/* Passes in a row, as in "vmap(batch_size=4), simplify". docs/programs.md describes each. */
#ifndef VC_TRACE_PIPELINE_H
#define VC_TRACE_PIPELINE_H

#include "trace/pass.h"

/* A pass with its options. A pipeline is its first stage, or NULL if it has none. */
typedef struct vc_stage {
  const vc_pass *pass;
  const vc_literal *options[VC_MOST_PASS_OPTIONS];
  vc_substring spelling;
  const struct vc_stage *next;
} vc_stage;

/* Checks all that does not depend on a program. The pipeline points into `text`, and lasts to the
 * end of the scope. */
bool vc_parse_pipeline(vc_ctx *c, const char *text, const vc_stage **pipeline);

/* Trusts nothing of how the program was made. It fails unless each variable is defined once, before
 * its uses, with the type that infer gives. */
bool vc_validate_program(vc_ctx *c, const vc_program *program);

typedef struct {
  void (*after)(const vc_stage *stage, const vc_program *program, void *user); /* optional */
  void *user;
} vc_stage_observer;

/* Runs the stages until one fails, and validates what each makes. Gives the last valid program that
 * a stage made, even after an error; NULL if there is none. */
vc_program *vc_run_pipeline(vc_ctx *c, const vc_program *program, const vc_stage *pipeline,
                            vc_stage_observer observer);

#endif
