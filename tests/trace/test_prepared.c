/* Prepared functions give what vmap gives, in less memory. */
#include "base/common.h"
#include "support/testing.h"
#include "tensor/context.h"
#include "trace/prepared/prepared.h"

static void layers(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  vc_tensor *hidden = vc_tanh(c, vc_matmul(c, in[0], vc_exp(c, in[1])));
  out[0] = vc_softmax(c, vc_mul_scalar(c, hidden, vc_real(0.5)), -1);
}

/* A value read twice, a comparison, scalars, a converted input and one of a smaller shape. */
static void pointwise_chain(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  vc_tensor *sum = vc_add(c, in[0], vc_sigmoid(c, in[1]));
  vc_tensor *scaled = vc_add_scaled(c, vc_mul(c, sum, sum), in[2], vc_int(-3));
  out[0] =
      vc_where(c, vc_lt(c, scaled, sum), vc_exp(c, scaled), vc_mul_scalar(c, sum, vc_real(0.1)));
}

/* Differences that are squared in either way, one that is read again, and one that is not squared.
 */
static void squared_differences(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  vc_tensor *first = vc_sub(c, vc_square(c, vc_sub(c, in[0], in[1])), in[0]);
  vc_tensor *second = vc_sub(c, vc_mul(c, first, first), in[1]);
  vc_tensor *third = vc_sub(c, vc_square(c, second), second);
  out[0] = vc_square(c, vc_sub(c, vc_mul(c, third, in[0]), in[1]));
}

static void one_squared_difference(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  out[0] = vc_square(c, vc_sub(c, in[0], in[1]));
}

/* Sums that end a chain in each way: of distances, products, squares, and of other terms. */
static void summed_chains(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  vc_tensor *first = vc_select(c, vc_reshape(c, in[1], VC_INTS(-1)), 0, 0);
  vc_tensor *terms[] = {vc_square(c, vc_sub(c, in[0], in[1])),
                        vc_mul(c, in[0], in[1]),
                        vc_square(c, vc_add(c, in[0], in[1])),
                        vc_mul(c, vc_abs(c, in[0]), in[1]),
                        vc_mul(c, in[0], first),
                        vc_mul_scalar(c, in[0], vc_int(3)),
                        vc_maximum(c, in[0], in[1])};
  for (int i = 0; i < VC_LENGTH(terms); i++)
    out[i] = vc_sum(c, terms[i], VC_INTS(-1), i % 2);
}

static void long_chain(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  out[0] = in[0];
  for (int i = 0; i < 30; i++)
    out[0] = vc_sin(c, vc_add(c, out[0], vc_constant(c, VC_F32, vc_int(i))));
}

/* It reads its input nine times. */
static void replace_specials(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  out[0] = in[0];
  for (int i = 0; i < 4; i++)
    out[0] = vc_where(c, vc_isfinite(c, in[0]), vc_add(c, out[0], in[0]),
                      vc_constant(c, VC_F32, vc_int(i)));
}

/* Products that are added on either side, taken away, taken from, and read again. */
static void products_and_sums(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  vc_tensor *x = vc_add(c, vc_mul(c, in[0], in[1]), in[0]);
  x = vc_add(c, in[1], vc_mul(c, x, x));
  x = vc_sub(c, in[0], vc_mul(c, x, in[1]));
  x = vc_sub(c, vc_mul(c, x, in[0]), in[1]);
  x = vc_mul(c, x, in[1]);
  x = vc_mul(c, vc_add(c, x, x), in[0]);
  out[0] = vc_where(c, vc_lt(c, x, vc_add(c, x, in[1])), x, vc_square(c, vc_sub(c, x, in[0])));
}

/* One result's lanes stay where the input has them, and a rule moves the other's to the front. */
static void scan_and_product(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  vc_tensor *sums = vc_cumsum(c, vc_cumsum(c, in[0], 0), 1);
  out[0] = vc_neg(c, sums);
  out[1] = vc_matmul(c, sums, vc_transpose(c, in[0], 0, 1));
}

