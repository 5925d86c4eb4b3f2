/* The runner, on a mock subject whose function gives 0 and whose vmap gives 1. */
#include <stdlib.h>

#include "base/array.h"
#include "base/common.h"
#include "verify/report/proposals.h"
#include "verify/report/reports.h"
#include "verify/runner/runner.h"

#define SCRIPT "\nif a < b:\n\tprint(\"</pre>&\x1b\0größe\")"
#define ESCAPED_SCRIPT "\nif a &lt; b:\n\tprint(&quot;&lt;/pre&gt;&amp;\\x1b\\x00größe&quot;)"

typedef struct {
  vc_subject subject;
  vc_input input;
  vc_output output;
  float values[2];
  size_t log_bytes, note_bytes;
  vc_runner runner;
  void *folder;
} mock;

static bool describe(void *self, int index, vc_dtype dtype, vc_sample *sample, vc_error *error) {
  mock *m = self;
  m->input = (vc_input){"x", .dtype = dtype, .rank = 1, .shape = {2}};
  *sample = (vc_sample){.inputs = &m->input, .input_count = 1};
  return true;
}

static void run(void *self, const vc_subject_call *call, vc_outcome *outcome) {
  mock *m = self;
  m->output = (vc_output){.alias = VC_NO_ALIAS, .promised_alias = VC_ANY_ALIAS};
  vc_array_init(&m->output.array, &m->values[call->level_count > 0], VC_F32, (vc_ints){0});
  for (int level = call->level_count - 1; level >= 0; level--) {
    int position = call->output_count ? call->levels[level].out_dims[0] : 0;
    if (position == VC_UNBATCHED)
      continue;
    position += position < 0 ? m->output.array.rank + 1 : 0;
    vc_array_insert_axis(&m->output.array, position, call->levels[level].size, 0);
  }
  *outcome = (vc_outcome){.outputs = &m->output, .output_count = 1, .used_rule = true};
}

static json_t *filler(size_t bytes) {
  char *text = memset(malloc(bytes + 1), 'x', bytes + 1);
  json_t *string = json_stringn(text, bytes);
  free(text);
  return string;
}

static json_t *attach(void *self, const vc_subject_call *call, const vc_evidence *evidence) {
  return json_pack("{so ss%}", "<log>", filler(((mock *)self)->log_bytes), "script", SCRIPT,
                   sizeof SCRIPT - 1);
}

/* It begins as the last line of a results file does. */
static json_t *notes(void *self) {
  return json_pack("[{ss so}]", "type", "end", "text", filler(((mock *)self)->note_bytes));
}

static int open_mock(void **state) {
  static mock m;
  m = (mock){.subject = {.name = "mock::zero",
                         .self = &m,
                         .sample_count = 2,
                         .dtypes = VC_DTYPE_BIT(VC_F32),
                         .describe = describe,
                         .call = run,
                         .attach = attach,
                         .notes = notes},
             .values = {0, 1},
             .log_bytes = 20000};
  *state = &m;
  return enter_folder(&m.folder);
}

static int close_mock(void **state) {
  mock *m = *state;
  vc_runner_close(&m->runner);
  return leave_folder(&m->folder);
}

static void fill_task(void *self, int index, vc_task *task) { task->subject = self; }

static bool try_run(mock *m, vc_runner_options options, vc_error *error) {
  options.profile = "quick";
  options.workers.workers = 1;
  vc_subjects subjects = {.count = 1, .fill_task = fill_task, .self = &m->subject};
  vc_runner_close(&m->runner);
  return vc_runner_open(&m->runner, &options, error) &&
         vc_runner_make_tasks(&m->runner, &subjects, error) && vc_runner_run(&m->runner, error);
}

static vc_run_status run_with(mock *m, vc_runner_options options) {
  vc_error error;
  if (!try_run(m, options, &error))
    fail_msg("%s", error.message);
  return vc_runner_status(&m->runner, &error);
}

/* Gives the attachments of the one failure. */
static const json_t *merge_two_shards(mock *m, vc_runner_options options) {
  static const char *const paths[] = {"1.jsonl", "2.jsonl"};
  run_with(m, (vc_runner_options){.shard = "1/2", .results_path = paths[0]});
  run_with(m, (vc_runner_options){.shard = "2/2", .results_path = paths[1]});
  vc_error error;
  vc_runner_close(&m->runner);
  assert_true(vc_runner_open(&m->runner, &options, &error));
  for (int i = 0; i < VC_LENGTH(paths); i++) {
    vc_text_file file;
    assert_true(vc_text_file_read(&file, paths[i], &error));
    assert_int_equal(vc_length_of_results(file.text), strlen(file.text) - 1);
    if (!vc_results_add(&m->runner.results, &file, &error))
      fail_msg("%s", error.message);
    vc_text_file_free(&file);
  }
  assert_true(vc_runner_merge(&m->runner, &error));
  assert_int_equal(m->runner.findings.summaries->failure_count, 1);
  return m->runner.findings.summaries->failures->attachments;
}

