/* Right ops without a rule, one for each thing that `coverage --suggest` and `--rank` can say. */
#include <signal.h>
#include <time.h>

#include "negation.h"

static void negate_slowly(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  nanosleep(&(struct timespec){.tv_nsec = 200000}, NULL);
  negate(c, call, out);
}

/* Its samples are vectors, so only a stock rule brings it here with more axes. */
static void reverse_vector_or_die(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  if (vc_array_arg(call, 0)->rank > 1)
    raise(SIGKILL);
  const vc_array *x = vc_array_arg(call, 0);
  int64_t count = vc_array_count(x);
  for (int64_t i = 0; i < count; i++)
    vc_write(vc_array_of(c, out[0]), i, vc_read(x, count - 1 - i));
}

static void infer_scaled_rows(vc_ctx *c, vc_call *call) {
  if (vc_require_rank(call, 0, 2, 2) && vc_require_rank(call, 1, 0, 0))
    vc_infer_like_first(c, call);
}

static void scale_rows(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  const vc_array *rows = vc_array_arg(call, 0);
  double factor = vc_read(vc_array_arg(call, 1), 0);
  for (int64_t i = 0; i < vc_array_count(rows); i++)
    vc_write(vc_array_of(c, out[0]), i, factor * vc_read(rows, i));
}

static void infer_empty(vc_ctx *c, vc_call *call) {
  vc_declare_result(call, VC_F32, vc_ints_insert(c, vc_shape(vc_tensor_arg(call, 0)), 0, 0));
}

static void fill_nothing(vc_ctx *c, const vc_call *call, vc_tensor **out) {}

static void infer_reversed(vc_ctx *c, vc_call *call) {
  if (vc_require_rank(call, 0, 1, VC_MAX_RANK))
    vc_infer_like_first(c, call);
}

static const char *const vectors[] = {"[3]", NULL};

static const vc_op quick_op = {.schema = "bare::quick(Tensor x) -> Tensor",
                               .infer = vc_infer_like_first,
                               .kernel = negate,
                               .samples = vectors};

static const vc_op slow_op = {.schema = "bare::slow(Tensor x) -> Tensor",
                              .infer = vc_infer_like_first,
                              .kernel = negate_slowly,
                              .samples = vectors};

static const vc_op fragile_op = {.schema = "bare::fragile(Tensor x) -> Tensor",
                                 .infer = infer_reversed,
                                 .kernel = reverse_vector_or_die,
                                 .samples = vectors};

static const vc_op rows_op = {.schema = "bare::rows(Tensor rows, Tensor factor) -> Tensor",
                              .infer = infer_scaled_rows,
                              .kernel = scale_rows,
                              .samples = VC_SAMPLES("[2, 3], []")};

static const vc_op empty_op = {.schema = "bare::empty(Tensor x) -> Tensor",
                               .infer = infer_empty,
                               .kernel = fill_nothing,
                               .samples = vectors};

static const vc_op unsampled_op = {.schema = "bare::unsampled(Tensor x) -> Tensor",
                                   .infer = vc_infer_like_first,
                                   .kernel = negate};

VC_PLUGIN(.ops = VC_OPS(&quick_op, &slow_op, &fragile_op, &rows_op, &empty_op, &unsampled_op));
