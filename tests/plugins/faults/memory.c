/* Rules that hand the whole batch to a kernel of their own, which has a flaw. */
#include <stdlib.h>

#include "faults.h"

typedef enum {
  NO_FLAW,
  IGNORES_ORDER,
  IGNORES_STEP,
  IGNORES_OFFSET,
  IGNORES_DIRECTION,
  IGNORES_BROADCAST,
  TUNED_TAIL,
  THREADED_TAIL,
  WRITES_PAST_END,
  LEAVES_LAST_UNWRITTEN,
  READS_FRESH_RESULT,
  LEAKS,
} flaw;

enum { TILE = 24, TUNED_FROM = 4096, THREADED_FROM = 32768 };

/* The input as a kernel with `kind` of flaw sees it. It stays within the input's memory. */
static vc_array misread(vc_array x, flaw kind) {
  int last = x.rank - 1;
  int64_t size = (int64_t)vc_dtype_size(x.dtype);
  if (last < 1 || vc_array_count(&x) == 0) {
    return x;
  }
  bool is_column_major = x.strides[last - 1] == 1 && x.strides[last] == x.shape[last - 1];
  if (kind == IGNORES_ORDER && is_column_major) {
    x.strides[last - 1] = x.shape[last];
    x.strides[last] = 1;
  } else if (kind == IGNORES_STEP && x.strides[last] > 1 && x.strides[last - 1] > x.strides[last]) {
    x.strides[last] = 1;
  } else if (kind == IGNORES_OFFSET) {
    x.data = (char *)x.data - (uintptr_t)x.data % 16;
  } else if (kind == IGNORES_DIRECTION && x.strides[last] < 0) {
    x.data = (char *)x.data + (x.shape[last] - 1) * x.strides[last] * size;
    x.strides[last] = -x.strides[last];
  } else if (kind == IGNORES_BROADCAST && (x.strides[last] == 0 || x.strides[last - 1] == 0)) {
    x.strides[last] = x.strides[last - 1] = 0;
  }
  return x;
}

/* How many elements get negated. The rest are copied. */
static int64_t count_done(vc_ctx *c, flaw kind, int64_t count) {
  bool is_tuned = vc_get_device(c) == VC_CPU;
  if (kind == TUNED_TAIL && is_tuned && count >= TUNED_FROM) {
    return count - count % TILE;
  }
  if (kind == THREADED_TAIL && is_tuned && count >= THREADED_FROM) {
    return count - count % vc_get_threads(c);
  }
  return count;
}

/* Like a cache that is never emptied, the leak stays reachable, so only its growth shows. */
static void *chain;

/* Unloading the plugin would make it a leak that LeakSanitizer sees too. */
__attribute__((destructor)) static void free_chain(void) {
  while (chain) {
    void **link = chain;
    chain = *link;
    free(link);
  }
}

static void leak(void) {
  void **link = malloc(48);
  if (link) {
    *link = chain;
    chain = link;
  }
}

static void flawed_negate(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  flaw kind = (flaw)vc_int_arg(call, 1);
  vc_array x = misread(*vc_array_arg(call, 0), kind);
  const vc_array *y = vc_array_of(c, out[0]);
  int64_t count = vc_array_count(y);
  int64_t done = count_done(c, kind, count);
  for (int64_t i = 0; i < count - (kind == LEAVES_LAST_UNWRITTEN); i++) {
    double start = kind == READS_FRESH_RESULT ? vc_read(y, i) : 0;
    vc_write(y, i, i < done ? start - vc_read(&x, i) : vc_read(&x, i));
  }
  if (kind == WRITES_PAST_END && count % 2 == 1) {
    ((char *)y->data)[(size_t)count * vc_dtype_size(y->dtype)] = 0;
  }
  if (kind == LEAKS) {
    leak();
  }
}

const vc_op flawed_negate_op = {
    .schema = "support::flawed_negate(Tensor self, int flaw) -> Tensor",
    .infer = vc_infer_like_first,
    .kernel = flawed_negate,
    .rule = vc_rule_pointwise,
    .samples = VC_SAMPLES("[3, 4], 0"),
};

static void negate(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_require_dtype(call, 0, VC_FLOATS);
  out[0] = vc_neg(c, vc_tensor_arg(call, 0));
}

static vc_batched negate_lanes(vc_ctx *c, const vc_call *call, flaw kind) {
  vc_batched x = vc_batched_arg(call, 0);
  x.value = vc_apply(c, &flawed_negate_op,
                     VC_ARGS(vc_operand(x.value), vc_int(is_wrong(call) ? kind : NO_FLAW)));
  return x;
}

#define KERNEL_FAULT(name, kind)                                                                   \
  static void name##_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {                       \
    out[0] = negate_lanes(c, call, kind);                                                          \
  }                                                                                                \
  FAULT(name, "(Tensor self) -> Tensor", .decompose = negate, .samples = VC_SAMPLES("[3, 4]"))

KERNEL_FAULT(ignores_order, IGNORES_ORDER);
KERNEL_FAULT(ignores_step, IGNORES_STEP);
KERNEL_FAULT(ignores_offset, IGNORES_OFFSET);
KERNEL_FAULT(ignores_direction, IGNORES_DIRECTION);
KERNEL_FAULT(ignores_broadcast, IGNORES_BROADCAST);
KERNEL_FAULT(tuned_path_skips_tail, TUNED_TAIL);
KERNEL_FAULT(threaded_path_skips_tail, THREADED_TAIL);
KERNEL_FAULT(writes_past_end, WRITES_PAST_END);
KERNEL_FAULT(leaves_last_unwritten, LEAVES_LAST_UNWRITTEN);
KERNEL_FAULT(reads_fresh_result, READS_FRESH_RESULT);
KERNEL_FAULT(leaks, LEAKS);