/* A transposed view of a kernel's result, that result itself, an input, and what no lane changes.
 */
static void odd_results(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  out[1] = vc_cumsum(c, vc_sort_values(c, in[0], 0, false), 1);
  out[0] = vc_transpose(c, out[1], 0, 1);
  out[2] = in[0];
  out[3] = vc_neg(c, in[1]);
  out[4] = vc_transpose(c, vc_exp(c, in[0]), 0, 1);
}

static void lookup(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  out[0] = vc_gather(c, vc_cumsum(c, in[0], 0), 0, in[1]);
}

static void add_in_place(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  out[0] = vc_add_(c, in[0], vc_cumsum(c, in[1], 0));
}

/* The intermediate is written to, so it is a tile's own, although no lane changes it. */
static void add_table_total(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  vc_tensor *table = vc_full(c, VC_INTS(1 << 18), vc_int(1), VC_F32);
  out[0] = vc_add(c, in[0], vc_select(c, vc_add_(c, table, table), 0, 0));
}

static void scale_and_shift(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  vc_tensor *const *captured = user;
  out[0] = vc_add(c, vc_mul(c, in[0], captured[0]), captured[1]);
}

static void diagonal_of_outer(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  out[0] = vc_diagonal(c, vc_outer(c, in[0], in[0]), 0, 0, 1);
}

static void total(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  out[0] = vc_sum(c, in[0], VC_INTS(0), false);
}

static vc_tensor *run_once(vc_ctx *c, vc_prepared *prepared, vc_tensor *const *in) {
  vc_tensor *result = NULL;
  vc_run_prepared(c, prepared, in, &result);
  return result;
}

/* Gives the prepared function, once it has equalled vmap and kept its bits at 1, 2 and 3 threads.
 */
static vc_prepared *hold_against_vmap(vc_ctx *c, vc_function function, vc_vmap_options options,
                                      vc_tensor *const *in, double epsilons) {
  vc_tensor *expected[7], *first[7], *again[7];
  vc_vmap(c, function, options, in, expected);
  vc_prepared *prepared = vc_prepare(c, function, options, in);
  for (int threads = 1; threads <= 3; threads++) {
    vc_set_threads(c, threads);
    vc_run_prepared(c, prepared, in, threads == 1 ? first : again);
    for (int i = 0; i < function.output_count; i++)
      assert_close(c, first[i], threads == 1 ? expected[i] : again[i], threads == 1 ? epsilons : 0);
  }
  return prepared;
}

static void tiles_cover_a_batch_that_is_no_multiple_of_them(void **state) {
  vc_ctx *c = *state;
  for (int dim = 0; dim < 2; dim++) {
    vc_tensor *in[] = {random_tensor(c, VC_F64, dim ? VC_INTS(7, 1009) : VC_INTS(1009, 7), 1),
                       random_tensor(c, VC_F64, VC_INTS(7, 100), 2)};
    vc_vmap_options options = {VC_DIMS(-2 + dim, VC_UNBATCHED), VC_DIMS(-1 + dim), 0};
    vc_prepared *prepared =
        hold_against_vmap(c, (vc_function){layers, 2, 1, NULL}, options, in, 16);
    assert_in_range(prepared->tile_size, 2, 1009 / 3);
    vc_prepared_free(prepared);
  }
}

static void a_fused_chain_gives_the_same_bits_and_has_no_intermediates(void **state) {
  vc_ctx *c = *state;
  for (int dim = 0; dim < 2; dim++) {
    for (int64_t width = 3; width <= 300; width *= 10) {
      vc_tensor *in[] = {
          random_tensor(c, VC_F32, dim ? VC_INTS(width, 263) : VC_INTS(263, width), 1),
          random_tensor(c, VC_F32, VC_INTS(width), 2), random_tensor(c, VC_I8, VC_INTS(263), 3)};
      vc_prepared *prepared =
          hold_against_vmap(c, (vc_function){pointwise_chain, 3, 1, NULL},
                            (vc_vmap_options){.in_dims = VC_DIMS(dim, VC_UNBATCHED, 0)}, in, 0);
      assert_true(prepared->schedule.peak_bytes == 0);
      vc_prepared_free(prepared);
    }
  }
}

