#include <string.h>
#include <unistd.h>

#include "base/common.h"
#include "base/text.h"
#include "support/command.h"
#include "support/folder.h"

#define DATA(name) (VC_SOURCE_DIR "/../shared/data/schemas/" name)
#define COMMITTED (VC_SOURCE_DIR "/schemas.txt")
#define check_files(older, newer, ...)                                                             \
  run_vmapcheck("schemas", "check", "--existing-schemas", older, "--new-schemas", newer,           \
                __VA_ARGS__)

static void put_text(const char *path, const char *text) { put_file(path, text, strlen(text)); }

/* Three breaks: a lost default, a lost overload and a lost op. */
static command *check_allowing(const char *entries, const char *today, const char *option) {
  put_text("old", "a::sum(Tensor x, int dim=0) -> Tensor\n"
                  "a::sum.out(Tensor x,*,Tensor(a!) out) -> Tensor(a!)\n"
                  "a::sum_of(str how=\"#\") -> ()  # a comment\n"
                  "a::kept(int x) -> ()\n");
  put_text("new", "a::sum.all(Tensor x) -> Tensor\n"
                  "a::sum(Tensor x, int dim) -> Tensor\n"
                  "a::kept(str x) -> ()\n"
                  "a::kept(int? x) -> ()\n");
  put_text("allow", entries);
  return check_files("old", "new", "--allow", "allow", "--today", today, option);
}

static size_t count_at(command *run, const char *path) {
  return json_array_size(json_at(run, path));
}

static void the_registry_keeps_the_committed_schemas(void **state) {
  assert_status(run_vmapcheck("schemas", "check", "--existing-schemas", COMMITTED), 0);
}

static void the_committed_schemas_are_current(void **state) {
  static char committed[1 << 17];
  get_file(COMMITTED, committed, sizeof committed);
  if (strcmp(run_vmapcheck("schemas", "dump")->out, committed) != 0)
    fail_msg("schemas.txt is out of date: run `vmapcheck schemas dump > schemas.txt`");
}

static void a_plugin_is_held_to_its_dump(void **state) {
  put_text("schemas.txt", run_vmapcheck("schemas", "dump", "--plugin", DEMO_PLUGIN)->out);
  assert_status(run_vmapcheck("schemas", "check", "--plugin", DEMO_PLUGIN), 0);
  command *run = run_vmapcheck("schemas", "check", "--json");
  assert_status(run, 1);
  assert_contains(json_text_at(run, "broken.0.schema"), "demo::center(");
  assert_string_equal(
      json_text_at(run_vmapcheck("schemas", "dump", "--json", "--plugin", DEMO_PLUGIN),
                   "schemas.0"),
      json_text_at(run, "broken.0.schema"));
}

static void a_break_lists_its_candidates_and_reasons(void **state) {
  command *run = check_allowing("", "2027-01-01", NULL);
  assert_status(run, 1);
  assert_contains(run->out, "BROKEN old:1: a::sum(Tensor x, int dim=0) -> Tensor\n"
                            "  candidate a::sum(Tensor x, int dim) -> Tensor\n"
                            "    argument 2 `dim` lost its default\n"
                            "  candidate a::sum.all(Tensor x) -> Tensor\n"
                            "    it is another overload\n");
  assert_contains(run->out, "4 schemas checked, 3 broken\n");
  run = check_allowing("", "2027-01-01", "--json");
  assert_string_equal(json_text_at(run, "broken.1.reasons.0"), "the overload is gone");
  assert_string_equal(json_text_at(run, "broken.2.schema"), "a::sum_of(str how=\"#\") -> ()");
  assert_string_equal(json_text_at(run, "broken.2.reasons.0"), "the op is gone");
}

