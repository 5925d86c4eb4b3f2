/* The ops that draw straight from Philox4x32-10.
 *
 * Each 16 bytes of a key's draws come from one block. Philox is keyed by key[0], and its counter is
 * the block's number and then key[1], each with its low word first. No block depends on another, so
 * neither threads nor other keys can change a draw. */
#include <math.h>
#include <string.h>

#include <Random123/philox.h>

#include "base/common.h"
#include "base/dtype.h"
#include "ops/random/random.h"
#include "tensor/parallel.h"

enum { PARALLEL_THRESHOLD = 1024 }; /* blocks */

typedef union {
  uint64_t i64[2];
  float f32[4];
  double f64[2];
} block;

/* Turns four words of random bits into draws. */
typedef block distribution_fn(const uint32_t *words);

typedef struct {
  distribution_fn *distribution;
  const vc_array *keys;
  char *result;
  int64_t bytes_per_key;
  int64_t blocks_per_key;
} drawing;

static void draw_range(int64_t begin, int64_t end, int thread, void *user) {
  const drawing *job = user;
  for (int64_t at = begin, k = begin / job->blocks_per_key; at < end; k++) {
    uint64_t seed = (uint64_t)vc_read_int(job->keys, 2 * k);
    uint64_t stream = (uint64_t)vc_read_int(job->keys, 2 * k + 1);
    philox4x32_key_t key = {{(uint32_t)seed, (uint32_t)(seed >> 32)}};
    for (int64_t i = at - k * job->blocks_per_key; i < job->blocks_per_key && at < end; i++, at++) {
      philox4x32_ctr_t counter = {
          {(uint32_t)i, (uint32_t)(i >> 32), (uint32_t)stream, (uint32_t)(stream >> 32)}};
      philox4x32_ctr_t bits = philox4x32(counter, key);
      block draws = job->distribution(bits.v);
      int64_t offset = i * (int64_t)sizeof draws;
      char *to = job->result + k * job->bytes_per_key + offset;
      if (job->bytes_per_key - offset >= (int64_t)sizeof draws) /* one store, and not a call */
        memcpy(to, &draws, sizeof draws);
      else
        memcpy(to, &draws, (size_t)(job->bytes_per_key - offset));
    }
  }
}

/* vc_op.data is a distribution for each dtype of the result. */
static void draw_kernel(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  distribution_fn *const *distributions = vc_op_data(call);
  const vc_array *result = vc_array_of(c, out[0]);
  int64_t bytes = vc_array_count(result) * (int64_t)vc_dtype_size(result->dtype);
  if (bytes == 0)
    return;
  int64_t key_count = vc_count(vc_tensor_arg(call, 0)) / 2;
  drawing job = {distributions[result->dtype], vc_array_arg(call, 0), result->data,
                 bytes / key_count, vc_divide_up(bytes / key_count, sizeof(block))};
  int64_t blocks = key_count * job.blocks_per_key;
  vc_parallel_for(vc_threads_for(c, blocks, PARALLEL_THRESHOLD), blocks, 1, draw_range, &job);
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

static uint64_t joined(const uint32_t *words) { return (uint64_t)words[1] << 32 | words[0]; }

static block new_key(const uint32_t *words) {
  return (block){.i64 = {joined(words), joined(words + 2)}};
}

static void infer_split_key(vc_ctx *c, vc_call *call) {
  vc_declare_draws(c, call, VC_I64, VC_INTS(vc_int_arg(call, 1), 2));
}

const vc_op vc_split_key_op = {
    .schema = "vc::split_key(Tensor key, SymInt count=2) -> Tensor",
    .infer = infer_split_key,
    .kernel = draw_kernel,
    .rule = vc_rule_leading_axis,
    .data = (distribution_fn *const[]){[VC_I64] = new_key},
    .dtypes = VC_DTYPE_BIT(VC_I64),
    .flags = VC_OP_EXACT,
    .samples = VC_SAMPLES("[2], 5", "[3, 2]", "[2], 0", "[0, 2], 3", "[3] -> not_a_key",
                          "[2], -1 -> negative_extent"),
};

vc_tensor *vc_split_key(vc_ctx *c, vc_tensor *key, int64_t count) {
  return vc_apply(c, &vc_split_key_op, VC_ARGS(vc_operand(key), vc_int(count)));
}

/* These take only as many bits as the dtype holds, so that nothing rounds up to 1. */
static block uniform_f32(const uint32_t *words) {
  block draws;
  for (int i = 0; i < 4; i++)
    draws.f32[i] = (float)(words[i] >> 8) * 0x1p-24F;
  return draws;
}

static block uniform_f64(const uint32_t *words) {
  return (block){.f64 = {(double)(joined(words) >> 11) * 0x1p-53,
                         (double)(joined(words + 2) >> 11) * 0x1p-53}};
}

/* Box and Muller's transform of two uniform draws. */
static block normal_pair(double u, double v) {
  static const double turn = 6.283185307179586;
  double radius = sqrt(-2 * log(1 - u));
  return (block){.f64 = {radius * cos(turn * v), radius * sin(turn * v)}};
}

static block normal_f32(const uint32_t *words) {
  block a = normal_pair(words[0] * 0x1p-32, words[1] * 0x1p-32);
  block b = normal_pair(words[2] * 0x1p-32, words[3] * 0x1p-32);
  return (block){.f32 = {(float)a.f64[0], (float)a.f64[1], (float)b.f64[0], (float)b.f64[1]}};
}

static block normal_f64(const uint32_t *words) {
  block uniform = uniform_f64(words);
  return normal_pair(uniform.f64[0], uniform.f64[1]);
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
    .data = (distribution_fn *const[]){[VC_F32] = uniform_f32, [VC_F64] = uniform_f64},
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
    .data = (distribution_fn *const[]){[VC_F32] = normal_f32, [VC_F64] = normal_f64},
    .dtypes = VC_DTYPE_BIT(VC_I64),
    .flags = VC_OP_EXACT,
    .samples = real_samples,
};

vc_tensor *vc_randn(vc_ctx *c, vc_tensor *key, vc_ints size, vc_dtype dtype) {
  return vc_apply(c, &vc_randn_op, VC_ARGS(vc_operand(key), vc_int_list(size), vc_int(dtype)));
}
