#include "base/common.h"
#include "base/text_file.h"
#include "cli/filecheck.h"
#include "cli/library.h"
#include "report/json.h"
#include "tensor/context.h"
#include "trace/pipeline.h"
#include "trace/test_file.h"
#include "trace/text.h"

typedef struct {
  vc_words plugins;
  const char *filecheck;
  bool disable_filecheck;
  bool json;
} settings;

typedef struct {
  const settings *s;
  vc_ctx *c;
  int ran;
  int failed;    /* tests, and files that fail in a way of their own */
  json_t *files; /* for --json */
  /* Of the file being run. */
  const char *file_name;
  FILE *out;
  json_t *lines; /* of the tests so far, by name */
  json_t *failures;
} driver;

static void require_new_name(driver *d, const vc_program_test *test) {
  const json_t *earlier = json_object_get(d->lines, test->name);
  if (!*test->name)
    vc_fail(d->c, VC_ERROR_ARGUMENT, "the test has no name");
  else if (earlier)
    vc_fail(d->c, VC_ERROR_ARGUMENT, "duplicate name: there is already a test `%s`, on line %d",
            test->name, (int)json_integer_value(earlier));
  else if (json_object_set_new(d->lines, test->name, json_integer(test->line)) != 0)
    vc_fail_out_of_memory(d->c);
}

/* Leaves the cause in the context. */
static void dump(driver *d, const vc_program_test *test, const vc_program *program) {
  vc_error cause = vc_take_error(d->c);
  fflush(d->out);
  fprintf(stderr, "UNEXPECTED PASS FAILURE in %s; the program as it stood:\n", test->name);
  vc_print_program(d->c, program, stderr);
  vc_fail_with(d->c, &cause);
}

/* True if the test did as it says it should, which may be to leave an error in the context. */
static bool run_test(driver *d, const vc_program_test *test) {
  vc_ctx *c = d->c;
  const vc_stage *pipeline;
  require_new_name(d, test);
  if (!test->program)
    vc_fail_with(c, &test->mistake);
  if (!vc_parse_pipeline(c, test->passes, &pipeline))
    return false;
  vc_program *made = vc_run_pipeline(c, test->program, pipeline, (vc_stage_observer){0});
  const vc_program *latest = made ? made : test->program;
  bool pass_failed = vc_failed(c);
  if (pass_failed && !test->expects_failure)
    dump(d, test, latest);
  if (!pass_failed && test->prints)
    vc_print_program(c, latest, d->out);
  if (!pass_failed && test->expects_failure)
    vc_fail(c, VC_ERROR_ARGUMENT, "a pass was expected to fail, but none did");
  vc_program_free(made);
  return pass_failed ? test->expects_failure : !vc_failed(c);
}

/* The transcript may be going to FileCheck, so a failure is told on standard error too. */
static void note_failure(driver *d, const vc_program_test *test, const char *cause) {
  d->failed++;
  vc_cannot_run("%s:%d: the test%s%s failed: %s", d->file_name, test->line, *test->name ? " " : "",
                test->name, cause);
  d->failures = vc_json_append(d->failures, json_pack("{ss si so}", "name", test->name, "line",
                                                      test->line, "error", vc_json_text(cause)));
}

/* For what is no one test's fault. The caller has printed the cause. */
static vc_exit note_file_failure(driver *d, vc_exit status, const char *cause) {
  d->failed++;
  d->failures = vc_json_append(
      d->failures, json_pack("{sn sn so}", "name", "line", "error", vc_json_text(cause)));
  return status;
}

static vc_exit refuse_file(driver *d, const char *cause) {
  return note_file_failure(d, vc_cannot_run("%s", cause), cause);
}

