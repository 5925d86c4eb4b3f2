#include "tools/filecheck/driver.h"

#include "base/json.h"
#include "base/text.h"
#include "base/text_file.h"
#include "tensor/context.h"
#include "tools/filecheck/process.h"
#include "trace/pipeline.h"
#include "trace/test_file.h"
#include "trace/text.h"

typedef struct {
  vc_test_driver *driver;
  vc_text_file file;
  FILE *out;     /* takes the transcript */
  json_t *lines; /* of the tests so far, by name */
  json_t *failures;
  bool has_failed;
} file_run;

static void require_new_name(file_run *run, const vc_program_test *test) {
  const json_t *earlier = json_object_get(run->lines, test->name);
  if (!*test->name)
    vc_fail(run->driver->c, VC_ERROR_ARGUMENT, "the test has no name");
  else if (earlier)
    vc_fail(run->driver->c, VC_ERROR_ARGUMENT,
            "duplicate name: there is already a test `%s`, on line %d", test->name,
            (int)json_integer_value(earlier));
  else if (json_object_set_new(run->lines, test->name, json_integer(test->line)) != 0)
    vc_fail_out_of_memory(run->driver->c);
}

/* Leaves the cause in the context. */
static void dump(file_run *run, const vc_program_test *test, const vc_program *program) {
  vc_error cause = vc_take_error(run->driver->c);
  fflush(run->out);
  fprintf(stderr, "UNEXPECTED PASS FAILURE in %s; the program as it stood:\n", test->name);
  vc_print_program(run->driver->c, program, stderr);
  vc_fail_with(run->driver->c, &cause);
}

/* True if the test did as it says it should, which may be to leave an error in the context. */
static bool run_test(file_run *run, const vc_program_test *test) {
  vc_ctx *c = run->driver->c;
  const vc_stage *pipeline;
  require_new_name(run, test);
  if (!test->program)
    vc_fail_with(c, &test->mistake);
  if (!vc_parse_pipeline(c, test->passes, &pipeline))
    return false;
  vc_program *made = vc_run_pipeline(c, test->program, pipeline, (vc_stage_observer){0});
  const vc_program *latest = made ? made : test->program;
  bool pass_failed = vc_failed(c);
  if (pass_failed && !test->expects_failure)
    dump(run, test, latest);
  if (!pass_failed && test->prints)
    vc_print_program(c, latest, run->out);
  if (!pass_failed && test->expects_failure)
    vc_fail(c, VC_ERROR_ARGUMENT, "a pass was expected to fail, but none did");
  vc_program_free(made);
  return pass_failed ? test->expects_failure : !vc_failed(c);
}

static void note_failure(file_run *run, vc_test_outcome outcome, const char *message,
                         json_t *record) {
  run->driver->failed++;
  run->driver->on_failure(message);
  run->has_failed = true;
  run->driver->outcome = outcome > run->driver->outcome ? outcome : run->driver->outcome;
  run->failures = vc_json_append(run->failures, record);
}

/* The transcript has the cause too, but only FileCheck may be reading it. */
static void note_test_failure(file_run *run, const vc_program_test *test, const char *cause) {
  char message[2 * VC_MESSAGE_SIZE];
  vc_writer writer = VC_WRITER(message);
  vc_put(&writer, "%s:%d: the test%s%s failed: %s", run->file.name, test->line,
         *test->name ? " " : "", test->name, cause);
  note_failure(run, VC_TESTS_FAILED, message,
               json_pack("{ss si so}", "name", test->name, "line", test->line, "error",
                         vc_json_text(cause)));
}

/* For a failure that is no one test's fault. `cause` is what its record says. */
static void fail_file(file_run *run, vc_test_outcome outcome, const char *message,
                      const char *cause) {
  note_failure(run, outcome, message,
               json_pack("{sn sn so}", "name", "line", "error", vc_json_text(cause)));
}

static void visit(const vc_program_test *test, void *user) {
  file_run *run = user;
  run->driver->ran++;
  fprintf(run->out, "RUN_TEST: %s\n", test->name);
  fflush(run->out);
  bool passed = run_test(run, test);
  vc_error error = vc_take_error(run->driver->c);
  if (error.kind == VC_OK)
    fprintf(run->out, "FINISH_TEST: %s\n", test->name);
  else
    fprintf(run->out, "%s\nFINISH_TEST_WITH_EXCEPTION: %s\n", error.message, test->name);
  fflush(run->out);
  if (!passed)
    note_test_failure(run, test, error.message);
}

static void run_tests(FILE *transcript, void *user) {
  file_run *run = user;
  vc_ctx *c = run->driver->c;
  int ran = run->driver->ran;
  run->out = transcript;
  if (vc_visit_tests(c, run->file.name, run->file.text, visit, run) && run->driver->ran == ran)
    vc_fail(c, VC_ERROR_ARGUMENT, "%s has no tests", run->file.name);
  vc_error error = vc_take_error(c);
  if (error.kind != VC_OK)
    fail_file(run, VC_TESTS_NOT_RUN, error.message, error.message);
}

void vc_run_test_file(vc_test_driver *driver, const char *path) {
  file_run run = {.driver = driver, .lines = json_object(), .failures = json_array()};
  vc_error error;
  bool matched = false;
  if (!vc_text_file_read(&run.file, path, &error))
    fail_file(&run, VC_TESTS_NOT_RUN, error.message, error.message);
  else if (!driver->filecheck)
    run_tests(stdout, &run);
  else if (!vc_run_filecheck(driver->filecheck, path, run.file.text, run_tests, &run, &matched,
                             &error))
    fail_file(&run, VC_TESTS_NOT_RUN, error.message, "FileCheck could not be run");
  else if (!matched)
    fail_file(&run, VC_TESTS_FAILED, vc_spell("FileCheck failed on %s", run.file.name).text,
              "FileCheck failed");
  json_decref(run.lines);
  vc_text_file_free(&run.file);
  driver->files =
      vc_json_append(driver->files, json_pack("{so sb so}", "path", vc_json_text(path), "ok",
                                              !run.has_failed, "failures", run.failures));
}
