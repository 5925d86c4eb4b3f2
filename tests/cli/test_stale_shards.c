/* merge joins only shards that ran the same code, and that no later run was to replace. */
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/command.h"
#include "support/folder.h"

#define compile(...)                                                                               \
  assert_status(run_program("/usr/bin/env", "cc", "-shared", "-fPIC", "-I",                        \
                            (VC_SOURCE_DIR "/include"), __VA_ARGS__),                              \
                0)
#define run_shard(shard, results, ...)                                                             \
  assert_status(run_vmapcheck("verify", "--profile=quick", "--shard", shard, "--results", results, \
                              __VA_ARGS__),                                                        \
                0)

static void put_text(const char *path, const char *text) { put_file(path, text, strlen(text)); }

static void put_sources(void) {
  put_text("rule.c", "#include <vmapcheck/vmapcheck.h>\n"
                     "extern int setting;\n"
                     "static void rule(vc_ctx *c, const vc_call *call, vc_batched *out) {\n"
                     "  if (setting) vc_rule_pointwise(c, call, out);\n"
                     "}\n"
                     "VC_PLUGIN(.rules = VC_RULES({\"vc::neg\", rule}));\n");
  put_text("setting.c", "int setting = SETTING;\n");
}

static void assert_merge_refuses(const char *cause) {
  command *run = run_vmapcheck("merge", "1", "2");
  assert_status(run, 2);
  assert_contains(run->err, cause);
}

static void another_build_of_a_plugin_is_refused(void **state) {
  put_sources();
  compile("rule.c", "setting.c", "-DSETTING=1", "-o", "mine.so");
  run_shard("1/2", "1", "neg", "--plugin=mine.so");
  compile("rule.c", "setting.c", "-DSETTING=2", "-o", "mine.so");
  run_shard("2/2", "2", "neg", "--plugin=mine.so");
  assert_merge_refuses("it ran with another build of mine.so");
  run_shard("2/2", "2", "neg");
  assert_merge_refuses("it ran without mine.so");
}

static void so_is_another_build_of_its_library(void **state) {
  put_sources();
  compile("setting.c", "-DSETTING=1", "-o", "libsetting.so");
  compile("rule.c", "./libsetting.so", "-o", "mine.so");
  run_shard("1/2", "1", "neg", "--plugin=mine.so");
  compile("setting.c", "-DSETTING=2", "-o", "libsetting.so");
  run_shard("2/2", "2", "neg", "--plugin=mine.so");
  assert_merge_refuses("it ran with another build of libsetting.so");
}

static void names_order_and_debugging_information_do_not_count(void **state) {
  put_sources();
  compile("rule.c", "setting.c", "-DSETTING=1", "-g", "-o", "mine.so");
  compile("rule.c", "setting.c", "-DSETTING=1", "-s", "-o", "stripped.so");
  run_shard("1/2", "1", "neg", "--plugin=mine.so", "--plugin", DEMO_PLUGIN);
  run_shard("2/2", "2", "neg", "--plugin", DEMO_PLUGIN, "--plugin=stripped.so");
  assert_status(run_vmapcheck("merge", "1", "2"), 0);
}

static void an_edited_program_or_a_withheld_rule_is_refused(void **state) {
  put_text("f.vc", "func f(%x: f32[2]) { %y = add.Scalar(%x, 1.0) return %y }");
  run_shard("1/2", "1", "f.vc");
  run_shard("2/2", "2", "f.vc", "--without-rule=add");
  assert_merge_refuses("--without-rule took other rules away");
  put_text("f.vc", "func f(%x: f32[2]) { %y = add.Scalar(%x, 1.5) return %y }");
  run_shard("2/2", "2", "f.vc");
  assert_merge_refuses("for f.vc:f");
}

static void set_time(const char *path, time_t seconds) {
  const struct timespec times[] = {{seconds, 0}, {seconds, 0}};
  assert_int_equal(utimensat(AT_FDCWD, path, times, 0), 0);
}

static void results_with_a_newer_partial_file_are_refused(void **state) {
  run_shard("1/2", "1", "neg");
  run_shard("2/2", "kept", "neg");
  assert_int_equal(symlink("kept", "2"), 0);
  put_text("kept.partial", "");
  set_time("kept", 2000);
  for (time_t seconds = 2000; seconds <= 2001; seconds++) {
    set_time("kept.partial", seconds);
    assert_merge_refuses("kept.partial is from a later run");
    assert_status(run_vmapcheck("suggest", "kept"), 2);
  }
  set_time("kept.partial", 1999);
  assert_status(run_vmapcheck("merge", "1", "2"), 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      folder_test(another_build_of_a_plugin_is_refused),
      folder_test(so_is_another_build_of_its_library),
      folder_test(names_order_and_debugging_information_do_not_count),
      folder_test(an_edited_program_or_a_withheld_rule_is_refused),
      folder_test(results_with_a_newer_partial_file_are_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
