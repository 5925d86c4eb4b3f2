/* Labels each point with the index of the nearest center, using a function written for one point.
 *
 *   nearest POINTS.npy CENTERS.npy LABELS.npy
 *
 * The points are [n, d] and the centers [k, d]. The labels are written as i64[n]. */
#include <stdio.h>

#include <vmapcheck/vmapcheck.h>

static void label(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  vc_tensor *point = in[0];   /* [d] */
  vc_tensor *centers = in[1]; /* [k, d] */
  vc_tensor *distances = vc_sum(c, vc_square(c, vc_sub(c, centers, point)), VC_INTS(1), false);
  out[0] = vc_argmax(c, vc_neg(c, distances), 0, false);
}

int main(int argc, char **argv) {
  if (argc != 4) {
    fputs("Usage: nearest POINTS.npy CENTERS.npy LABELS.npy\n", stderr);
    return 2;
  }
  vc_ctx *c = vc_ctx_create();
  if (!c) {
    fputs("nearest: out of memory\n", stderr);
    return 2;
  }

  vc_tensor *in[] = {vc_load_npy(c, argv[1]), vc_load_npy(c, argv[2])};
  vc_tensor *labels;
  vc_vmap(c, (vc_function){.run = label, .input_count = 2, .output_count = 1},
          (vc_vmap_options){.in_dims = VC_DIMS(0, VC_UNBATCHED)}, in, &labels);
  vc_save_npy(c, argv[3], labels);

  /* After an error the calls that follow do nothing, so one check covers them all. */
  vc_error error = vc_take_error(c);
  if (error.kind != VC_OK)
    fprintf(stderr, "nearest: %s\n", error.message);
  vc_ctx_destroy(c); /* and every tensor with it */
  return error.kind == VC_OK ? 0 : 2;
}
