/* Another library's op, presented to the engine. It is described as the runtime's are, by its
 * schema and samples, and differs in how it is run. */
#ifndef VC_SUBJECTS_FOREIGN_SUBJECT_H
#define VC_SUBJECTS_FOREIGN_SUBJECT_H

#include "subjects/op/subject.h"

/* The last step of vc_op_subject_init. Fails if the op would skip an dimension that there is not.
 */
bool vc_make_foreign(vc_op_subject *subject, vc_error *error);

#endif
