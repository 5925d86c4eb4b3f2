/* A full disk, a closed pipe and a killed worker. */
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/common.h"
#include "shell.h"
#include "support/folder.h"

#define RESULTS "\"$source\"/tests/compatibility/1.0/results.jsonl"
#define PROGRAM "\"$source\"/examples/attend.vc"

static const char old_contents[] = "from an earlier run\n";

/* Some print less than a buffer holds, and some much more. */
static const char *const printers[] = {
    "vmapcheck --help",
    "vmapcheck ops",
    "vmapcheck ops --json",
    "vmapcheck schemas dump",
    "vmapcheck coverage neg",
    "vmapcheck verify neg --profile quick",
    "echo {} | vmapcheck select neg --profile quick --config -",
    "vmapcheck opt " PROGRAM,
    "vmapcheck merge " RESULTS,
    "vmapcheck suggest " RESULTS,
};

static void assert_all_printers_say(const char *redirection, const char *message) {
  int misses = 0;
  for (int i = 0; i < VC_LENGTH(printers); i++)
    misses += !cannot_run(redirection, printers[i], message);
  assert_int_equal(misses, 0);
}

static void printing_to_a_full_disk_is_an_error(void **state) {
  assert_all_printers_say("exec >/dev/full", "cannot write the report: No space left on device");
}

static void printing_to_a_closed_pipe_is_an_error(void **state) {
  int ends[2];
  assert_int_equal(pipe(ends), 0);
  close(ends[0]);
  assert_int_equal(dup2(ends[1], 9), 9);
  assert_all_printers_say("exec >&9", "cannot write the report: Broken pipe");
  close(ends[1]);
  close(9);
}

static void assert_is_untouched(const char *path) {
  char contents[sizeof old_contents];
  get_file(path, contents, sizeof contents);
  assert_string_equal(contents, old_contents);
}

/* The limits here leave room for the file of 1,024 bytes that LLVM's OpenMP makes as it starts. */
static void a_file_that_does_not_fit_leaves_the_old_one(void **state) {
  static const char *const writers[] = {
      "vmapcheck merge all.jsonl --junit $file",
      "vmapcheck merge " RESULTS " --no-plot --html $file",
      "echo 'func f() -> i64[999] { %x = arange(end=999) return %x }' | vmapcheck run - -o $file",
  };
  put_file("old", old_contents, strlen(old_contents));
  assert_status(
      run_vmapcheck("verify", "neg", "--suite=all", "--profile=quick", "--results=all.jsonl"), 0);
  for (int i = 0; i < VC_LENGTH(writers); i++) {
    assert_true(cannot_run("exec >/dev/null; file=/dev/full", writers[i],
                           "/dev/full: cannot write: No space left on device"));
    assert_true(cannot_run("exec >/dev/null; file=old; ulimit -f 2", writers[i],
                           "old: cannot write: File too large"));
    assert_is_untouched("old");
    assert_string_equal(run_script("", "ls -A")->out, "all.jsonl\nold\n");
  }
}

static command *start_waiting(const char *environment) {
  command *run = start_command(WORDS("/usr/bin/env", environment, VMAPCHECK, "verify", "vc::neg",
                                     "--plugin", TEST_PLUGIN("waiting"), "--profile", "quick",
                                     "--jobs", "1", "--results", "results.jsonl"));
  await_output(run, " waits");
  return run;
}

static command *kill_its_worker(command *run) {
  pid_t worker = (pid_t)strtol(run->err + strlen("worker "), NULL, 10);
  assert_true(worker > 1);
  assert_int_equal(kill(worker, SIGKILL), 0);
  return finish_command(run);
}

static void results_that_outgrow_the_disk_leave_the_old_ones(void **state) {
  put_file("results.jsonl", old_contents, strlen(old_contents));
  command *run = start_waiting("--");
  assert_int_equal(prlimit(run->pid, RLIMIT_FSIZE, &(struct rlimit){1024, 1024}, NULL), 0);
  assert_status(kill_its_worker(run), 2);
  assert_contains(run->err, "results.jsonl.partial: cannot write: File too large");
  assert_is_untouched("results.jsonl");
}

static void a_busy_worker_that_is_killed_fails_its_case(void **state) {
  command *run = kill_its_worker(start_waiting("--"));
  assert_status(run, 1);
  assert_contains(run->out, "killed by signal 9 (Killed), perhaps from outside");
}

static void an_idle_worker_that_is_killed_ends_the_run(void **state) {
  command *run = kill_its_worker(start_waiting("WAIT_WHILE_IDLE=1"));
  assert_status(run, 2);
  assert_contains(run->err, "an idle worker was lost: killed by signal 9");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(printing_to_a_full_disk_is_an_error),
      cmocka_unit_test(printing_to_a_closed_pipe_is_an_error),
      folder_test(a_file_that_does_not_fit_leaves_the_old_one),
      folder_test(results_that_outgrow_the_disk_leave_the_old_ones),
      folder_test(a_busy_worker_that_is_killed_fails_its_case),
      folder_test(an_idle_worker_that_is_killed_ends_the_run),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
