/* No output replaces an input, another output, a program or a plugin. */
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <vmapcheck/vmapcheck.h>

#include "base/common.h"
#include "support/command.h"
#include "support/folder.h"

#define QUICK "--profile=quick"
#define ONE_FUNCTION "func a(%x: f32[2]) { %y = neg(%x) return %y, %x }\n"
#define TWO_FUNCTIONS ONE_FUNCTION "func b(%x: f32[2]) { %y = abs(%x) return %y }\n"

static void put_text(const char *path, const char *text) { put_file(path, text, strlen(text)); }

static void put_files(void) {
  put_text("one.vc", ONE_FUNCTION);
  put_text("two.vc", TWO_FUNCTIONS);
  put_text("broken.vc", "fnc");
  put_text("bare", "# A program by another name.\n\n" ONE_FUNCTION);
  put_text("known.txt", "# nothing\n");
  put_text("k.partial", "# nothing\n");
  assert_status(run_program("/bin/cp", DEMO_PLUGIN, "demo.so"), 0);
  assert_status(run_vmapcheck("verify", "neg", QUICK, "--results=old.jsonl"), 0);
  vc_ctx *c = vc_ctx_create();
  vc_save_npy(c, "x.npy", vc_full(c, VC_INTS(2), vc_int(3), VC_F32));
  assert_false(vc_failed(c));
  vc_ctx_destroy(c);
  assert_int_equal(mkdir("sub", 0777), 0);
  const char *const links[][2] = {{"known.txt", "soft"},
                                  {"new", "dangling"},
                                  {".", "here"},
                                  {"one.vc", "p.partial"},
                                  {"../one.vc", "sub/loop_0.npy"},
                                  {"../demo.so", "sub/dot16-1-input0.npy"},
                                  {"../x.npy", "sub/result1.npy"}};
  for (int i = 0; i < VC_LENGTH(links); i++)
    assert_int_equal(symlink(links[i][0], links[i][1]), 0);
  assert_int_equal(link("known.txt", "hard"), 0);
}

/* The names and the contents of all the files. */
static const char *survey_folder(void) {
  return run_program("/bin/sh", "-c", "find . -type l -print -o -type f -exec cksum {} + | sort")
      ->out;
}

static void a_command_that_would_lose_a_file_does_nothing(void **state) {
  static const struct {
    const char *words[6];
    const char *message;
  } cases[] = {
      {{"verify", "--junit", "one.vc", "two.vc"},
       "--junit would replace one.vc, which is a program"},
      {{"verify", "neg", "--junit=broken.vc"}, "which is a program"},
      {{"verify", "neg", "--results=bare"}, "which is a program"},
      {{"verify", "two.vc:b", "--html=sub/../two.vc"}, "--html and an operand"},
      {{"verify", "neg", "--plugin=demo.so", "--html=here/demo.so"}, "--html and --plugin"},
      {{"verify", "neg", "--html=demo.so"}, "which is a plugin"},
      {{"verify", "neg", "--expect=known.txt", "--junit=soft"}, "--junit and --expect"},
      {{"verify", "neg", "--config=hard", "--junit=known.txt"}, "--junit and --config"},
      {{"verify", "neg", "--junit=new", "--html=./new"}, "--html and --junit"},
      {{"verify", "neg", "--junit=new", "--html=dangling"}, "--html and --junit"},
      {{"verify", "neg", "--junit=here/new", "--results=sub/../new"}, "--results and --junit"},
      {{"verify", "neg", "--junit=new.partial", "--results=new"}, "unfinished results and --junit"},
      {{"verify", "neg", "--expect=k.partial", "--results=k"}, "unfinished results and --expect"},
      {{"verify", "neg", "--results=p"}, "would replace p.partial, which is a program"},
      {{"merge", "--junit", "old.jsonl", "other.jsonl"}, "which has the results of a run"},
      {{"merge", "old.jsonl", "--html=./old.jsonl"}, "--html and an operand"},
      {{"opt", "two.vc:a", "-o", "./two.vc"}, "other functions would be lost"},
      {{"opt", "two.vc", "--function=b", "-o", "two.vc"}, "other functions would be lost"},
      {{"opt", "one.vc", "-o", "demo.so"}, "which is a plugin"},
      {{"run", "one.vc", "x.npy", "-onew", "-o./new"}, "result 1 and result 0"},
      {{"run", "one.vc", "x=x.npy", "-onew", "-ohere/x.npy"}, "result 1 and the input for %x"},
      {{"run", "one.vc", "x.npy", "--output-dir=sub"}, "result 1 and the input for %x"},
      {{"run", "bare", "x.npy", "-onew", "-obare"}, "result 1 and the program"},
      {{"run", "one.vc", "x.npy", "-ox.npy", "-oabsent/y.npy"}, "absent/y.npy: cannot write"},
      {{"replay", "vc::neg/f32/s0/in=0/b=2", "--save=sub"}, "sub/loop_0.npy, which is a program"},
      {{"bench", "dot16", "--batch=1", "--save=sub"}, "which is a plugin"},
      {{"bench", "sub/a.vc", "sub_a.vc", "--save=new"}, "the same names"},
  };
  put_files();
  const char *before = survey_folder();
  assert_contains(before, "demo.so");
  for (int i = 0; i < VC_LENGTH(cases); i++) {
    const char *const *words = cases[i].words;
    command *run = run_vmapcheck(words[0], words[1], words[2], words[3], words[4]);
    assert_status(run, 2);
    assert_contains(run->err, cases[i].message);
    assert_string_equal(run->out, "");
    assert_string_equal(survey_folder(), before);
  }
}

