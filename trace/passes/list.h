/* The passes that need only tracing and vmap. */
#ifndef VC_TRACE_PASSES_LIST_H
#define VC_TRACE_PASSES_LIST_H

#include "trace/interpreter.h"
#include "trace/pass.h"

extern const vc_pass vc_vmap_pass, vc_decompose_pass, vc_dce_pass, vc_cse_pass, vc_simplify_pass;

/* All of those, ending in NULL. */
extern const vc_pass *const vc_trace_passes[];

#endif
