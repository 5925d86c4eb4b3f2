#include <stdlib.h>

#include "base/text.h"
#include "reports.h"

/* From `start` up to `end`; malloc'ed. */
static char *part_of(const char *page, const char *start, const char *end) {
  assert_contains(page, start);
  const char *from = strstr(page, start);
  assert_contains(from, end);
  return strndup(from, (size_t)(strstr(from, end) - from));
}

/* The cells of the first grid, row by row, each by the first letter of its style. */
static void assert_grid(const char *page, const char *expected) {
  char *grid = part_of(page, "<figure class=\"grid\">", "</figure>");
  char letters[256] = "";
  size_t count = 0;
  for (const char *at = grid; count + 1 < sizeof letters && (at = strstr(at, "<td class=\"")); at++)
    letters[count++] = at[strlen("<td class=\"")];
  free(grid);
  assert_string_equal(letters, expected);
}

static void a_run_without_failures_says_so_and_needs_nothing_else(void **state) {
  assert_status(VERIFY_QUICKLY("vc::neg", "--html", "r.html", "--no-plot"), 0);
  const char *page = text_of("r.html");
  assert_contains(page, ">1 op passed</h1>");
  assert_contains(page, "No case of this run needed the fallback.");
  assert_contains(page, "This report has no timings.");
  static const char *const absent[] = {"id=\"failures\"", "<script", "://", "src=", "url(",
                                       "@import"};
  for (size_t i = 0; i < sizeof absent / sizeof *absent; i++)
    assert_null(strstr(page, absent[i]));
}

static void failures_come_first_and_the_grid_shows_their_pattern(void **state) {
  assert_status(VERIFY_QUICKLY("vc::neg", "picky", "--config", first_cases("picky", 16), "--html",
                               "r.html", "--no-plot"),
                1);
  const char *page = text_of("r.html");
  assert_contains(page, ">1 of 2 ops failed</h1>");
  assert_contains(page, "<tbody>\n<tr><th scope=\"row\"><code><a href=\"#task-1\">markup::picky");
  assert_contains(page, "id=\"task-1\"");
  assert_contains(page, "fails only when <code>right</code> is batched past its first axis");
  assert_contains(page, "'markup::picky/f32/");
  /* Untried, none fail or all fail, for `right` unbatched, at 0 and at 1. */
  assert_grid(page, "una"
                    "nna"
                    "nna");
}

static void a_third_input_gets_a_table_for_each_place(void **state) {
  VERIFY_QUICKLY("--plugin", TEST_PLUGIN("faults"), "wrong::ignores_optional_position", "--html",
                 "r.html", "--no-plot");
  assert_contains(text_of("r.html"), "<caption>bias: absent</caption>");
  assert_grid(text_of("r.html"), "unnnnnnnn"
                                 "unnnnnnnn"
                                 "nnnnnnnnn"
                                 "aaaaaaaaa");
}

static void of_many_inputs_the_grid_keeps_those_that_matter(void **state) {
  put_text("f.vc",
           "func f(%a: f32[], %b: f32[], %c: f32[], %d: f32[2]) -> (f32[2], f32[], f32[]) {\n"
           "  %y = markup::picky(%a, %d)\n  return %y, %b, %c\n}\n");
  assert_status(VERIFY_QUICKLY("f.vc", "--html", "r.html", "--no-plot"), 1);
  char *first = part_of(text_of("r.html"), "<figure class=\"grid\">", "</table>");
  assert_contains(first, "<th scope=\"row\">d<td class=\"none\"");
  assert_null(strstr(first, "<th scope=\"row\">b"));
  free(first);
}

static void an_input_matters_wherever_it_stands(void **state) {
  char program[1024];
  vc_writer text = VC_WRITER(program);
  vc_put(&text, "func f(");
  for (int i = 0; i < 11; i++)
    vc_put(&text, "%s%%x%d: f32[2]", i ? ", " : "", i);
  vc_put(&text, ") -> f32[2] {\n  %%y = markup::picky(%%x0, %%x10)\n  return %%y\n}\n");
  put_text("f.vc", program);
  VERIFY_QUICKLY("f.vc", "--results", "r.jsonl");
  assert_status(run_vmapcheck("merge", "r.jsonl", "--html", "r.html", "--no-plot"), 1);
  char *first = part_of(text_of("r.html"), "<figure class=\"grid\">", "</table>");
  assert_contains(first, "<th scope=\"row\">x10<td class=\"none\"");
  assert_contains(first, "<td class=\"all\"");
  free(first);
}

