/* This folder has the passes that need only tracing and vmap. A pass never edits a program: it
 * interprets the program under a new tracer, and what that records is the new one. All but vmap
 * leave an instruction as it is if anything writes to its memory (see vc_touches_mutated). */
#ifndef VC_TRACE_PASSES_LIST_H
#define VC_TRACE_PASSES_LIST_H

#include "trace/interpreter.h"
#include "trace/pass.h"

extern const vc_pass vc_vmap_pass, vc_decompose_pass, vc_dce_pass, vc_cse_pass, vc_simplify_pass;

/* All of those, ending in NULL. */
extern const vc_pass *const vc_trace_passes[];

#endif
