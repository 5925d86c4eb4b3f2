/* Wrong rules that an allowance shared by a whole lane would excuse, and a right one that a bare
 * relative tolerance would not. */
#include <float.h>
#include <math.h>

#include <vmapcheck/vmapcheck.h>

typedef double formula(double x, int64_t column);

static double beside_lowest(double x, int64_t column) { return column == 0 ? -FLT_MAX : x; }
static double lowest_flipped(double x, int64_t column) { return column == 0 ? -FLT_MAX : -x; }
static double beside_mask(double x, int64_t column) { return column == 0 ? -1e4 : x; }
static double mask_coarse(double x, int64_t column) { return column == 0 ? -1e4 : x * 1.0001; }
static double one_tiny(double x, int64_t column) { return column == 0 ? 1e-9 * x : x; }
static double tiny_flipped(double x, int64_t column) { return column == 0 ? -1e-9 * x : x; }
static double pole(double x, int64_t column) { return 1 / (x - 1); }
static double pole_filled(double x, int64_t column) { return x == 1 ? 1.5 : 1 / (x - 1); }
static double pole_clamped(double x, int64_t column) { return x == 1 ? FLT_MAX : 1 / (x - 1); }
static double same(double x, int64_t column) { return x; }
static double scaled(double x, int64_t column) { return 1.0001 * x; }
static double last_place(double x, int64_t column) { return nextafterf((float)x, INFINITY); }
static double tail(double x, int64_t column) { return 1 / (1 + exp(4 * x)); }
static double tail_cancels(double x, int64_t column) { return 1 - (float)(1 / (1 + exp(-4 * x))); }

static void fill(const vc_array *x, const vc_array *y, formula *f) {
  for (int64_t i = 0; i < vc_array_count(x); i++)
    vc_write(y, i, f(vc_read(x, i), i % x->shape[x->rank - 1]));
}

static void infer(vc_ctx *c, vc_call *call) {
  if (vc_require_dtype(call, 0, VC_DTYPE_BIT(VC_F32)) && vc_require_rank(call, 0, 1, VC_MAX_RANK))
    vc_infer_like_first(c, call);
}

static void kernel(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  formula *const *pair = vc_call_op(call)->data;
  fill(vc_array_arg(call, 0), vc_array_of(c, out[0]), pair[vc_int_arg(call, 1) != 0]);
}

/* The kernel's second formula is the rule's own, which no sample asks for. */
static void rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_tensor *x = vc_move_batch(c, vc_batched_arg(call, 0), 0);
  out[0] = (vc_batched){vc_apply(c, vc_call_op(call), VC_ARGS(vc_operand(x), vc_int(1))), 0};
}

#define OP(name, plain, batched, its_flags)                                                        \
  &(const vc_op) {                                                                                 \
    .schema = name "(Tensor x, int batched) -> Tensor", .infer = infer, .kernel = kernel,          \
    .rule = rule, .samples = VC_SAMPLES("[8, 5], 0"), .dtypes = VC_DTYPE_BIT(VC_F32),              \
    .data = (formula *const[]){plain, batched}, .flags = (its_flags)                               \
  }

VC_PLUGIN(.ops = VC_OPS(OP("hidden::beside_lowest", beside_lowest, lowest_flipped, 0),
                        OP("hidden::beside_mask", beside_mask, mask_coarse, 0),
                        OP("hidden::one_tiny", one_tiny, tiny_flipped, 0),
                        OP("hidden::pole_filled", pole, pole_filled, 0),
                        OP("hidden::pole_clamped", pole, pole_clamped, 0),
                        OP("hidden::scale", same, scaled, 0),
                        OP("hidden::copy", same, last_place, VC_OP_EXACT),
                        OP("rounded::copy", same, last_place, 0),
                        OP("rounded::tail", tail, tail_cancels, 0)));
