/* Ops that are large or slow, with rules that are right unless their names say otherwise. */
#include <string.h>
#include <unistd.h>

#include <vmapcheck/vmapcheck.h>

/* Bounds for when the engine fails to step in. */
enum { MOST_SECONDS = 60, MOST_MEBIBYTES = 2048 };

static void negate(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = vc_neg(c, vc_tensor_arg(call, 0));
}

static void negate_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  out[0] = vc_batched_arg(call, 0);
  out[0].value = vc_neg(c, out[0].value);
}

static void reversing_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  negate_rule(c, call, out);
  out[0].value = vc_flip(c, out[0].value, VC_INTS(out[0].position));
}

static void hanging_rule(vc_ctx *c, const vc_call *call, vc_batched *out) { sleep(MOST_SECONDS); }

static void allocating_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  for (int i = 0; i < MOST_MEBIBYTES && !vc_failed(c); i++) {
    void *block = vc_scratch(c, 1, 1 << 20);
    if (block)
      memset(block, 1, 1 << 20);
    usleep(200);
  }
}

static void hanging_when_wide_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  if (vc_batch_size(call) > 1000)
    sleep(MOST_SECONDS);
  negate_rule(c, call, out);
}

static void negate_slowly(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  usleep(100);
  negate(c, call, out);
}

static void slow_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  usleep(100 * (useconds_t)vc_batch_size(call));
  negate_rule(c, call, out);
}

/* Its input and its result are small. */
static void sum_differences(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_tensor *x = vc_reshape(c, vc_tensor_arg(call, 0), VC_INTS(vc_count(vc_tensor_arg(call, 0))));
  out[0] = vc_sum(c, vc_sub(c, vc_unsqueeze(c, x, 1), x), VC_INTS(0), false);
}

#define COSTLY(name, plain, batched, sample)                                                       \
  (&(const vc_op){.schema = "costly::" #name "(Tensor self) -> Tensor",                            \
                  .decompose = (plain),                                                            \
                  .rule = (batched),                                                               \
                  .samples = VC_SAMPLES(sample),                                                   \
                  .dtypes = VC_DTYPE_BIT(VC_F32)})

#define LARGE "[1024, 1025]"

VC_PLUGIN(.ops = VC_OPS(COSTLY(large, negate, negate_rule, LARGE),
                        COSTLY(reverses_lanes, negate, reversing_rule, LARGE),
                        COSTLY(hangs, negate, hanging_rule, LARGE),
                        COSTLY(allocates, negate, allocating_rule, LARGE),
                        COSTLY(pairwise, sum_differences, NULL, "[2000]"),
                        COSTLY(hangs_when_wide, negate, hanging_when_wide_rule, "[2]"),
                        COSTLY(slow, negate_slowly, slow_rule, "[2]")));
