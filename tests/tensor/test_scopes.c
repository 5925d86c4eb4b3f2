/* Who owns a tensor, for how long, and what becomes of its buffer. */
#include "support/testing.h"
#include "tensor/context.h"

static void a_scope_releases_what_was_made_in_it(void **state) {
  vc_ctx *c = *state;
  vc_tensor *outer = counting_tensor(c, VC_F32, VC_INTS(2));
  vc_scope_begin(c);
  vc_neg(c, vc_neg(c, outer));
  vc_scratch(c, 1 << 20, 1);
  assert_true(c->buffers.live_bytes > 1 << 20);
  vc_scope_end(c);
  assert_int_equal(c->buffers.live_bytes, 2 * sizeof(float));
  assert_tensor(c, outer, VC_F32, VC_INTS(2), VALUES(0, 1));
}

static void keep_reaches_the_parent_scope_and_no_further(void **state) {
  vc_ctx *c = *state;
  vc_scope_begin(c);
  vc_scope_begin(c);
  vc_tensor *kept = vc_keep(c, counting_tensor(c, VC_I32, VC_INTS(2)));
  vc_scope_end(c);
  assert_tensor(c, kept, VC_I32, VC_INTS(2), VALUES(0, 1));
  vc_scope_end(c);
  assert_int_equal(c->buffers.live_bytes, 0);
}

static void keep_does_no_harm_to_what_would_last_anyway(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = vc_keep(c, counting_tensor(c, VC_I32, VC_INTS(2)));
  vc_scope_begin(c);
  vc_scope_begin(c);
  assert_ptr_equal(vc_keep(c, vc_keep(c, x)), x);
  assert_null(vc_keep(c, NULL));
  vc_scope_end(c);
  vc_scope_end(c);
  assert_tensor(c, x, VC_I32, VC_INTS(2), VALUES(0, 1));
}

static void a_view_keeps_its_buffer_alive(void **state) {
  vc_ctx *c = *state;
  vc_scope_begin(c);
  vc_tensor *row = vc_keep(c, vc_select(c, counting_tensor(c, VC_F64, VC_INTS(2, 3)), 0, 1));
  vc_scope_end(c);
  vc_full(c, VC_INTS(2, 3), vc_int(9), VC_F64);
  assert_tensor(c, row, VC_F64, VC_INTS(3), VALUES(3, 4, 5));
}

static void use_after_the_scope_is_an_error(void **state) {
  vc_ctx *c = *state;
  vc_scope_begin(c);
  vc_tensor *gone = counting_tensor(c, VC_F32, VC_INTS(2));
  vc_scope_end(c);
  vc_neg(c, gone);
  assert_error(c, VC_ERROR_ARGUMENT, "vc::neg: self is used after its scope has ended");
  assert_int_equal(vc_array_count(vc_array_of(c, gone)), 0);
  assert_error(c, VC_ERROR_ARGUMENT, "after its scope has ended");
  vc_keep(c, gone);
  assert_error(c, VC_ERROR_ARGUMENT, "after its scope has ended");
}

static void an_end_needs_a_beginning(void **state) {
  vc_scope_end(*state);
  assert_error(*state, VC_ERROR_ARGUMENT, "no vc_scope_begin to match");
}

static void destroying_a_context_ends_its_open_scopes(void **state) {
  vc_ctx *c = vc_ctx_create();
  for (int depth = 0; depth < 1000; depth++) {
    vc_scope_begin(c);
    vc_empty(c, VC_F32, VC_INTS(depth));
  }
  assert_false(vc_failed(c));
  vc_ctx_destroy(c);
}

static void *address_of_temporary(vc_ctx *c, int64_t count) {
  vc_scope_begin(c);
  void *address = vc_array_of(c, vc_empty(c, VC_I8, VC_INTS(count)))->data;
  vc_scope_end(c);
  return address;
}

static void a_released_buffer_is_reused_and_aligned(void **state) {
  for (int64_t count = 1; count < 8 << 20; count = 3 * count + 1) {
    void *first = address_of_temporary(*state, count);
    assert_ptr_equal(address_of_temporary(*state, count), first);
    assert_int_equal((uintptr_t)first % 64, 0);
  }
}

static void the_cache_of_buffers_is_bounded(void **state) {
  vc_ctx *c = *state;
  c->buffers.guarded = false; /* so that the pages are never touched */
  for (int64_t mebibytes = 32; mebibytes < 400; mebibytes += mebibytes / 2) {
    assert_non_null(address_of_temporary(c, mebibytes << 20));
    assert_in_range(c->buffers.cached_bytes, 0, 256 << 20);
  }
}

static void a_buffer_beyond_the_cache_is_kept_only_until_the_next_allocation(void **state) {
  vc_ctx *c = *state;
  c->buffers.guarded = false;
  const void *first = address_of_temporary(c, 300 << 20);
  assert_non_null(c->buffers.surplus);
  assert_ptr_equal(address_of_temporary(c, 300 << 20), first);
  address_of_temporary(c, 1000);
  assert_null(c->buffers.surplus);
}

static void a_write_past_either_end_is_noticed(void **state) {
  vc_ctx *c = *state;
  for (int offset = -1; offset <= 5; offset += 6) {
    vc_scope_begin(c);
    ((char *)vc_array_of(c, vc_empty(c, VC_I8, VC_INTS(5)))->data)[offset] = 0;
    vc_scope_end(c);
    assert_true(c->buffers.overrun);
    c->buffers.overrun = false;
  }
}

static void scratch_memory_is_aligned_and_checked_for_overflow(void **state) {
  vc_ctx *c = *state;
  for (int64_t count = 1; count < 1 << 20; count *= 7)
    assert_int_equal((uintptr_t)vc_scratch(c, count, 1) % 64, 0);
  assert_null(vc_scratch(c, INT64_MAX / 2, 8));
  assert_error(c, VC_ERROR_RESOURCE, "overflows");
  assert_null(vc_scratch(c, -1, 8));
  assert_error(c, VC_ERROR_RESOURCE, "-1 items");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      context_test(a_scope_releases_what_was_made_in_it),
      context_test(keep_reaches_the_parent_scope_and_no_further),
      context_test(keep_does_no_harm_to_what_would_last_anyway),
      context_test(a_view_keeps_its_buffer_alive),
      context_test(use_after_the_scope_is_an_error),
      context_test(an_end_needs_a_beginning),
      context_test(destroying_a_context_ends_its_open_scopes),
      context_test(a_released_buffer_is_reused_and_aligned),
      context_test(the_cache_of_buffers_is_bounded),
      context_test(a_buffer_beyond_the_cache_is_kept_only_until_the_next_allocation),
      context_test(a_write_past_either_end_is_noticed),
      context_test(scratch_memory_is_aligned_and_checked_for_overflow),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
