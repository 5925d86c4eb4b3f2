#include "ops/view.h"

#include "base/array.h"
#include "ops/map.h"

static bool edit_view(vc_ctx *c, const vc_call *call, vc_array *view) {
  const vc_geometry *geometry = vc_op_data(call);
  geometry->edit(c, call, view);
  return !vc_failed(c);
}

void vc_init_stand_in(vc_array *view, const vc_tensor *like, int64_t *element) {
  vc_ints shape = vc_shape(like);
  view->data = element;
  view->dtype = vc_dtype_of(like);
  view->rank = shape.count;
  for (int axis = 0; axis < shape.count; axis++) {
    view->shape[axis] = shape.items[axis];
    view->strides[axis] = 0;
  }
}

void vc_infer_view(vc_ctx *c, vc_call *call) {
  int64_t element = 0;
  vc_array view;
  vc_init_stand_in(&view, vc_tensor_arg(call, 0), &element);
  if (edit_view(c, call, &view))
    vc_declare_result(call, view.dtype, vc_array_shape(&view));
}

void vc_view_kernel(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_array view = *vc_array_arg(call, 0);
  if (edit_view(c, call, &view))
    out[0] = vc_view_of(c, vc_tensor_arg(call, 0), &view);
}

void vc_narrow_axis(vc_array *view, int axis, int64_t start, int64_t length) {
  view->shape[axis] = length;
  /* An empty view stays where it is, since its start may lie outside the buffer. */
  if (vc_array_count(view) > 0)
    view->data = vc_array_offset(view, start * view->strides[axis]);
}

void vc_copy_view(vc_ctx *c, const vc_array *destination, const vc_array *source) {
  if (vc_failed(c))
    return;
  if (vc_get_device(c) == VC_REF)
    vc_array_copy(destination, source);
  else
    vc_map(c, &(vc_mapping){.count = 2, .operands = {destination, source}});
}
