/* Rules that keep a state between calls are caught, and get a replay line that fails. */
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "base/text.h"
#include "support/command.h"
#include "support/folder.h"

#define STATEFUL "--plugin", TEST_PLUGIN("stateful")

static const char *const names[] = {"position", "size", "dtype", "crash", "pool", "foreign"};

static int seed_count(void) {
  const char *count = getenv("VMAPCHECK_TEST_SEEDS");
  return count ? (int)strtol(count, NULL, 10) : 1;
}

static void assert_needs_earlier_calls(command *run) {
  assert_status(run, 1);
  assert_int_equal(json_array_size(json_at(run, "failures")), 1);
  assert_string_equal(json_text_at(run, "failures.0.headline"), "state is kept between calls");
  vc_phrase name = vc_spell("%s", json_text_at(run, "failures.0.op"));
  char *id = strdup(json_text_at(run, "failures.0.id"));
  bool crashes = strcmp(json_text_at(run, "failures.0.kind"), "crash") == 0;
  assert_status(run_vmapcheck("replay", STATEFUL, id), crashes ? -1 : 1);
  const char *last = id;
  while (strstr(last, "/then/"))
    last = strstr(last, "/then/") + strlen("/then");
  assert_status(run_vmapcheck("replay", STATEFUL, vc_spell("%s%s", name.text, last).text), 0);
  free(id);
}

static void a_stale_rule_is_caught_at_any_number_of_jobs(void **state) {
  for (int seed = 1; seed <= seed_count(); seed++)
    for (int i = 0; i < VC_LENGTH(names); i++)
      for (int jobs = 1; jobs <= 4; jobs += 3)
        assert_needs_earlier_calls(run_vmapcheck(
            "verify", STATEFUL, vc_spell("stale::%s", names[i]).text, "--json", "--jobs",
            vc_spell("%d", jobs).text, "--seed", vc_spell("%d", seed).text));
}

static void its_twin_passes(void **state) {
  for (int seed = 1; seed <= seed_count(); seed++)
    assert_status(
        run_vmapcheck("verify", STATEFUL, "fresh::*", "--seed", vc_spell("%d", seed).text), 0);
}

/* Each shard has one dtype, so no worker has met the other by chance. */
static void shards_catch_what_only_two_samples_show(void **state) {
  run_vmapcheck("verify", STATEFUL, "stale::dtype", "--shard", "1/2", "--results", "1.jsonl");
  run_vmapcheck("verify", STATEFUL, "stale::dtype", "--shard", "2/2", "--results", "2.jsonl");
  assert_needs_earlier_calls(run_vmapcheck("merge", "1.jsonl", "2.jsonl", "--json"));
}

static void the_report_shows_only_the_calls_that_are_needed(void **state) {
  assert_contains(run_vmapcheck("verify", STATEFUL, "stale::size")->out,
                  "  first      x: f32[3], in-dim 0, batch 2\n"
                  "  then       x: f32[3], in-dim 0, batch 3\n");
}

static void a_failure_that_does_not_come_again_gets_no_replay_line(void **state) {
  command *run = run_vmapcheck("verify", STATEFUL, "stale::once", "--results", "r.jsonl");
  assert_status(run, 1);
  assert_contains(run->out, "it passes in a fresh worker");
  assert_null(strstr(run->out, "  replay "));
  assert_null(strstr(run_vmapcheck("merge", "r.jsonl")->out, "  replay "));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_stale_rule_is_caught_at_any_number_of_jobs),
      cmocka_unit_test(its_twin_passes),
      folder_test(shards_catch_what_only_two_samples_show),
      cmocka_unit_test(the_report_shows_only_the_calls_that_are_needed),
      folder_test(a_failure_that_does_not_come_again_gets_no_replay_line),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
