#include "autodiff/loops.h"

#include <vmapcheck/ops.h>

#include "tensor/context.h"

typedef struct {
  vc_loops loops;
  vc_lane_function function;
} inner_loops;

static void run_inner(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  const inner_loops *inner = user;
  vc_vmap_loops(c, inner->loops, inner->function, in, out);
}

static int dim_like(const vc_loop_axis *axis, int operand) {
  return operand == VC_IN_FRONT ? 0 : axis->in_dims[operand];
}

void vc_vmap_loops(vc_ctx *c, vc_loops loops, vc_lane_function function, vc_tensor *const *in,
                   vc_tensor **out) {
  vc_function lane = function.lane;
  if (loops.depth == 0) {
    lane.run(c, in, out, lane.user);
    return;
  }
  int count = lane.input_count;
  vc_tensor **inputs = vc_tensor_slots(c, count + 1);
  int *in_dims = vc_scratch(c, count + 1 + lane.output_count, sizeof *in_dims);
  if (!inputs || !in_dims)
    return;
  int *out_dims = in_dims + count + 1;
  bool is_idle = true;
  for (int i = 0; i < count; i++) {
    inputs[i] = in[i];
    in_dims[i] = in[i] ? dim_like(loops.axes, function.in_like[i]) : VC_UNBATCHED;
    is_idle = is_idle && in_dims[i] == VC_UNBATCHED;
  }
  /* vmap takes its size from an input. */
  inputs[count] = is_idle ? vc_arange(c, loops.axes->size, VC_I64) : NULL;
  in_dims[count] = is_idle ? 0 : VC_UNBATCHED;
  for (int i = 0; i < lane.output_count; i++) {
    int dim = dim_like(loops.axes, function.out_like[i]);
    out_dims[i] = dim == VC_UNBATCHED ? 0 : dim;
  }
  inner_loops inner = {{loops.axes + 1, loops.depth - 1}, function};
  vc_vmap(c, (vc_function){run_inner, count + 1, lane.output_count, &inner},
          (vc_vmap_options){.in_dims = in_dims, .out_dims = out_dims}, inputs, out);
  for (int i = 0; i < lane.output_count; i++)
    if (dim_like(loops.axes, function.out_like[i]) == VC_UNBATCHED)
      out[i] = vc_sum(c, out[i], VC_INTS(0), false);
}
