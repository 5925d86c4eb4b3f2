/* The mean of clipped per-sample gradients, as in differentially private training.
 *
 *   clipped_gradients LIMIT W1.npy W2.npy X.npy Y.npy G1.npy G2.npy
 *
 * The network is tanh(x @ w1) @ w2, with a squared error against y. X is [n, d] and Y is [n, k].
 * Each sample's gradient is scaled down to a norm of at most LIMIT, so no sample can move the mean
 * by much. The means for w1 and w2 are written to G1 and G2. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include <vmapcheck/vmapcheck.h>

enum { W1, W2, X, Y, INPUTS, WEIGHTS = 2 };

static vc_tensor *sum_of_squares(vc_ctx *c, vc_tensor *tensor) {
  return vc_sum(c, vc_square(c, vc_reshape(c, tensor, VC_INTS(-1))), VC_INTS(0), false);
}

/* For one sample. */
static void loss(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  vc_tensor *prediction = vc_matmul(c, vc_tanh(c, vc_matmul(c, in[X], in[W1])), in[W2]);
  out[0] = sum_of_squares(c, vc_sub(c, prediction, in[Y]));
}

/* Also for one sample. `user` is the limit. */
static void clipped_gradient(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  vc_grad(c, (vc_function){loss, INPUTS, 1, NULL}, in, VC_INTS(W1, W2), NULL, out);
  vc_tensor *norm = vc_sqrt(c, vc_add(c, sum_of_squares(c, out[W1]), sum_of_squares(c, out[W2])));
  vc_tensor *limit = vc_constant(c, vc_dtype_of(norm), vc_real(*(const double *)user));
  vc_tensor *scale = vc_div(c, limit, vc_maximum(c, norm, limit));
  for (int i = 0; i < WEIGHTS; i++)
    out[i] = vc_mul(c, out[i], scale);
}

int main(int argc, char **argv) {
  char *end = NULL;
  double limit = argc == 2 + INPUTS + WEIGHTS ? strtod(argv[1], &end) : 0;
  if (!end || *end || !isfinite(limit) || limit <= 0) {
    fputs("Usage: clipped_gradients LIMIT W1.npy W2.npy X.npy Y.npy G1.npy G2.npy\n"
          "LIMIT is a positive number.\n",
          stderr);
    return 2;
  }
  vc_ctx *c = vc_ctx_create();
  if (!c) {
    fputs("clipped_gradients: out of memory\n", stderr);
    return 2;
  }

  vc_tensor *in[INPUTS];
  for (int i = 0; i < INPUTS; i++)
    in[i] = vc_load_npy(c, argv[2 + i]);
  vc_tensor *gradients[WEIGHTS];
  vc_vmap(c, (vc_function){clipped_gradient, INPUTS, WEIGHTS, &limit},
          (vc_vmap_options){.in_dims = VC_DIMS(VC_UNBATCHED, VC_UNBATCHED, 0, 0)}, in, gradients);
  for (int i = 0; i < WEIGHTS; i++)
    vc_save_npy(c, argv[2 + INPUTS + i], vc_mean(c, gradients[i], VC_INTS(0), false));

  vc_error error = vc_take_error(c);
  if (error.kind != VC_OK)
    fprintf(stderr, "clipped_gradients: %s\n", error.message);
  vc_ctx_destroy(c);
  return error.kind == VC_OK ? 0 : 2;
}
