/* Programs: functions recorded as typed lists of instructions. docs/programs.md has their text.
 *
 * A program belongs to the context that made it, and must be freed before that is. A function that
 * fails records the error there and gives NULL, which all of these take and pass along. */
#ifndef VMAPCHECK_TRACE_H
#define VMAPCHECK_TRACE_H

#include "vmap.h"

typedef struct vc_program vc_program;

/* Records the ops that `function` calls, on inputs of the examples' dtypes and shapes. No op is
 * computed, so the function cannot look at values. Any other tensor that it uses becomes a
 * constant, which the program holds on to and cannot write to. */
VC_API vc_program *vc_trace(vc_ctx *c, vc_function function, vc_tensor *const *examples);
VC_API void vc_program_free(vc_program *program);

/* Calls the program's ops, so it can be batched, traced and differentiated like any function. The
 * inputs must be of its parameters' types. */
VC_API void vc_run_program(vc_ctx *c, const vc_program *program, vc_tensor *const *in,
                           vc_tensor **out);
/* The same as a function. It lasts as long as the program. */
VC_API vc_function vc_program_function(const vc_program *program);

/* The text form, which lasts to the end of the scope; "" after an error. */
VC_API const char *vc_program_text(vc_ctx *c, const vc_program *program);
/* The function called `name` in some text, or in a .vc file. NULL names the only one, or `main`. */
VC_API vc_program *vc_parse_program(vc_ctx *c, const char *text, const char *name);
VC_API vc_program *vc_load_program(vc_ctx *c, const char *path, const char *name);

/* A new program, after a pipeline such as "vmap(in_dims=[0, None], batch_size=8), dce". */
VC_API vc_program *vc_apply_passes(vc_ctx *c, const vc_program *program, const char *pipeline);

#endif
