/* Running a linear program backwards. */
#ifndef VC_AUTODIFF_TRANSPOSE_H
#define VC_AUTODIFF_TRANSPOSE_H

#include "trace/program.h"

/* From a cotangent for each result to one for each parameter. NULL is zero on both sides. Every
 * variable but the constants must be linear in the parameters, and every op have a transpose. */
void vc_run_transposed(vc_ctx *c, const vc_program *program, vc_tensor *const *cotangents,
                       vc_tensor **gradients);

#endif