static void patterns_are_searched_in_the_name_and_the_schema(void **state) {
  static const struct {
    const char *entries;
    int allowed;
  } cases[] = {
      {"allow('sum', until='2027-03-01', reason='renamed'),", 3},
      {"allow(r'(?P<space>a)::sum\\Z')", 2},
      {"allow('^a::sux{,1}m$')", 2},
      {"allow('(?ai)A::(?u:SUM)$')", 2},
      {"allow('^a::sum')", 3},
      {"allow('^a::sum$')", 2},
      {"allow('of$')", 1},
      {"allow('^sum'), allow('a::$'), allow('^a::sum_of_more')", 0},
      {"allow('sum.out')", 0},
      {"allow('sum', args='x,\\\\*'), allow('sum', args='no such')", 1},
      {"allow('sum', args=r'x, \\*')", 1},
      {"('sum', datetime.date(2027, 3, 1), 'nothing'),\n('sum', datetime.date(2027, 3, 1), 'dim'),",
       1},
      {"('a::sum.out', datetime.date(2027, 3, 1))", 1},
      {"('a::sum.out', datetime.date(2027, 3, 1), 'dim')", 0},
      {"(r'sum\\(Tensor', datetime.date(2027, 3, 1))", 1},
      {"('Tensor x', datetime.date(2027, 3, 1))", 2},
      {"('^a::sum$', datetime.date(2027, 3, 1))", 2},
      {"ALLOW_LIST = [\n  # why\n  (\"_of\", datetime.date(9999, 1, 1), None, True),\n]", 1},
  };
  for (int i = 0; i < VC_LENGTH(cases); i++) {
    command *run = check_allowing(cases[i].entries, "2027-03-01", "--json");
    assert_status(run, cases[i].allowed < 3);
    assert_int_equal(count_at(run, "allowed"), cases[i].allowed);
    assert_int_equal(count_at(run, "broken"), 3 - cases[i].allowed);
  }
}

static void expired_and_unused_entries_are_listed(void **state) {
  const char *entries = "allow('sum', until='2027-03-01'),\nallow('kept'),\ndont_parse('absent')";
  command *run = check_allowing(entries, "2027-03-02", NULL);
  assert_status(run, 1);
  assert_contains(run->out, "expired allow:1: 'sum', which held until 2027-03-01\n"
                            "unused allow:2: 'kept'\nunused allow:3: 'absent'\n");
  run = check_allowing(entries, "2027-03-02", "--json");
  assert_int_equal(json_int_at(run, "expired.0.line"), 1);
  assert_int_equal(count_at(run, "unused"), 2);
}

static void suggested_entries_excuse_the_breaks_for_thirty_days(void **state) {
  const char *entries = check_allowing("", "2027-12-15", "--suggest-allow")->out;
  assert_contains(entries, "allow('^a::sum$', until='2028-01-14', args=r'^a::sum\\.out\\(', "
                           "reason='the overload is gone'),\n");
  assert_string_equal(check_allowing(entries, "2028-01-14", NULL)->out,
                      "4 schemas checked, 0 broken, 3 allowed\n");
  assert_status(check_allowing(entries, "2028-01-15", NULL), 1);
}

static void a_suggested_entry_spares_a_schema_of_the_same_overload(void **state) {
  put_text("old", "a::f(int[]? x, *, str y=\"'\\\\\") -> ()\na :: f(str x) -> ()\n");
  put_text("new", "a::f(str x) -> ()\n");
  put_text("allow", check_files("old", "new", "--suggest-allow")->out);
  assert_status(check_files("old", "new", "--allow", "allow"), 0);
  put_text("new", "a::g() -> ()\n");
  command *run = check_files("old", "new", "--allow", "allow", "--json");
  assert_int_equal(count_at(run, "broken"), 1);
  assert_int_equal(json_int_at(run, "broken.0.line"), 2);
}

static void a_pattern_on_the_overload_is_pointed_to_args(void **state) {
  assert_contains(check_allowing("allow('sum.out')", "2027-01-01", NULL)->out,
                  "unused allow:1: 'sum.out'; a pattern does not see the overload");
}

static void the_schemas_of_one_name_stop_at_the_limit(void **state) {
  char text[1 << 14];
  vc_writer writer = VC_WRITER(text);
  for (int i = 0; i < 512; i++)
    vc_put(&writer, "a::f.o%d() -> ()\n", i);
  put_text("most", text);
  vc_put_text(&writer, "a::f() -> ()\n");
  put_text("more", text);
  assert_status(check_files("most", "most", NULL), 0);
  const char *message = "more:513: a::f has more than the limit of 512 schemas";
  assert_contains(check_files("more", "most", NULL)->err, message);
  assert_contains(check_files("most", "more", NULL)->err, message);
}

static void every_bad_line_of_both_files_is_reported(void **state) {
  put_text("old", "\xEF\xBB\xBF# ops\r\n\r\n  f(int) -> ()\r\ng() -> ()\r\nh(\r\n");
  put_text("new", "h(\ng() -> ()\n");
  command *run = check_files("old", "new", "--json");
  assert_status(run, 2);
  assert_string_equal(run->out, "");
  assert_contains(run->err, "old:3: column 8: expected the argument's name");
  assert_contains(run->err, "old:5: column 3: ");
  assert_contains(run->err, "new:1: column 3: ");
}

