/* The tuned path against the plain loop, over sizes, strides and dtypes. */
#include "base/array.h"
#include "base/common.h"
#include "ops/layouts.h"

typedef vc_tensor *unary_fn(vc_ctx *c, vc_tensor *self);
typedef vc_tensor *binary_fn(vc_ctx *c, vc_tensor *self, vc_tensor *other);

typedef struct {
  unary_fn *unary;
  binary_fn *binary;
  vc_tensor *a;
  vc_tensor *b;
} operation;

static vc_tensor *apply(vc_ctx *c, void *user) {
  const operation *op = user;
  return op->unary ? op->unary(c, op->a) : op->binary(c, op->a, op->b);
}

static void check_unary(vc_ctx *c, unary_fn *function, vc_tensor *a, double epsilons) {
  operation op = {.unary = function, .a = a};
  assert_cpu_matches_ref(c, apply, &op, epsilons);
}

static void check_binary(vc_ctx *c, binary_fn *function, vc_tensor *a, vc_tensor *b) {
  operation op = {.binary = function, .a = a, .b = b};
  assert_cpu_matches_ref(c, apply, &op, 0);
}

static vc_tensor *choose_the_smaller(vc_ctx *c, vc_tensor *a, vc_tensor *b) {
  return vc_where(c, vc_lt(c, a, b), a, b);
}

/* Doubling rounds nothing, so there is no room for a difference. */
static vc_tensor *add_twice(vc_ctx *c, vc_tensor *a, vc_tensor *b) {
  return vc_add_scaled(c, a, b, vc_int(2));
}

static vc_tensor *subtract_twice(vc_ctx *c, vc_tensor *a, vc_tensor *b) {
  return vc_sub_scaled(c, a, b, vc_int(2));
}

static vc_tensor *relu_backward(vc_ctx *c, vc_tensor *a, vc_tensor *b) {
  return vc_threshold_backward(c, a, b, vc_int(0));
}

static void each_op_either_side_of_each_vector_width(void **state) {
  vc_ctx *c = *state;
  unary_fn *const exact[] = {vc_neg, vc_abs, vc_sign, vc_square, vc_relu, vc_sqrt, vc_clone};
  unary_fn *const rounded[] = {vc_rsqrt, vc_exp, vc_log, vc_tanh};
  binary_fn *const binary[] = {vc_add, vc_sub, vc_mul,    vc_div,         vc_maximum,
                               vc_eq,  vc_lt,  add_twice, subtract_twice, choose_the_smaller};
  const int64_t counts[] = {1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 131};
  for (vc_dtype dtype = VC_I8; dtype <= VC_F64; dtype++) {
    for (int n = 0; n < VC_LENGTH(counts); n++) {
      vc_tensor *a = random_tensor(c, dtype, VC_INTS(counts[n]), 1);
      vc_tensor *b = random_tensor(c, dtype, VC_INTS(counts[n]), 2);
      for (int i = 0; i < VC_LENGTH(exact); i++)
        check_unary(c, exact[i], a, 0);
      for (int i = 0; i < VC_LENGTH(rounded); i++)
        check_unary(c, rounded[i], a, 4);
      for (int i = 0; i < VC_LENGTH(binary); i++)
        check_binary(c, binary[i], a, b);
      check_binary(c, choose_the_smaller, a, vc_select(c, b, 0, 0));
      if (dtype >= VC_F32) {
        check_binary(c, relu_backward, a, b);
        operation op = {.binary = vc_tanh_backward, .a = a, .b = b};
        assert_cpu_matches_ref(c, apply, &op, 4);
      }
    }
  }
}

static vc_tensor *gelu(vc_ctx *c, vc_tensor *a) { return vc_gelu(c, a, "none"); }
static vc_tensor *gelu_by_tanh(vc_ctx *c, vc_tensor *a) { return vc_gelu(c, a, "tanh"); }
static vc_tensor *softplus(vc_ctx *c, vc_tensor *a) {
  return vc_softplus(c, a, vc_int(2), vc_int(3));
}
static vc_tensor *lerp_by_start(vc_ctx *c, vc_tensor *a, vc_tensor *b) {
  return vc_lerp(c, a, b, a);
}