static void visit(const vc_program_test *test, void *user) {
  driver *d = user;
  d->ran++;
  fprintf(d->out, "RUN_TEST: %s\n", test->name);
  fflush(d->out);
  bool passed = run_test(d, test);
  vc_error error = vc_take_error(d->c);
  if (error.kind == VC_OK)
    fprintf(d->out, "FINISH_TEST: %s\n", test->name);
  else
    fprintf(d->out, "%s\nFINISH_TEST_WITH_EXCEPTION: %s\n", error.message, test->name);
  fflush(d->out);
  if (!passed)
    note_failure(d, test, error.message);
}

static vc_exit run_tests(driver *d, const vc_text_file *file) {
  int ran = d->ran;
  int failed = d->failed;
  d->file_name = file->name;
  d->lines = json_object();
  bool was_read = vc_visit_tests(d->c, file->name, file->text, visit, d);
  json_decref(d->lines);
  if (was_read && d->ran == ran)
    vc_fail(d->c, VC_ERROR_ARGUMENT, "%s has no tests", file->name);
  if (!was_read || d->ran == ran)
    return refuse_file(d, vc_take_error(d->c).message);
  return d->failed > failed ? VC_EXIT_FOUND : VC_EXIT_OK;
}

static vc_exit worse(vc_exit a, vc_exit b) { return a > b ? a : b; }

static vc_exit run_checked(driver *d, const char *path, const vc_text_file *file) {
  vc_filecheck check;
  if (!vc_filecheck_start(&check, d->s->filecheck, path, file->text))
    return note_file_failure(d, VC_EXIT_CANNOT_RUN, "FileCheck could not be run");
  d->out = check.input;
  vc_exit status = run_tests(d, file);
  vc_exit verdict = vc_filecheck_finish(&check);
  if (verdict == VC_EXIT_FOUND)
    vc_cannot_run("FileCheck failed on %s", file->name);
  if (verdict != VC_EXIT_OK)
    note_file_failure(d, verdict,
                      verdict == VC_EXIT_FOUND ? "FileCheck failed" : "FileCheck could not be run");
  return worse(status, verdict);
}

static vc_exit run_file(driver *d, const char *path) {
  vc_text_file file;
  vc_error error;
  vc_exit status;
  d->out = stdout;
  d->failures = json_array();
  if (!vc_text_file_read(&file, path, &error))
    status = refuse_file(d, error.message);
  else
    status = d->s->disable_filecheck ? run_tests(d, &file) : run_checked(d, path, &file);
  vc_text_file_free(&file);
  d->files = vc_json_append(d->files, json_pack("{so sb so}", "path", vc_json_text(path), "ok",
                                                status == VC_EXIT_OK, "failures", d->failures));
  return status;
}

static vc_exit run_files(const settings *s, char *const *paths, int count) {
  driver d = {.s = s, .c = vc_open_context(&s->plugins)};
  if (!d.c)
    return VC_EXIT_CANNOT_RUN;
  d.files = json_array();
  int saved_output = s->json ? vc_divert_output() : -1;
  vc_exit status = VC_EXIT_OK;
  for (int i = 0; i < count; i++)
    status = worse(status, run_file(&d, paths[i]));
  vc_restore_output(saved_output);
  vc_close_context(d.c);
  fprintf(stderr, "FINISHED: RAN %d TESTS\n", d.ran);
  if (s->json)
    return vc_answer_in_json(
        json_pack("{si si so}", "tests", d.ran, "failed", d.failed, "files", d.files), status);
  json_decref(d.files);
  return status;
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
      VC_PLUGIN_OPTION(&s.plugins),
      VC_JSON_OPTION(&s.json),
  };
  if (!vc_parse_options(invocation, options, VC_LENGTH(options)))
    return invocation->status;
  if (invocation->argument_count == 0)
    return vc_cannot_run("test needs a .vc file; see `vmapcheck test --help`");
  char found[PATH_MAX];
  if (!s.filecheck && !s.disable_filecheck) {
    if (!vc_find_filecheck(found))
      return VC_EXIT_CANNOT_RUN;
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
