#include "trace/passes/list.h"

const vc_pass *const vc_trace_passes[] = {
    &vc_vmap_pass, &vc_decompose_pass, &vc_dce_pass, &vc_cse_pass, &vc_simplify_pass, NULL,
};
