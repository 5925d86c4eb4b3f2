#include "support/testing.h"

static vc_tensor *counting(vc_ctx *c, vc_ints shape) { return counting_tensor(c, VC_I32, shape); }

#define assert_view(c, view, base, shape, expected)                                                \
  do {                                                                                             \
    vc_tensor *made = (view);                                                                      \
    assert_tensor(c, made, VC_I32, shape, expected);                                               \
    assert_true(vc_shares_storage(made, base));                                                    \
  } while (0)

static void axes_are_reordered(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = counting(c, VC_INTS(2, 3, 2));
  values last_first = VALUES(0, 2, 4, 6, 8, 10, 1, 3, 5, 7, 9, 11);
  assert_view(c, vc_permute(c, x, VC_INTS(-1, 0, 1)), x, VC_INTS(2, 2, 3), last_first);
  assert_view(c, vc_movedim(c, x, 2, 0), x, VC_INTS(2, 2, 3), last_first);
  assert_view(c, vc_movedim(c, x, 0, -1), x, VC_INTS(3, 2, 2),
              VALUES(0, 6, 1, 7, 2, 8, 3, 9, 4, 10, 5, 11));
  assert_view(c, vc_transpose(c, x, 0, -1), x, VC_INTS(2, 3, 2),
              VALUES(0, 6, 2, 8, 4, 10, 1, 7, 3, 9, 5, 11));
}

static void permute_takes_each_axis_once(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = counting(c, VC_INTS(2, 3));
  vc_permute(c, x, VC_INTS(0));
  assert_error(c, VC_ERROR_ARGUMENT, "`dims` must name each of the 2 axes");
  vc_permute(c, x, VC_INTS(1, -1));
  assert_error(c, VC_ERROR_ARGUMENT, "dims");
}

static void rank_0_takes_the_axes_0_and_minus_1(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = vc_constant(c, VC_I32, vc_int(7));
  assert_view(c, vc_transpose(c, x, 0, -1), x, VC_NO_INTS, VALUES(7));
  assert_view(c, vc_movedim(c, x, -1, 0), x, VC_NO_INTS, VALUES(7));
  assert_view(c, vc_squeeze(c, x, 0), x, VC_NO_INTS, VALUES(7));
  assert_view(c, vc_permute(c, x, VC_NO_INTS), x, VC_NO_INTS, VALUES(7));
  vc_select(c, x, 0, 0);
  assert_error(c, VC_ERROR_ARGUMENT, "rank");
}

static void squeeze_drops_only_an_extent_of_1(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = counting(c, VC_INTS(1, 3, 1));
  assert_view(c, vc_squeeze(c, x, -1), x, VC_INTS(1, 3), VALUES(0, 1, 2));
  assert_view(c, vc_squeeze(c, x, 1), x, VC_INTS(1, 3, 1), VALUES(0, 1, 2));
}

static void unsqueeze_stops_at_the_rank_limit(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = counting(c, VC_INTS(2));
  assert_view(c, vc_unsqueeze(c, x, -1), x, VC_INTS(2, 1), VALUES(0, 1));
  while (vc_rank(x) < VC_MAX_RANK && !vc_failed(c))
    x = vc_unsqueeze(c, x, 0);
  assert_false(vc_failed(c));
  vc_unsqueeze(c, x, 0);
  assert_error(c, VC_ERROR_ARGUMENT, "rank");
}

static void expand_repeats_axes_of_extent_1(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = counting(c, VC_INTS(2, 1));
  assert_view(c, vc_expand(c, x, VC_INTS(2, -1, 2)), x, VC_INTS(2, 2, 2),
              VALUES(0, 0, 1, 1, 0, 0, 1, 1));
  assert_tensor(c, vc_expand(c, x, VC_INTS(2, 0)), VC_I32, VC_INTS(2, 0), NO_VALUES);
}

static void expand_rejects_impossible_sizes(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = counting(c, VC_INTS(2, 1));
  vc_expand(c, x, VC_INTS(3, 1));
  assert_error(c, VC_ERROR_ARGUMENT, "axis 0 of `self` cannot expand from 2 to 3");
  vc_expand(c, x, VC_INTS(-1, 2, 1));
  assert_error(c, VC_ERROR_ARGUMENT, "`size` has a negative extent");
  vc_expand(c, x, VC_INTS(2, INT64_MAX));
  assert_error(c, VC_ERROR_ARGUMENT, "`size` overflows");
  vc_expand(c, x, VC_INTS(1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 1));
  assert_error(c, VC_ERROR_ARGUMENT, "`size` must have from 2 to 12 extents");
}

