/* The compiler makes vectors of these loops. */
#include "ops/kernels/draws.h"

#include <Random123/philox.h>

#include "ops/kernels/math.h"

static void bits(const vc_blocks *restrict blocks, vc_draws *restrict draws) {
  for (int64_t i = 0; i < blocks->count; i++) {
    uint64_t key = blocks->key[i], low = blocks->counter[0][i], high = blocks->counter[1][i];
    philox4x32_ctr_t words =
        philox4x32(((philox4x32_ctr_t){{(uint32_t)low, (uint32_t)(low >> 32), (uint32_t)high,
                                        (uint32_t)(high >> 32)}}),
                   ((philox4x32_key_t){{(uint32_t)key, (uint32_t)(key >> 32)}}));
    draws->i64[2 * i] = (uint64_t)words.v[1] << 32 | words.v[0];
    draws->i64[2 * i + 1] = (uint64_t)words.v[3] << 32 | words.v[2];
  }
}

/* These take only as many bits as the dtype holds, so that nothing rounds up to 1. */
static void uniform_f32(const vc_blocks *blocks, vc_draws *restrict draws) {
  vc_draws random;
  bits(blocks, &random);
  for (int64_t i = 0; i < 2 * blocks->count; i++) {
    draws->f32[2 * i] = (float)(int32_t)((uint32_t)random.i64[i] >> 8) * 0x1p-24F;
    draws->f32[2 * i + 1] = (float)(int32_t)(random.i64[i] >> 40) * 0x1p-24F;
  }
}

static void uniform_f64(const vc_blocks *blocks, vc_draws *restrict draws) {
  bits(blocks, draws);
  for (int64_t i = 0; i < 2 * blocks->count; i++)
    draws->f64[i] = (double)(int64_t)(draws->i64[i] >> 11) * 0x1p-53;
}

/* Box and Muller's transform of each two uniform draws, in place. */
static void make_normal(double *draws, int64_t pairs) {
  static const double turn = 6.283185307179586;
  for (int64_t first = 0; first < pairs; first += vc_width_f64) {
    double *pair = draws + 2 * first;
    int64_t count = vc_smaller(pairs - first, vc_width_f64);
    vc_vector_f64 u = {0}, v = {0};
    for (int64_t i = 0; i < count; i++) {
      u[i] = pair[2 * i];
      v[i] = pair[2 * i + 1];
    }
    vc_vector_f64 radius = vc_sqrt_f64(-2 * vc_log_f64(1 - u));
    vc_vector_f64 x = radius * vc_cos_f64(turn * v), y = radius * vc_sin_f64(turn * v);
    for (int64_t i = 0; i < count; i++) {
      pair[2 * i] = x[i];
      pair[2 * i + 1] = y[i];
    }
  }
}

static void normal_f32(const vc_blocks *blocks, vc_draws *restrict draws) {
  vc_draws random;
  double wide[4 * VC_MOST_BLOCKS];
  int64_t pairs = 2 * blocks->count;
  bits(blocks, &random);
  for (int64_t i = 0; i < pairs; i++) {
    wide[2 * i] = (uint32_t)random.i64[i] * 0x1p-32;
    wide[2 * i + 1] = (uint32_t)(random.i64[i] >> 32) * 0x1p-32;
  }
  make_normal(wide, pairs);
  for (int64_t i = 0; i < 2 * pairs; i++)
    draws->f32[i] = (float)wide[i];
}

static void normal_f64(const vc_blocks *blocks, vc_draws *draws) {
  uniform_f64(blocks, draws);
  make_normal(draws->f64, blocks->count);
}

const vc_draw_kernels VC_THIS_ISA(vc_distributions) = {
    [VC_DRAW_BITS] = {[VC_I64] = bits},
    [VC_DRAW_UNIFORM] = {[VC_F32] = uniform_f32, [VC_F64] = uniform_f64},
    [VC_DRAW_NORMAL] = {[VC_F32] = normal_f32, [VC_F64] = normal_f64},
};
