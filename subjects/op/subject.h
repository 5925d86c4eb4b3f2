/* This folder presents one of the runtime's ops to the engine, as a subject. It reads the op's
 * samples from its descriptor, and answers each of the engine's calls with the real dispatcher: a
 * plain call goes straight to the op, and a batched one goes through vc_vmap. The other folders of
 * subjects/ build on this one.
 *
 * No call affects the next. Each has a scope of its own, and any error is taken out of the context
 * and handed to the engine as the call's outcome. */
#ifndef VC_SUBJECTS_OP_SUBJECT_H
#define VC_SUBJECTS_OP_SUBJECT_H

#include "subjects/op/host.h"

/* Fails if a sample does not parse. The op's own code is not run. A foreign op has
 * vc_foreign_subject_init instead. */
bool vc_op_subject_init(vc_op_subject *subject, vc_op_host *host, vc_entry *entry, vc_error *error);

/* Whether the op is a view, or is marked VC_OP_EXACT. */
bool vc_rounds_nothing(const vc_entry *entry);

#endif