static void select_counts_from_either_end(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = counting(c, VC_INTS(2, 3));
  assert_view(c, vc_select(c, x, 0, 1), x, VC_INTS(3), VALUES(3, 4, 5));
  assert_view(c, vc_select(c, x, -1, -3), x, VC_INTS(2), VALUES(0, 3));
  vc_select(c, x, 1, 3);
  assert_error(c, VC_ERROR_ARGUMENT, "index 3 is out of range for axis 1 of extent 3");
  vc_select(c, x, 1, INT64_MIN);
  assert_error(c, VC_ERROR_ARGUMENT, "out of range");
}

static void slice_clips_its_bounds(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = counting(c, VC_INTS(2, 5));
  assert_view(c, vc_slice(c, x, 1, -4, 9, 3), x, VC_INTS(2, 2), VALUES(1, 4, 6, 9));
  assert_view(c, vc_slice(c, x, 0, INT64_MIN, INT64_MAX, INT64_MAX), x, VC_INTS(1, 5),
              VALUES(0, 1, 2, 3, 4));
  assert_tensor(c, vc_slice(c, x, 1, 4, 2, 1), VC_I32, VC_INTS(2, 0), NO_VALUES);
  vc_slice(c, x, 0, 0, 1, 0);
  assert_error(c, VC_ERROR_ARGUMENT, "`step` must be positive");
}

static void diagonal_becomes_the_last_axis(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = counting(c, VC_INTS(3, 2, 4));
  assert_view(c, vc_diagonal(c, x, 0, 0, 2), x, VC_INTS(2, 3), VALUES(0, 9, 18, 4, 13, 22));
  assert_view(c, vc_diagonal(c, x, 2, 0, 2), x, VC_INTS(2, 2), VALUES(2, 11, 6, 15));
  assert_view(c, vc_diagonal(c, x, 2, -1, 0), x, VC_INTS(2, 1), VALUES(16, 20));
  assert_view(c, vc_diagonal(c, x, -1, 0, 2), x, VC_INTS(2, 2), VALUES(8, 17, 12, 21));
  assert_tensor(c, vc_diagonal(c, x, INT64_MIN, 0, 1), VC_I32, VC_INTS(4, 0), NO_VALUES);
  assert_tensor(c, vc_diagonal(c, x, INT64_MAX, 0, 1), VC_I32, VC_INTS(4, 0), NO_VALUES);
  vc_diagonal(c, x, 0, 2, -1);
  assert_error(c, VC_ERROR_ARGUMENT, "`dim1` and `dim2` must be different axes");
}

static void split_leaves_the_last_piece_short(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = counting(c, VC_INTS(2, 5));
  vc_tensors pieces = vc_split(c, x, 2, -1);
  assert_int_equal(pieces.count, 3);
  assert_view(c, pieces.items[0], x, VC_INTS(2, 2), VALUES(0, 1, 5, 6));
  assert_view(c, pieces.items[1], x, VC_INTS(2, 2), VALUES(2, 3, 7, 8));
  assert_view(c, pieces.items[2], x, VC_INTS(2, 1), VALUES(4, 9));
  assert_int_equal(vc_split(c, x, INT64_MAX, 0).count, 1);
  assert_int_equal(vc_split(c, counting(c, VC_INTS(0)), 0, 0).count, 1);
}

static void split_rejects_sizes_that_would_not_end(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = counting(c, VC_INTS(1));
  vc_split(c, x, 0, 0);
  assert_error(c, VC_ERROR_ARGUMENT, "`split_size` must be positive");
  vc_split(c, vc_expand(c, x, VC_INTS(INT64_C(1) << 50)), 1, 0);
  assert_error(c, VC_ERROR_ARGUMENT, "pieces");
}

static void reshape_is_a_view_where_the_strides_allow(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = counting(c, VC_INTS(2, 2, 3));
  vc_tensor *stepped = vc_slice(c, x, 2, 0, 3, 2);
  assert_view(c, vc_reshape(c, stepped, VC_INTS(-1, 1, 2)), x, VC_INTS(4, 1, 2),
              VALUES(0, 2, 3, 5, 6, 8, 9, 11));
  vc_tensor *columns = vc_movedim(c, x, 2, 0);
  assert_view(c, vc_reshape(c, columns, VC_INTS(3, 4)), x, VC_INTS(3, 4),
              VALUES(0, 3, 6, 9, 1, 4, 7, 10, 2, 5, 8, 11));
  vc_tensor *repeated = vc_expand(c, vc_select(c, stepped, 0, 1), VC_INTS(2, 1, 1, 2, 2));
  assert_view(c, vc_reshape(c, repeated, VC_INTS(2, 2, 2)), x, VC_INTS(2, 2, 2),
              VALUES(6, 8, 9, 11, 6, 8, 9, 11));
}

