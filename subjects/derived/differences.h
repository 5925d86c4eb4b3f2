/* Central differences, with their own estimate of how far to trust them. They use no derivative
 * rule, and no op but the function's own. */
#ifndef VC_SUBJECTS_DERIVED_DIFFERENCES_H
#define VC_SUBJECTS_DERIVED_DIFFERENCES_H

#include <vmapcheck/vmap.h>

/* Where to take them. The tensors are plain, and the inputs that vary are of f64. */
typedef struct {
  vc_function function;
  vc_tensor *const *in;
  vc_tensor *const *outputs; /* at `in` */
  double epsilon;            /* of the coarsest dtype on the way to them */
  bool is_derivative;        /* so its outputs say nothing of the size of what it computes with */
} vc_base_point;

/* A row-major tensor of slopes, and for each the error that it may have. At a kink, a pole or the
 * edge of the domain that is infinite. */
typedef struct {
  vc_tensor *slopes;
  double *leeway;
} vc_slopes;

/* Along `directions`, one for each input or NULL. It sets an item for each output that is a float.
 */
void vc_slopes_along(vc_ctx *c, const vc_base_point *point, vc_tensor *const *directions,
                     vc_slopes *out);

/* Of the sum of the outputs times their `weights`, which may be NULL, for each element of one
 * input. If that is `symmetric`, an element moves with its mirror image, and they share the slope.
 * Of a large input only a spread of elements is tried, and the rest have infinite leeway. */
vc_slopes vc_slopes_by_element(vc_ctx *c, const vc_base_point *point, vc_tensor *const *weights,
                               int input, bool symmetric);

#endif
