#include "base/common.h"
#include "cli/library.h"
#include "tools/filecheck/driver.h"
#include "tools/filecheck/process.h"

static const vc_exit statuses[] = {[VC_TESTS_PASSED] = VC_EXIT_OK,
                                   [VC_TESTS_FAILED] = VC_EXIT_FOUND,
                                   [VC_TESTS_NOT_RUN] = VC_EXIT_CANNOT_RUN};

static vc_exit run(vc_invocation *invocation) {
  vc_library_settings library = {0};
  const char *filecheck = NULL;
  bool disable_filecheck = false, json = false;
  const vc_option options[] = {
      {"filecheck_binary", "PATH", "the FileCheck to run (default: one on the PATH)",
       .text = &filecheck},
      {"filecheck-binary", "PATH", "the same", .text = &filecheck},
      {"disable_filecheck", NULL, "print the output, and do not check it",
       .flag = &disable_filecheck},
      {"disable-filecheck", NULL, "the same", .flag = &disable_filecheck},
      VC_PLUGIN_OPTION(&library.plugins),
      VC_JSON_OPTION(&json),
  };
  vc_parse_options(invocation, options, VC_LENGTH(options));
  if (invocation->argument_count == 0)
    vc_cannot_run("test needs a .vc file; see `vmapcheck test --help`");
  char found[PATH_MAX];
  if (!filecheck && !disable_filecheck) {
    if (!vc_find_filecheck(found))
      vc_cannot_run(
          "there is no FileCheck, FileCheck-N or filecheck on the PATH. Install LLVM's "
          "tools, as with `apt install llvm-14-tools`, or `pip install filecheck`; or give "
          "--filecheck_binary PATH or --disable_filecheck");
    filecheck = found;
  }
  vc_test_driver driver = {.c = vc_open_library(&library),
                           .filecheck = disable_filecheck ? NULL : filecheck,
                           .on_failure = vc_complain,
                           .files = json_array()};
  int saved_output = json ? vc_divert_output() : -1;
  for (int i = 0; i < invocation->argument_count; i++)
    vc_run_test_file(&driver, invocation->arguments[i]);
  vc_restore_output(saved_output);
  fprintf(stderr, "FINISHED: RAN %d TESTS\n", driver.ran);
  if (json)
    vc_answer_in_json(json_pack("{si si sO}", "tests", driver.ran, "failed", driver.failed, "files",
                                driver.files));
  json_decref(driver.files);
  return statuses[driver.outcome];
}

const vc_command vc_test_command = {
    .name = "test",
    .operands = "FILE...",
    .summary = "run the tests in .vc files, and match their output with FileCheck",
    .examples = "  vmapcheck test rules.vc\n"
                "  vmapcheck test --plugin ./demo.so --disable_filecheck rules.vc\n",
    .run = run,
};
