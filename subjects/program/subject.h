/* This folder presents a program to the engine as a subject, and finds out why a program is slow
 * under vmap (coverage.h). The subject has one sample, which is the program's parameters. A program
 * is typed, so its shapes, dtypes and attributes stay as written: only the batching and the values
 * vary. */
#ifndef VC_SUBJECTS_PROGRAM_SUBJECT_H
#define VC_SUBJECTS_PROGRAM_SUBJECT_H

#include "subjects/op/subject.h"
#include "trace/program.h"

/* The program and `name` must outlast the subject. */
void vc_program_subject_init(vc_op_subject *subject, vc_op_host *host, const vc_program *program,
                             const char *name);

#endif
