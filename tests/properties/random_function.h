/* A function of two f64 tensors of any shapes, made of ops that a seed chooses. */
#ifndef VC_TESTS_PROPERTIES_RANDOM_FUNCTION_H
#define VC_TESTS_PROPERTIES_RANDOM_FUNCTION_H

#include "base/common.h"
#include "support/testing.h"
#include "verify/case/random.h"

enum { MOST_OPS = 7, MOST_LANE_RANK = 3, MOST_LANE_ELEMENTS = 48 };

/* What the next op is made from. `x` has an axis, and `axis` is one, perhaps counted from the end.
 */
typedef struct {
  vc_ctx *c;
  vc_tensor *x;
  vc_tensor *earlier;
  int64_t axis;
  bool flag;
} material;

/* The earlier value if it broadcasts with the latest, and else its mean. */
static vc_tensor *partner(material m) {
  for (int back = 1; back <= vc_rank(m.earlier); back++) {
    int64_t own = vc_extent(m.x, -back), other = vc_extent(m.earlier, -back);
    if (own != other && own != 1 && other != 1)
      return vc_mean(m.c, m.earlier, VC_NO_INTS, false);
  }
  return m.earlier;
}

static vc_tensor *apply_pointwise(material m, int64_t choice) {
  vc_ctx *c = m.c;
  switch (choice % 8) {
  case 0:
    return vc_tanh(c, m.x);
  case 1:
    return vc_sin(c, m.x);
  case 2:
    return vc_sigmoid(c, m.x);
  case 3:
    return vc_add(c, m.x, partner(m));
  case 4:
    return vc_sub(c, partner(m), vc_mul_scalar(c, m.x, vc_real(0.5)));
  case 5:
    return vc_mul(c, m.x, partner(m));
  case 6:
    return vc_div(c, partner(m), vc_add_scalar(c, vc_square(c, m.x), vc_int(1)));
  default:
    return vc_where(c, vc_lt(c, m.x, vc_constant(c, VC_F64, vc_real(0.3))), m.x, partner(m));
  }
}

static vc_tensor *apply_along_axis(material m, int64_t choice) {
  vc_ctx *c = m.c;
  switch (choice % 8) {
  case 0:
    return vc_sum(c, m.x, VC_INTS(m.axis), m.flag);
  case 1:
    return vc_logsumexp(c, m.x, VC_INTS(m.axis), m.flag);
  case 2:
    return vc_var(c, m.x, VC_INTS(m.axis), 0, m.flag);
  case 3:
    return vc_cumsum(c, m.x, m.axis);
  case 4:
    return vc_softmax(c, m.x, m.axis);
  case 5:
    return vc_layer_norm(c, m.x, VC_INTS(vc_extent(m.x, -1)), NULL, NULL, 0.1);
  case 6:
    return vc_index_select(c, m.x, m.axis, vc_full(c, VC_INTS(2), vc_int(0), VC_I64));
  default:
    return vc_matmul(c, m.x, vc_transpose(c, vc_sin(c, m.x), -1, vc_rank(m.x) > 1 ? -2 : 0));
  }
}

static vc_tensor *rearrange(material m, int64_t choice) {
  vc_ctx *c = m.c;
  switch (choice % 8) {
  case 0:
    return vc_transpose(c, m.x, m.axis, 0);
  case 1:
    return vc_flip(c, m.x, VC_INTS(m.axis));
  case 2:
    return vc_select(c, m.x, m.axis, -1);
  case 3:
    return vc_reshape(c, m.x, VC_INTS(-1));
  case 4:
    return vc_slice(c, m.x, m.axis, 0, 5, 2);
  case 5:
    return vc_cat(c, VC_TENSORS(m.x, vc_cos(c, m.x)), m.axis);
  case 6:
    return vc_stack(c, VC_TENSORS(vc_neg(c, m.x), m.x), m.axis);
  default:
    return vc_pad(c, m.x, VC_INTS(1, m.flag), "constant", 0.25);
  }
}

/* `user` points to the seed. The choices depend on that and on logical shapes alone. */
static void random_function(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  static vc_tensor *(*const families[])(material, int64_t) = {apply_pointwise, apply_pointwise,
                                                              apply_along_axis, rearrange};
  vc_random random = vc_random_stream(*(const uint64_t *)user, 0, 0, 0);
  vc_tensor *made[2 + MOST_OPS] = {in[0], in[1]};
  int count = 2;
  for (int64_t left = 3 + vc_random_below(&random, MOST_OPS - 2); left > 0; left--) {
    material m = {.c = c, .x = made[count - 1]};
    if (vc_rank(m.x) > MOST_LANE_RANK || vc_count(m.x) > MOST_LANE_ELEMENTS)
      m.x = vc_mean(c, m.x, VC_INTS(0), false);
    if (vc_rank(m.x) == 0)
      m.x = vc_unsqueeze(c, m.x, 0);
    m.earlier = made[vc_random_below(&random, count)];
    m.axis = vc_random_below(&random, 2 * (int64_t)vc_rank(m.x)) - vc_rank(m.x);
    m.flag = vc_random_below(&random, 2);
    int64_t family = vc_random_below(&random, VC_LENGTH(families));
    made[count++] = families[family](m, vc_random_below(&random, 8));
  }
  material last = {.c = c, .x = made[count - 1], .earlier = in[0]};
  out[0] = vc_mul(c, last.x, partner(last));
}

#endif
