/* What a vc_tensor is. Handles are counted; each scope holds one reference to those it owns. */
#ifndef VC_TENSOR_HANDLE_H
#define VC_TENSOR_HANDLE_H

#include <vmapcheck/tensor.h>

#include "base/array.h"
#include "tensor/buffers.h"

typedef enum {
  VC_HANDLE_LIVE,
  VC_HANDLE_POISON,
  VC_HANDLE_LEVEL_ENDED,
  VC_HANDLE_SCOPE_ENDED, /* waiting to be reused */
} vc_handle_state;

/* A handle is plain, with storage; or belongs to a level, where it may wrap a handle of a lower
 * one; or has neither, and is only a dtype and a shape. */
struct vc_tensor {
  vc_handle_state state;
  int position; /* of the batch axis in `inner`; under a tracer, the variable's number */
  int64_t references;
  uint64_t level; /* the level's serial number, or 0 */
  vc_storage *storage;
  vc_tensor *inner;   /* also links the handles that wait to be reused */
  vc_tensor *tangent; /* under jvp, where `inner` is the primal */
  vc_array array;
  struct {
    uint64_t level; /* of the tracer that last made a constant of this tensor, or 0 */
    int variable;
  } captured;
};

/* A handle in the current scope that is only a dtype and a shape, or poison. */
vc_tensor *vc_declare(vc_ctx *c, vc_dtype dtype, vc_ints shape);
/* Gives such a handle a fresh buffer. */
void vc_allocate(vc_ctx *c, vc_tensor *tensor);
/* The same for a kernel's result, which takes the context's `destination` if that is set and has
 * the dtype and the number of elements. */
void vc_allocate_result(vc_ctx *c, vc_tensor *tensor);
/* A handle of `level` that is shaped like `inner`, less any axis at `position`; or poison. */
vc_tensor *vc_wrap(vc_ctx *c, uint64_t level, vc_tensor *inner, int position);
/* Another handle to a plain tensor, whose geometry the caller may then edit; or poison. */
vc_tensor *vc_alias(vc_ctx *c, const vc_tensor *base);

/* The plain tensor under all wrappers. */
const vc_tensor *vc_innermost(const vc_tensor *tensor);

static inline bool vc_has_type(const vc_tensor *tensor, vc_dtype dtype, vc_ints shape) {
  return vc_dtype_of(tensor) == dtype && vc_ints_equal(vc_shape(tensor), shape);
}

static inline bool vc_is_floating(const vc_tensor *tensor) {
  return vc_dtype_is_float(vc_dtype_of(tensor));
}

static inline int vc_count_floats(vc_tensors tensors) {
  int count = 0;
  for (int i = 0; i < tensors.count; i++)
    count += vc_is_floating(tensors.items[i]);
  return count;
}

/* Fails, calling the tensor `name`, unless it can be used. */
bool vc_require_live(vc_ctx *c, const vc_tensor *tensor, const char *name);
/* Fails unless the runtime has tensors of this dtype. */
bool vc_require_runtime_dtype(vc_ctx *c, int64_t dtype);

#endif
