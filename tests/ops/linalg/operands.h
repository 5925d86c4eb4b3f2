/* For the tests of linear algebra and convolution: operands on odd strides, and a check of rules.
 */
#ifndef VC_TESTS_OPS_LINALG_OPERANDS_H
#define VC_TESTS_OPS_LINALG_OPERANDS_H

#include "base/array.h"
#include "base/common.h"
#include "support/testing.h"

typedef enum { ROW_MAJOR, TRANSPOSED, FIRST_AXIS_LAST, STEPPED, REVERSED, LAYOUT_COUNT } layout;

/* The same values, in memory that is laid out otherwise. */
static inline vc_tensor *laid_out(vc_ctx *c, vc_tensor *tensor, layout kind) {
  const vc_array *source = vc_array_of(c, tensor);
  int last = source->rank - 1;
  int innermost = kind == FIRST_AXIS_LAST ? 0 : kind == TRANSPOSED && last > 0 ? last - 1 : last;
  int64_t step = kind == STEPPED ? 2 : kind == REVERSED ? -1 : 1;
  vc_array stored = *source;
  vc_array_move_axis(&stored, innermost, last);
  vc_tensor *buffer = vc_empty(c, source->dtype, VC_INTS(vc_count(tensor) * (step == 2 ? 2 : 1)));
  vc_array view;
  vc_array_init(&view, vc_array_of(c, buffer)->data, source->dtype, vc_array_shape(&stored));
  vc_array_move_axis(&view, last, innermost);
  if (kind == REVERSED)
    view.data = vc_array_offset(&view, vc_count(tensor) - 1);
  for (int axis = 0; axis <= last; axis++)
    view.strides[axis] *= step;
  vc_array_copy(&view, source);
  return vc_borrow(c, &view);
}

/* Holds vmap, with the fallback off, against a loop. Each input is a batch of 3 on its first axis.
 * Every set of them is tried as the batched ones, with lane 0 of the others shared. */
static inline void assert_rule_matches_loop(vc_ctx *c, vc_function function, vc_tensors batches) {
  enum { LANES = 3, MOST_INPUTS = 3 };
  vc_set_fallback(c, NULL, false);
  for (int batched = 1; batched < 1 << batches.count; batched++) {
    vc_tensor *in[MOST_INPUTS];
    int in_dims[MOST_INPUTS];
    for (int i = 0; i < batches.count; i++) {
      in_dims[i] = batched >> i & 1 ? 0 : VC_UNBATCHED;
      in[i] = in_dims[i] == 0 ? batches.items[i] : vc_select(c, batches.items[i], 0, 0);
    }
    vc_tensor *all;
    vc_vmap(c, function, (vc_vmap_options){.in_dims = in_dims}, in, &all);
    for (int lane = 0; lane < LANES; lane++) {
      for (int i = 0; i < batches.count; i++)
        in[i] = vc_select(c, batches.items[i], 0, in_dims[i] == 0 ? lane : 0);
      vc_tensor *one;
      function.run(c, in, &one, function.user);
      assert_close(c, vc_select(c, all, 0, lane), one, 16);
    }
  }
}

#endif
