/* One of the runtime's ops, presented to the engine. */
#ifndef VC_SUBJECTS_OP_SUBJECT_H
#define VC_SUBJECTS_OP_SUBJECT_H

#include <vmapcheck/subject.h>

#include "subjects/sample_forms.h"
#include "vmap/level.h"

/* What the subjects of one context share. Only one of them runs at a time, and what it has returned
 * lasts until any of them is next called. */
typedef struct {
  vc_ctx *c;
  vc_rule_probe probe;
  vc_arena sample_memory;
  vc_tensor *inputs[VC_MAX_INPUTS];
  vc_error error;
  bool scope_is_open;
} vc_op_host;

/* Gives the context guarded buffers, and at least two threads, so that threaded kernels run. */
void vc_op_host_open(vc_op_host *host, vc_ctx *c);
void vc_op_host_close(vc_op_host *host);

typedef struct {
  vc_subject subject;
  vc_op_host *host;
  vc_entry *entry;
  /* The subject's samples are the op's own, and then these. */
  int own_sample_count;
  vc_reform reforms[VC_MOST_REFORMS];
} vc_op_subject;

/* Fails if a sample does not parse. The op's own code is not run. */
bool vc_op_subject_init(vc_op_subject *subject, vc_op_host *host, vc_entry *entry, vc_error *error);

#endif
