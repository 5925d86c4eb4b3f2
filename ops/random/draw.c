/* The ops that draw straight from Philox4x32-10.
 *
 * Each 16 bytes of a key's draws come from one block. Philox is keyed by key[0], and its counter is
 * the block's number and then key[1], each with its low word first. No block depends on another, so
 * neither threads nor other keys can change a draw. */
#include <string.h>

#include "base/array.h"
#include "base/common.h"
#include "ops/kernels/draws.h"
#include "ops/random/random.h"
#include "tensor/parallel.h"

enum { PARALLEL_THRESHOLD = 4096 }; /* blocks */

typedef struct {
  vc_draw_fn *draw;
  const uint64_t *keys;
  char *result;
  int64_t bytes_per_key;
  int64_t blocks_per_key;
} drawing;

/* Blocks that follow one another under one key, and where their draws go. */
typedef struct {
  char *to;
  int64_t first;
  int64_t bytes;
} run_of_blocks;

static void draw_range(int64_t begin, int64_t end, int thread, void *user) {
  const drawing *job = user;
  int64_t key = begin / job->blocks_per_key, number = begin % job->blocks_per_key;
  for (int64_t at = begin; at < end; at += VC_MOST_BLOCKS) {
    vc_blocks blocks;
    run_of_blocks runs[VC_MOST_BLOCKS], *run = runs;
    blocks.count = vc_smaller(end - at, VC_MOST_BLOCKS);
    for (int64_t i = 0; i < blocks.count; run++) {
      int64_t count = vc_smaller(job->blocks_per_key - number, blocks.count - i);
      int64_t offset = number * VC_BLOCK_BYTES;
      *run = (run_of_blocks){job->result + key * job->bytes_per_key + offset, i,
                             vc_smaller(job->bytes_per_key - offset, count * VC_BLOCK_BYTES)};
      for (int64_t last = i + count; i < last; i++) {
        blocks.key[i] = job->keys[2 * key];
        blocks.counter[0][i] = (uint64_t)number++;
        blocks.counter[1][i] = job->keys[2 * key + 1];
      }
      if (number == job->blocks_per_key) {
        number = 0;
        key++;
      }
    }
    vc_draws draws;
    job->draw(&blocks, &draws);
    for (const run_of_blocks *each = runs; each < run; each++)
      memcpy(each->to, (char *)&draws + each->first * VC_BLOCK_BYTES, (size_t)each->bytes);
  }
}

/* vc_op.data is a vc_distribution. */
static void draw_kernel(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  const vc_distribution *distribution = vc_op_data(call);
  const vc_array *result = vc_array_of(c, out[0]);
  int64_t bytes = vc_array_count(result) * (int64_t)vc_dtype_size(result->dtype);
  const vc_array *keys = vc_array_of(c, vc_clone(c, vc_tensor_arg(call, 0))); /* row-major */
  if (bytes == 0 || vc_failed(c))
    return;
  int64_t key_count = vc_array_count(keys) / 2;
  drawing job = {(*VC_KERNELS(c, vc_distributions))[*distribution][result->dtype], keys->data,
                 result->data, bytes / key_count, vc_divide_up(bytes / key_count, VC_BLOCK_BYTES)};
  int64_t blocks = key_count * job.blocks_per_key;
  vc_parallel_for(vc_threads_for(c, blocks, PARALLEL_THRESHOLD), blocks, VC_MOST_BLOCKS, draw_range,
                  &job);
}

bool vc_require_keys(vc_ctx *c, const vc_call *call) {
  vc_tensor *key = vc_tensor_arg(call, 0);
  if (vc_dtype_of(key) != VC_I64 || vc_extent(key, -1) != 2)
    vc_fail(c, VC_ERROR_ARGUMENT, "`key` must be i64, with a last axis of extent 2");
  return !vc_failed(c);
}

void vc_declare_draws(vc_ctx *c, vc_call *call, vc_dtype dtype, vc_ints size) {
  if (!vc_require_keys(c, call))
    return;
  vc_ints keys = vc_shape(vc_tensor_arg(call, 0));
  for (int axis = keys.count - 2; axis >= 0; axis--)
    size = vc_ints_insert(c, size, 0, keys.items[axis]);
  vc_declare_result(call, dtype, size);
}

static void infer_split_key(vc_ctx *c, vc_call *call) {
  vc_declare_draws(c, call, VC_I64, VC_INTS(vc_int_arg(call, 1), 2));
}

const vc_op vc_split_key_op = {
    .schema = "vc::split_key(Tensor key, SymInt count=2) -> Tensor",
    .infer = infer_split_key,
    .kernel = draw_kernel,
    .rule = vc_rule_leading_axis,
    .data = &(const vc_distribution){VC_DRAW_BITS},
    .dtypes = VC_DTYPE_BIT(VC_I64),
    .flags = VC_OP_EXACT,
    .samples = VC_SAMPLES("[2], 5", "[3, 2]", "[2], 0", "[0, 2], 3", "[3] -> not_a_key",
                          "[2], -1 -> negative_extent"),
};

vc_tensor *vc_split_key(vc_ctx *c, vc_tensor *key, int64_t count) {
  return vc_apply(c, &vc_split_key_op, VC_ARGS(vc_operand(key), vc_int(count)));
}

static void infer_reals(vc_ctx *c, vc_call *call) {
  vc_dtype dtype = vc_has_arg(call, 2) ? vc_dtype_arg(call, 2) : VC_F32;
  if (vc_dtype_in(dtype, VC_FLOATS))
    vc_declare_draws(c, call, dtype, vc_ints_arg(call, 1));
  else
    vc_fail(c, VC_ERROR_ARGUMENT, "`dtype` must be f32 or f64");
}

static const char *const real_samples[] = {
    "[2], [3, 5]", "[4, 2], [3], dtype=f64",   "[2], []",
    "[2], [0, 3]", "i32[2], [3] -> not_a_key", "[2], [3], dtype=i64 -> not_floating",
    NULL,
};

const vc_op vc_rand_op = {
    .schema = "vc::rand(Tensor key, SymInt[] size, *, ScalarType? dtype=None) -> Tensor",
    .infer = infer_reals,
    .kernel = draw_kernel,
    .rule = vc_rule_leading_axis,
    .data = &(const vc_distribution){VC_DRAW_UNIFORM},
    .dtypes = VC_DTYPE_BIT(VC_I64),
    .flags = VC_OP_EXACT,
    .samples = real_samples,
};

vc_tensor *vc_rand(vc_ctx *c, vc_tensor *key, vc_ints size, vc_dtype dtype) {
  return vc_apply(c, &vc_rand_op, VC_ARGS(vc_operand(key), vc_int_list(size), vc_int(dtype)));
}

const vc_op vc_randn_op = {
    .schema = "vc::randn(Tensor key, SymInt[] size, *, ScalarType? dtype=None) -> Tensor",
    .infer = infer_reals,
    .kernel = draw_kernel,
    .rule = vc_rule_leading_axis,
    .data = &(const vc_distribution){VC_DRAW_NORMAL},
    .dtypes = VC_DTYPE_BIT(VC_I64),
    .flags = VC_OP_EXACT,
    .samples = real_samples,
};

vc_tensor *vc_randn(vc_ctx *c, vc_tensor *key, vc_ints size, vc_dtype dtype) {
  return vc_apply(c, &vc_randn_op, VC_ARGS(vc_operand(key), vc_int_list(size), vc_int(dtype)));
}