static void reshape_copies_where_they_do_not(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = counting(c, VC_INTS(2, 3));
  vc_tensor *copy = vc_reshape(c, vc_transpose(c, x, 0, 1), VC_INTS(2, 3));
  assert_tensor(c, copy, VC_I32, VC_INTS(2, 3), VALUES(0, 3, 1, 4, 2, 5));
  assert_false(vc_shares_storage(copy, x));
}

static void reshape_must_keep_the_count(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = counting(c, VC_INTS(2, 3));
  vc_tensor *empty = counting(c, VC_INTS(0, 3));
  assert_tensor(c, vc_reshape(c, empty, VC_INTS(5, -1)), VC_I32, VC_INTS(5, 0), NO_VALUES);
  vc_reshape(c, x, VC_INTS(4, -1));
  assert_error(c, VC_ERROR_ARGUMENT, "`shape` does not fit the 6 elements");
  vc_reshape(c, x, VC_INTS(-1, -1));
  assert_error(c, VC_ERROR_ARGUMENT, "`shape` has a negative extent");
  vc_reshape(c, empty, VC_INTS(0, -1));
  assert_error(c, VC_ERROR_ARGUMENT, "could be any extent");
  vc_reshape(c, empty, VC_INTS(0, INT64_MAX, INT64_MAX));
  assert_error(c, VC_ERROR_ARGUMENT, "`shape` overflows");
  vc_reshape(c, x, VC_INTS(1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 6));
  assert_error(c, VC_ERROR_ARGUMENT, "`shape` has more than 12 axes");
}

/* Takes a lane of shape [2, 3] through every view, to its elements [0, 1] and [1, 2]. */
static void every_view(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  vc_tensor *x = vc_expand(c, vc_unsqueeze(c, in[0], 1), VC_INTS(4, 2, 5, 3));
  x = vc_movedim(c, vc_permute(c, x, VC_INTS(3, 0, 2, 1)), 0, -1);
  x = vc_squeeze(c, vc_slice(c, vc_select(c, x, 1, -1), 0, 2, 3, 1), 0);
  x = vc_diagonal(c, vc_transpose(c, x, 0, 1), -1, 0, 1);
  vc_tensors pieces = vc_split(c, vc_reshape(c, x, VC_INTS(1, -1)), 1, 1);
  assert_int_equal(pieces.count, 2);
  out[0] = pieces.items[0];
  out[1] = pieces.items[1];
}

static void rules_give_views_from_every_position(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = counting(c, VC_INTS(2, 2, 3));
  vc_set_fallback(c, NULL, false);
  for (int position = 0; position < 3; position++) {
    vc_tensor *in = vc_movedim(c, x, 0, position);
    vc_tensor *out[2];
    vc_vmap(c, (vc_function){every_view, 1, 2, NULL}, (vc_vmap_options){.in_dims = &position}, &in,
            out);
    assert_view(c, out[0], x, VC_INTS(2, 1, 1), VALUES(1, 7));
    assert_view(c, out[1], x, VC_INTS(2, 1, 1), VALUES(5, 11));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      context_test(axes_are_reordered),
      context_test(permute_takes_each_axis_once),
      context_test(rank_0_takes_the_axes_0_and_minus_1),
      context_test(squeeze_drops_only_an_extent_of_1),
      context_test(unsqueeze_stops_at_the_rank_limit),
      context_test(expand_repeats_axes_of_extent_1),
      context_test(expand_rejects_impossible_sizes),
      context_test(select_counts_from_either_end),
      context_test(slice_clips_its_bounds),
      context_test(diagonal_becomes_the_last_axis),
      context_test(split_leaves_the_last_piece_short),
      context_test(split_rejects_sizes_that_would_not_end),
      context_test(reshape_is_a_view_where_the_strides_allow),
      context_test(reshape_copies_where_they_do_not),
      context_test(reshape_must_keep_the_count),
      context_test(rules_give_views_from_every_position),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
