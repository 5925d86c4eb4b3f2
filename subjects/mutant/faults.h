/* The generic faults that a rule can be wrapped in. */
#ifndef VC_SUBJECTS_MUTANT_FAULTS_H
#define VC_SUBJECTS_MUTANT_FAULTS_H

#include "subjects/mutant/spoil.h"
#include "verify/case/subject.h"
#include "vmap/level.h"

/* Where a fault is put: once in the whole call, or in each argument, pair or result in turn. */
typedef enum { VC_AT_CALL, VC_AT_ARGUMENT, VC_AT_PAIR, VC_AT_RESULT } vc_site;

/* A fault without functions changes nothing. `index` is the number of the
 * argument or result, and 0 at VC_AT_CALL. */
typedef struct {
  const char *name;
  const char *effect;
  const char *hint; /* the sample that would kill it */
  vc_site site;
  vc_dimension needs; /* the dimension of the plan without which no sample can reach it */
  /* Optional. False where the schema leaves no room for the fault. */
  bool (*suits)(const vc_entry *entry, int index);
  void (*edit)(const vc_call *call, vc_value *logical_args, int index);
  vc_spoil_fn *spoil_argument;
  vc_spoil_fn *spoil_result;
  void (*afterwards)(const vc_call *call, int index);
  /* If not 0: the one dimension, beside the positions, that is worth running. */
  vc_dimension shown_by;
} vc_fault;

extern const vc_fault vc_faults[];
extern const int vc_fault_count;

/* The `edit` that gives an argument its default, or else None. */
void vc_reset_argument(const vc_call *call, vc_value *args, int index);

/* The next argument that could be taken for this one, or -1. */
int vc_paired_argument(const vc_signature *signature, int index);

#endif
