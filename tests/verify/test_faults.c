#include "verify/harness.h"

static const struct {
  const char *twin;
  vc_verdict family;
} faults[] = {
#define CAUGHT_AS(name, kind) {"right::" #name, VC_FAIL_##kind},
#include "plugins/faults/list.inc"
};

static void every_wrong_rule_is_caught_under_every_seed(void **state) {
  harness *h = *state;
  add_wrong_ops(h);
  for (int i = 0; i < h->task_count; i++)
    h->tasks[i].first_failure_only = true;
  for (int seed = 1; seed <= SEED_COUNT; seed++) {
    const vc_summary *summaries = run_with_seed(h, 2, seed);
    for (int i = 0; i < VC_LENGTH(faults); i++)
      assert_caught(&summaries[i], faults[i].family);
  }
}

static void every_twin_passes_under_every_seed(void **state) {
  harness *h = *state;
  for (int i = 0; i < VC_LENGTH(faults); i++)
    add_op(h, faults[i].twin);
  for (int seed = 1; seed <= SEED_COUNT; seed++) {
    for (int i = 0; i < VC_LENGTH(faults); i++)
      take_turns_at_large_sizes(&h->ops[i].subject, i, seed);
    const vc_summary *summaries = run_with_seed(h, 2, seed);
    for (int i = 0; i < VC_LENGTH(faults); i++) {
      assert_passed(&summaries[i]);
      assert_true(summaries[i].counts.by_rule > 0);
    }
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      harness_test(every_wrong_rule_is_caught_under_every_seed),
      harness_test(every_twin_passes_under_every_seed),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
