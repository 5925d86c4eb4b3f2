#include <string.h>

#include "base/text.h"
#include "support/command.h"
#include "support/folder.h"

#define mutate(...)                                                                                \
  run_vmapcheck("verify", "--mutate", "--plugin", TEST_PLUGIN("sampled"), __VA_ARGS__)

static void assert_mutants(command *run, const char *field, const char *expected) {
  char names[1024];
  vc_writer writer = VC_WRITER(names);
  json_t *survivors = json_at(run, field);
  for (size_t i = 0; i < json_array_size(survivors); i++)
    vc_put(&writer, "%s%s", i ? " " : "",
           json_string_value(json_object_get(json_array_get(survivors, i), "mutant")));
  assert_string_equal(names, expected);
}

static void assert_survivors(command *run, const char *expected) {
  assert_mutants(run, "survivors", expected);
}

static void put_list(const char *text) { put_file("list", text, strlen(text)); }

static void good_samples_kill_every_mutant(void **state) {
  command *run = mutate("sampled::well", "--json");
  assert_status(run, 0);
  assert_survivors(run, "");
  assert_int_equal(json_int_at(run, "ops"), 1);
  assert_int_equal(json_int_at(run, "passed"), json_int_at(run, "cases"));
  assert_true(json_int_at(run, "mutants") > 20);
  assert_int_equal(json_int_at(run, "killed"), json_int_at(run, "mutants"));
}

static void what_poor_samples_never_reach_survives_at_any_number_of_workers(void **state) {
  for (int jobs = 1; jobs <= 2; jobs++) {
    command *run = mutate("sampled::poorly", "--json", "--jobs", jobs == 1 ? "1" : "2");
    assert_status(run, 1);
    assert_survivors(run, "reset(sign) through_f32 refuses_empty");
  }
}

static void a_fault_in_the_values_is_killed_only_by_values(void **state) {
  assert_mutants(mutate("sampled::never", "--json"), "unreached",
                 "unbatched lanes_rotated lane_repeated position_ignored(self) first_lane(self) "
                 "strides_ignored(self) reset(dim) axis_shifted(dim) negative_axis(dim) "
                 "through_f32 nan_leaks past_128");
}

static void a_survivor_comes_with_a_hint(void **state) {
  assert_contains(mutate("sampled::poorly")->out,
                  "SURVIVED sampled::poorly refuses_empty: the rule fails on lanes of no elements\n"
                  "  add a sample: one with an extent of 0\n"
                  "  this one kills it: \"[0]\"\n");
}

static void a_mutant_that_no_sample_could_kill_is_no_survivor(void **state) {
  command *run = mutate("sampled::strictly", "--json");
  assert_status(run, 0);
  assert_mutants(run, "unreached",
                 "swapped(self,pair) through_f32 nan_leaks refuses_rank_0 refuses_empty");
}

static void a_range_that_hides_a_fault_is_a_gap(void **state) {
  command *run = mutate("sampled::narrowly", "--json");
  assert_status(run, 1);
  assert_string_equal(json_text_at(run, "survivors.0.sample"), "[]");
  assert_mutants(run, "unreached", "through_f32");
}

static void a_rule_that_fails_as_it_is_kills_nothing(void **state) {
  command *run = mutate("sampled::broken", "--json");
  assert_status(run, 1);
  assert_string_equal(json_text_at(run, "failures.0.op"), "sampled::broken");
  assert_int_equal(json_int_at(run, "killed"), 0);
  assert_int_equal(json_int_at(run, "not_tried"), json_int_at(run, "mutants"));
  assert_contains(mutate("sampled::broken")->out, "FAIL sampled::broken");
}

static void an_op_without_a_rule_is_noted(void **state) {
  command *run = mutate("sampled::ruleless");
  assert_status(run, 0);
  assert_contains(run->out, "no rule    sampled::ruleless\n");
}

static void mutants_beyond_the_profile_are_counted_apart(void **state) {
  put_list("sampled::well past_128: the quick profile cannot tell\n");
  command *run = mutate("sampled::well", "--profile", "quick", "--equivalent", "list", "--json");
  assert_status(run, 0);
  assert_true(json_int_at(run, "beyond_profile") > 0);
  assert_true(json_is_array(json_at(run, "left_out")));
}

static void a_listed_survivor_is_excused(void **state) {
  put_list("# of other ops too\r\n\r\nmul nothing: not selected\r\n"
           "maximum\tswapped(self, other) : it commutes\r\n");
  command *run = mutate("maximum", "--equivalent", "list", "--json");
  assert_status(run, 0);
  assert_int_equal(json_int_at(run, "equivalent"), 1);
}

static void a_stale_entry_fails_the_run(void **state) {
  put_list("sampled::well reset(sign): it was so once\nwell reset(gone): and this\n");
  command *run = mutate("sampled::well", "--equivalent", "list", "--json");
  assert_status(run, 1);
  assert_string_equal(json_text_at(run, "stale_equivalents.0.cause"), "a sample kills it");
  assert_string_equal(json_text_at(run, "stale_equivalents.1.cause"), "the op has no such mutant");
  assert_int_equal(json_int_at(run, "stale"), 0);
  assert_contains(mutate("sampled::well", "--equivalent", "list")->out, "remove line 2 of list");
}

static void a_malformed_list_stops_the_run_at_its_line(void **state) {
  static const char *const lists[][2] = {
      {"\nvc::mul nested\n", "list:2: `vc::mul nested` needs a colon, and then why"},
      {"vc::mul nested:  \n", "list:1: `vc::mul nested` needs"},
      {"vc::mul nested: # later\n", "list:1: `vc::mul nested` needs"},
      {"vc::mul\n", "list:1: expected `op mutant: reason`"},
      {"nested: it is so\n", "list:1: expected"},
      {"vc::mul nested is fine: really\n", "list:1: expected"},
  };
  for (size_t i = 0; i < sizeof lists / sizeof *lists; i++) {
    put_list(lists[i][0]);
    command *run = mutate("--equivalent", "list");
    assert_status(run, 2);
    assert_contains(run->err, lists[i][1]);
  }
}

static void options_that_do_not_go_together_are_refused(void **state) {
  assert_status(run_vmapcheck("verify", "neg", "--equivalent", "-"), 2);
  assert_status(mutate("neg", "--suite", "all"), 2);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(good_samples_kill_every_mutant),
      cmocka_unit_test(what_poor_samples_never_reach_survives_at_any_number_of_workers),
      cmocka_unit_test(a_fault_in_the_values_is_killed_only_by_values),
      cmocka_unit_test(a_survivor_comes_with_a_hint),
      cmocka_unit_test(a_mutant_that_no_sample_could_kill_is_no_survivor),
      cmocka_unit_test(a_range_that_hides_a_fault_is_a_gap),
      cmocka_unit_test(a_rule_that_fails_as_it_is_kills_nothing),
      cmocka_unit_test(an_op_without_a_rule_is_noted),
      folder_test(mutants_beyond_the_profile_are_counted_apart),
      folder_test(a_listed_survivor_is_excused),
      folder_test(a_stale_entry_fails_the_run),
      folder_test(a_malformed_list_stops_the_run_at_its_line),
      cmocka_unit_test(options_that_do_not_go_together_are_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
