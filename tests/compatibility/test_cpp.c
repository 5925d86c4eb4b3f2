/* The public headers serve C++17, under the strictest warnings. */
#include "support/command.h"
#include "support/folder.h"

enum { NOT_FOUND = 127 };

static void build_and_use_plugin(const char *compiler) {
  command *run =
      run_program("/usr/bin/env", compiler, "-std=c++17", "-Wall", "-Wextra", "-Werror",
                  "-pedantic", "-shared", "-fPIC", "-O1", "-I", (VC_SOURCE_DIR "/include"),
                  (VC_SOURCE_DIR "/tests/compatibility/plugin.cpp"), "-o", "cpp.so");
  if (run->status == NOT_FOUND) {
    print_message("%s is not installed\n", compiler);
    skip();
  }
  assert_status(run, 0);

  vc_ctx *c = vc_ctx_create();
  vc_load_plugin(c, "cpp.so");
  vc_value x = vc_operand(tensor_of(c, VC_F32, VC_INTS(2), VALUES(3, 4)));
  assert_tensor(c, vc_apply(c, vc_find_op(c, "cpp::twice"), &x, 1), VC_F32, VC_INTS(4),
                VALUES(3, 4, 3, 4));
  assert_tensor(c, vc_apply(c, vc_find_op(c, "cpp::loss"), &x, 1), VC_F32, VC_NO_INTS, VALUES(-7));
  const vc_report *report = vc_verify(c, "cpp::*", &(vc_verify_options){.profile = "quick"});
  assert_contains(vc_report_text(report), "FAIL cpp::identity");
  vc_ctx_destroy(c);
}

static void a_plugin_built_by_gcc_works(void **state) { build_and_use_plugin("g++"); }

static void a_plugin_built_by_clang_works(void **state) { build_and_use_plugin("clang++"); }

int main(void) {
  const struct CMUnitTest tests[] = {
      folder_test(a_plugin_built_by_gcc_works),
      folder_test(a_plugin_built_by_clang_works),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