static void a_squared_difference_rounds_as_its_two_ops_do(void **state) {
  vc_ctx *c = *state;
  const vc_function functions[] = {{squared_differences, 2, 1, NULL},
                                   {one_squared_difference, 2, 1, NULL}};
  vc_vmap_options options = {.in_dims = VC_DIMS(0, VC_UNBATCHED)};
  for (int64_t width = 16; width <= 80; width += 32) {
    vc_tensor *in[] = {random_tensor(c, VC_F32, VC_INTS(263, width), 1),
                       random_tensor(c, VC_F32, VC_INTS(width), 2)};
    for (int i = 0; i < 2; i++)
      vc_prepared_free(hold_against_vmap(c, functions[i], options, in, 0));
  }
}

/* Small whole numbers have the same sum in any order. */
static vc_tensor *small_numbers(vc_ctx *c, vc_dtype dtype, vc_ints shape, uint64_t seed) {
  return vc_floor(c, vc_mul_scalar(c, random_tensor(c, dtype, shape, seed), vc_int(9)));
}

static void a_product_and_a_sum_round_as_two_ops_do_and_integers_are_fused(void **state) {
  vc_ctx *c = *state;
  for (vc_dtype dtype = VC_I8; dtype <= VC_F64; dtype++) {
    vc_tensor *in[] = {random_tensor(c, dtype, VC_INTS(263, 37), 1),
                       random_tensor(c, dtype, VC_INTS(37), 2)};
    vc_prepared *prepared =
        hold_against_vmap(c, (vc_function){products_and_sums, 2, 1, NULL},
                          (vc_vmap_options){.in_dims = VC_DIMS(0, VC_UNBATCHED)}, in, 0);
    assert_true(prepared->schedule.peak_bytes == 0);
    vc_prepared_free(prepared);
  }
}

static void tiles_of_interleaved_lanes_are_wide_and_keep_their_order(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = small_numbers(c, VC_F64, VC_INTS(20, 50, 301), 1);
  for (int dim = 0; dim < 3; dim++) {
    vc_prepared *prepared =
        hold_against_vmap(c, (vc_function){scan_and_product, 1, 2, NULL},
                          (vc_vmap_options){VC_DIMS(2), VC_DIMS(dim, dim), 0}, &x, 0);
    assert_in_range(prepared->tile_size, 64, 301 / 2);
    assert_int_equal(prepared->tile_dims[0], 2);
    assert_int_equal(prepared->tile_dims[1], 0);
    vc_prepared_free(prepared);
  }
}

static void hold_summed_chains(vc_ctx *c) {
  const int64_t lengths[] = {7, 8, 16, 37, 100, 256, 257, 512, 513};
  for (int i = 0; i < VC_LENGTH(lengths); i++) {
    for (int dim = 0; dim < 3; dim++) {
      vc_scope_begin(c);
      vc_dtype dtype = (i + dim) % 2 ? VC_F32 : VC_F64;
      vc_ints lane = VC_INTS(3, lengths[i]);
      vc_tensor *in[] = {small_numbers(c, dtype, vc_ints_insert(c, lane, dim, 101), 1),
                         small_numbers(c, dtype, dim == 1 ? VC_INTS(lengths[i]) : lane, 2)};
      vc_prepared *prepared =
          hold_against_vmap(c, (vc_function){summed_chains, 2, 7, NULL},
                            (vc_vmap_options){.in_dims = VC_DIMS(dim, VC_UNBATCHED)}, in, 0);
      if (dim == 0)
        assert_int_equal(prepared->schedule.peak_bytes == 0, lengths[i] >= 8 && lengths[i] <= 512);
      vc_prepared_free(prepared);
      vc_scope_end(c);
    }
  }
}

