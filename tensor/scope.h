/* Scopes, and the ownership of handles. */
#ifndef VC_TENSOR_SCOPE_H
#define VC_TENSOR_SCOPE_H

#include "base/arena.h"
#include "tensor/handle.h"

typedef struct vc_scope {
  struct vc_scope *parent;
  size_t first_owned; /* it owns the context's handles from here up */
  vc_arena_mark scratch;
  const struct vc_fallback_switch *fallback; /* to restore */
  int frame_depth;
  bool is_frame;
} vc_scope;

/* A frame is the scope around a user's callback. It lives on the caller's stack, and vc_scope_end
 * cannot close it. Frames nested too deeply are an error. */
void vc_frame_begin(vc_ctx *c, vc_scope *frame);
/* After the callback: any scope that it left open is closed, and is an error of kind `blame`. */
void vc_frame_settle(vc_ctx *c, vc_scope *frame, vc_error_kind blame);
void vc_frame_end(vc_ctx *c, vc_scope *frame);

/* A blank live handle that the current scope owns, or poison. */
vc_tensor *vc_new_handle(vc_ctx *c);
/* The `count` handles that the current scope gained last, valid until it gains another. */
vc_tensor *const *vc_latest_handles(const vc_ctx *c, int count);

/* A reference that belongs to no scope. The tensor must not be poison; NULL is released as nothing.
 */
static inline vc_tensor *vc_retain(vc_tensor *tensor) {
  tensor->references++;
  return tensor;
}
void vc_release(vc_ctx *c, vc_tensor *tensor);
static inline void vc_drop(vc_ctx *c, vc_tensor **reference) {
  vc_release(c, *reference);
  *reference = NULL;
}
/* Gives the current scope a reference too, and returns the tensor, or poison. */
vc_tensor *vc_adopt(vc_ctx *c, vc_tensor *tensor);

/* Empties the current scope's handles of `level` and moves them to the parent scope, so that one
 * that escaped gives an error, rather than being reused for another tensor. */
void vc_retire_level(vc_ctx *c, uint64_t level);

/* Ends every scope, and releases what the context itself owns. */
void vc_release_all(vc_ctx *c);

#endif
