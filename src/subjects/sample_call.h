/* Calling an op as one of its samples says. */
#ifndef VC_SUBJECTS_SAMPLE_CALL_H
#define VC_SUBJECTS_SAMPLE_CALL_H

#include <vmapcheck/subject.h>

#include "dispatch/registry.h"

/* `tensors` has one for each of the sample's inputs. Results that are `to_compare` are put in the
 * op's canonical form, if it has one. */
vc_tensors vc_call_sample(vc_ctx *c, vc_entry *entry, const vc_sample *sample,
                          vc_tensor *const *tensors, bool to_compare);

#endif
