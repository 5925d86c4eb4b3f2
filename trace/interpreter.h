/* Running a program instruction by instruction. A pass is such a run under a tracer. */
#ifndef VC_TRACE_INTERPRETER_H
#define VC_TRACE_INTERPRETER_H

#include "trace/tracer.h"

/* One instruction's turn, which has a scope of its own. */
typedef struct {
  vc_ctx *c;
  const vc_program *program;
  const vc_instruction *instruction;
  /* By variable. Each is a reference of its own, so its buffer is free again after its last use. */
  vc_tensor **values;
  vc_tracer *tracer; /* in a pass, else NULL */
  void *user;
} vc_step;

/* Sets out[] for each result. Leaving them NULL drops the instruction. */
typedef void vc_step_fn(const vc_step *step, vc_tensor **out);

/* Does what the instruction says. */
vc_step_fn vc_execute;
/* Its arguments, with the operands' values in place; NULL after an error. */
vc_value *vc_step_args(const vc_step *step);

typedef struct {
  vc_step_fn *step;
  void *user;
  /* If set, it is handed names and lines, and a pass's own step finds a value in `values` past its
   * last use. */
  vc_tracer *tracer;
} vc_interpretation;

/* As vc_run_program, which is this with vc_execute. An error is given the instruction's line. */
void vc_interpret(vc_ctx *c, const vc_program *program, vc_interpretation how, vc_tensor *const *in,
                  vc_tensor **out);

/* The value of one of the program's results, for the current scope. A caller may write to it, so a
 * constant is copied. */
vc_tensor *vc_hand_over(vc_ctx *c, const vc_program *program, int variable, vc_tensor *value);

/* A program with the same parameters, traced from what `step` does; or NULL. */
vc_program *vc_rewrite(vc_ctx *c, const vc_program *program, vc_step_fn *step, void *user);

#endif