/* Tiles follow the input's adjacent elements, which here are those of neighbouring lanes. */
static void a_fused_sum_scatters_totals_that_lie_apart(void **state) {
  vc_ctx *c = *state;
  vc_tensor *in[] = {vc_transpose(c, small_numbers(c, VC_F32, VC_INTS(16, 3, 101), 1), 0, 2),
                     small_numbers(c, VC_F32, VC_INTS(16), 2)};
  vc_prepared_free(hold_against_vmap(c, (vc_function){summed_chains, 2, 7, NULL},
                                     (vc_vmap_options){.in_dims = VC_DIMS(0, VC_UNBATCHED)}, in,
                                     0));
}

static void a_sum_of_short_rows_ends_a_chain(void **state) {
  for (vc_isa isa = VC_ISA_BASELINE; isa <= VC_ISA_AVX512 && vc_set_isa(*state, isa); isa++)
    hold_summed_chains(*state);
}

static void a_chain_with_too_many_leaves_is_cut(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = random_tensor(c, VC_F32, VC_INTS(50, 37), 1);
  vc_prepared_free(
      hold_against_vmap(c, (vc_function){long_chain, 1, 1, NULL}, (vc_vmap_options){0}, &x, 0));
}

static void a_leaf_that_is_read_again_does_not_cut_a_chain(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = vc_log(c, vc_round(c, random_tensor(c, VC_F32, VC_INTS(50, 37), 1)));
  vc_prepared *prepared = hold_against_vmap(c, (vc_function){replace_specials, 1, 1, NULL},
                                            (vc_vmap_options){0}, &x, 0);
  assert_true(prepared->schedule.peak_bytes == 0);
  vc_prepared_free(prepared);
}

static void results_may_be_views_inputs_or_unbatched(void **state) {
  vc_ctx *c = *state;
  vc_tensor *in[] = {random_tensor(c, VC_F32, VC_INTS(23, 4, 5), 1),
                     random_tensor(c, VC_F32, VC_INTS(3), 2)};
  for (int64_t chunk_size = 0; chunk_size <= 5; chunk_size += 5) {
    for (int unbatched = 0; unbatched < 2; unbatched++) {
      vc_vmap_options options = {VC_DIMS(0, VC_UNBATCHED),
                                 VC_DIMS(0, 2, 1, unbatched ? VC_UNBATCHED : 1, 0), chunk_size};
      vc_prepared_free(
          hold_against_vmap(c, (vc_function){odd_results, 2, 5, NULL}, options, in, 0));
    }
  }
}

static void an_empty_batch_may_have_large_intermediates(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = vc_empty(c, VC_F32, VC_INTS(0, 3));
  vc_prepared_free(hold_against_vmap(c, (vc_function){add_table_total, 1, 1, NULL},
                                     (vc_vmap_options){0}, &x, 0));
}

static void captured_tensors_that_began_equal_may_change_apart(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = counting_tensor(c, VC_F32, VC_INTS(3));
  vc_tensor *captured[] = {vc_constant(c, VC_F32, vc_int(1)), vc_constant(c, VC_F32, vc_int(1))};
  vc_prepared *prepared =
      vc_prepare(c, (vc_function){scale_and_shift, 1, 1, captured}, (vc_vmap_options){0}, &x);
  vc_add_(c, captured[0], captured[1]);
  assert_tensor(c, run_once(c, prepared, &x), VC_F32, VC_INTS(3), VALUES(1, 3, 5));
  vc_prepared_free(prepared);
}

static size_t bytes_held(const vc_ctx *c) {
  return c->buffers.live_bytes + c->buffers.cached_bytes;
}

