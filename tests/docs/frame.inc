/* Runs a page's C statements, with the variables that they take for granted. */
#include <stdio.h>
#include <vmapcheck/vmapcheck.h>

static void predict(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  out[0] = vc_tanh(c, vc_matmul(c, in[1], in[0]));
}

int main(void) {
  vc_ctx *c = vc_ctx_create();
  int64_t seed = 1;
  vc_tensor *key = vc_from_values(c, VC_I64, VC_INTS(2), (int64_t[]){seed, 0});
  vc_tensor *w = vc_randn(c, key, VC_INTS(3, 4), VC_F32);
  vc_tensor *x = vc_randn(c, key, VC_INTS(4), VC_F32);
  vc_tensor *xs = vc_randn(c, key, VC_INTS(8, 4), VC_F32);
  vc_function function = {predict, 2, 1, NULL};
  vc_tensor *in[] = {xs, w}, *out[1];
  {
#include "statements.inc"
  }
  bool failed = vc_failed(c);
  puts(vc_take_error(c).message);
  vc_ctx_destroy(c);
  return failed;
}
