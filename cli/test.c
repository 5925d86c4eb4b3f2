#include "base/common.h"
#include "cli/library.h"
#include "tools/filecheck/driver.h"
#include "tools/filecheck/process.h"

typedef struct {
  vc_library_settings library;
  const char *filecheck;
  bool disable_filecheck;
  bool json;
} settings;

static vc_exit run_files(const settings *s, char *const *paths, int count) {
  static const vc_exit statuses[] = {[VC_TESTS_PASSED] = VC_EXIT_OK,
                                     [VC_TESTS_FAILED] = VC_EXIT_FOUND,
                                     [VC_TESTS_NOT_RUN] = VC_EXIT_CANNOT_RUN};
  vc_ctx *c = vc_open_library(&s->library);
  vc_test_driver driver = {.c = c,
                           .filecheck = s->disable_filecheck ? NULL : s->filecheck,
                           .on_failure = vc_complain,
                           .files = json_array()};
  int saved_output = s->json ? vc_divert_output() : -1;
  for (int i = 0; i < count; i++)
    vc_run_test_file(&driver, paths[i]);
  vc_restore_output(saved_output);
  vc_close_library(c);
  fprintf(stderr, "FINISHED: RAN %d TESTS\n", driver.ran);
  if (s->json)
    vc_answer_in_json(json_pack("{si si sO}", "tests", driver.ran, "failed", driver.failed, "files",
                                driver.files));
  json_decref(driver.files);
  return statuses[driver.outcome];
}

static vc_exit run(vc_invocation *invocation) {
  settings s = {0};
  const vc_option options[] = {
      {"filecheck_binary", "PATH", "the FileCheck to run (default: one on the PATH)",
       .text = &s.filecheck},
      {"filecheck-binary", "PATH", "the same", .text = &s.filecheck},
      {"disable_filecheck", NULL, "print the output, and do not check it",
       .flag = &s.disable_filecheck},
      {"disable-filecheck", NULL, "the same", .flag = &s.disable_filecheck},
      VC_PLUGIN_OPTION(&s.library.plugins),
      VC_JSON_OPTION(&s.json),
  };
  vc_parse_options(invocation, options, VC_LENGTH(options));
  if (invocation->argument_count == 0)
    vc_cannot_run("test needs a .vc file; see `vmapcheck test --help`");
  char found[PATH_MAX];
  if (!s.filecheck && !s.disable_filecheck) {
    if (!vc_find_filecheck(found))
      vc_cannot_run(
          "there is no FileCheck, FileCheck-N or filecheck on the PATH. Install LLVM's "
          "tools, as with `apt install llvm-14-tools`, or `pip install filecheck`; or give "
          "--filecheck_binary PATH or --disable_filecheck");
    s.filecheck = found;
  }
  return run_files(&s, invocation->arguments, invocation->argument_count);
}

const vc_command vc_test_command = {
    .name = "test",
    .operands = "FILE...",
    .summary = "run the tests in .vc files, and match their output with FileCheck",
    .examples = "  vmapcheck test rules.vc\n"
                "  vmapcheck test --plugin ./demo.so --disable_filecheck rules.vc\n",
    .run = run,
};
