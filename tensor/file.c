/* Tensors in .npy files. */
#include "base/npy.h"
#include "tensor/context.h"

typedef struct {
  vc_ctx *c;
  vc_tensor *bytes;
} loading;

static void *allocate(size_t bytes, void *user) {
  loading *state = user;
  state->bytes = vc_empty(state->c, VC_I8, VC_INTS((int64_t)bytes));
  return vc_failed(state->c) ? NULL : state->bytes->array.data;
}

vc_tensor *vc_load_npy(vc_ctx *c, const char *path) {
  if (vc_failed(c) || !path)
    return vc_fail(c, VC_ERROR_ARGUMENT, "the path to load is NULL");
  loading state = {c, NULL};
  vc_array array;
  vc_error error;
  if (!vc_npy_read(path, allocate, &state, &array, &error))
    return vc_fail_with(c, &error);
  if ((int)array.dtype >= VC_RUNTIME_DTYPE_COUNT)
    return vc_fail(c, VC_ERROR_ARGUMENT,
                   "%s: holds %s; tensors are of bool, i8, i32, i64, f32 or f64", path,
                   vc_dtype_name(array.dtype));
  state.bytes->array = array;
  return state.bytes;
}

void vc_save_npy(vc_ctx *c, const char *path, vc_tensor *tensor) {
  const vc_array *array = vc_array_of(c, tensor);
  if (!path)
    vc_fail(c, VC_ERROR_ARGUMENT, "the path to save to is NULL");
  vc_error error;
  if (!vc_failed(c) && !vc_npy_write(path, array, &error))
    vc_fail_with(c, &error);
}
