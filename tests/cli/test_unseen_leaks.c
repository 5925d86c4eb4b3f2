/* Under an allocator that the engine cannot see into, the leak check is left out, and not passed.
 */
#include <stdio.h>

#include "support/command.h"
#include "support/folder.h"

#define OWN_ALLOCATOR ("LD_PRELOAD=" VC_BINARY_DIR "/tests/plugins/own_allocator.so")
#define LEAKING_OP "--plugin", TEST_PLUGIN("faults"), "wrong::leaks"
#define run_with_own_allocator(...)                                                                \
  run_program("/usr/bin/env", OWN_ALLOCATOR, VMAPCHECK, __VA_ARGS__)

static void assert_left_out(command *run) {
  assert_status(run, 0);
  assert_int_equal(json_int_at(run, "axes.leaks"), 0);
  assert_string_equal(json_text_at(run, "left_out.0"), "leaks");
  assert_contains(json_text_at(run, "why_left_out.leaks"), "the allocator does not say");
}

static void the_run_and_its_merged_results_say_so(void **state) {
  if (SANITIZED)
    skip();
  assert_left_out(run_with_own_allocator("verify", LEAKING_OP, "--json", "--results", "all.jsonl"));
  assert_left_out(run_vmapcheck("merge", "all.jsonl", "--json"));
  assert_contains(run_vmapcheck("merge", "all.jsonl")->out, "left out: the allocator does not say");
}

static void a_malloc_that_counts_freed_blocks_as_in_use_is_not_trusted(void **state) {
  if (SANITIZED)
    skip();
  assert_left_out(run_program("/usr/bin/env", "GLIBC_TUNABLES=glibc.malloc.tcache_count=60000",
                              VMAPCHECK, "verify", LEAKING_OP, "--json"));
}

static void a_leak_does_not_replay_as_a_pass(void **state) {
  if (SANITIZED)
    skip();
  command *run = run_vmapcheck("verify", LEAKING_OP, "--json");
  assert_string_equal(json_text_at(run, "failures.0.kind"), "leak");
  assert_int_equal(json_array_size(json_at(run, "left_out")), 0);
  const char *id = json_text_at(run, "failures.0.id");
  run = run_with_own_allocator("replay", "--plugin", TEST_PLUGIN("faults"), id);
  assert_status(run, 2);
  assert_contains(run->err, "left out: the allocator does not say");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      folder_test(the_run_and_its_merged_results_say_so),
      cmocka_unit_test(a_malloc_that_counts_freed_blocks_as_in_use_is_not_trusted),
      cmocka_unit_test(a_leak_does_not_replay_as_a_pass),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
