/* vc_vmap itself: in-dims, out-dims, nesting, chunks and errors. */
#include "support/testing.h"
#include "tensor/context.h"

typedef void lane_fn(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user);

static vc_tensor *map(vc_ctx *c, lane_fn *run, vc_vmap_options options, vc_tensors in) {
  vc_tensor *out;
  vc_vmap(c, (vc_function){run, in.count, 1, NULL}, options, in.items, &out);
  return out;
}

static const vc_vmap_options defaults = {0};

static void identity(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  out[0] = in[0];
}

static void subtract(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  out[0] = vc_sub(c, in[0], in[1]);
}

static void running_sums(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  out[0] = vc_cumsum(c, in[0], 0);
}

static void the_batch_goes_from_any_position_to_any_in_chunks_of_any_size(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = counting_tensor(c, VC_I64, VC_INTS(5, 2, 3));
  vc_tensor *expected = vc_cumsum(c, x, 1);
  for (int in = -3; in < 3; in++)
    for (int out = -3; out < 3; out++)
      for (int64_t chunk_size = 0; chunk_size <= 6; chunk_size++)
        assert_close(c,
                     map(c, running_sums, (vc_vmap_options){&in, &out, chunk_size},
                         VC_TENSORS(vc_movedim(c, x, 0, in))),
                     vc_movedim(c, expected, 0, out), 0);
}

static void every_lane_sees_all_of_an_unbatched_input(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = tensor_of(c, VC_I32, VC_INTS(2), VALUES(10, 20));
  assert_tensor(c,
                map(c, subtract, (vc_vmap_options){.in_dims = VC_DIMS(0, VC_UNBATCHED)},
                    VC_TENSORS(x, vc_arange(c, 2, VC_I32))),
                VC_I32, VC_INTS(2, 2), VALUES(10, 9, 20, 19));
}

static void join_and_search(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  assert_null(in[2]);
  out[0] = vc_cat(c, VC_TENSORS(in[0], in[1]), 0);
  out[1] = vc_max(c, out[0], 0, false).indices;
  out[2] = out[3] = vc_neg(c, in[1]);
}

static void each_output_has_its_own_out_dim(void **state) {
  vc_ctx *c = *state;
  vc_tensor *in[] = {tensor_of(c, VC_F32, VC_INTS(3, 1), VALUES(1, 9, 2)),
                     tensor_of(c, VC_F32, VC_INTS(1), VALUES(5)), NULL};
  for (int64_t chunk_size = 0; chunk_size < 3; chunk_size++) {
    vc_tensor *out[4];
    vc_vmap(c, (vc_function){join_and_search, 3, 4, NULL},
            (vc_vmap_options){VC_DIMS(0, VC_UNBATCHED, VC_UNBATCHED),
                              VC_DIMS(1, 0, -1, VC_UNBATCHED), chunk_size},
            in, out);
    assert_tensor(c, out[0], VC_F32, VC_INTS(2, 3), VALUES(1, 9, 2, 5, 5, 5));
    assert_tensor(c, out[1], VC_I64, VC_INTS(3), VALUES(1, 0, 1));
    assert_tensor(c, out[2], VC_F32, VC_INTS(1, 3), VALUES(-5, -5, -5));
    assert_tensor(c, out[3], VC_F32, VC_INTS(1), VALUES(-5));
  }
}

static void an_empty_batch_has_the_right_type(void **state) {
  vc_ctx *c = *state;
  assert_tensor(c,
                map(c, running_sums, (vc_vmap_options){VC_DIMS(1), VC_DIMS(0), 2},
                    VC_TENSORS(vc_empty(c, VC_I8, VC_INTS(3, 0)))),
                VC_I64, VC_INTS(0, 3), NO_VALUES);
}

static void subtract_each(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  out[0] =
      map(c, subtract, (vc_vmap_options){VC_DIMS(VC_UNBATCHED, 0), NULL, 2}, (vc_tensors){in, 2});
}

static void nested_levels_batch_different_inputs(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = tensor_of(c, VC_I32, VC_INTS(2), VALUES(10, 20));
  assert_tensor(c,
                map(c, subtract_each, (vc_vmap_options){.in_dims = VC_DIMS(0, VC_UNBATCHED)},
                    VC_TENSORS(x, vc_arange(c, 3, VC_I32))),
                VC_I32, VC_INTS(2, 3), VALUES(10, 9, 8, 20, 19, 18));
}

static void reverse_axes(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  out[0] = vc_rank(in[0]) == 0 ? vc_neg(c, in[0])
                               : map(c, reverse_axes, (vc_vmap_options){.out_dims = VC_DIMS(-1)},
                                     (vc_tensors){in, 1});
}

static void add_axis(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  out[0] = vc_unsqueeze(c, in[0], 0);
}