static void attachments_and_notes_survive_a_merge(void **state) {
  mock *m = *state;
  json_t *attached = attach(m, NULL, NULL), *noted = notes(m);
  assert_true(json_equal(merge_two_shards(m, (vc_runner_options){0}), attached));
  assert_true(json_equal(m->runner.findings.summaries->notes, noted));
  json_decref(attached);
  json_decref(noted);
}

static void attachments_stay_text_in_junit_and_html(void **state) {
  mock *m = *state;
  merge_two_shards(m, (vc_runner_options){.junit_path = "r.xml", .html_path = "r.html"});
  vc_error error;
  assert_true(vc_runner_write_junit(&m->runner, &error));
  assert_true(vc_runner_write_html(&m->runner, NULL, &error));
  assert_contains(text_of("r.xml"), "script:\n" ESCAPED_SCRIPT "\n\n</failure>");
  assert_contains(text_of("r.html"), "<summary>script</summary><pre>\n" ESCAPED_SCRIPT "</pre>");
  static const char log_start[] = "<summary>&lt;log&gt;</summary><pre>\n";
  assert_contains(text_of("r.html"), log_start);
  const char *log = strstr(text_of("r.html"), log_start) + strlen(log_start);
  assert_int_equal(strspn(log, "x"), m->log_bytes);
}

static void a_report_with_attachments_gives_suggestions(void **state) {
  mock *m = *state;
  run_with(m, (vc_runner_options){0});
  char *json = vc_runner_json_text(&m->runner);
  assert_contains(json, "\\u0000");
  vc_proposals proposals = {0};
  assert_true(vc_propose_for_json(&proposals, "report", json, &(bool){false}, &(vc_error){0}));
  assert_int_equal(proposals.count, 1);
  vc_proposals_free(&proposals);
  free(json);
}

static void an_attachment_too_long_for_a_line_says_so_and_costs_no_other(void **state) {
  mock *m = *state;
  m->log_bytes = (size_t)VC_LINE_MOST_MIB << 20;
  const json_t *attachments = merge_two_shards(m, (vc_runner_options){0});
  assert_contains(json_string_value(json_object_get(attachments, "<log>")),
                  "left out: its 16,777,216 bytes");
  assert_int_equal(json_string_length(json_object_get(attachments, "script")), sizeof SCRIPT - 1);
}

static void notes_too_long_for_a_line_are_an_error_of_the_run(void **state) {
  mock *m = *state;
  m->note_bytes = (size_t)VC_LINE_MOST_MIB << 20;
  vc_error error;
  assert_false(try_run(m, (vc_runner_options){.results_path = "r.jsonl"}, &error));
  assert_contains(error.message, "the notes on a sample are too long");
}

static void an_expectation_may_name_a_subject_of_the_run(void **state) {
  mock *m = *state;
  vc_runner_options options = {.expect_path = "known.txt"};
  put_text("known.txt", "xfail('zero')");
  assert_int_equal(run_with(m, (vc_runner_options){0}), VC_RUN_FAILED);
  assert_int_equal(run_with(m, options), VC_RUN_PASSED);
  m->values[1] = 0;
  assert_int_equal(run_with(m, options), VC_RUN_FAILED);
  put_text("known.txt", "skip('zero')");
  assert_int_equal(run_with(m, options), VC_RUN_CHECKED_NOTHING);
}

static void a_dimension_is_left_out_by_name(void **state) {
  mock *m = *state;
  const int64_t *cases = m->runner.findings.counts.by_dimension;
  m->values[1] = 0;
  run_with(m, (vc_runner_options){.dimensions_left_out = (const char *[]){"layouts", NULL}});
  assert_int_equal(cases[VC_DIMENSION_LAYOUTS], 0);
  run_with(m, (vc_runner_options){0});
  assert_true(cases[VC_DIMENSION_LAYOUTS] > 0);
  vc_error error;
  vc_runner_options mistyped = {.dimensions_left_out = (const char *[]){"layout", NULL}};
  assert_false(try_run(m, mistyped, &error));
  assert_contains(error.message, "unknown axis 'layout'");
}

static void a_seed_of_0_is_the_default_unless_it_is_given(void **state) {
  mock *m = *state;
  run_with(m, (vc_runner_options){0});
  assert_int_equal(m->runner.tasks.items->seed, VC_DEFAULT_SEED);
  run_with(m, (vc_runner_options){.seed_is_given = true});
  assert_int_equal(m->runner.tasks.items->seed, 0);
}

#define mock_test(test) cmocka_unit_test_setup_teardown(test, open_mock, close_mock)

int main(void) {
  const struct CMUnitTest tests[] = {
      mock_test(attachments_and_notes_survive_a_merge),
      mock_test(attachments_stay_text_in_junit_and_html),
      mock_test(a_report_with_attachments_gives_suggestions),
      mock_test(an_attachment_too_long_for_a_line_says_so_and_costs_no_other),
      mock_test(notes_too_long_for_a_line_are_an_error_of_the_run),
      mock_test(an_expectation_may_name_a_subject_of_the_run),
      mock_test(a_dimension_is_left_out_by_name),
      mock_test(a_seed_of_0_is_the_default_unless_it_is_given),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
