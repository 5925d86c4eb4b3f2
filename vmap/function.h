/* What every transform does with the vc_function that it is given. */
#ifndef VC_VMAP_FUNCTION_H
#define VC_VMAP_FUNCTION_H

#include <vmapcheck/vmap.h>

/* Fails in the name of `transform` if something is missing. True if the context has no error. */
static inline bool vc_require_function(vc_ctx *c, const char *transform, vc_function function,
                                       vc_tensor *const *in, bool has_room_for_outputs) {
  if (!function.run || function.input_count < 0 || (function.input_count > 0 && !in) ||
      function.output_count < 0 || (function.output_count > 0 && !has_room_for_outputs))
    vc_fail(c, VC_ERROR_ARGUMENT, "%s: the function, its inputs or its outputs are missing",
            transform);
  return !vc_failed(c);
}

/* The batch size that the inputs agree on. It fails as vc_vmap would for these options. */
int64_t vc_check_batch(vc_ctx *c, int input_count, vc_vmap_options options, vc_tensor *const *in);

/* After an error, makes each of the `count` outputs poison. */
static inline void vc_poison_if_failed(vc_ctx *c, vc_tensor **out, int count) {
  for (int i = 0; out && i < count && vc_failed(c); i++)
    out[i] = vc_fail(c, VC_ERROR_ARGUMENT, "an earlier call failed");
}

#endif
