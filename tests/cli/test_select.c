/* `select`, and `verify --config`. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "support/command.h"
#include "support/folder.h"

#define REFERENCE(name) (VC_SOURCE_DIR "/../shared/data/selection/" name)
#define CRITERIA(op, keys) "{'" op "': {'selection': {'default': {" keys "}}}}"
#define RECORD(id, args)                                                                           \
  "{'id': '" id "', 'op': 'f', 'dtype': 'f32', 'shapes': [[2]], 'args': {" args "}}\n"
#define INVALID(id, error, args)                                                                   \
  "{'id': '" id "', 'op': 'f', 'error': '" error "', 'args': {" args "}}\n"
#define NAMED(id, op) "{'id': '" id "', 'op': '" op "', 'args': {'n': '" id "'}}\n"

static void put_text(const char *path, const char *text) { put_file(path, text, strlen(text)); }

static command *select_from(const char *config, const char *records) {
  put_text("c.json", config);
  put_text("t.jsonl", records);
  return run_vmapcheck("select", "--config", "c.json", "--from", "t.jsonl");
}

static void options_that_do_not_bear_on_records_are_refused(void **state) {
  static const char *const options[] = {"--profile=quick", "--seed=1", "--prepared", "--jobs=1",
                                        "--suite=jvp"};
  assert_status(select_from("{}", "{\"id\": \"t\", \"op\": \"f\"}\n"), 0);
  for (size_t i = 0; i < sizeof options / sizeof *options; i++) {
    command *run = run_vmapcheck("select", "--config", "c.json", "--from", "t.jsonl", options[i]);
    assert_status(run, 2);
    assert_contains(run->err, "has no effect with --from");
  }
}

static void tosas_own_choices_are_reproduced(void **state) {
  static const char *const runs[][3] = {
      {REFERENCE("config.json"), "default", REFERENCE("expected-default.txt")},
      {REFERENCE("config.json"), "smoke", REFERENCE("expected-smoke.txt")},
      {REFERENCE("tosa_ext_profile_ops_info.json"), "default", REFERENCE("expected-tosa.txt")}};
  if (access(runs[0][0], R_OK) != 0) {
    print_message("%s is absent\n", runs[0][0]);
    skip();
  }
  for (size_t i = 0; i < sizeof runs / sizeof *runs; i++) {
    char expected[1 << 15];
    get_file(runs[i][2], expected, sizeof expected);
    assert_string_equal(run_vmapcheck("select", "--config", runs[i][0], "--criteria", runs[i][1],
                                      "--from", REFERENCE("tests.jsonl"))
                            ->out,
                        expected);
  }
}

static void each_key_chooses_as_documented(void **state) {
  /* clang-format off */
  static const char *const cases[][3] = {
      /* Sorted, and the first of an id counts. */
      {CRITERIA("f", "'maximum': 2.0"),
       RECORD("c", "'k': 1") RECORD("c", "'k': 2") RECORD("a", "'k': 3") RECORD("b", "'k': 4"),
       "a\nc\n"},
      {CRITERIA("f", "'maximum': 0, 'all': 'true'"), RECORD("a", "") RECORD("b", ""), "a\nb\n"},
      /* A specific test is not counted, and uses up every value that it matches. */
      {CRITERIA("f", "'maximum': 1, 'specifics': {'p': ['(0, 0)'], 'k': [7]}"),
       RECORD("a", "'p': [0, 0], 'k': '7'") RECORD("b", "'k': 1") RECORD("c", "'k': 7")
       RECORD("d", "'p': '(0, 0)'"),
       "a\nb\n"},
      {CRITERIA("f", "'maximum': 0, 'specifics': {'p': ['True', '[[0 0], [1 1]]', '1e-05']}"),
       RECORD("a", "'p': 1") RECORD("b", "'p': true") RECORD("c", "'p': '[[0 0]\\n [1 1]]'")
       RECORD("d", "'p': 0.00001"),
       "b\nc\nd\n"},
      /* It marks its values as seen all the same. */
      {CRITERIA("f", "'full_params': ['k'], 'specifics': {'p': [0]}"),
       RECORD("a", "'k': 1, 'p': 0") RECORD("b", "'k': 1") RECORD("c", "'k': 1.0")
       RECORD("d", "'k': true") RECORD("e", "'k': '1'"),
       "a\nc\nd\n"},
      /* Only an earlier test brings its group along. */
      {CRITERIA("f", "'maximum': 0, 'specifics': {'s': [1]}"),
       RECORD("a", "'s': 0, 'k': 1") RECORD("b", "'s': 1, 'k': 1") RECORD("c", "'k': 1, 's': 2")
       RECORD("d", "'s': 2, 'k': 2"),
       "b\nc\n"},
      {CRITERIA("f", "'all': true"),
       INVALID("a", "X", "'k': 1") INVALID("b", "X", "'k': 2") INVALID("c", "Y", "")
       INVALID("d", "X", "'k': 1, 's': 1"),
       "a\nc\nd\n"},
      {CRITERIA("f", "'maximum': 1, 'permutes': ['shape', 'absent']"),
       RECORD("a", "'k': 1") RECORD("b", "'shape': [3]") RECORD("c", "'shape': [2]"),
       "a\nb\n"},
      {CRITERIA("f", "'maximum': 0"),
       NAMED("a", "x::f.Tensor") NAMED("b", "f_3x3") NAMED("c", "f_other")
       "{'id': 'd', 'op': 'g', 'test_op': 'f'}",
       "c\n"},
      {"\xEF\xBB\xBF// a note\r\n{'note': '#', /* more */ 'f': {'group': 1,},}\r\n",
       "# a note\r\n\r\n" RECORD("\\u00e9\\ud83d\\ude00#", ""),
       "\xC3\xA9\xF0\x9F\x98\x80#\n"},
  };
  /* clang-format on */
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
    assert_string_equal(select_from(cases[i][0], cases[i][1])->out, cases[i][2]);
}

