/* The derivatives within each other, vmap and tracing. */
#include <math.h>
#include <string.h>

#include "autodiff/functions.h"
#include "base/common.h"
#include "tensor/context.h"

/* Each of these takes an elementwise function to its derivative, or to itself. */

FUNCTION(summed) {
  const vc_function *function = user;
  function->run(c, in, out, function->user);
  out[0] = total(c, out[0]);
}

static vc_tensor *by_grad(vc_ctx *c, vc_function function, vc_tensor *x) {
  vc_grad(c, UNARY(summed, &function), &x, VC_NO_INTS, NULL, &x);
  return x;
}

static vc_tensor *by_jacfwd(vc_ctx *c, vc_function function, vc_tensor *x) {
  vc_jacfwd(c, function, &x, VC_NO_INTS, &x);
  return vc_diagonal(c, x, 0, 0, 1);
}

static vc_tensor *by_jacrev(vc_ctx *c, vc_function function, vc_tensor *x) {
  vc_jacrev(c, function, &x, VC_NO_INTS, &x);
  return vc_diagonal(c, x, 0, 0, 1);
}

static vc_tensor *as_last_lane(vc_ctx *c, vc_function function, vc_tensor *x, int64_t chunk_size) {
  vc_tensor *lanes = vc_stack(c, (vc_tensors){TENSORS(vc_neg(c, x), ones_like(c, x), x), 3}, 1);
  vc_vmap(c, function, (vc_vmap_options){VC_DIMS(1), VC_DIMS(0), chunk_size}, &lanes, &x);
  return vc_select(c, x, 0, 2);
}

static vc_tensor *under_vmap(vc_ctx *c, vc_function function, vc_tensor *x) {
  return as_last_lane(c, function, x, 0);
}

static vc_tensor *in_chunks(vc_ctx *c, vc_function function, vc_tensor *x) {
  return as_last_lane(c, function, x, 2);
}

static vc_tensor *traced(vc_ctx *c, vc_function function, vc_tensor *x) {
  vc_program *program = vc_trace(c, function, &x);
  vc_run_program(c, program, &x, &x);
  vc_program_free(program);
  return x;
}

static const struct {
  const char *name;
  slope_fn *apply;
  int order;
} transforms[] = {
    {"jvp", by_jvp, 1},       {"vjp", by_vjp, 1},       {"grad", by_grad, 1},
    {"jacfwd", by_jacfwd, 1}, {"jacrev", by_jacrev, 1}, {"vmap", under_vmap, 0},
    {"chunks", in_chunks, 0}, {"trace", traced, 0},
};
enum { TRANSFORMS = VC_LENGTH(transforms) };

typedef vc_tensor *multiply_fn(vc_ctx *c, vc_tensor *a, vc_tensor *b);

typedef struct {
  multiply_fn *multiply;
  int depth;
  int choices; /* a digit for each transform, the outermost lowest */
} nest;

/* x² exp(x), under the transforms. */
FUNCTION(run_nest) {
  const nest *n = user;
  nest inner = {n->multiply, n->depth - 1, n->choices / TRANSFORMS};
  out[0] = n->depth == 0
               ? n->multiply(c, n->multiply(c, in[0], in[0]), vc_exp(c, in[0]))
               : transforms[n->choices % TRANSFORMS].apply(c, UNARY(run_nest, &inner), in[0]);
}

static double derivative_at(double x, int order) {
  return (x * x + 2 * order * x + order * (order - 1)) * exp(x);
}

static void check_nest(vc_ctx *c, nest n) {
  vc_tensor *x = VECTOR(c, 0.5, 1.25);
  run_nest(c, &x, &x, &n);
  int order = 0;
  for (int i = 0; i < n.depth; i++, n.choices /= TRANSFORMS) {
    order += transforms[n.choices % TRANSFORMS].order;
    if (vc_failed(c))
      print_error("in %s\n", transforms[n.choices % TRANSFORMS].name);
  }
  assert_vector(c, x, derivative_at(0.5, order), derivative_at(1.25, order));
}

static int count_spare_handles(const vc_ctx *c) {
  int count = 0;
  for (const vc_tensor *handle = c->spare_handles; handle; handle = handle->inner)
    count++;
  return count;
}

/* Leaves more handles waiting to be reused than any nest needs, so that a lost one shows. */
static int stock_up_on_handles(vc_ctx *c) {
  vc_scope_begin(c);
  for (int i = 0; i < 20000; i++)
    vc_declare(c, VC_F32, VC_NO_INTS);
  vc_scope_end(c);
  return count_spare_handles(c);
}

static void check_every_nest(vc_ctx *c, multiply_fn *multiply, int deepest) {
  int spare_handles = stock_up_on_handles(c);
  size_t live_bytes = c->buffers.live_bytes;
  for (int depth = 1, count = TRANSFORMS; depth <= deepest; depth++, count *= TRANSFORMS) {
    for (int choices = 0; choices < count; choices++) {
      vc_scope_begin(c);
      check_nest(c, (nest){multiply, depth, choices});
      vc_scope_end(c);
    }
  }
  assert_int_equal(c->buffers.live_bytes, live_bytes);
  assert_int_equal(count_spare_handles(c), spare_handles);
}

static void every_order_of_nesting_is_right_and_leaks_nothing(void **state) {
  vc_set_fallback(*state, NULL, false);
  check_every_nest(*state, vc_mul, SANITIZED ? 3 : 4);
}

static void so_is_every_order_around_an_op_without_a_batching_rule(void **state) {
  register_product(*state);
  check_every_nest(*state, product, 3);
}