static void smooth_functions_in_whole_vectors_and_a_tail(void **state) {
  vc_ctx *c = *state;
  unary_fn *const unary[] = {vc_reciprocal, vc_sigmoid, vc_silu, gelu, gelu_by_tanh, softplus};
  binary_fn *const binary[] = {vc_pow, vc_atan2, vc_logaddexp, lerp_by_start};
  for (vc_dtype dtype = VC_F32; dtype <= VC_F64; dtype++) {
    operation op = {.a = random_tensor(c, dtype, VC_INTS(131), 1),
                    .b = random_tensor(c, dtype, VC_INTS(131), 2)};
    for (int i = 0; i < VC_LENGTH(unary); i++)
      check_unary(c, unary[i], op.a, 4);
    for (int i = 0; i < VC_LENGTH(binary); i++) {
      op.binary = binary[i];
      assert_cpu_matches_ref(c, apply, &op, 4);
    }
  }
}

static void stepped_functions_in_whole_vectors_and_a_tail(void **state) {
  vc_ctx *c = *state;
  unary_fn *const unary[] = {vc_floor, vc_ceil, vc_round, vc_trunc, vc_isfinite};
  binary_fn *const binary[] = {vc_minimum, vc_ne, vc_le, vc_floor_divide, vc_remainder};
  binary_fn *const of_integers[] = {vc_pow, vc_bitwise_and, vc_bitwise_or, vc_bitwise_xor};
  for (vc_dtype dtype = VC_I8; dtype <= VC_F64; dtype++) {
    vc_tensor *a = random_tensor(c, dtype, VC_INTS(131), 1);
    vc_tensor *b = random_tensor(c, dtype, VC_INTS(131), 2);
    vc_masked_fill_(c, b, vc_logical_not(c, b), vc_int(-1));
    for (int i = 0; i < VC_LENGTH(unary); i++)
      check_unary(c, unary[i], a, 0);
    for (int i = 0; i < VC_LENGTH(binary); i++)
      check_binary(c, binary[i], a, b);
    for (int i = 0; dtype < VC_F32 && i < VC_LENGTH(of_integers); i++)
      check_binary(c, of_integers[i], a, b);
  }
}

static vc_tensor *to_dtype_of(vc_ctx *c, vc_tensor *a, vc_tensor *b) {
  return vc_to(c, a, vc_dtype_of(b));
}

static void each_pair_of_dtypes(void **state) {
  vc_ctx *c = *state;
  for (vc_dtype first = VC_BOOL; first <= VC_F64; first++) {
    for (vc_dtype second = VC_BOOL; second <= VC_F64; second++) {
      vc_tensor *a = random_tensor(c, first, VC_INTS(3, 67), 1);
      vc_tensor *b = random_tensor(c, second, VC_INTS(67), 2);
      check_binary(c, to_dtype_of, a, b);
      check_binary(c, vc_add, a, b);
      check_binary(c, choose_the_smaller, a, b);
    }
  }
}

/* Short rows, small planes, and either side of a transposed square, of a band of rows and of each
 * kind of tile. */
static const struct {
  int rank;
  int64_t extents[4];
} shapes[] = {{2, {3, 4}},        {2, {701, 3}},    {2, {3, 701}},    {2, {16, 16}},
              {2, {15, 17}},      {2, {35, 63}},    {2, {33, 64}},    {2, {19, 129}},
              {2, {2, 2049}},     {3, {250, 3, 3}}, {3, {5, 18, 33}}, {3, {2, 70, 19}},
              {4, {90, 2, 3, 5}}, {2, {63, 16}},    {2, {65, 16}},    {2, {33, 65}},
              {2, {33, 257}}};

typedef void layout_check(vc_ctx *c, vc_tensor *buffer, vc_ints shape, layout kind);

static void check_each_layout(vc_ctx *c, vc_dtype dtype, layout_check *check) {
  for (int i = 0; i < VC_LENGTH(shapes); i++) {
    vc_scope_begin(c);
    vc_ints shape = {shapes[i].extents, shapes[i].rank};
    vc_tensor *buffer = random_buffer(c, dtype, shape);
    for (layout kind = ROW_MAJOR; kind < LAYOUT_COUNT; kind++)
      check(c, buffer, shape, kind);
    vc_scope_end(c);
  }
}

static void check_clone(vc_ctx *c, vc_tensor *buffer, vc_ints shape, layout kind) {
  check_unary(c, vc_clone, view_in_layout(c, buffer, shape, kind), 0);
}

