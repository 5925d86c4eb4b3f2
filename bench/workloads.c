#include "bench/workloads.h"

#include <vmapcheck/autodiff.h>
#include <vmapcheck/ops.h>

/* Defines a lane function whose one output is an expression in `c` and `in`. */
#define FORMULA(name, result)                                                                      \
  static void name(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {                 \
    out[0] = (result);                                                                             \
  }

FORMULA(add, vc_add(c, in[0], in[1]))
FORMULA(hyperbolic_tangent, vc_tanh(c, in[0]))
FORMULA(sum_of_rows, vc_sum(c, in[0], VC_INTS(0), false))
FORMULA(dot, vc_dot(c, in[0], in[1]))
FORMULA(softmax, vc_softmax(c, in[0], -1))
FORMULA(layer_norm, vc_layer_norm(c, in[0], vc_shape(in[0]), in[1], in[2], 1e-5))
FORMULA(sort, vc_sort_values(c, in[0], -1, false))
FORMULA(gather, vc_gather(c, in[0], 0, in[1]))
FORMULA(matmul, vc_matmul(c, in[0], in[1]))
FORMULA(solve, vc_solve(c, in[0], in[1]))
FORMULA(cholesky, vc_cholesky(c, in[0], false))
FORMULA(padded_conv, vc_conv2d(c, in[0], in[1], NULL, VC_INTS(1), VC_INTS(1), VC_INTS(1), 1))
FORMULA(mlp, vc_matmul(c, vc_relu(c, vc_matmul(c, in[2], in[0])), in[1]))
FORMULA(distance, vc_sqrt(c, vc_sum(c, vc_square(c, vc_sub(c, in[0], in[1])), VC_INTS(0), false)))

static void attention(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  vc_tensor *scores = vc_matmul(c, in[0], vc_transpose(c, in[1], 0, 1));
  out[0] = vc_matmul(c, vc_softmax(c, vc_mul_scalar(c, scores, vc_real(0.125)), -1), in[2]);
}

static void squared_error(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  vc_tensor *prediction = vc_matmul(c, vc_tanh(c, vc_matmul(c, in[2], in[0])), in[1]);
  out[0] = vc_sum(c, vc_square(c, vc_sub(c, prediction, in[3])), VC_INTS(0), false);
}

static void weight_gradients(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  vc_grad(c, (vc_function){squared_error, 4, 1, NULL}, in, VC_INTS(0, 1), NULL, out);
}

/* The shape of one lane: of an input batched at 0, and of one that all lanes share. */
#define EACH(...) .lane_shape = {__VA_ARGS__}
#define SHARED(...) .lane_shape = {__VA_ARGS__}, .in_dim = VC_UNBATCHED
#define POSITIVE_DEFINITE .domain = {.words = VC_DOMAIN_POSITIVE_DEFINITE}
#define INDICES_BELOW(limit) .domain = {.words = VC_DOMAIN_INDEX, .extent = (limit)}
/* The multiplications and additions in a product of two matrices. */
#define PRODUCT(rows, inner, columns) ((rows) * (2 * (inner)-1) * (columns))

const vc_workload vc_workloads[] = {
    {"tiny_add", add, 3, {{EACH(4)}, {EACH(4)}}, {.flops = 4}},
    {"add_bias", add, 4096, {{EACH(256)}, {SHARED(256)}}, {.flops = 256}},
    {"add_mixed_dims", add, 1024, {{EACH(1024)}, {EACH(1024), .in_dim = 1}}, {.flops = 1024}},
    {"tanh", hyperbolic_tangent, 4096, {{EACH(256)}}, {.flops = 256}},
    {"sum_middle", sum_of_rows, 256, {{EACH(64, 64), .in_dim = 1}}, {.flops = 63 * 64}},
    {"dot16", dot, 65536, {{EACH(16)}, {EACH(16)}}, {.flops = 31}},
    {"softmax", softmax, 4096, {{EACH(256)}}, {.flops = 5 * 256}},
    {"layer_norm",
     layer_norm,
     4096,
     {{EACH(256)}, {SHARED(256)}, {SHARED(256)}},
     {.flops = 7 * 256}},
    {"sort64", sort, 4096, {{EACH(64)}}, {.flops = 296 /* log2(64!) */}},
    {"gather",
     gather,
     4096,
     {{EACH(256)}, {EACH(64), INDICES_BELOW(256)}},
     {.unread = 0.14 /* (31/32)^64, in f64 */}},
    {"matvec_shared",
     matmul,
     1024,
     {{SHARED(256, 256)}, {EACH(256)}},
     {.flops = PRODUCT(256, 256, 1)}},
    {"matmul4", matmul, 65536, {{EACH(4, 4)}, {EACH(4, 4)}}, {.flops = PRODUCT(4, 4, 4)}},
    {"matmul16", matmul, 4096, {{EACH(16, 16)}, {EACH(16, 16)}}, {.flops = PRODUCT(16, 16, 16)}},
    {"matmul64", matmul, 256, {{EACH(64, 64)}, {EACH(64, 64)}}, {.flops = PRODUCT(64, 64, 64)}},
    {"solve8", solve, 8192, {{EACH(8, 8), POSITIVE_DEFINITE}, {EACH(8)}}, {.flops = 308 + 120}},
    {"cholesky8", cholesky, 8192, {{EACH(8, 8), POSITIVE_DEFINITE}}, {.flops = 204}},
    {"conv_ensemble",
     padded_conv,
     64,
     {{EACH(8, 16, 16)}, {EACH(16, 8, 3, 3)}},
     {.flops = 2 * 16 * 8 * 46 * 46 /* 46 of a row's 48 taps miss the padding */}},
    {"mlp_ensemble",
     mlp,
     32,
     {{EACH(128, 128)}, {EACH(128, 10)}, {SHARED(64, 128)}},
     {.flops = PRODUCT(64, 128, 128) + PRODUCT(64, 128, 10)}},
    {"attention",
     attention,
     64,
     {{EACH(64, 64)}, {EACH(64, 64)}, {EACH(64, 64)}},
     {.flops = 2 * PRODUCT(64, 64, 64) + 5 * 64 * 64}},
    {"pairwise_dist", distance, 256, {{EACH(16)}, {EACH(16), .level = 1}}, {.flops = 3 * 16}},
    {"per_sample_grad",
     weight_gradients,
     256,
     {{SHARED(64, 64)}, {SHARED(64, 10)}, {EACH(64)}, {EACH(10)}},
     {.flops = PRODUCT(1, 64, 64) + 2 * PRODUCT(1, 64, 10) + PRODUCT(64, 1, 64 + 10)}},
};
