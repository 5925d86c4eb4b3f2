/* One of the runtime's ops, a program of them, or a foreign op, presented to the engine. */
#ifndef VC_SUBJECTS_OP_SUBJECT_H
#define VC_SUBJECTS_OP_SUBJECT_H

#include "subjects/op/sample_forms.h"
#include "trace/program.h"
#include "verify/case/subject.h"
#include "vmap/level.h"

/* What the subjects of one context share. Only one of them runs at a time, and what it has returned
 * lasts until any of them is next called. */
typedef struct {
  vc_ctx *c;
  vc_rule_probe probe;
  vc_arena sample_memory;
  vc_arena foreign_memory; /* what the latest run of a foreign op has returned */
  vc_tensor *inputs[VC_MAX_INPUTS];
  vc_output *notes; /* optional: what the latest run says of each output, beside its values */
  vc_error error;
  bool scope_is_open;
  bool prepares; /* the outermost vmap of a run is a prepared function */
} vc_op_host;

/* Gives the context guarded buffers, and at least two threads, so that threaded kernels run. */
void vc_op_host_open(vc_op_host *host, vc_ctx *c);
void vc_op_host_close(vc_op_host *host);

typedef struct vc_op_subject vc_op_subject;

/* One of the engine's runs, as the runtime is making it. */
typedef struct {
  const vc_op_subject *subject;
  const vc_subject_call *run;
} vc_running;

/* Gives the outputs for the run's inputs. */
typedef vc_tensors vc_evaluation(vc_ctx *c, const vc_running *running, vc_tensor *const *in);

struct vc_op_subject {
  vc_subject subject;
  vc_op_host *host;
  vc_entry *entry;           /* NULL for a program */
  const vc_program *program; /* NULL for an op */
  /* A suite may have its own of either. */
  vc_evaluation *call;     /* on one lane */
  vc_evaluation *evaluate; /* the whole run */
  bool promises_aliasing;  /* the outputs are views just where the schema says */
  bool reads_values;       /* so `call` cannot be traced, and is never prepared */
  /* The subject's samples are the op's own, and then these. */
  int own_sample_count;
  vc_reform reforms[VC_MOST_REFORMS];
};

/* Whether the op is a view, or is marked VC_OP_EXACT. */
bool vc_rounds_nothing(const vc_entry *entry);

/* Fails if a sample does not parse. The op's own code is not run. */
bool vc_op_subject_init(vc_op_subject *subject, vc_op_host *host, vc_entry *entry, vc_error *error);
/* The same for a program, whose one sample is its parameters. `name` must outlast the subject. */
bool vc_program_subject_init(vc_op_subject *subject, vc_op_host *host, const vc_program *program,
                             const char *name, vc_error *error);

/* Its name is NULL if the parameter goes by a number. */
vc_input vc_parameter_as_input(const vc_program *program, int index);

#endif
