#include "tensor/handle.h"

#include <string.h>

#include <vmapcheck/op.h>

#include "base/array.h"
#include "base/text.h"
#include "tensor/context.h"

/* A check that fails to get this much blames the op that asked, and not the machine. */
enum { UNREASONABLE_BYTES = 1 << 30 };

bool vc_require_live(vc_ctx *c, const vc_tensor *tensor, const char *name) {
  static const char *const problems[] = {
      [VC_HANDLE_POISON] = "is the result of a call that failed",
      [VC_HANDLE_LEVEL_ENDED] = "is used after the vmap or trace that it belongs to has ended",
      [VC_HANDLE_SCOPE_ENDED] = "is used after its scope has ended; see vc_keep",
  };
  if (tensor && tensor->state == VC_HANDLE_LIVE)
    return true;
  vc_fail(c, VC_ERROR_ARGUMENT, "%s %s", name, tensor ? problems[tensor->state] : "is NULL");
  return false;
}

bool vc_require_runtime_dtype(vc_ctx *c, int64_t dtype) {
  if (dtype >= 0 && dtype < VC_RUNTIME_DTYPE_COUNT)
    return true;
  vc_fail(c, VC_ERROR_ARGUMENT, "tensors are of bool, i8, i32, i64, f32 or f64, not of %s",
          dtype >= 0 && dtype < VC_DTYPE_COUNT ? vc_dtype_name((vc_dtype)dtype) : "that dtype");
  return false;
}

static bool require_possible(vc_ctx *c, vc_dtype dtype, vc_ints shape) {
  const char *problem = vc_shape_problem(shape);
  if (problem)
    vc_fail(c, VC_ERROR_ARGUMENT, "the shape %s %s", vc_spell_ints(shape).text, problem);
  return !vc_failed(c) && vc_require_runtime_dtype(c, dtype);
}

vc_tensor *vc_declare(vc_ctx *c, vc_dtype dtype, vc_ints shape) {
  if (!require_possible(c, dtype, shape))
    return &c->poison;
  vc_tensor *tensor = vc_new_handle(c);
  if (tensor != &c->poison)
    vc_array_init(&tensor->array, NULL, dtype, shape);
  return tensor;
}

void vc_allocate(vc_ctx *c, vc_tensor *tensor) {
  if (vc_failed(c))
    return;
  size_t bytes = (size_t)vc_array_count(&tensor->array) * vc_dtype_size(tensor->array.dtype);
  tensor->storage = vc_storage_obtain(&c->buffers, bytes);
  if (!tensor->storage) {
    c->ran_short = c->ran_short || bytes < UNREASONABLE_BYTES;
    vc_fail(c, VC_ERROR_RESOURCE, "out of memory for %s (%zu bytes)",
            vc_spell_type(&tensor->array).text, bytes);
    return;
  }
  if (c->buffers.guarded)
    vc_storage_guard(&c->buffers, tensor->storage);
  tensor->array.data = tensor->storage->data;
}

void vc_allocate_result(vc_ctx *c, vc_tensor *tensor) {
  const vc_tensor *place = c->destination;
  if (!place || vc_failed(c) || vc_dtype_of(place) != vc_dtype_of(tensor) ||
      vc_count(place) != vc_count(tensor)) {
    vc_allocate(c, tensor);
    return;
  }
  c->destination = NULL;
  tensor->array.data = place->array.data;
  tensor->storage = place->storage;
  tensor->storage->references++;
}

vc_tensor *vc_wrap(vc_ctx *c, uint64_t level, vc_tensor *inner, int position) {
  vc_tensor *tensor = vc_failed(c) ? &c->poison : vc_new_handle(c);
  if (tensor == &c->poison)
    return tensor;
  tensor->array.dtype = inner->array.dtype;
  tensor->array.rank = 0;
  for (int axis = 0; axis < inner->array.rank; axis++)
    if (axis != position)
      tensor->array.shape[tensor->array.rank++] = inner->array.shape[axis];
  tensor->level = level;
  tensor->position = position;
  tensor->inner = inner;
  inner->references++;
  return tensor;
}

vc_tensor *vc_alias(vc_ctx *c, const vc_tensor *base) {
  vc_tensor *tensor = vc_failed(c) ? &c->poison : vc_new_handle(c);
  if (tensor == &c->poison)
    return tensor;
  tensor->array = base->array;
  tensor->storage = base->storage;
  tensor->storage->references++;
  return tensor;
}

vc_tensor *vc_empty(vc_ctx *c, vc_dtype dtype, vc_ints shape) {
  vc_tensor *tensor = vc_declare(c, dtype, shape);
  vc_allocate(c, tensor);
  return vc_failed(c) ? &c->poison : tensor;
}