/* Perturbation confusion: an inner derivative closes over the variable of an outer one. */

typedef struct {
  slope_fn *inner;
  multiply_fn *combine;
} closure;

typedef struct {
  multiply_fn *combine;
  vc_tensor *x;
} captured;

FUNCTION(combine_with_x) {
  const captured *outer = user;
  out[0] = outer->combine(c, outer->x, in[0]);
}

/* x · d/dy combine(x, y), at y = x. */
FUNCTION(x_times_inner_slope) {
  const closure *how = user;
  captured outer = {how->combine, in[0]};
  out[0] = vc_mul(c, in[0], how->inner(c, UNARY(combine_with_x, &outer), in[0]));
}

static vc_tensor *only_x(vc_ctx *c, vc_tensor *x, vc_tensor *y) { return x; }

static void an_inner_derivative_holds_the_outer_variable_constant(void **state) {
  vc_ctx *c = *state;
  static const struct {
    multiply_fn *combine;
    double at_three;
  } cases[] = {{vc_add, 1}, {vc_mul, 6}, {only_x, 0}};
  for (int i = 0; i < TRANSFORMS * TRANSFORMS; i++) {
    int outer = i / TRANSFORMS, inner = i % TRANSFORMS;
    for (int k = 0; transforms[outer].order && transforms[inner].order && k < VC_LENGTH(cases);
         k++) {
      closure how = {transforms[inner].apply, cases[k].combine};
      assert_vector(c, transforms[outer].apply(c, UNARY(x_times_inner_slope, &how), VECTOR(c, 3)),
                    cases[k].at_three);
    }
  }
}

FUNCTION(trace_a_closure) {
  out[0] = traced(c, UNARY(combine_with_x, (&(captured){vc_mul, in[0]})), in[0]);
}

static void a_derivative_reaches_a_constant_of_a_trace(void **state) {
  vc_ctx *c = *state;
  assert_vector(c, by_jvp(c, UNARY(trace_a_closure, NULL), VECTOR(c, 3)), 6);
  assert_vector(c, by_vjp(c, UNARY(trace_a_closure, NULL), VECTOR(c, 3)), 6);
}

/* Loops over lanes. */

FUNCTION(one_product) { out[0] = product(c, in[0], in[1]); }

FUNCTION(products_with_each) {
  vc_vmap(c, (vc_function){one_product, 2, 1, NULL},
          (vc_vmap_options){.in_dims = VC_DIMS(VC_UNBATCHED, 1)}, in, out);
}

/* For a: [n, d] and b: [d, m], the sum of a[i] * b[:, j] over all pairs. */
FUNCTION(sum_over_pairs) {
  vc_vmap(c, (vc_function){products_with_each, 2, 1, NULL},
          (vc_vmap_options){.in_dims = VC_DIMS(0, VC_UNBATCHED)}, in, out);
  out[0] = total(c, out[0]);
}

static const vc_function pairs = {sum_over_pairs, 2, 1, NULL};

static void the_gradient_of_a_shared_operand_adds_up_over_the_loops(void **state) {
  vc_ctx *c = *state;
  register_product(c);
  vc_tensor *in[] = {counting_tensor(c, VC_F64, VC_INTS(4, 2)),
                     counting_tensor(c, VC_F64, VC_INTS(2, 3))};
  vc_tensor *gradients[2];
  vc_grad(c, pairs, in, VC_NO_INTS, NULL, gradients);
  assert_tensor(c, gradients[0], VC_F64, VC_INTS(4, 2), VALUES(3, 12, 3, 12, 3, 12, 3, 12));
  assert_tensor(c, gradients[1], VC_F64, VC_INTS(2, 3), VALUES(12, 12, 12, 16, 16, 16));

  in[0] = vc_empty(c, VC_F64, VC_INTS(0, 2));
  vc_grad(c, pairs, in, VC_INTS(1), NULL, gradients);
  assert_tensor(c, gradients[0], VC_F64, VC_INTS(2, 3), VALUES(0, 0, 0, 0, 0, 0));
}

FUNCTION(jvp_of_pairs) { vc_jvp(c, pairs, in, in, NULL, out); }
FUNCTION(grad_of_pairs) { vc_grad(c, pairs, in, VC_INTS(1), NULL, out); }

static int count_traced_products(vc_ctx *c, vc_function function) {
  vc_program *program =
      vc_trace(c, function,
               TENSORS(vc_empty(c, VC_F64, VC_INTS(50, 2)), vc_empty(c, VC_F64, VC_INTS(2, 70))));
  int count = 0;
  for (const char *at = vc_program_text(c, program); (at = strstr(at, "test::product")); at++)
    count++;
  vc_program_free(program);
  return count;
}

static void a_loop_and_each_of_its_derivatives_is_one_instruction(void **state) {
  vc_ctx *c = *state;
  register_product(c);
  assert_int_equal(count_traced_products(c, (vc_function){jvp_of_pairs, 2, 1, NULL}), 3);
  assert_int_equal(count_traced_products(c, (vc_function){grad_of_pairs, 2, 1, NULL}), 2);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      context_test(every_order_of_nesting_is_right_and_leaks_nothing),
      context_test(so_is_every_order_around_an_op_without_a_batching_rule),
      context_test(an_inner_derivative_holds_the_outer_variable_constant),
      context_test(a_derivative_reaches_a_constant_of_a_trace),
      context_test(the_gradient_of_a_shared_operand_adds_up_over_the_loops),
      context_test(a_loop_and_each_of_its_derivatives_is_one_instruction),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