static void assert_little_beyond_the_result(vc_ctx *c, vc_function function, vc_tensor *const *in) {
  vc_prepared *prepared =
      vc_prepare(c, function, (vc_vmap_options){.in_dims = VC_DIMS(0, VC_UNBATCHED)}, in);
  vc_set_threads(c, 2);
  size_t before = bytes_held(c);
  vc_tensor *result = run_once(c, prepared, in);
  size_t after = bytes_held(c);
  for (int i = 0; i < prepared->children.count; i++)
    after += bytes_held(prepared->children.contexts[i]);
  size_t result_bytes = (size_t)vc_count(result) * vc_dtype_size(vc_dtype_of(result));
  assert_in_range(after - before, result_bytes, result_bytes + (2 << 20));
  vc_prepared_free(prepared);
}

static void memory_beyond_the_result_does_not_grow_with_the_batch(void **state) {
  vc_ctx *c = *state;
  vc_tensor *in[] = {random_tensor(c, VC_F32, VC_INTS(20000, 7), 1),
                     random_tensor(c, VC_F32, VC_INTS(7, 100), 2)};
  assert_little_beyond_the_result(c, (vc_function){layers, 2, 1, NULL}, in);
}

static void a_small_view_does_not_keep_a_large_intermediate(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = random_tensor(c, VC_F32, VC_INTS(500, 64), 1);
  assert_little_beyond_the_result(c, (vc_function){diagonal_of_outer, 1, 1, NULL}, &x);
}

static void small_integers_are_widened_a_tile_at_a_time(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = vc_full(c, VC_INTS(1000, 1000), vc_int(1), VC_I8);
  assert_little_beyond_the_result(c, (vc_function){total, 1, 1, NULL}, &x);
}

static void a_data_error_names_the_lowest_lane(void **state) {
  vc_ctx *c = *state;
  vc_tensor *in[] = {random_tensor(c, VC_F32, VC_INTS(4000, 64), 1),
                     vc_full(c, VC_INTS(4000, 2), vc_int(0), VC_I64)};
  int64_t *indices = vc_array_of(c, in[1])->data;
  indices[7990] = indices[3001] = 64;
  vc_prepared *prepared =
      vc_prepare(c, (vc_function){lookup, 2, 1, NULL}, (vc_vmap_options){0}, in);
  vc_set_threads(c, 2);
  run_once(c, prepared, in);
  assert_error(c, VC_ERROR_DATA, "lane 1500");
  indices[7990] = indices[3001] = 0;
  assert_int_equal(vc_count(run_once(c, prepared, in)), 8000);
  vc_prepared_free(prepared);
}

static void an_input_is_written_to_once(void **state) {
  vc_ctx *c = *state;
  vc_tensor *in[] = {vc_full(c, VC_INTS(3, 1), vc_int(0), VC_I32),
                     counting_tensor(c, VC_I32, VC_INTS(3, 1))};
  vc_prepared *prepared = vc_prepare(c, (vc_function){add_in_place, 2, 1, NULL},
                                     (vc_vmap_options){.chunk_size = 2}, in);
  run_once(c, prepared, in);
  assert_tensor(c, in[0], VC_I32, VC_INTS(3, 1), VALUES(0, 1, 2));
  vc_prepared_free(prepared);
}

static void call_prepared(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *prepared) {
  vc_run_prepared(c, prepared, in, out);
}

static void it_can_be_batched_again(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = random_tensor(c, VC_F32, VC_INTS(2, 3, 4), 1);
  vc_prepared *prepared = vc_prepare(c, (vc_function){long_chain, 1, 1, NULL}, (vc_vmap_options){0},
                                     (vc_tensor *[]){vc_select(c, x, 0, 0)});
  vc_tensor *expected, *actual;
  long_chain(c, &x, &expected, NULL);
  vc_vmap(c, (vc_function){call_prepared, 1, 1, prepared}, (vc_vmap_options){0}, &x, &actual);
  assert_close(c, actual, expected, 0);
  vc_prepared_free(prepared);
}