static void copies_of_each_layout(void **state) {
  check_each_layout(*state, VC_I8, check_clone);
  check_each_layout(*state, VC_F32, check_clone);
  check_each_layout(*state, VC_F64, check_clone);
}

static void check_subtraction(vc_ctx *c, vc_tensor *buffer, vc_ints shape, layout kind) {
  check_binary(c, vc_sub, random_tensor(c, VC_F32, shape, 3),
               view_in_layout(c, buffer, shape, kind));
}

static void inputs_of_each_layout(void **state) {
  check_each_layout(*state, VC_F32, check_subtraction);
  check_each_layout(*state, VC_I8, check_subtraction);
}

typedef struct {
  binary_fn *function;
  vc_tensor *buffer;
  layout kind;
  vc_tensor *source;
} update;

/* Gives the whole buffer, so that a stray write shows too. */
static vc_tensor *apply_update(vc_ctx *c, void *user) {
  const update *op = user;
  vc_tensor *buffer = vc_clone(c, op->buffer);
  op->function(c, view_in_layout(c, buffer, vc_shape(op->source), op->kind), op->source);
  return buffer;
}

static void check_updates(vc_ctx *c, vc_tensor *buffer, vc_ints shape, layout kind) {
  if (kind >= ONE_ROW) /* these overlap themselves */
    return;
  update op = {vc_add_, buffer, kind, random_tensor(c, VC_I64, shape, 4)};
  assert_cpu_matches_ref(c, apply_update, &op, 0);
  op = (update){vc_copy_, buffer, kind, random_tensor(c, VC_I32, shape, 5)};
  assert_cpu_matches_ref(c, apply_update, &op, 0);
}

static void destinations_of_each_layout(void **state) {
  check_each_layout(*state, VC_I32, check_updates);
}

static vc_tensor *add_to_the_next_row(vc_ctx *c, vc_tensor *a) {
  vc_tensor *copy = vc_clone(c, a);
  vc_add_(c, vc_slice(c, copy, 0, 1, INT64_MAX, 1), vc_slice(c, copy, 0, 0, -1, 1));
  return copy;
}

static void either_side_of_the_thread_thresholds(void **state) {
  vc_ctx *c = *state;
  for (int64_t count = 16383; count <= 16384; count++)
    check_unary(c, vc_tanh, random_tensor(c, VC_F32, VC_INTS(count), 1), 4);
  for (int64_t count = 32767; count <= 32768; count++)
    check_unary(c, vc_neg, random_tensor(c, VC_F32, VC_INTS(count), 1), 0);
}

static void threads_stage_their_own_tiles(void **state) {
  vc_ctx *c = *state;
  vc_tensor *a = random_tensor(c, VC_F32, VC_INTS(193, 259), 1);
  check_binary(c, vc_sub, a, vc_transpose(c, random_tensor(c, VC_F32, VC_INTS(259, 193), 2), 0, 1));
  check_binary(c, vc_lt, a, random_tensor(c, VC_I32, VC_INTS(259), 3));
  check_binary(c, vc_sub, random_tensor(c, VC_F32, VC_INTS(23, 1, 16), 4),
               random_tensor(c, VC_F32, VC_INTS(139, 16), 5));
  check_unary(c, add_to_the_next_row, a, 0);
}

static void tiles_without_buffers_are_joined_along_either_axis(void **state) {
  vc_ctx *c = *state;
  const int64_t extents[][2] = {{271, 256}, {701, 100}, {3, 70001}};
  for (int i = 0; i < VC_LENGTH(extents); i++)
    check_binary(c, vc_sub, random_tensor(c, VC_F32, VC_INTS(extents[i][1]), 1),
                 random_tensor(c, VC_F32, (vc_ints){extents[i], 2}, 2));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      context_test(each_op_either_side_of_each_vector_width),
      context_test(smooth_functions_in_whole_vectors_and_a_tail),
      context_test(stepped_functions_in_whole_vectors_and_a_tail),
      context_test(each_pair_of_dtypes),
      context_test(copies_of_each_layout),
      context_test(inputs_of_each_layout),
      context_test(destinations_of_each_layout),
      context_test(either_side_of_the_thread_thresholds),
      context_test(threads_stage_their_own_tiles),
      context_test(tiles_without_buffers_are_joined_along_either_axis),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