static void no_grid_is_all_green_beside_a_failure(void **state) {
  assert_status(run_vmapcheck("verify", "--plugin", TEST_PLUGIN("faults"),
                              "wrong::accumulates_in_place", "--html", "r.html", "--no-plot"),
                1);
  assert_null(strstr(text_of("r.html"), "<figure class=\"grid\">"));
  assert_contains(text_of("r.html"), "no case under a single vmap fails");
}

static void only_the_elements_that_differ_are_marked(void **state) {
  VERIFY_QUICKLY("markup::slips", "--results", "r.jsonl");
  assert_status(run_vmapcheck("merge", "r.jsonl", "--html", "r.html", "--no-plot"), 1);
  char *shown = part_of(text_of("r.html"), "<dt>lane 0", "</code>");
  int first, second;
  assert_int_equal(
      sscanf(shown, "<dt>lane 0<dd><code>loop [%*d, <mark>%d</mark>]   vmap [%*d, <mark>%d</mark>]",
             &first, &second),
      2);
  assert_int_equal(second, first + 1);
  free(shown);
}

static void merged_shards_give_the_same_failures_and_grid(void **state) {
  VERIFY_QUICKLY("picky", "--html", "whole.html", "--no-plot");
  VERIFY_QUICKLY("picky", "--shard", "1/2", "--results", "1.jsonl");
  VERIFY_QUICKLY("picky", "--shard", "2/2", "--results", "2.jsonl");
  assert_status(run_vmapcheck("merge", "1.jsonl", "2.jsonl", "--html", "merged.html", "--no-plot"),
                1);
  char *whole = part_of(text_of("whole.html"), "<main>", "</main>");
  assert_contains(text_of("merged.html"), whole);
  free(whole);
}

static void merge_plots_the_ops_of_a_plugin_that_it_is_given(void **state) {
  VERIFY_QUICKLY("--plugin", DEMO_PLUGIN, "demo::total", "--results", "r.jsonl");
  assert_status(run_vmapcheck("merge", "r.jsonl", "--html", "r.html", "--plugin", DEMO_PLUGIN), 0);
  assert_contains(text_of("r.html"), "aria-label=\"Times of demo::total\"");
}

static void expectations_are_shown(void **state) {
  put_text("known.txt", EXPECTATIONS);
  assert_status(VERIFY_QUICKLY("shouts", "vc::exp", "vc::abs", "--expect", "known.txt", "--html",
                               "r.html", "--no-plot"),
                0);
  const char *page = text_of("r.html");
  assert_contains(page, ">1 op passed, 1 failed as expected, 1 skipped</h1>");
  assert_contains(page, "Expected by known.txt:1: xfail('shouts') (&lt;b&gt;loud)");
  assert_contains(page, "Expired, and no longer applied: known.txt:4");
}

static void an_op_without_a_rule_is_listed(void **state) {
  VERIFY_QUICKLY("vc::neg", "--without-rule", "vc::neg", "--html", "r.html", "--no-plot");
  assert_contains(text_of("r.html"), "<dl class=\"list\"><dt><code>vc::neg</code><dd>");
}

static void verified_ops_are_timed_and_hostile_text_stays_text(void **state) {
  put_hostile_program();
  assert_status(VERIFY_QUICKLY("shouts", HOSTILE_PATH, "--html", "r.html"), 1);
  const char *page = text_of("r.html");
  assert_contains(page, "aria-label=\"Times of " ESCAPED_PATH ":f\"");
  assert_contains(page, "<title>loop, batch 1: ");
  assert_contains(page, ESCAPED_MESSAGE);
  assert_null(strstr(page, "<script"));
  assert_null(strpbrk(page, "\x1b\xff"));
}

