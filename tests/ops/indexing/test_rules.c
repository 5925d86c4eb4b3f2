#include "support/testing.h"

typedef vc_tensor *reading_fn(vc_ctx *c, vc_tensor *self, int64_t dim, vc_tensor *index);

static vc_tensor *add_to_itself(vc_ctx *c, vc_tensor *self, int64_t dim, vc_tensor *index) {
  return vc_scatter_add(c, self, dim, index, self);
}

static vc_tensor *find(vc_ctx *c, vc_tensor *self, int64_t dim, vc_tensor *index) {
  return vc_nonzero(c, self);
}

/* These take a lane of six elements as a matrix, and index its first row. */
static vc_tensor *read_first_row(vc_ctx *c, vc_tensor *self, int64_t dim, vc_tensor *index) {
  return vc_index(c, vc_reshape(c, self, VC_INTS(2, 3)),
                  VC_TENSORS(vc_zeros_like(c, index), index));
}

static vc_tensor *clear_in_first_row(vc_ctx *c, vc_tensor *self, int64_t dim, vc_tensor *index) {
  return vc_index_put_(c, vc_reshape(c, self, VC_INTS(2, 3)),
                       VC_TENSORS(vc_zeros_like(c, index), index),
                       vc_constant(c, vc_dtype_of(self), vc_int(0)), false);
}

static vc_tensor *encode(vc_ctx *c, vc_tensor *self, int64_t dim, vc_tensor *index) {
  return vc_one_hot(c, index, -1);
}

static void run_lane(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  out[0] = (*(reading_fn **)user)(c, in[0], -1, in[1]);
}

static vc_tensor *batched(vc_ctx *c, reading_fn *op, vc_tensor *self, int self_dim,
                          vc_tensor *index, int index_dim) {
  vc_tensor *out;
  vc_set_fallback(c, NULL, false);
  vc_vmap(c, (vc_function){run_lane, 2, 1, (void *)&op},
          (vc_vmap_options){.in_dims = VC_DIMS(self_dim, index_dim)}, (vc_tensor *[]){self, index},
          &out);
  return out;
}

static void each_lane_reads_through_its_own_indices(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = counting_tensor(c, VC_F32, VC_INTS(3, 2));
  vc_tensor *index = tensor_of(c, VC_I64, VC_INTS(2, 2), VALUES(2, 0, 1, 1));
  reading_fn *const ops[] = {vc_gather, vc_index_select};
  for (int i = 0; i < 2; i++) {
    assert_tensor(c, batched(c, ops[i], x, 1, index, 0), VC_F32, VC_INTS(2, 2), VALUES(4, 0, 3, 3));
    assert_tensor(c, batched(c, ops[i], x, 1, vc_select(c, index, 0, 0), VC_UNBATCHED), VC_F32,
                  VC_INTS(2, 2), VALUES(4, 0, 5, 1));
    assert_tensor(c, batched(c, ops[i], vc_select(c, x, 1, 1), VC_UNBATCHED, index, 1), VC_F32,
                  VC_INTS(2, 2), VALUES(5, 3, 1, 3));
  }
}

static void each_lane_adds_into_its_own_result(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = tensor_of(c, VC_I32, VC_INTS(3), VALUES(1, 10, 100));
  vc_tensor *index = tensor_of(c, VC_I64, VC_INTS(2, 2), VALUES(2, 0, 1, 1));
  assert_tensor(c, batched(c, add_to_itself, x, VC_UNBATCHED, index, 0), VC_I32, VC_INTS(2, 3),
                VALUES(11, 10, 101, 1, 21, 100));
}

static void no_index_reaches_the_next_lane(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = counting_tensor(c, VC_F32, VC_INTS(2, 3));
  reading_fn *const ops[] = {vc_gather, vc_index_select, add_to_itself};
  for (int i = 0; i < 3; i++) {
    batched(c, ops[i], x, 0, tensor_of(c, VC_I64, VC_INTS(2, 1), VALUES(3, 0)), 0);
    assert_error(c, VC_ERROR_DATA, "index 3 is out of range for extent 3");
    batched(c, ops[i], x, 0, tensor_of(c, VC_I64, VC_INTS(2, 1), VALUES(0, -1)), 0);
    assert_error(c, VC_ERROR_DATA, "index -1 is out of range for extent 3");
  }
}

static void index_select_tests_the_indices_into_empty_lanes(void **state) {
  vc_ctx *c = *state;
  batched(c, vc_index_select, vc_empty(c, VC_F32, VC_INTS(2, 0, 3)), 0,
          tensor_of(c, VC_I64, VC_INTS(2), VALUES(0, 3)), 0);
  assert_error(c, VC_ERROR_DATA, "index 3 is out of range for extent 3");
}

static void nonzero_cannot_be_batched(void **state) {
  vc_ctx *c = *state;
  batched(c, find, counting_tensor(c, VC_F32, VC_INTS(2, 3)), 0, NULL, VC_UNBATCHED);
  assert_error(c, VC_ERROR_UNBATCHABLE, "nonzero");
}

static void one_of_several_indices_reaches_no_other_row_and_names_its_lane(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = counting_tensor(c, VC_F32, VC_INTS(2, 6));
  reading_fn *const ops[] = {read_first_row, clear_in_first_row};
  for (int i = 0; i < 2; i++) {
    batched(c, ops[i], x, 0, tensor_of(c, VC_I64, VC_INTS(2), VALUES(3, 1)), 0);
    assert_error(c, VC_ERROR_DATA, "index 3 is out of range for extent 3, in lane 0");
    batched(c, ops[i], x, 0, tensor_of(c, VC_I64, VC_INTS(2), VALUES(-3, -4)), 0);
    assert_error(c, VC_ERROR_DATA, "index -4 is out of range for extent 3, in lane 1");
  }
  assert_tensor(c, x, VC_F32, VC_INTS(2, 6), VALUES(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11));
}

static void one_hot_counts_its_classes_only_outside_vmap(void **state) {
  vc_ctx *c = *state;
  vc_tensor *classes = tensor_of(c, VC_I64, VC_INTS(2), VALUES(2, 0));
  assert_tensor(c, vc_one_hot(c, classes, -1), VC_I64, VC_INTS(2, 3), VALUES(0, 0, 1, 1, 0, 0));
  batched(c, encode, NULL, VC_UNBATCHED, classes, 0);
  assert_error(c, VC_ERROR_UNBATCHABLE, "one_hot");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      context_test(each_lane_reads_through_its_own_indices),
      context_test(each_lane_adds_into_its_own_result),
      context_test(no_index_reaches_the_next_lane),
      context_test(index_select_tests_the_indices_into_empty_lanes),
      context_test(one_of_several_indices_reaches_no_other_row_and_names_its_lane),
      context_test(one_hot_counts_its_classes_only_outside_vmap),
      context_test(nonzero_cannot_be_batched),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
