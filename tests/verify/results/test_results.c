#include <stdio.h>
#include <string.h>

#include "base/common.h"
#include "support/testing.h"
#include "verify/results/stored/fields.h"
#include "verify/runner/runner.h"

/* Version 1, which must be read for ever. Its legend is in an order of its own. */
static const char sample[] =
    "{'type':'header','format':'vmapcheck-results','version':1,'shard':1,'shards':1,"
    "'fingerprint':'0123456789abcdef','replay':['vmapcheck','replay'],"
    "'plan':{'vmapcheck':'0.1.0','profile':'quick','seed':3,'no_fallback':false,'tasks':["
    "{'op':'my::op','suite':'vmap_exhaustive','samples':1,'dtypes':['f32','f64']}]},"
    "'traits':['from_the_future','one_lane','0:batched']}\n"
    "{'type':'table','number':1,'rows':'c20 a10'}\n"
    "{'type':'table','number':2,'rows':'0:20 1:10/2'}\n"
    "{'type':'unit','task':0,'sample':0,'dtype':'f64','counts':{'compared':30,'units':1},"
    "'axes':{'positions':30},'passing':1}\n"
    "{'type':'unit','task':0,'sample':0,'dtype':'f32','counts':{'compared':30,'failed':2},"
    "'arguments':['x'],'inputs':['x'],'passing':1,'grid':2}\n"
    "{'type':'failure','task':0,'sample':0,'dtype':'f32','kind':'values','count':2,"
    "'headline':'wrong values','remarks':[{'label':'smallest','text':'x: f32[]'}],"
    "'needs':['one_lane'],'always':['one_lane','0:batched'],'sometimes':['one_lane','0:batched']}\n"
    "{'type':'end','units':2,'failures':1,'seconds':1.5}\n";

typedef struct {
  char text[2 * sizeof sample];
} edition;

/* The sample as JSON, with the first `old` replaced. */
static edition edited(const char *old, const char *new) {
  edition e;
  const char *at = strstr(sample, old);
  assert_non_null(at);
  snprintf(e.text, sizeof e.text, "%.*s%s%s", (int)(at - sample), sample, new, at + strlen(old));
  for (char *quote = e.text; (quote = strchr(quote, '\''));)
    *quote = '"';
  return e;
}

static bool read_text(vc_runner *runner, edition e, vc_error *error) {
  vc_text_file file = {.name = "r.jsonl", .text = e.text, .rest = e.text};
  assert_true(vc_runner_open(runner, &(vc_runner_options){0}, error));
  return vc_results_add(&runner->results, &file, error) && vc_runner_merge(runner, error);
}

static void assert_reads_as_the_sample(edition e) {
  vc_runner runner;
  vc_error error;
  assert_non_null(vc_find_results(e.text));
  if (!read_text(&runner, e, &error))
    fail_msg("%s", error.message);
  const vc_summary *summary = runner.findings.summaries;
  assert_string_equal(summary->task->subject->name, "my::op");
  assert_int_equal(summary->task->seed, 3);
  assert_int_equal(vc_case_count(&runner.findings.counts), 62);
  assert_int_equal(summary->failure_count, 1);
  assert_string_equal(summary->failures[0].remarks[0].text, "x: f32[]");
  assert_string_equal(summary->failures[0].pattern, "fails only at batch size 1");
  assert_int_equal(summary->grid->cells[1].failed, 2);
  assert_int_equal(summary->grid->cells[1].places[0], VC_PLACE_BATCHED + 1);
  vc_runner_close(&runner);
}

static void version_1_is_read_and_diagnosed(void **state) {
  assert_reads_as_the_sample(edited("", ""));
}

static void what_is_not_known_is_passed_over(void **state) {
  assert_reads_as_the_sample(edited("'kind'", "'colour':{'deep':[1]},'kind'"));
  assert_reads_as_the_sample(edited("'positions'", "'new_axis':1,'positions'"));
  assert_reads_as_the_sample(edited("{'type':'end'", "{'type':'note'}\r\n\r\n{'type':'end'"));
  assert_reads_as_the_sample(edited("", "\xEF\xBB\xBF# from last night\r\n"));
}

static void other_text_is_not_taken_for_results(void **state) {
  assert_null(vc_find_results(""));
  assert_null(vc_find_results("# \"vmapcheck-results\""));
  assert_null(vc_find_results("FAILED test/a.py::T::test_vjp_add_cpu_float32\n"));
  assert_null(vc_find_results("{\"id\": 1}\n{\"format\": \"other\"}"));
}

