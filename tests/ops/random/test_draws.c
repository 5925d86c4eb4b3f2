#include <math.h>

#include <Random123/philox.h>

#include "base/common.h"
#include "support/testing.h"

enum { DRAWS = 20000 };

static vc_tensor *key_of(vc_ctx *c, int64_t seed, int64_t stream) {
  return vc_from_values(c, VC_I64, VC_INTS(2), (int64_t[]){seed, stream});
}

static void assert_words(vc_ctx *c, vc_tensor *key, const uint32_t *words) {
  for (int64_t i = 0; i < 2; i++)
    assert_int_equal(vc_read_int(vc_array_of(c, key), i),
                     (uint64_t)words[2 * i + 1] << 32 | words[2 * i]);
}

/* Random123's known answer for a key and a counter of zeros. */
static void the_zero_key_gives_the_known_answer(void **state) {
  vc_ctx *c = *state;
  assert_words(c, vc_split_key(c, key_of(c, 0, 0), 1),
               (uint32_t[]){0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8});
}

static void every_word_of_a_key_reaches_philox(void **state) {
  vc_ctx *c = *state;
  vc_tensor *keys = vc_split_key(c, key_of(c, 0x200000001, 0x400000003), 6);
  philox4x32_ctr_t expected =
      philox4x32(((philox4x32_ctr_t){{5, 0, 3, 4}}), ((philox4x32_key_t){{1, 2}}));
  assert_words(c, vc_select(c, keys, 0, 5), expected.v);
}

static double mean_of(vc_ctx *c, vc_tensor *x) {
  return vc_item(c, vc_mean(c, vc_to(c, x, VC_F64), VC_NO_INTS, false));
}

/* Within four standard errors. */
static void assert_frequency(vc_ctx *c, vc_tensor *events, double chance) {
  double error = sqrt(chance * (1 - chance) / (double)vc_count(events));
  assert_true(fabs(mean_of(c, events) - chance) <= 4 * error);
}

static vc_tensor *below(vc_ctx *c, vc_tensor *x, double bound) {
  return vc_lt(c, x, vc_constant(c, VC_F64, vc_real(bound)));
}

/* The four draws of a row may come from one block. */
static void assert_rows_independent(vc_ctx *c, vc_tensor *rows, double median) {
  vc_tensor *low = below(c, rows, median);
  for (int i = 1; i < 4; i++)
    for (int j = 0; j < i; j++)
      assert_frequency(c, vc_eq(c, vc_select(c, low, 1, i), vc_select(c, low, 1, j)), 0.5);
}

static void rand_is_uniform(void **state) {
  vc_ctx *c = *state;
  for (vc_dtype dtype = VC_F32; dtype <= VC_F64; dtype++) {
    vc_tensor *x = vc_rand(c, key_of(c, 1, 0), VC_INTS(DRAWS, 4), dtype);
    for (int tenths = 0; tenths <= 10; tenths++)
      assert_frequency(c, below(c, x, tenths / 10.0), tenths / 10.0);
    assert_rows_independent(c, x, 0.5);
  }
}

static void randn_is_normal(void **state) {
  vc_ctx *c = *state;
  for (vc_dtype dtype = VC_F32; dtype <= VC_F64; dtype++) {
    vc_tensor *x = vc_randn(c, key_of(c, 2, 0), VC_INTS(DRAWS, 4), dtype);
    for (int halves = -7; halves <= 7; halves++)
      assert_frequency(c, below(c, x, halves / 2.0), erfc(-halves / sqrt(8)) / 2);
    assert_rows_independent(c, x, 0);
  }
}

static void bernoulli_follows_each_probability(void **state) {
  vc_ctx *c = *state;
  values chances = VALUES(0, 0.25, 0.875, 1);
  vc_tensor *row = tensor_of(c, VC_F32, VC_INTS(4), chances);
  vc_tensor *x = vc_bernoulli(c, key_of(c, 3, 0), vc_expand(c, row, VC_INTS(DRAWS, 4)));
  for (int i = 0; i < chances.count; i++)
    assert_frequency(c, vc_select(c, x, 1, i), chances.items[i]);
}

static void dropout_zeroes_some_and_scales_the_rest(void **state) {
  vc_ctx *c = *state;
  vc_tensor *key = key_of(c, 4, 0);
  vc_tensor *x = vc_full(c, VC_INTS(DRAWS), vc_int(3), VC_F32);
  vc_tensor *dropped = vc_dropout(c, key, x, 0.25, true);
  assert_tensor(c, vc_unique(c, dropped).values, VC_F32, VC_INTS(2), VALUES(0, 4));
  assert_frequency(c, below(c, dropped, 1), 0.25);
  assert_frequency(c, below(c, vc_dropout(c, key, x, 1, true), 1), 1);
  assert_close(c, vc_dropout(c, key, x, 0.25, false), x, 0);
}

static void randperm_gives_each_order_alike(void **state) {
  vc_ctx *c = *state;
  vc_tensor *orders = vc_randperm(c, vc_split_key(c, key_of(c, 5, 0), DRAWS), 3);
  vc_tensor *codes = vc_matmul(c, orders, tensor_of(c, VC_I64, VC_INTS(3), VALUES(100, 10, 1)));
  vc_tensor *seen = vc_unique(c, codes).values;
  assert_tensor(c, seen, VC_I64, VC_INTS(6), VALUES(12, 21, 102, 120, 201, 210));
  for (int i = 0; i < 6; i++)
    assert_frequency(c, vc_eq(c, codes, vc_select(c, seen, 0, i)), 1.0 / 6);
}

