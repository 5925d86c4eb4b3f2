/* The derivatives as passes. */
#ifndef VC_AUTODIFF_PASSES_H
#define VC_AUTODIFF_PASSES_H

#include "trace/pass.h"

extern const vc_pass *const vc_autodiff_passes[];

#endif
