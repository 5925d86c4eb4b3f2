/* Reading and checking arguments, and declaring results, in ways that several families share. */
#ifndef VC_OPS_ARGUMENTS_H
#define VC_OPS_ARGUMENTS_H

#include <string.h>

#include <vmapcheck/op.h>

/* None is no text. */
static inline bool vc_text_arg_is(const vc_call *call, int index, const char *text) {
  const char *given = vc_text_arg(call, index);
  return given && strcmp(given, text) == 0;
}

/* These fail as vc_require_dtype does. */
bool vc_require_dtype_of_first(const vc_call *call, int index);
bool vc_require_vector(vc_ctx *c, const vc_call *call, int index, int64_t length);
/* `what` names `target` in the message. */
bool vc_require_broadcast_to(vc_ctx *c, const vc_call *call, int index, const vc_tensor *target,
                             const char *what);

/* Fails if the Scalar argument is beyond the range of `dtype`. None is not. */
void vc_require_in_range(vc_ctx *c, const vc_call *call, int index, vc_dtype dtype);
/* The same for a value to fill with, which for integers first loses its fraction. */
void vc_require_fit(vc_ctx *c, const vc_call *call, int index, vc_dtype dtype);

/* The shape of a tensor without its last `count` axes, or as many of those as it has. */
vc_ints vc_leading_shape(const vc_tensor *tensor, int count);
/* Declares a result of the first argument's dtype, whose shape is `leading` and then `trailing`. */
void vc_declare_in_two_parts(vc_call *call, vc_ints leading, vc_ints trailing);

#endif