static void results_are_found_after_other_text(void **state) {
  const char *text = "{\"id\": 1}\n{\"format\": \"vmapcheck-results\"}";
  assert_ptr_equal(vc_find_results(text), strchr(text, '\n') + 1);
}

static void damage_gets_its_line_and_cause(void **state) {
  static const char *const cases[][3] = {
      {"'version':1", "'version':2", ":1: these results are in version 2"},
      {"'shard':1", "'shard':2", ":1: \"shard\" must be a whole number from 1 to 1"},
      {"vmap_exhaustive", "vmap", ":1: unknown suite 'vmap'"},
      {"'samples':1", "'samples':9999999", ":1: the plan has more than"},
      {"'samples':1", "'samples':2", ": no shard of its run has sample 1 of my::op"},
      {"'number':2", "'number':3", ":3: table 2 should come next"},
      {"c20", "d20", ":4: the table for \"passing\" is damaged"},
      {"c20", "c99999999999999999999999", ":4: the table for \"passing\" is damaged"},
      {"0:20", "00000000000000000000000000000000000000000000000000000000000000000:20",
       ":5: the table for \"grid\" is damaged"},
      {"'passing':1", "'passing':3", ":4: \"passing\" must be a whole number from 0 to 2"},
      {"'compared':30", "'compared':-1", ":4: \"compared\" must be"},
      {"'dtype':'f64'", "'dtype':'i8'", ":4: the plan has no sample 0 of my::op"},
      {"'dtype':'f64'", "'dtype':'f32'", ":5: sample 0 of my::op [vmap_exhaustive] in f32 is rep"},
      {"'values'", "'compared'", ":6: unknown kind of failure"},
      {"'kind'", "'attachments':{'script':1},'kind'", ":6: \"script\" must be a string"},
      {"'passing':1", "'notes':{},'passing':1", ":4: \"notes\" must be a list"},
      {"'count':2", "'count':3", ":6: the failures of this unit have more cases"},
      {"'count':2", "'count':1", ":7: the unit before this line has failed cases"},
      {"'f32','kind'", "'f64','kind'", ":6: this failure does not follow its unit"},
      {"'failure'", "'gone'", ":7: lines are missing or added"},
      {"'end'", "'gone'", ":7: the results are cut off"},
      {"1.5}", "1", ":7: this line is cut off"}};
  for (int i = 0; i < VC_LENGTH(cases); i++) {
    vc_runner runner;
    vc_error error;
    assert_false(read_text(&runner, edited(cases[i][0], cases[i][1]), &error));
    assert_contains(error.message, cases[i][2]);
    vc_runner_close(&runner);
  }
}

static void every_cut_is_refused_and_no_changed_byte_loses_the_failure(void **state) {
  static const char bytes[] = {'\0', '9', '-', 'x'};
  for (size_t at = 0; at + 2 < sizeof sample; at++) {
    for (const char *byte = bytes; byte < bytes + sizeof bytes; byte++) {
      edition e = edited("", "");
      e.text[at] = *byte;
      vc_runner runner;
      vc_error error;
      if (read_text(&runner, e, &error))
        assert_true(*byte && runner.findings.counts.failed == 2);
      else
        assert_contains(error.message, "r.jsonl");
      vc_runner_close(&runner);
    }
  }
}

static void text_that_is_not_utf8_comes_back_byte_for_byte(void **state) {
  static const char *const texts[] = {"plain", "caf\xC3\xA9", "caf\xE9 \x80\xFF\x1B",
                                      "cut \xE2\x82", "like an escape \xEF\x9E\x80"};
  for (int i = 0; i < VC_LENGTH(texts); i++) {
    json_t *string = vc_exact_text(texts[i]);
    char copy[32];
    vc_copy_text(string, copy, sizeof copy);
    assert_string_equal(copy, texts[i]);
    json_decref(string);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(version_1_is_read_and_diagnosed),
      cmocka_unit_test(what_is_not_known_is_passed_over),
      cmocka_unit_test(other_text_is_not_taken_for_results),
      cmocka_unit_test(results_are_found_after_other_text),
      cmocka_unit_test(damage_gets_its_line_and_cause),
      cmocka_unit_test(every_cut_is_refused_and_no_changed_byte_loses_the_failure),
      cmocka_unit_test(text_that_is_not_utf8_comes_back_byte_for_byte),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
