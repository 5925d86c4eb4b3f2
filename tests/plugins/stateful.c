/* Rules that keep a state between calls, each with a right twin. */
#include <stdlib.h>
#include <unistd.h>

#include <vmapcheck/vmapcheck.h>

/* NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables) */

static void negate(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = vc_neg(c, vc_tensor_arg(call, 0));
}

static bool is_wrong(const vc_call *call) { return vc_op_data(call) != NULL; }

static vc_tensor *negated_lanes(vc_ctx *c, const vc_call *call) {
  return vc_neg(c, vc_move_batch(c, vc_batched_arg(call, 0), 0));
}

/* The value that was first given for a key. The twins have a table each. */
static int64_t cached(const vc_call *call, int64_t key, int64_t value) {
  static struct {
    const void *op;
    int64_t key, value;
  } entries[1 << 14];
  static int count;
  for (int i = 0; i < count; i++)
    if (entries[i].op == vc_call_op(call) && entries[i].key == key)
      return entries[i].value;
  if (count < 1 << 14) {
    entries[count].op = vc_call_op(call);
    entries[count].key = key;
    entries[count++].value = value;
  }
  return value;
}

static int64_t key_of_shape(vc_tensor *tensor) {
  uint64_t key = 1;
  for (int axis = 0; axis < vc_rank(tensor); axis++)
    key = key * 100003 + (uint64_t)vc_extent(tensor, axis);
  return (int64_t)(key >> 8 ^ key << 48 >> 8);
}

static void position_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_batched x = vc_batched_arg(call, 0);
  int64_t key = key_of_shape(x.value) * 16 + (is_wrong(call) ? 0 : x.position);
  out[0] = (vc_batched){vc_neg(c, x.value), (int)cached(call, key, x.position)};
}

static void size_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  int64_t size = cached(call, is_wrong(call) ? 0 : vc_batch_size(call), vc_batch_size(call));
  out[0] = (vc_batched){vc_slice(c, negated_lanes(c, call), 0, 0, size, 1), 0};
}

/* No one sample has two dtypes, so only two of them together can show this. */
static void dtype_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_tensor *lanes = negated_lanes(c, call);
  int64_t dtype = cached(call, is_wrong(call) ? 0 : vc_dtype_of(lanes), vc_dtype_of(lanes));
  out[0] = (vc_batched){vc_to(c, lanes, (vc_dtype)dtype), 0};
}

static void crash_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  if (cached(call, is_wrong(call) ? 0 : vc_batch_size(call), vc_batch_size(call)) <
      vc_batch_size(call))
    abort();
  out[0] = (vc_batched){negated_lanes(c, call), 0};
}

/* It has room for a few dozen calls. */
static void pool_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  static int used;
  vc_tensor *lanes = negated_lanes(c, call);
  out[0] = (vc_batched){is_wrong(call) && ++used > 24 ? vc_neg(c, lanes) : lanes, 0};
}

/* It is wrong in the first process to call it, as a race may be, and leaves a file to say so. */
static void once_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  static bool is_first;
  is_first = is_first || (is_wrong(call) && symlink("once", "called") == 0);
  vc_tensor *lanes = negated_lanes(c, call);
  out[0] = (vc_batched){is_first && is_wrong(call) ? vc_neg(c, lanes) : lanes, 0};
}

/* Another library's copy. The wrong one has room for only as many lanes as it first met. */
static void foreign_copy(vc_foreign_call *call) {
  static int64_t first_size;
  vc_array x = *vc_foreign_input(call, 0);
  if (vc_foreign_level_count(call) > 0) {
    int from = (vc_foreign_in_dim(call, 0, 0) + x.rank) % x.rank;
    int to = (vc_foreign_out_dim(call, 0, 0) + x.rank) % x.rank;
    vc_array given = x;
    for (int axis = 0, source = 0; axis < x.rank; axis++) {
      source += source == from;
      int taken = axis == to ? from : source++;
      x.shape[axis] = given.shape[taken];
      x.strides[axis] = given.strides[taken];
    }
    if (vc_foreign_data(call) && first_size == 0)
      first_size = x.shape[to];
    if (vc_foreign_data(call) && x.shape[to] > first_size)
      x.shape[to] = first_size;
  }
  vc_foreign_return(call, &x);
}

/* NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables) */

#define TWIN(space, name, mark)                                                                    \
  &(const vc_op) {                                                                                 \
    .schema = #space "::" #name "(Tensor x) -> Tensor", .decompose = negate, .rule = name##_rule,  \
    .data = (mark), .samples = VC_SAMPLES("[3]")                                                   \
  }
#define TWINS(name) TWIN(stale, name, "wrong"), TWIN(fresh, name, NULL)

#define FOREIGN(space, mark)                                                                       \
  &(const vc_foreign_op) {                                                                         \
    .schema = #space "::foreign(Tensor x) -> Tensor", .samples = VC_SAMPLES("[3]"),                \
    .run = foreign_copy, .skip = "nesting", .flags = VC_OP_MAY_COPY, .data = (mark)                \
  }

VC_PLUGIN(.foreign_ops = VC_FOREIGN_OPS(FOREIGN(stale, "wrong"), FOREIGN(fresh, NULL)),
          .ops = VC_OPS(TWINS(position), TWINS(size), TWINS(dtype), TWINS(crash), TWINS(pool),
                        TWINS(once)));