static void nesting_goes_as_deep_as_the_rank_limit(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = counting_tensor(c, VC_I32, VC_INTS(2, 1, 1, 3, 1, 1, 2, 1, 1, 1, 2, 4));
  vc_tensor *reversed;
  reverse_axes(c, &x, &reversed, NULL);
  assert_close(c, reversed,
               vc_permute(c, vc_neg(c, x), VC_INTS(11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)), 0);
  map(c, add_axis, defaults, VC_TENSORS(x));
  assert_error(c, VC_ERROR_ARGUMENT, "vc::unsqueeze");
}

static void add_in_place(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  out[0] = vc_add_(c, in[0], in[1]);
}

static void a_write_reaches_a_batched_input_only(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = counting_tensor(c, VC_F32, VC_INTS(2, 3));
  vc_tensor *y = vc_arange(c, 3, VC_F32);
  map(c, add_in_place, (vc_vmap_options){VC_DIMS(1, 0), NULL, 2}, VC_TENSORS(x, y));
  assert_tensor(c, x, VC_F32, VC_INTS(2, 3), VALUES(0, 2, 4, 3, 5, 7));
  map(c, add_in_place, (vc_vmap_options){.in_dims = VC_DIMS(VC_UNBATCHED, 0)}, VC_TENSORS(y, x));
  assert_error(c, VC_ERROR_UNBATCHABLE, "every lane would write to the same `self`");
}

static void sum_outer_product(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *peak) {
  out[0] = vc_sum(c, vc_mul(c, in[0], vc_unsqueeze(c, in[0], 1)), VC_NO_INTS, false);
  if (c->buffers.live_bytes > *(size_t *)peak)
    *(size_t *)peak = c->buffers.live_bytes;
}

static void chunks_bound_the_memory_for_intermediates(void **state) {
  enum { LANES = 64, LENGTH = 128, PRODUCT_BYTES = LENGTH * LENGTH * sizeof(float) };
  vc_ctx *c = *state;
  vc_tensor *x = vc_full(c, VC_INTS(LANES, LENGTH), vc_int(1), VC_F32);
  size_t peak = 0;
  vc_vmap(c, (vc_function){sum_outer_product, 1, 1, &peak}, (vc_vmap_options){.chunk_size = 4}, &x,
          &x);
  assert_close(c, x, vc_full(c, VC_INTS(LANES), vc_int(LENGTH * LENGTH), VC_F32), 0);
  assert_in_range(peak, 4 * PRODUCT_BYTES, 5 * PRODUCT_BYTES);
}

static void bad_dims_are_explained(void **state) {
  const struct {
    vc_vmap_options options;
    const char *message;
  } cases[] = {
      {{.in_dims = VC_DIMS(0, 1)},
       "batch sizes differ: input 0, f32[2, 3], has 2 lanes at in-dim 0, but input 1, f32[2, 3], "
       "has 3 at in-dim 1"},
      {{.in_dims = VC_DIMS(0, 2)}, "in-dim 2 is out of range for input 1, which is f32[2, 3]"},
      {{.in_dims = VC_DIMS(-3, 0), .chunk_size = 1}, "in-dim -3 is out of range for input 0"},
      {{.in_dims = VC_DIMS(VC_UNBATCHED, VC_UNBATCHED)}, "nothing is batched"},
      {{.out_dims = VC_DIMS(2)}, "out-dim 2 is out of range for output 0, whose lanes are f32[3]"},
      {{.out_dims = VC_DIMS(-3), .chunk_size = 1}, "out-dim -3 is out of range"},
      {{.out_dims = VC_DIMS(VC_UNBATCHED)}, "output 0 depends on a batched input"},
      {{.chunk_size = -1}, "the chunk size, -1, is negative"},
  };
  vc_ctx *c = *state;
  vc_tensor *x = counting_tensor(c, VC_F32, VC_INTS(2, 3));
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    assert_ptr_equal(map(c, subtract, cases[i].options, VC_TENSORS(x, x)), &c->poison);
    assert_error(c, VC_ERROR_ARGUMENT, cases[i].message);
  }
}

