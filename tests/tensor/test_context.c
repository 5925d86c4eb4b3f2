/* Sticky errors, settings, and the independence of contexts. */
#include <pthread.h>
#include <string.h>

#include "support/testing.h"

static void the_first_error_stays_until_it_is_taken(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = counting_tensor(c, VC_F32, VC_INTS(2, 3));
  vc_tensor *poison = vc_cumsum(c, x, 2);
  vc_matmul(c, vc_exp(c, poison), x);
  vc_fail(c, VC_ERROR_DATA, "a later one");
  assert_true(vc_failed(c));
  vc_error error = vc_take_error(c);
  assert_int_equal(error.kind, VC_ERROR_ARGUMENT);
  assert_string_equal(error.message, "vc::cumsum(self: f32[2, 3], dim=2): axis 2 of `dim` is "
                                     "outside the range -2 to 1");
  assert_int_equal(vc_take_error(c).kind, VC_OK);
  assert_tensor(c, vc_sum(c, x, VC_NO_INTS, false), VC_F32, VC_NO_INTS, VALUES(15));
}

static void nothing_is_written_after_an_error(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = counting_tensor(c, VC_F32, VC_INTS(2));
  vc_fail(c, VC_ERROR_DATA, "stop");
  vc_add_(c, x, x);
  assert_error(c, VC_ERROR_DATA, "stop");
  assert_tensor(c, x, VC_F32, VC_INTS(2), VALUES(0, 1));
}

static void poison_stays_poison_after_the_error_is_taken(void **state) {
  vc_ctx *c = *state;
  vc_tensor *poison = vc_fail(c, VC_ERROR_DATA, "number %d", 1);
  assert_error(c, VC_ERROR_DATA, "number 1");
  assert_int_equal(vc_rank(poison), 0);
  vc_neg(c, poison);
  assert_error(c, VC_ERROR_ARGUMENT, "self is the result of a call that failed");
}

static void every_result_of_a_failed_op_is_poison(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = counting_tensor(c, VC_F32, VC_INTS(2));
  vc_indexed greatest = vc_max(c, x, 1, false);
  assert_int_equal(vc_split(c, x, 1, 0).count, 0);
  assert_error(c, VC_ERROR_ARGUMENT, "vc::max.dim");
  vc_item(c, greatest.indices);
  assert_error(c, VC_ERROR_ARGUMENT, "a call that failed");
}

static void a_long_message_is_cut(void **state) {
  vc_fail(*state, VC_ERROR_DATA, "%2000d", 1);
  vc_error error = vc_take_error(*state);
  assert_string_equal(error.message + VC_MESSAGE_SIZE - sizeof "...", "...");
}

static void a_bad_setting_changes_nothing(void **state) {
  vc_ctx *c = *state;
  vc_set_threads(c, 3);
  vc_set_threads(c, 0);
  assert_error(c, VC_ERROR_ARGUMENT, "0 threads");
  assert_int_equal(vc_get_threads(c), 3);
  assert_true(vc_set_isa(c, VC_ISA_BASELINE));
  assert_false(vc_set_isa(c, (vc_isa)(VC_ISA_AVX512 + 1)));
  assert_string_equal(vc_isa_name(vc_get_isa(c)), "baseline");
}

static void two_contexts_share_no_state(void **state) {
  vc_ctx *other = vc_ctx_create();
  vc_set_device(other, VC_REF);
  vc_fail(other, VC_ERROR_DATA, "only here");
  assert_false(vc_failed(*state));
  assert_int_equal(vc_get_device(*state), VC_CPU);
  vc_ctx_destroy(other);
}

static void sum_squares(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  out[0] = vc_dot(c, in[0], in[0]);
}

static void *accumulate(void *total) {
  vc_ctx *c = vc_ctx_create();
  for (int round = 0; round < 2000; round++) {
    vc_scope_begin(c);
    vc_tensor *x = vc_reshape(c, vc_arange(c, 6, VC_F64), VC_INTS(2, 3));
    vc_vmap(c, (vc_function){sum_squares, 1, 1, NULL}, (vc_vmap_options){0}, &x, &x);
    *(double *)total += vc_item(c, vc_select(c, x, 0, 1));
    vc_scope_end(c);
  }
  vc_ctx_destroy(c);
  return NULL;
}

static void two_threads_may_use_two_contexts(void **state) {
  double totals[2] = {0, 0};
  pthread_t thread;
  assert_int_equal(pthread_create(&thread, NULL, accumulate, &totals[0]), 0);
  accumulate(&totals[1]);
  assert_int_equal(pthread_join(thread, NULL), 0);
  assert_int_equal(totals[0], 2000 * (9 + 16 + 25));
  assert_int_equal(totals[1], totals[0]);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      context_test(the_first_error_stays_until_it_is_taken),
      context_test(nothing_is_written_after_an_error),
      context_test(poison_stays_poison_after_the_error_is_taken),
      context_test(every_result_of_a_failed_op_is_poison),
      context_test(a_long_message_is_cut),
      context_test(a_bad_setting_changes_nothing),
      context_test(two_contexts_share_no_state),
      context_test(two_threads_may_use_two_contexts),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