enum { OP_COUNT = 6, LANES = 5, LENGTH = 1501 }; /* no whole number of blocks */

static void draw_each_way(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  out[0] = vc_split_key(c, in[0], LENGTH);
  out[1] = vc_rand(c, in[0], VC_INTS(LENGTH), VC_F32);
  out[2] = vc_randn(c, in[0], VC_INTS(LENGTH), VC_F64);
  out[3] = vc_bernoulli(c, in[0], in[1]);
  out[4] = vc_dropout(c, in[0], in[1], 0.5, true);
  out[5] = vc_randperm(c, in[0], LENGTH);
}

/* The lanes share three threads, and each is held against a call on one. */
static void assert_lanes_draw_as_if_alone(vc_ctx *c, vc_tensor *key, int key_axis) {
  vc_tensor *halves = vc_full(c, VC_INTS(LANES, LENGTH), vc_real(0.5), VC_F32);
  vc_tensor *together[OP_COUNT];
  vc_tensor *alone[OP_COUNT];
  vc_set_fallback(c, NULL, false);
  vc_set_threads(c, 3);
  vc_vmap(c, (vc_function){draw_each_way, 2, OP_COUNT, NULL},
          (vc_vmap_options){.in_dims = VC_DIMS(key_axis, 0)}, (vc_tensor *[]){key, halves},
          together);
  vc_set_threads(c, 1);
  for (int lane = 0; lane < LANES; lane++) {
    vc_tensor *own = key_axis == VC_UNBATCHED ? key : vc_select(c, key, key_axis, lane);
    draw_each_way(c, (vc_tensor *[]){own, vc_select(c, halves, 0, lane)}, alone, NULL);
    for (int i = 0; i < OP_COUNT; i++)
      assert_close(c, vc_select(c, together[i], 0, lane), alone[i], 0);
  }
}

static void a_batched_key_gives_each_lane_its_own_draw(void **state) {
  vc_ctx *c = *state;
  vc_tensor *keys = vc_split_key(c, key_of(c, 6, 0), LANES);
  assert_lanes_draw_as_if_alone(c, vc_clone(c, vc_transpose(c, keys, 0, 1)), 1);
  assert_int_equal(vc_count(vc_unique(c, vc_rand(c, keys, VC_INTS(3), VC_F64)).values), 3 * LANES);
}

static void an_unbatched_key_gives_all_lanes_one_draw(void **state) {
  assert_lanes_draw_as_if_alone(*state, key_of(*state, 7, 0), VC_UNBATCHED);
}

static void flip_coin(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  out[0] = vc_bernoulli(c, user, in[0]);
}

static void a_bad_probability_names_its_lane(void **state) {
  vc_ctx *c = *state;
  vc_tensor *chances = tensor_of(c, VC_F32, VC_INTS(4), VALUES(0, 1, NAN, 2));
  vc_tensor *coins = NULL;
  vc_vmap(c, (vc_function){flip_coin, 1, 1, key_of(c, 8, 0)}, (vc_vmap_options){0}, &chances,
          &coins);
  assert_error(c, VC_ERROR_DATA, "in lane 2");
}

static void a_key_is_two_integers(void **state) {
  vc_ctx *c = *state;
  vc_tensor *wrong[] = {vc_constant(c, VC_I64, vc_int(2)), counting_tensor(c, VC_F64, VC_INTS(2))};
  for (int i = 0; i < VC_LENGTH(wrong); i++) {
    vc_randperm(c, wrong[i], 3);
    assert_error(c, VC_ERROR_ARGUMENT, "`key` must be i64, with a last axis of extent 2");
  }
}

static void every_instruction_set_draws_alike(void **state) {
  vc_ctx *c = *state;
  vc_tensor *keys = vc_split_key(c, tensor_of(c, VC_I64, VC_INTS(2), VALUES(3, 4)), 37);
  for (vc_dtype dtype = VC_F32; dtype <= VC_F64; dtype++)
    for (int64_t count = 3; count < 1000; count *= 7) {
      vc_set_isa(c, VC_ISA_BASELINE);
      vc_tensor *uniform = vc_rand(c, keys, VC_INTS(count), dtype);
      vc_tensor *normal = vc_randn(c, keys, VC_INTS(count), dtype);
      for (vc_isa isa = VC_ISA_AVX2; isa <= VC_ISA_AVX512 && vc_set_isa(c, isa); isa++) {
        assert_close(c, vc_rand(c, keys, VC_INTS(count), dtype), uniform, 0);
        assert_close(c, vc_randn(c, keys, VC_INTS(count), dtype), normal, 4);
      }
      vc_tensor *last = vc_rand(c, vc_select(c, keys, 0, 36), VC_INTS(count), dtype);
      assert_close(c, vc_select(c, uniform, 0, 36), last, 0);
    }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      context_test(the_zero_key_gives_the_known_answer),
      context_test(every_word_of_a_key_reaches_philox),
      context_test(every_instruction_set_draws_alike),
      context_test(rand_is_uniform),
      context_test(randn_is_normal),
      context_test(bernoulli_follows_each_probability),
      context_test(dropout_zeroes_some_and_scales_the_rest),
      context_test(randperm_gives_each_order_alike),
      context_test(a_batched_key_gives_each_lane_its_own_draw),
      context_test(an_unbatched_key_gives_all_lanes_one_draw),
      context_test(a_bad_probability_names_its_lane),
      context_test(a_key_is_two_integers),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