static void dont_parse_skips_old_lines_until_its_date(void **state) {
  put_text("old", "f(odd syntax here\nh<1>\ng() -> ()\n");
  put_text("new", "g() -> ()\n");
  put_text("allow", "dont_parse('odd s', until='2027-03-01'),\n"
                    "dont_parse_list = [('<1>', datetime.date(2099, 9, 17))]\n");
  assert_string_equal(check_files("old", "new", "--allow", "allow", "--today", "2027-03-01")->out,
                      "1 schema checked, 0 broken, 2 not parsed\n");
  assert_status(check_files("old", "new", "--allow", "allow", "--today", "2027-03-02"), 2);
}

static void a_pattern_means_the_same_on_every_line_of_a_long_file(void **state) {
  put_text("allow", "dont_parse(r'^vc::(a|b)*where\\(')");
  command *run = check_files(COMMITTED, COMMITTED, "--allow", "allow", "--json");
  assert_int_equal(json_int_at(run, "not_parsed"), 1);
  put_text("allow", "dont_parse('^vc::where(.*.*)*[!%]{2}')");
  assert_contains(check_files(COMMITTED, COMMITTED, "--allow", "allow")->err,
                  "allow:1: the pattern");
}

static void a_bad_entry_names_its_line(void **state) {
  static const char *const cases[][2] = {
      {"\nallow('a', until='2027-02-30')", "2027-02-30"},
      {"\nallow('a(')", "bad pattern 'a('"},
      {"\nalow('a')", "found 'alow'"},
      {"\nallow('sum', args='^(.*.*)*[!%]{2}')", "backtracks too much"},
  };
  for (int i = 0; i < VC_LENGTH(cases); i++) {
    command *run = check_allowing(cases[i][0], "2027-01-01", NULL);
    assert_status(run, 2);
    assert_contains(run->err, "allow:2: ");
    assert_contains(run->err, cases[i][1]);
  }
}

static void a_check_of_nothing_is_refused(void **state) {
  put_text("schemas.txt", "# nothing\n\n");
  assert_contains(run_vmapcheck("schemas", "check")->err, "schemas.txt is empty");
  assert_status(run_vmapcheck("schemas"), 2);
  assert_status(check_files("-", "-", NULL), 2);
  assert_status(check_allowing("", "tomorrow", NULL), 2);
}

static void two_releases_of_pytorch_differ_by_the_reference_lines(void **state) {
  if (access(DATA("torch-2.1.2.txt"), R_OK) != 0) {
    print_message("skipped, as there is no %s\n", DATA("torch-2.1.2.txt"));
    skip();
  }
  char expected[8192];
  get_file(DATA("broken-2.1.2-to-2.6.0.txt"), expected, sizeof expected);
  command *run = check_files(DATA("torch-2.1.2.txt"), DATA("torch-2.6.0.txt"), "--json");
  assert_int_equal(count_at(run, "broken"), 26);
  for (size_t i = 0; i < 26; i++) {
    json_t *found = json_array_get(json_at(run, "broken"), i);
    assert_contains(expected, json_string_value(json_object_get(found, "schema")));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_registry_keeps_the_committed_schemas),
      cmocka_unit_test(the_committed_schemas_are_current),
      folder_test(a_plugin_is_held_to_its_dump),
      folder_test(a_break_lists_its_candidates_and_reasons),
      folder_test(patterns_are_searched_in_the_name_and_the_schema),
      folder_test(expired_and_unused_entries_are_listed),
      folder_test(suggested_entries_excuse_the_breaks_for_thirty_days),
      folder_test(a_suggested_entry_spares_a_schema_of_the_same_overload),
      folder_test(a_pattern_on_the_overload_is_pointed_to_args),
      folder_test(the_schemas_of_one_name_stop_at_the_limit),
      folder_test(every_bad_line_of_both_files_is_reported),
      folder_test(dont_parse_skips_old_lines_until_its_date),
      folder_test(a_pattern_means_the_same_on_every_line_of_a_long_file),
      folder_test(a_bad_entry_names_its_line),
      folder_test(a_check_of_nothing_is_refused),
      cmocka_unit_test(two_releases_of_pytorch_differ_by_the_reference_lines),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
