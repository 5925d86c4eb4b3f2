#include "base/common.h"
#include "support/testing.h"

typedef struct {
  vc_tensor *self, *index, *source;
  int axis;
  const char *reduce;
} operands;

static vc_tensor *gather(vc_ctx *c, void *user) {
  const operands *in = user;
  return vc_gather(c, in->self, in->axis, in->index);
}

static vc_tensor *index_select(vc_ctx *c, void *user) {
  const operands *in = user;
  return vc_index_select(c, in->self, in->axis, vc_select(c, in->index, 1 - in->axis, 0));
}

static vc_tensor *scatter_add(vc_ctx *c, void *user) {
  const operands *in = user;
  return vc_scatter_add(c, in->self, in->axis, in->index, in->source);
}

static vc_tensor *scatter(vc_ctx *c, void *user) {
  const operands *in = user;
  return vc_scatter(c, in->self, in->axis, in->index, in->source);
}

static vc_tensor *scatter_reduce(vc_ctx *c, void *user) {
  const operands *in = user;
  return vc_scatter_reduce(c, in->self, in->axis, in->index, in->source, in->reduce, true);
}

/* The same values, column-major and with negative strides. */
static vc_tensor *laid_out_backwards(vc_ctx *c, vc_tensor *matrix) {
  vc_tensor *stored = vc_flip(c, vc_transpose(c, matrix, 0, 1), VC_INTS(0));
  vc_array array = *vc_array_of(c, stored);
  array.data = vc_array_of(c, vc_select(c, stored, 0, -1))->data;
  array.strides[0] = -array.strides[0];
  return vc_transpose(c, vc_borrow(c, &array), 0, 1);
}

enum { EXTENT = 19 };

static operands make_operands(vc_ctx *c, vc_dtype dtype, vc_ints shape, int axis) {
  vc_tensor *index = vc_add_scalar(c, random_tensor(c, VC_I64, shape, 1), vc_int(EXTENT / 2));
  return (operands){random_tensor(c, dtype, vc_ints_replace(c, shape, axis, EXTENT), 2), index,
                    random_tensor(c, dtype, shape, 3), axis, NULL};
}

static void compare_ops(vc_ctx *c, operands in) {
  assert_cpu_matches_ref(c, gather, &in, 0);
  assert_cpu_matches_ref(c, index_select, &in, 0);
  assert_cpu_matches_ref(c, scatter_add, &in, 0);
}

/* These share their threading with scatter_add, and differ only in the loop over a row. */
static void compare_combiners(vc_ctx *c, operands in) {
  assert_cpu_matches_ref(c, scatter, &in, 0);
  const char *const reductions[] = {"prod", "amax", "amin"};
  for (int i = 0; i < VC_LENGTH(reductions); i++) {
    in.reduce = reductions[i];
    assert_cpu_matches_ref(c, scatter_reduce, &in, 0);
  }
}

static void compare_layouts(vc_ctx *c, vc_dtype dtype, vc_ints shape) {
  for (int axis = 0; axis < 2; axis++) {
    vc_scope_begin(c);
    operands in = make_operands(c, dtype, shape, axis);
    compare_ops(c, in);
    compare_ops(c, (operands){laid_out_backwards(c, in.self), laid_out_backwards(c, in.index),
                              laid_out_backwards(c, in.source), axis, NULL});
    vc_scope_end(c);
  }
}

static void every_dtype_matches_either_side_of_the_unrolling(void **state) {
  const int64_t lengths[] = {1, 3, 4, 5, 9};
  for (vc_dtype dtype = VC_BOOL; dtype <= VC_F64; dtype++)
    for (int i = 0; i < VC_LENGTH(lengths); i++)
      compare_layouts(*state, dtype, VC_INTS(3, lengths[i]));
  for (vc_dtype dtype = VC_BOOL; dtype <= VC_F64; dtype++)
    compare_layouts(*state, dtype, VC_INTS(33, 17));
}

static void every_scatter_matches_in_every_dtype(void **state) {
  for (vc_dtype dtype = VC_BOOL; dtype <= VC_F64; dtype++)
    for (int axis = 0; axis < 2; axis++)
      compare_combiners(*state, make_operands(*state, dtype, VC_INTS(23, 31), axis));
}

static void threads_change_no_bit(void **state) {
  compare_layouts(*state, VC_F32, VC_INTS(127, 129));
  compare_layouts(*state, VC_F32, VC_INTS(191, 131));
  compare_layouts(*state, VC_F32, VC_INTS(1, 16384));
}

static void the_first_bad_index_wins_on_any_thread(void **state) {
  vc_ctx *c = *state;
  operands in = make_operands(c, VC_F32, VC_INTS(300, 100), 1);
  vc_write_int(vc_array_of(c, in.index), 15099, 77);
  vc_write_int(vc_array_of(c, in.index), 20100, -5);
  vc_set_threads(c, 3);
  gather(c, &in);
  assert_error(c, VC_ERROR_DATA, "index 77 is out of range");
  scatter_add(c, &in);
  assert_error(c, VC_ERROR_DATA, "index 77 is out of range");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      context_test(every_dtype_matches_either_side_of_the_unrolling),
      context_test(every_scatter_matches_in_every_dtype),
      context_test(threads_change_no_bit),
      context_test(the_first_bad_index_wins_on_any_thread),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
