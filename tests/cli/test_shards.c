#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/common.h"
#include "support/command.h"
#include "support/folder.h"

#define DEMO "--plugin", DEMO_PLUGIN, "demo::*", "--profile", "quick"
#define HOSTILE "--plugin", TEST_PLUGIN("hostile"), "--profile", "quick"

enum { MOST_WORDS = 32, MOST_SHARDS = 9 };

static const char *const files[MOST_SHARDS + 1] = {"1.jsonl", "2.jsonl", "3.jsonl",
                                                   "4.jsonl", "5.jsonl", "6.jsonl",
                                                   "7.jsonl", "8.jsonl", "9.jsonl"};

static command *run_joined(const char *const *first, const char *const *second) {
  const char *words[MOST_WORDS] = {VMAPCHECK};
  int count = 1;
  for (; *first; first++)
    words[count++] = *first;
  for (; *second; second++)
    words[count++] = *second;
  return finish_command(start_command(words));
}

static command *run_shard(int number, int count, const char *const *arguments) {
  char shard[32];
  snprintf(shard, sizeof shard, "%d/%d", number, count);
  return run_joined(WORDS("verify", "--json", "--shard", shard, "--results", files[number - 1]),
                    arguments);
}

/* In reverse, since the order of the files must not matter. */
static command *merge(int count, const char *const *command_words) {
  const char *names[MOST_SHARDS + 1] = {0};
  for (int i = 0; i < count; i++)
    names[i] = files[count - 1 - i];
  return run_joined(command_words, names);
}

static void assert_same_json(command *merged, command *single) {
  assert_status(merged, single->status);
  json_object_del(json_at(single, ""), "seconds");
  json_object_del(json_at(merged, ""), "seconds");
  if (!json_equal(json_at(merged, ""), json_at(single, "")))
    fail_msg("merged:\n%s\nsingle:\n%s", merged->out, single->out);
}

/* Gives the single run. */
static command *assert_shards_equal_one(int count, const char *const *arguments) {
  command *single = run_joined(WORDS("verify", "--json"), arguments);
  for (int number = 1; number <= count; number++)
    assert_in_range(run_shard(number, count, arguments)->status, 0, single->status);
  assert_same_json(merge(count, WORDS("merge", "--json")), single);
  return single;
}

static void assert_refused(const command *run, const char *cause) {
  assert_status(run, 2);
  assert_contains(run->err, cause);
  assert_string_equal(run->out, "");
}

static void seven_shards_of_a_broken_plugin_merge_to_one_run(void **state) {
  command *single = assert_shards_equal_one(7, WORDS(DEMO, "--seed", "7"));
  assert_status(single, 1);
  assert_contains(merge(7, WORDS("merge"))->out, "replay --plugin ");
}

static void a_diagnosis_is_the_same_from_shards(void **state) {
  command *single = assert_shards_equal_one(
      7, WORDS("--plugin", TEST_PLUGIN("hostile"), "hostile::crashes_on_one_lane"));
  assert_string_equal(json_text_at(single, "failures.0.pattern"), "fails only at batch size 1");
}

static void giving_up_on_hangs_is_the_same_from_shards(void **state) {
  command *single =
      assert_shards_equal_one(2, WORDS(HOSTILE, "hostile::hangs", "--timeout", "0.2"));
  assert_true(json_int_at(single, "given_up") > 0);
}

static void all_suites_merge_to_one_run(void **state) {
  assert_status(assert_shards_equal_one(7, WORDS("--plugin", TEST_PLUGIN("suites"),
                                                 "wrong::vmapvjp", "wrong::grad", "vc::nonzero",
                                                 "--suite", "all", "--profile", "quick")),
                1);
}

static void there_may_be_more_shards_than_units(void **state) {
  assert_status(assert_shards_equal_one(9, WORDS(HOSTILE, "hostile::prints")), 0);
}

static void shards_are_disjoint_and_of_like_size(void **state) {
  enum { COUNT = 3 };
  int64_t total = json_int_at(
      run_vmapcheck("verify", "--json", "--profile", "quick", "s[iq]*", "cum*"), "cases");
  int64_t sum = 0;
  for (int number = 1; number <= COUNT; number++) {
    command *run = run_shard(number, COUNT, WORDS("--profile", "quick", "s[iq]*", "cum*"));
    assert_int_equal(json_int_at(run, "shard"), number);
    assert_int_equal(json_int_at(run, "shards"), COUNT);
    assert_in_range(json_int_at(run, "cases"), total / COUNT * 3 / 4, total / COUNT * 5 / 4);
    sum += json_int_at(run, "cases");
  }
  assert_int_equal(sum, total);
}

