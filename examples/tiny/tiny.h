/* A tiny tensor library, with a vmap of its own. It knows nothing of vmapcheck. */
#ifndef TINY_H
#define TINY_H

#include <stdint.h>

enum { TINY_MAX_RANK = 16, TINY_MAX_INPUTS = 2, TINY_UNBATCHED = TINY_MAX_RANK };

/* Under vmap the first `batch_rank` axes are batch axes, which the user's function does not see. */
typedef struct {
  double *data;
  int rank;
  int batch_rank;
  int64_t shape[TINY_MAX_RANK];
  int64_t strides[TINY_MAX_RANK];
  const char *error; /* NULL unless the op that gave it has failed */
} tiny_tensor;

/* Each gives new memory, for the caller to free. A negative axis counts from the end. */
tiny_tensor tiny_add(tiny_tensor a, tiny_tensor b);
tiny_tensor tiny_sum(tiny_tensor x, int64_t axis);
tiny_tensor tiny_cumsum(tiny_tensor x, int64_t axis);

typedef struct {
  int64_t size;
  int input_count;
  int in_axes[TINY_MAX_INPUTS]; /* or TINY_UNBATCHED */
  int out_axis;
} tiny_batching;

typedef tiny_tensor tiny_function(const tiny_tensor *in, void *user);
tiny_tensor tiny_vmap(tiny_function *function, void *user, const tiny_tensor *in,
                      tiny_batching batching);

#endif
