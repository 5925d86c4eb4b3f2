/* This folder presents another library's op to the engine, and lets that library's tests call the
 * engine (vc_verify and vc_replay). Such an op is described as the runtime's are, by a schema and
 * samples, but each call goes to the op's own run function, which does its own batching.
 *
 * The run function is not trusted. An index out of range or a malformed result becomes an error of
 * that call, and each result is copied as soon as it is returned. */
#ifndef VC_SUBJECTS_FOREIGN_SUBJECT_H
#define VC_SUBJECTS_FOREIGN_SUBJECT_H

#include "subjects/op/subject.h"

/* Fails if a sample does not parse, or the op's `skip` names no dimension of the plan. */
bool vc_foreign_subject_init(vc_op_subject *subject, vc_op_host *host, vc_entry *entry,
                             vc_error *error);

#endif
