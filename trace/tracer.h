/* The tracing level, which makes programs. Its tensors are a variable's number and type. */
#ifndef VC_TRACE_TRACER_H
#define VC_TRACE_TRACER_H

#include "dispatch/level.h"
#include "tensor/scope.h"
#include "trace/program.h"

typedef struct {
  vc_level level;
  vc_ctx *c;
  vc_program *program; /* NULL if memory was short */
  /* For the instructions to come. */
  int line;
  const vc_entry *origin;
  int variable_capacity;
  int instruction_capacity;
  vc_level *outer_stage;
  vc_scope frame;
} vc_tracer;

extern const vc_transform vc_tracing;

/* Opens a scope, in which every op is recorded. `name` and `file`, which may be NULL, are copied.
 * It must be ended, even after an error. */
void vc_tracer_begin(vc_ctx *c, vc_tracer *tracer, const char *name, const char *file);
/* The program that returns `results`, or NULL after an error. */
vc_program *vc_tracer_end(vc_tracer *tracer, vc_tensors results);

/* Before any op. It takes the name, dtype, shape and domain of `like`. */
vc_tensor *vc_add_parameter(vc_tracer *tracer, const vc_variable *like);

/* Makes a constant of a tensor from outside the trace, as its first use by an op would. */
vc_tensor *vc_capture(vc_tracer *tracer, vc_tensor *tensor);

/* The variable under any wrappers of inner levels, or -1. It is in the tracer's program. */
int vc_variable_of(const vc_tracer *tracer, const vc_tensor *tensor);
/* The reverse: a new handle in the current scope, or poison. */
vc_tensor *vc_tensor_of_variable(vc_tracer *tracer, int variable);
/* Gives the tensor's variable a copy of `name`, unless it has one. No two may be given the same. */
void vc_name_variable(vc_tracer *tracer, const vc_tensor *tensor, const char *name);

/* A count that changes whenever an op writes to the tensor's memory, or is traced doing so. */
int64_t vc_writes_to(vc_ctx *c, const vc_tensor *tensor);

#endif