static void prepare_around_inputs(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *x) {
  vc_tensor *plain = x;
  vc_tensor *captured[] = {in[0], in[0]};
  vc_prepared *prepared = vc_prepare(c, (vc_function){scale_and_shift, 1, 1, captured},
                                     (vc_vmap_options){.chunk_size = 2}, &plain);
  out[0] = run_once(c, prepared, &plain);
  vc_prepared_free(prepared);
}

static void it_can_capture_a_tensor_of_an_outer_transform(void **state) {
  vc_ctx *c = *state;
  vc_function function = {prepare_around_inputs, 1, 1, counting_tensor(c, VC_F32, VC_INTS(3))};
  vc_tensor *scales = tensor_of(c, VC_F32, VC_INTS(2), VALUES(1, 10));
  vc_tensor *result;
  vc_vmap(c, function, (vc_vmap_options){0}, &scales, &result);
  assert_tensor(c, result, VC_F32, VC_INTS(2, 3), VALUES(1, 2, 3, 10, 20, 30));
  vc_tensor *two = vc_constant(c, VC_F32, vc_int(2));
  vc_jvp(c, function, &two, &two, NULL, &result);
  assert_tensor(c, result, VC_F32, VC_INTS(3), VALUES(2, 4, 6));
}

static void mistakes_are_named(void **state) {
  vc_ctx *c = *state;
  vc_function function = {long_chain, 1, 1, NULL};
  vc_tensor *x = vc_full(c, VC_INTS(2, 3), vc_int(0), VC_F32);
  assert_null(vc_prepare(c, function, (vc_vmap_options){.in_dims = VC_DIMS(2)}, &x));
  assert_error(c, VC_ERROR_ARGUMENT, "in-dim 2 is out of range");
  assert_null(vc_prepare(c, function, (vc_vmap_options){.out_dims = VC_DIMS(-3)}, &x));
  assert_error(c, VC_ERROR_ARGUMENT, "out-dim -3 is out of range");
  vc_prepared *prepared = vc_prepare(c, function, (vc_vmap_options){0}, &x);
  run_once(c, prepared, (vc_tensor *[]){vc_full(c, VC_INTS(4, 3), vc_int(0), VC_F32)});
  assert_error(c, VC_ERROR_ARGUMENT,
               "input 0 is f32[4, 3], but the function was prepared for f32[2, 3]");
  vc_prepared_free(prepared);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      context_test(tiles_cover_a_batch_that_is_no_multiple_of_them),
      context_test(a_fused_chain_gives_the_same_bits_and_has_no_intermediates),
      context_test(a_squared_difference_rounds_as_its_two_ops_do),
      context_test(a_product_and_a_sum_round_as_two_ops_do_and_integers_are_fused),
      context_test(tiles_of_interleaved_lanes_are_wide_and_keep_their_order),
      context_test(a_sum_of_short_rows_ends_a_chain),
      context_test(a_fused_sum_scatters_totals_that_lie_apart),
      context_test(a_chain_with_too_many_leaves_is_cut),
      context_test(a_leaf_that_is_read_again_does_not_cut_a_chain),
      context_test(results_may_be_views_inputs_or_unbatched),
      context_test(an_empty_batch_may_have_large_intermediates),
      context_test(captured_tensors_that_began_equal_may_change_apart),
      context_test(memory_beyond_the_result_does_not_grow_with_the_batch),
      context_test(a_small_view_does_not_keep_a_large_intermediate),
      context_test(small_integers_are_widened_a_tile_at_a_time),
      context_test(a_data_error_names_the_lowest_lane),
      context_test(an_input_is_written_to_once),
      context_test(it_can_be_batched_again),
      context_test(it_can_capture_a_tensor_of_an_outer_transform),
      context_test(mistakes_are_named),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