static void a_group_has_one_rank_and_one_shape_wherever_that_is_given(void **state) {
  static const char records[] =
      "{'id': 'a', 'op': 'f', 'shapes': [[2]], 'args': {'s': 0}}\n"
      "{'id': 'b', 'op': 'f', 'shapes': [[5]], 'args': {'s': 1, 'shape': [2]}}\n"
      "{'id': 'c', 'op': 'f', 'shapes': [[5, 5]], 'args': {'s': 2, 'shape': [2]}}\n";
  assert_string_equal(select_from(CRITERIA("f", "'permutes': [], 'maximum': 1"), records)->out,
                      "a\nb\n");
}

static void a_mistake_gets_its_file_line_and_cause(void **state) {
  static const char *const cases[][3] = {
      {"{'g': {'selection': {'other':\r\n{'maximun': 1}}}}", "", "c.json:2: unknown key 'maximun'"},
      {CRITERIA("f", "'maximum': -1"), "", "c.json:1: 'maximum' must be a whole number"},
      {CRITERIA("f", "'permutes': 'rank'"), "", "'permutes' must be a list of names"},
      {CRITERIA("f", "'all': 'yes'"), "", "'all' must be true or false"},
      {"{'f': {},\n\n'f': {}}", "", "c.json:3: 'f' is given twice"},
      {"{'f': {}", "", "expected ',' or '}', found the end"},
      {"{}", RECORD("a", "") "{'id': 'b'}", "t.jsonl:2: the record has no 'op'"},
      {"{}", "{'id': 'a', 'op': 'f', 'shapes': [2]}", "'shapes' must be a list of shapes"},
      {"{}", "{'id': 'a\\", "t.jsonl:1: column 8: the string has no closing quote"},
      {CRITERIA("f", "'maximum': 0"), RECORD("a", ""), "select none of 1 test"},
  };
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    command *run = select_from(cases[i][0], cases[i][1]);
    assert_status(run, 2);
    assert_contains(run->err, cases[i][2]);
  }
  char deep[1000] = "{'args':";
  memset(deep + strlen(deep), '[', sizeof deep / 2);
  assert_contains(select_from("{}", deep)->err, "nest more than 200 deep");
  command *run = run_vmapcheck("verify", "--config=c.json", "--criteria=smok");
  assert_status(run, 2);
  assert_contains(run->err, "no op has the criteria 'smok'");
  assert_status(run_vmapcheck("verify", "--shuffle=1"), 2);
}

#define ON_GATHER(name, ...)                                                                       \
  run_vmapcheck(name, "vc::gather", "--profile=quick", "--config=c.json", __VA_ARGS__)

static void verify_runs_as_many_cases_as_select_prints(void **state) {
  put_text("c.json", CRITERIA("gather", "'permutes': ['in_dims', 'batch_size'], 'maximum': 2"));
  command *listed = ON_GATHER("select", "--suite=vmap_exhaustive,op_has_batch_rule,vmapvjp",
                              "--shuffle=3", "--json");
  command *run = ON_GATHER("verify", "--suite=vmap_exhaustive,op_has_batch_rule,vmapvjp",
                           "--shuffle=3", "--jobs=3", "--json");
  assert_status(run, 0);
  assert_true(json_int_at(listed, "selected") < json_int_at(listed, "total"));
  assert_int_equal(json_int_at(run, "cases"), json_int_at(listed, "selected"));
  assert_int_equal(json_int_at(run, "selection.selected"), json_int_at(listed, "selected"));
  assert_int_equal(json_int_at(run, "selection.total"), json_int_at(listed, "total"));
  assert_status(run_vmapcheck("replay", json_text_at(listed, "ids.0")), 0);
}

