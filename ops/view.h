/* What views share. A view is one function that checks the arguments and edits the geometry of
 * `self`. The kernel runs it on the tensor, and infer on a stand-in of the logical shape. */
#ifndef VC_OPS_VIEW_H
#define VC_OPS_VIEW_H

#include <vmapcheck/rule.h>

/* A view's vc_op.data. After an error, `view` is not used. */
typedef struct {
  void (*edit)(vc_ctx *c, const vc_call *call, vc_array *view);
} vc_geometry;

/* Makes `view` an array with the type of `like`, in which every index names `element`. No edit
 * moves off that one, so infer can run any on it. */
void vc_init_stand_in(vc_array *view, const vc_tensor *like, int64_t *element);

vc_infer_fn vc_infer_view;
vc_kernel_fn vc_view_kernel;

/* Keeps `length` indices of an axis, from `start`. */
void vc_narrow_axis(vc_array *view, int axis, int64_t start, int64_t length);

/* For kernels: vc_copy_ between arrays that share no memory, without the cost of a call. */
void vc_copy_view(vc_ctx *c, const vc_array *destination, const vc_array *source);

/* For rules: where the batch axis lies once a lane has lost, or gained, the logical `axis`. */
static inline int vc_position_without(int position, int axis) {
  return position - (axis < position);
}

static inline int vc_position_with(int position, int axis) { return position + (axis < position); }

/* The physical axis that a lane's new `axis` becomes, to go with vc_position_with. */
static inline int vc_new_physical_axis(int position, int axis) { return axis + (axis >= position); }

#endif