static void standard_input_is_an_input_too(void **state) {
  put_text("known.txt", "# nothing\n");
  command *run = run_program(
      "/bin/sh", "-c", "\"$0\" verify neg --expect - --junit known.txt < known.txt", VMAPCHECK);
  assert_status(run, 2);
  assert_contains(run->err, "--junit and --expect");
  assert_status(run_vmapcheck("verify", "neg", QUICK, "--results=r"), 0);
  run = run_program("/bin/sh", "-c", "\"$0\" merge - --junit r < r", VMAPCHECK);
  assert_status(run, 2);
  assert_contains(run->err, "--junit and an operand");
}

static command *verify_with(const char *words) {
  char script[128];
  snprintf(script, sizeof script, "\"$0\" verify neg " QUICK " %s", words);
  return run_program("/bin/sh", "-c", script, VMAPCHECK);
}

static void an_output_shares_a_redirection_only_by_naming_the_stream(void **state) {
  char text[1 << 14];
  command *run = verify_with("--json --junit out > out");
  assert_status(run, 2);
  assert_contains(run->err, "--junit and standard output go to the same file, out");
  assert_status(verify_with("--html ./out 2> out"), 2);
  get_file("out", text, sizeof text);
  assert_contains(text, "--html and standard error");
  assert_status(verify_with("--junit /dev/null > /dev/null"), 0);
  assert_status(verify_with("--junit /dev/stdout > out"), 0);
  get_file("out", text, sizeof text);
  assert_contains(text, "<testsuite");
}

static void earlier_outputs_are_replaced(void **state) {
  put_files();
  for (int day = 0; day < 2; day++) {
    assert_status(run_vmapcheck("verify", "one.vc", QUICK, "--junit=r.xml", "--html=r.html",
                                "--no-plot", "--results=old.jsonl"),
                  0);
    assert_status(run_vmapcheck("opt", "two.vc:b", "-o", "out.vc"), 0);
    assert_status(run_vmapcheck("run", "one.vc", "x.npy"), 0);
    assert_status(run_vmapcheck("replay", "vc::neg/f32/s0/in=0/b=2", "--save=."), 0);
  }
  assert_status(run_vmapcheck("run", "one.vc", "x.npy", "-o/dev/null", "-o/dev/null"), 0);
}

static void opt_rewrites_a_file_if_it_keeps_every_function(void **state) {
  char text[1024];
  put_files();
  assert_status(run_vmapcheck("opt", "one.vc:a", "-o", "one.vc"), 0);
  get_file("one.vc", text, sizeof text);
  assert_contains(text, "%y: f32[2] = neg(%x)");
  assert_status(run_vmapcheck("opt", "two.vc", "-o", "./two.vc"), 0);
  get_file("two.vc", text, sizeof text);
  assert_contains(text, "%y: f32[2] = neg(%x)");
  assert_contains(text, "%y: f32[2] = abs(%x)");
}

static void unfinished_results_are_not_written_through_a_link(void **state) {
  char text[16];
  put_text("notes", "mine");
  assert_int_equal(symlink("notes", "soft.partial"), 0);
  assert_int_equal(link("notes", "hard.partial"), 0);
  assert_status(run_vmapcheck("verify", "neg", QUICK, "--results=soft"), 0);
  assert_status(run_vmapcheck("verify", "neg", QUICK, "--results=hard"), 0);
  get_file("notes", text, sizeof text);
  assert_string_equal(text, "mine");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      folder_test(a_command_that_would_lose_a_file_does_nothing),
      folder_test(standard_input_is_an_input_too),
      folder_test(an_output_shares_a_redirection_only_by_naming_the_stream),
      folder_test(earlier_outputs_are_replaced),
      folder_test(opt_rewrites_a_file_if_it_keeps_every_function),
      folder_test(unfinished_results_are_not_written_through_a_link),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