static void a_shuffle_depends_on_its_seed_alone(void **state) {
  put_text("c.json", CRITERIA("vc::gather", "'maximum': 1"));
  const char *first = ON_GATHER("select", "--shuffle=1", "--jobs=1")->out;
  assert_string_equal(ON_GATHER("select", "--shuffle=1", "--jobs=3")->out, first);
  assert_string_not_equal(ON_GATHER("select", "--shuffle=2")->out, first);
}

static void in_dims_and_batch_size_are_parameters(void **state) {
  put_text("c.json",
           CRITERIA("gather", "'permutes': [], 'maximum': 0, 'num_errorifs': 0, "
                              "'specifics': {'in_dims': ['(None, 1)'], 'batch_size': [[3, 2]]}"));
  command *run = ON_GATHER("select", "--json");
  assert_int_equal(json_int_at(run, "selected"), 2);
  assert_contains(run->out, "/in=-,1/");
  assert_contains(run->out, "/b=3:2/");
}

static void an_op_left_with_nothing_to_compare_is_not_unverified(void **state) {
  put_text("c.json", CRITERIA("gather", "'maximum': 0"));
  assert_status(ON_GATHER("verify", "vc::neg"), 0);
}

static void every_report_says_what_was_selected(void **state) {
  put_text("c.json", CRITERIA("gather", "'permutes': [], 'maximum': 3, 'num_errorifs': 0"));
  assert_contains(ON_GATHER("verify", "--results=r")->out, "selected   3 of ");
  assert_contains(run_vmapcheck("merge", "r", "--junit=/dev/stdout")->out,
                  "<property name=\"selection.selected\" value=\"3\"");
  assert_contains(run_vmapcheck("merge", "r", "--html=/dev/stdout", "--no-plot")->out,
                  "Selected 3 of ");
}

static void a_crashing_rule_is_listed_and_then_reported(void **state) {
  put_text("c.json", CRITERIA("crashes", "'permutes': [], 'maximum': 1"));
  command *listed = run_vmapcheck("select", "--plugin", TEST_PLUGIN("hostile"), "hostile::crashes",
                                  "--config=c.json", "--json");
  assert_status(listed, 0);
  assert_int_equal(json_int_at(listed, "selected"), 1);
  put_text("c.json", CRITERIA("crashes", "'permutes': ['in_dims'], 'maximum': 1"));
  command *run = run_vmapcheck("verify", "--plugin", TEST_PLUGIN("hostile"), "hostile::crashes",
                               "--config=c.json", "--profile=quick");
  assert_status(run, 1);
  assert_contains(run->out, "killed by signal");
}

static void shards_of_a_selection_merge_to_its_verdict(void **state) {
  put_text("c.json", CRITERIA("gather", "'maximum': 1"));
  assert_status(ON_GATHER("verify", "--shard=1/2", "--results=1.jsonl"), 0);
  assert_status(ON_GATHER("verify", "--shard=2/2", "--results=2.jsonl"), 0);
  command *merged = run_vmapcheck("merge", "1.jsonl", "2.jsonl", "--json");
  assert_status(merged, 0);
  assert_int_equal(json_int_at(merged, "cases"),
                   json_int_at(ON_GATHER("select", "--json"), "selected"));
}

static void listing_outlives_a_plain_call_that_crashes(void **state) {
  put_text("c.json", CRITERIA("call", "'maximum': 1"));
  command *listed = run_vmapcheck("select", "--plugin", TEST_PLUGIN("crashing_call"),
                                  "crashing::call", "--config=c.json", "--profile=quick");
  assert_status(listed, 1);
  assert_contains(listed->out, "crashing::call/f32/s0/");
  assert_contains(listed->err, "some cases cannot be listed");
  command *run = run_vmapcheck("verify", "--plugin", TEST_PLUGIN("crashing_call"), "crashing::call",
                               "--config=c.json", "--profile=quick");
  assert_status(run, 1);
  assert_contains(run->out, "killed by signal");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(tosas_own_choices_are_reproduced),
      cmocka_unit_test(options_that_do_not_bear_on_records_are_refused),
      folder_test(each_key_chooses_as_documented),
      folder_test(a_group_has_one_rank_and_one_shape_wherever_that_is_given),
      folder_test(a_mistake_gets_its_file_line_and_cause),
      folder_test(verify_runs_as_many_cases_as_select_prints),
      folder_test(a_shuffle_depends_on_its_seed_alone),
      folder_test(in_dims_and_batch_size_are_parameters),
      folder_test(an_op_left_with_nothing_to_compare_is_not_unverified),
      folder_test(every_report_says_what_was_selected),
      folder_test(a_crashing_rule_is_listed_and_then_reported),
      folder_test(shards_of_a_selection_merge_to_its_verdict),
      folder_test(listing_outlives_a_plain_call_that_crashes),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