static void a_shard_with_nothing_to_compare_raises_no_alarm(void **state) {
  command *run = run_vmapcheck("verify", "neg", "--shard", "1000000/1000000");
  assert_status(run, 0);
  assert_contains(run->out, "PASSED shard 1000000 of 1000000");
}

static void one_shard_alone_reports_an_op_without_samples(void **state) {
  const char *const *arguments = WORDS("--plugin", TEST_PLUGIN("ruleless"), "bare::unsampled");
  int failing = 0;
  for (int number = 1; number <= 3; number++)
    failing += run_shard(number, 3, arguments)->status;
  assert_int_equal(failing, 1);
  assert_string_equal(json_text_at(merge(3, WORDS("merge", "--json")), "failures.0.kind"),
                      "unverified");
}

static void a_shard_that_does_not_exist_is_refused(void **state) {
  static const char *const cases[][2] = {
      {"0/7", "numbered from 1 to 7"}, {"8/7", "numbered from 1 to 7"},
      {"1/0", "must be from 1 to"},    {"1/99999999999999999999", "must be from 1 to"},
      {"-1/7", "takes I/N"},           {"3", "takes I/N"},
      {"1/2/3", "takes I/N"},          {"", "takes I/N"}};
  for (int i = 0; i < VC_LENGTH(cases); i++)
    assert_refused(run_vmapcheck("verify", "neg", "--shard", cases[i][0]), cases[i][1]);
  assert_refused(run_vmapcheck("verify", "neg", "--mutate", "--shard", "1/2"), "leave out --shard");
  assert_refused(run_vmapcheck("verify", "neg", "--mutate", "--results", "r"), "and --results");
}

static void a_missing_or_repeated_shard_is_refused(void **state) {
  run_shard(1, 3, WORDS(DEMO));
  run_shard(2, 3, WORDS(DEMO));
  assert_refused(run_vmapcheck("merge"), "merge needs the files");
  assert_refused(merge(1, WORDS("merge")),
                 "1.jsonl is one of 3 shards, and 2 are missing: 2/3, 3/3");
  assert_refused(merge(3, WORDS("merge")), "cannot read 3.jsonl");
  assert_refused(merge(2, WORDS("merge", "./1.jsonl")),
                 "1.jsonl:1: shard 1/3 is repeated: ./1.jsonl has it too");
}

static void shards_of_different_plans_are_refused(void **state) {
  static const char *const cases[][2] = {
      {"--seed=2", "its seed is 2, not 1"},
      {"--profile=default", "its profile is default, not quick"},
      {"--no-fallback", "it ran with --no-fallback"},
      {"--prepared", "it ran with --prepared"},
      {"--shard=2/3", "it is one of 3 shards, not of 2"},
      {"abs", "it has 2 pairs of op and suite, not 1"},
      {"--suite=vjp", "it checks vc::neg [vjp] in place of vc::neg [vmap_exhaustive]"},
      {"--without-rule=neg", "other rules for vc::neg"}};
  run_shard(1, 2, WORDS("neg", "--profile=quick"));
  for (int i = 0; i < VC_LENGTH(cases); i++) {
    assert_status(run_shard(2, 2, WORDS("neg", "--profile=quick", cases[i][0])), 0);
    command *run = run_vmapcheck("merge", files[0], files[1]);
    assert_refused(run, "2.jsonl:1: this is of a different plan from 1.jsonl");
    assert_contains(run->err, cases[i][1]);
  }
}

static void a_selection_is_part_of_the_plan(void **state) {
  static const char none[] = "{\"neg\": {\"selection\": {\"default\": {\"maximum\": 0}}}}";
  put_file("c.json", none, strlen(none));
  const char *const *arguments = WORDS("neg", "abs", "--profile=quick", "--config=c.json");
  assert_status(assert_shards_equal_one(2, arguments), 0);
  run_shard(2, 2, WORDS("neg", "abs", "--profile=quick"));
  assert_refused(merge(2, WORDS("merge")), "another selection of cases");
}

static void expect(const char *text) { put_file("known.txt", text, strlen(text)); }

static void merge_judges_by_the_expectations_of_the_shards(void **state) {
  expect("[vmap_exhaustive]\nxfail('center'),\nskip('total', dtypes=['f32']),\n");
  command *single = assert_shards_equal_one(3, WORDS(DEMO, "--expect", "known.txt"));
  assert_status(single, 0);
  assert_true(json_int_at(single, "xfailed") > 0);
  expect("# nothing\n");
  assert_status(merge(3, WORDS("merge")), 0);
  assert_status(merge(3, WORDS("merge", "--expect", "known.txt")), 1);
  run_shard(1, 3, WORDS(DEMO, "--expect", "known.txt"));
  assert_refused(merge(3, WORDS("merge")), "it ran with other expectations");
}

