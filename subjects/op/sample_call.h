/* Calling an op as one of its samples says. */
#ifndef VC_SUBJECTS_OP_SAMPLE_CALL_H
#define VC_SUBJECTS_OP_SAMPLE_CALL_H

#include "dispatch/registry.h"
#include "verify/case/subject.h"

enum {
  VC_CALL_CANONICAL = 1 << 0, /* results are put in the op's canonical form, if it has one */
  VC_CALL_DECOMPOSED = 1 << 1,
};

/* `tensors` has one for each of the sample's inputs, and `items` is room for the items of lists. */
void vc_sample_args(const vc_sample *sample, const vc_signature *signature,
                    vc_tensor *const *tensors, vc_tensor **items, vc_value *args);

vc_tensors vc_call_sample(vc_ctx *c, vc_entry *entry, const vc_sample *sample,
                          vc_tensor *const *tensors, unsigned manner);

#endif