vc_tensor *vc_from_values(vc_ctx *c, vc_dtype dtype, vc_ints shape, const void *values) {
  vc_tensor *tensor = vc_empty(c, dtype, shape);
  if (vc_failed(c) || tensor->storage->bytes == 0)
    return tensor;
  if (!values)
    return vc_fail(c, VC_ERROR_ARGUMENT, "the values for a tensor are NULL");
  memcpy(tensor->array.data, values, tensor->storage->bytes);
  return tensor;
}

vc_tensor *vc_constant(vc_ctx *c, vc_dtype dtype, vc_scalar value) {
  vc_tensor *tensor = vc_empty(c, dtype, VC_NO_INTS);
  if (vc_failed(c))
    return tensor;
  if (value.kind != VC_VALUE_REAL && value.kind != VC_VALUE_INT && value.kind != VC_VALUE_BOOL)
    return vc_fail(c, VC_ERROR_ARGUMENT, "a constant must be a bool, an int or a real");
  vc_store_scalar(tensor->array.data, dtype, value);
  return tensor;
}

static vc_tensor *handle_over(vc_ctx *c, const vc_array *array) {
  if (!require_possible(c, array->dtype, vc_array_shape(array)))
    return &c->poison;
  vc_tensor *tensor = vc_new_handle(c);
  if (tensor != &c->poison)
    tensor->array = *array;
  return tensor;
}

vc_tensor *vc_borrow(vc_ctx *c, const vc_array *array) {
  if (!array || array->rank < 0 || array->rank > VC_MAX_RANK)
    return vc_fail(c, VC_ERROR_ARGUMENT, "borrowing needs an array of rank 0 to %d", VC_MAX_RANK);
  vc_tensor *tensor = handle_over(c, array);
  if (vc_failed(c))
    return tensor;
  /* The storage is empty. It tells this tensor's views from others. */
  tensor->storage = vc_storage_obtain(&c->buffers, 0);
  if (!tensor->storage)
    return vc_fail_out_of_memory(c);
  if (!array->data && vc_array_count(array) > 0)
    return vc_fail(c, VC_ERROR_ARGUMENT, "the memory to borrow is NULL");
  if (!array->data)
    tensor->array.data = tensor->storage->data;
  return tensor;
}

vc_tensor *vc_view_of(vc_ctx *c, vc_tensor *base, const vc_array *view) {
  vc_array_of(c, base);
  vc_tensor *tensor = handle_over(c, view);
  if (vc_failed(c))
    return tensor;
  tensor->storage = base->storage;
  tensor->storage->references++;
  return tensor;
}

vc_dtype vc_dtype_of(const vc_tensor *tensor) { return tensor ? tensor->array.dtype : VC_F32; }

int vc_rank(const vc_tensor *tensor) { return tensor ? tensor->array.rank : 0; }

vc_ints vc_shape(const vc_tensor *tensor) {
  return tensor ? vc_array_shape(&tensor->array) : VC_NO_INTS;
}

int64_t vc_extent(const vc_tensor *tensor, int64_t axis) {
  int rank = vc_rank(tensor);
  if (axis < -rank || axis >= rank)
    return 1;
  return tensor->array.shape[axis < 0 ? axis + rank : axis];
}

int64_t vc_count(const vc_tensor *tensor) { return tensor ? vc_array_count(&tensor->array) : 1; }

const vc_array *vc_array_of(vc_ctx *c, vc_tensor *tensor) {
  static const vc_array nothing = {.dtype = VC_F32, .rank = 1};
  if (!vc_require_live(c, tensor, "the tensor to read"))
    return &nothing;
  if (tensor->storage)
    return &tensor->array;
  vc_fail(c, tensor->tangent ? VC_ERROR_NO_DERIVATIVE : VC_ERROR_UNBATCHABLE,
          "the values of %s cannot be read %s", vc_spell_type(&tensor->array).text,
          tensor->tangent ? "without losing its derivative; see vc_detach"
          : tensor->inner ? "under vmap, where they differ from lane to lane"
          : tensor->level ? "while it is traced"
                          : "while only shapes are worked out");
  return &nothing;
}

double vc_item(vc_ctx *c, vc_tensor *tensor) {
  const vc_array *array = vc_array_of(c, tensor);
  if (vc_array_count(array) == 1)
    return vc_read(array, 0);
  vc_fail(c, VC_ERROR_ARGUMENT, "vc_item needs one element, but the tensor is %s",
          vc_spell_type(array).text);
  return 0;
}

const vc_tensor *vc_innermost(const vc_tensor *tensor) {
  while (tensor->state == VC_HANDLE_LIVE && tensor->inner)
    tensor = tensor->inner;
  return tensor;
}

bool vc_shares_storage(const vc_tensor *a, const vc_tensor *b) {
  return a && b && vc_innermost(a)->storage && vc_innermost(a)->storage == vc_innermost(b)->storage;
}