static void a_rule_that_crashes_is_reported_as_not_timed(void **state) {
  assert_status(VERIFY_QUICKLY("--plugin", TEST_PLUGIN("hostile"), "vc::neg", "--html", "r.html",
                               "--plot", "hostile::aborts"),
                0);
  assert_contains(text_of("r.html"), "<code>hostile::aborts</code><dd>at batch 1, it crashed");
}

static void the_output_of_bench_can_be_plotted(void **state) {
  put_text("t.json",
           run_vmapcheck("bench", "vc::neg", "--batch", "2", "--time", "0.001", "--json")->out);
  assert_status(VERIFY_QUICKLY("vc::neg", "--html", "r.html", "--timings", "t.json"), 0);
  assert_contains(text_of("r.html"), "<title>rule, batch 2: ");
}

#define TIMINGS(rows) "{\"cpu\": \"\", \"threads\": 1, \"workloads\": [" rows "]}"
#define ROW(batch, rule, loop)                                                                     \
  "{\"name\": \"f\", \"batch\": " #batch ", \"batched_us\": " #rule ", \"loop_us\": " #loop "}"

static void both_axes_are_logarithmic_and_sizes_come_in_order(void **state) {
  put_text("t.json", TIMINGS(ROW(100, 1, 100) "," ROW(1, 1, 1) "," ROW(10, 1, 10)));
  VERIFY_QUICKLY("vc::neg", "--html", "r.html", "--timings", "t.json");
  assert_contains(text_of("r.html"),
                  "<g class=\"loop\"><polyline points=\"76.0,188.0 184.0,129.3 292.0,70.7 \"");
  assert_contains(text_of("r.html"), "100× as fast as the loop at batch 100");
}

static void mistakes_are_refused_before_the_run(void **state) {
  static const struct {
    const char *option, *value, *timings, *message;
  } mistakes[] = {
      {"--plot", "no_such_op", "", "unknown op or workload"},
      {"--junit", "r.html", "", "the same file"},
      {"--timings", "t.json", "{\n\"cpu\": ,", "t.json:2: "},
      {"--timings", "t.json", "[]", "not the output of `bench --json`"},
      {"--timings", "t.json", TIMINGS("{}"), "workloads[0]: it needs a name"},
      {"--timings", "t.json", TIMINGS(ROW(0, 1, 1)), "its batch must be"},
      {"--timings", "t.json", TIMINGS(ROW(1, 0, 1)), "its times must be"},
  };
  for (size_t i = 0; i < sizeof mistakes / sizeof *mistakes; i++) {
    put_text("t.json", mistakes[i].timings);
    command *run =
        VERIFY_QUICKLY("vc::neg", "--html", "r.html", mistakes[i].option, mistakes[i].value);
    assert_status(run, 2);
    assert_contains(run->err, mistakes[i].message);
    assert_string_equal(run->out, "");
  }
  assert_contains(VERIFY_QUICKLY("vc::neg", "--no-plot")->err, "need --html");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      folder_test(a_run_without_failures_says_so_and_needs_nothing_else),
      folder_test(failures_come_first_and_the_grid_shows_their_pattern),
      folder_test(a_third_input_gets_a_table_for_each_place),
      folder_test(of_many_inputs_the_grid_keeps_those_that_matter),
      folder_test(an_input_matters_wherever_it_stands),
      folder_test(no_grid_is_all_green_beside_a_failure),
      folder_test(only_the_elements_that_differ_are_marked),
      folder_test(merged_shards_give_the_same_failures_and_grid),
      folder_test(merge_plots_the_ops_of_a_plugin_that_it_is_given),
      folder_test(expectations_are_shown),
      folder_test(an_op_without_a_rule_is_listed),
      folder_test(verified_ops_are_timed_and_hostile_text_stays_text),
      folder_test(a_rule_that_crashes_is_reported_as_not_timed),
      folder_test(the_output_of_bench_can_be_plotted),
      folder_test(both_axes_are_logarithmic_and_sizes_come_in_order),
      folder_test(mistakes_are_refused_before_the_run),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
