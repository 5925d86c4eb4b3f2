/* Checking a program without trusting how it was made. */
#ifndef VC_TRACE_VALIDATE_H
#define VC_TRACE_VALIDATE_H

#include "trace/program.h"

/* Fails unless each variable is defined once, before its uses, with the type that infer gives. */
bool vc_validate_program(vc_ctx *c, const vc_program *program);

#endif
