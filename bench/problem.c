#include "bench/problem.h"

#include <math.h>

#include "base/array.h"
#include "verify/execute/domain.h"

enum { SEED = 1 };

/* The Box-Muller transform. */
static double draw_normal(vc_random *random) {
  double radius = sqrt(-2 * log(1 - vc_random_unit(random)));
  return radius * cos(2 * M_PI * vc_random_unit(random));
}

/* Fills a row-major array of f64 whose first axis is the batch. */
static void draw_lanes(const vc_input *lane, vc_random *random, const vc_array *lanes) {
  double *values = lanes->data;
  int64_t count = vc_array_count(lanes);
  if (vc_dtype_is_float(lane->dtype) && !lane->domain.words) {
    for (int64_t i = 0; i < count; i++)
      values[i] = draw_normal(random);
  } else {
    for (int64_t i = 0; i < count; i += vc_input_count(lane))
      vc_draw_lane(lane, false, random, values + i);
  }
}

static vc_tensor *make_input(vc_ctx *c, const vc_problem_input *input, int64_t batch,
                             vc_random *random) {
  bool batched = input->in_dim != VC_UNBATCHED;
  vc_ints shape = vc_ints_insert(c, vc_input_shape(&input->lane), 0, batched ? batch : 1);
  vc_array values = *vc_array_of(c, vc_empty(c, VC_F64, shape));
  if (vc_failed(c))
    return NULL;
  draw_lanes(&input->lane, random, &values);
  if (batched)
    vc_array_move_axis(&values, 0, input->in_dim);
  else
    vc_array_remove_axis(&values, 0);
  vc_tensor *tensor = vc_empty(c, input->lane.dtype, vc_array_shape(&values));
  if (!vc_failed(c))
    vc_array_copy(vc_array_of(c, tensor), &values);
  return tensor;
}

void vc_make_problem_inputs(vc_ctx *c, const vc_problem *problem, int64_t batch, vc_tensor **in) {
  for (int i = 0; i < problem->input_count; i++) {
    vc_random random = vc_random_stream(SEED, (uint32_t)i, 0, 0);
    vc_scope_begin(c);
    in[i] = vc_keep(c, make_input(c, &problem->inputs[i], batch, &random));
    vc_scope_end(c);
  }
}