static void set_nothing(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {}

static void leave_scope_open(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  vc_scope_begin(c);
}

static void read_value(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  vc_item(c, in[0]);
}

static void find_nonzero(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  out[0] = vc_nonzero(c, in[0]);
}

static void a_function_that_cannot_be_mapped_is_explained(void **state) {
  vc_ctx *c = *state;
  vc_tensors in = VC_TENSORS(vc_arange(c, 2, VC_F32));
  map(c, NULL, defaults, in);
  assert_error(c, VC_ERROR_ARGUMENT, "missing");
  map(c, identity, defaults, VC_TENSORS(NULL));
  assert_error(c, VC_ERROR_ARGUMENT, "an input is NULL");
  map(c, set_nothing, defaults, in);
  assert_error(c, VC_ERROR_ARGUMENT, "did not set output 0");
  map(c, leave_scope_open, defaults, in);
  assert_error(c, VC_ERROR_ARGUMENT, "a scope was left open");
  map(c, read_value, defaults, in);
  assert_error(c, VC_ERROR_UNBATCHABLE, "cannot be read under vmap");
  map(c, find_nonzero, defaults, in);
  assert_error(c, VC_ERROR_UNBATCHABLE, "vc::nonzero(self: f32[]): it cannot be batched");
}

static void a_batch_axis_makes_no_invalid_call_valid(void **state) {
  vc_ctx *c = *state;
  map(c, subtract, (vc_vmap_options){.in_dims = VC_DIMS(1, VC_UNBATCHED)},
      VC_TENSORS(vc_empty(c, VC_F32, VC_INTS(2, 3)), vc_empty(c, VC_F32, VC_INTS(3))));
  assert_error(c, VC_ERROR_ARGUMENT, "vc::sub(self: f32[2], other: f32[3], alpha=1)");
}

static void leak(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  vc_tensor **leaked = user;
  leaked[0] = vc_neg(c, in[0]);
  leaked[1] = vc_keep(c, vc_neg(c, in[0]));
}

static void use_after_the_level_is_an_error(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = vc_arange(c, 2, VC_F32);
  vc_tensor *leaked[2];
  vc_vmap(c, (vc_function){leak, 1, 0, leaked}, defaults, &x, NULL);
  for (int i = 0; i < 2; i++) {
    vc_add(c, vc_neg(c, x), leaked[i]);
    assert_error(c, VC_ERROR_ARGUMENT,
                 "other is used after the vmap or trace that it belongs to has ended");
    map(c, identity, (vc_vmap_options){.in_dims = VC_DIMS(0, VC_UNBATCHED)},
        VC_TENSORS(x, leaked[i]));
    assert_error(c, VC_ERROR_ARGUMENT, "after the vmap or trace that it belongs to has ended");
  }
}

static void look_up(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  out[0] = vc_gather(c, vc_arange(c, 4, VC_F32), 0, in[0]);
}

static void a_data_error_names_the_lowest_failing_lane(void **state) {
  vc_ctx *c = *state;
  vc_tensor *indices = tensor_of(c, VC_I64, VC_INTS(2, 5), VALUES(0, 1, 2, 3, 9, 0, 1, 2, 7, 3));
  for (int64_t chunk_size = 0; chunk_size < 5; chunk_size++) {
    map(c, look_up, (vc_vmap_options){VC_DIMS(1), NULL, chunk_size}, VC_TENSORS(indices));
    vc_error error = vc_take_error(c);
    assert_int_equal(error.kind, VC_ERROR_DATA);
    assert_contains(error.message, "vc::gather(self: f32[4], dim=0, index: i64[2])");
    assert_contains(error.message, "7");
    assert_contains(error.message, "in lane 3");
  }
}

static void look_up_each(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *options) {
  out[0] = map(c, look_up, *(vc_vmap_options *)options, (vc_tensors){in, 1});
}

static void a_data_error_names_its_lane_at_each_level(void **state) {
  vc_ctx *c = *state;
  vc_tensor *indices = vc_full(c, VC_INTS(3, 4, 1), vc_int(0), VC_I64);
  vc_write_int(vc_array_of(c, indices), 2 * 4 + 3, -1);
  for (vc_vmap_options options = {0}; options.chunk_size < 3; options.chunk_size++) {
    vc_tensor *out;
    vc_vmap(c, (vc_function){look_up_each, 1, 1, &options}, options, &indices, &out);
    assert_error(c, VC_ERROR_DATA, "in lane 2 of vmap level 1, in lane 3 of vmap level 2");
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      context_test(the_batch_goes_from_any_position_to_any_in_chunks_of_any_size),
      context_test(every_lane_sees_all_of_an_unbatched_input),
      context_test(each_output_has_its_own_out_dim),
      context_test(an_empty_batch_has_the_right_type),
      context_test(nested_levels_batch_different_inputs),
      context_test(nesting_goes_as_deep_as_the_rank_limit),
      context_test(a_write_reaches_a_batched_input_only),
      context_test(chunks_bound_the_memory_for_intermediates),
      context_test(bad_dims_are_explained),
      context_test(a_function_that_cannot_be_mapped_is_explained),
      context_test(a_batch_axis_makes_no_invalid_call_valid),
      context_test(use_after_the_level_is_an_error),
      context_test(a_data_error_names_the_lowest_failing_lane),
      context_test(a_data_error_names_its_lane_at_each_level),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
