/* vmap: running a function written for one sample on a whole batch. */
#ifndef VMAPCHECK_VMAP_H
#define VMAPCHECK_VMAP_H

#include "tensor.h"

/* This and the options are passed by value, and so are frozen: any new option will come with a new
 * function. */
typedef struct {
  void (*run)(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user);
  int input_count;
  int output_count;
  void *user;
} vc_function;

typedef struct {
  /* The batch axis of each input, or VC_UNBATCHED. NULL means 0 for all. */
  const int *in_dims;
  /* Where it goes in each output. VC_UNBATCHED is for an output that depends on no batched input.
   * NULL means 0 for all. */
  const int *out_dims;
  /* The most lanes to run at a time, which bounds the memory for intermediates. 0 means all. */
  int64_t chunk_size;
} vc_vmap_options;

/* In C++ the positions must be constants; others go in an array. */
#define VC_DIMS(...) VC_PRIVATE_ARRAY(int, __VA_ARGS__)

/* Sets out[] to what stacking `function`'s results for each lane would give. The function may call
 * vc_vmap in turn. An input that is NULL must be unbatched, and is passed on as NULL. */
VC_API void vc_vmap(vc_ctx *c, vc_function function, vc_vmap_options options, vc_tensor *const *in,
                    vc_tensor **out);

/* An op without a rule runs through the fallback, a loop over the lanes. This switches it for the
 * op named, or for all if `op` is NULL, until the current scope ends. The latest switch wins. */
VC_API void vc_set_fallback(vc_ctx *c, const char *op, bool enabled);
/* How often the op named, or any if `op` is NULL, has gone through the fallback. */
VC_API int64_t vc_fallback_uses(vc_ctx *c, const char *op);

#endif