static void only_merge_finds_an_xfail_stale(void **state) {
  expect("[vmap_exhaustive]\nxfail('neg'),\n");
  for (int number = 1; number <= 2; number++)
    assert_status(run_shard(number, 2, WORDS("neg", "--profile=quick", "--expect=known.txt")), 0);
  command *run = merge(2, WORDS("merge"));
  assert_status(run, 1);
  assert_contains(run->out, "known.txt:2");
}

static void merge_goes_by_the_latest_date_of_the_shards(void **state) {
  expect("xfail('center', until='2027-03-01')");
  run_shard(1, 2, WORDS(DEMO, "--expect=known.txt", "--today=2027-03-01"));
  run_shard(2, 2, WORDS(DEMO, "--expect=known.txt", "--today=2027-03-02"));
  assert_status(run_vmapcheck("merge", files[0], files[1]), 1);
  assert_status(run_vmapcheck("merge", files[1], files[0]), 1);
}

static void an_output_never_replaces_another_file_of_the_command(void **state) {
  expect("# nothing\n");
  assert_refused(run_vmapcheck("verify", "neg", "--expect=known.txt", "--results=./known.txt"),
                 "--results and --expect name the same file");
  assert_refused(run_vmapcheck("verify", "neg", "--junit=r", "--results=r"), "the same file");
  assert_refused(run_vmapcheck("merge", "known.txt", "--html=known.txt"), "--html and an operand");
}

static void an_interrupted_run_leaves_the_old_results(void **state) {
  put_file("r.jsonl", "old", 3);
  command *run = start_command(WORDS(VMAPCHECK, "verify", HOSTILE, "hostile::prints",
                                     "hostile::hangs", "--jobs", "1", "--results", "r.jsonl"));
  struct stat partial;
  for (int waits = 0; stat("r.jsonl.partial", &partial) != 0 || partial.st_size == 0; waits++) {
    assert_true(waits < 3000);
    usleep(10000);
  }
  assert_refused(run_vmapcheck("verify", "neg", "--results", "r.jsonl"), "another run is writing");
  kill(run->pid, SIGTERM);
  assert_int_equal(finish_command(run)->signal, SIGTERM);
  char old[8];
  get_file("r.jsonl", old, sizeof old);
  assert_string_equal(old, "old");
  assert_refused(run_vmapcheck("merge", "r.jsonl.partial"), "r.jsonl.partial: it is from a run");
  assert_int_equal(link("r.jsonl.partial", "renamed.jsonl"), 0);
  assert_refused(run_vmapcheck("merge", "renamed.jsonl"), "cut off");

  assert_status(run_vmapcheck("verify", "neg", "--profile", "quick", "--results", "r.jsonl"), 0);
  assert_int_equal(access("r.jsonl.partial", F_OK), -1);
  assert_status(run_vmapcheck("merge", "r.jsonl"), 0);
}

static void results_that_cannot_be_written_stop_the_run_at_once(void **state) {
  assert_refused(run_vmapcheck("verify", "--results", "absent/r.jsonl"), "No such file");
  assert_refused(run_vmapcheck("verify", "--results", "."), "must be an ordinary file");
  assert_refused(run_vmapcheck("verify", "--results", "-"), "must be an ordinary file");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      folder_test(seven_shards_of_a_broken_plugin_merge_to_one_run),
      folder_test(a_diagnosis_is_the_same_from_shards),
      folder_test(giving_up_on_hangs_is_the_same_from_shards),
      folder_test(all_suites_merge_to_one_run),
      folder_test(there_may_be_more_shards_than_units),
      folder_test(shards_are_disjoint_and_of_like_size),
      folder_test(a_shard_with_nothing_to_compare_raises_no_alarm),
      folder_test(one_shard_alone_reports_an_op_without_samples),
      folder_test(a_shard_that_does_not_exist_is_refused),
      folder_test(a_missing_or_repeated_shard_is_refused),
      folder_test(shards_of_different_plans_are_refused),
      folder_test(a_selection_is_part_of_the_plan),
      folder_test(merge_judges_by_the_expectations_of_the_shards),
      folder_test(only_merge_finds_an_xfail_stale),
      folder_test(merge_goes_by_the_latest_date_of_the_shards),
      folder_test(an_output_never_replaces_another_file_of_the_command),
      folder_test(an_interrupted_run_leaves_the_old_results),
      folder_test(results_that_cannot_be_written_stop_the_run_at_once),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
