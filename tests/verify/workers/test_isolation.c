/* The command against rules that crash, hang and otherwise misbehave. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "base/common.h"
#include "support/command.h"
#include "support/testing.h"

#define VERIFY(...) WORDS((VMAPCHECK), "verify", "--plugin", TEST_PLUGIN("hostile"), __VA_ARGS__)
#define verify(...) finish_command(start_command(VERIFY(__VA_ARGS__)))

/* The first op passes by itself. It must get the very same results beside `op`. */
static command *verify_beside_another(const char *op, const char *option, const char *value) {
  command *alone = verify("vc::neg", "--profile", "quick", "--json");
  command *run = verify("vc::neg", op, "--profile", "quick", "--json", option, value);
  assert_status(run, 1);
  assert_true(json_equal(json_at(run, "results.0"), json_at(alone, "results.0")));
  assert_string_equal(json_text_at(run, "failures.0.op"), op);
  return run;
}

static void a_death_fails_its_case_with_the_cause(void **state) {
  static const char *const deaths[][2] = {{"hostile::crashes", "killed by signal 11"},
                                          {"hostile::aborts", "killed by signal 6"},
                                          {"hostile::exits", "called exit(0)"}};
  for (int i = 0; i < VC_LENGTH(deaths); i++) {
    command *run = verify_beside_another(deaths[i][0], "--jobs", "2");
    assert_string_equal(json_text_at(run, "failures.0.kind"), "crash");
    assert_contains(run->out, deaths[i][1]);
  }
}

static void a_rare_crash_is_shrunk_and_costs_no_other_case(void **state) {
  command *whole = verify("hostile::prints", "--json");
  command *run = verify("hostile::crashes_on_one_lane", "--json");
  assert_int_equal(json_int_at(run, "cases"), json_int_at(whole, "cases"));
  assert_int_equal(json_array_size(json_at(run, "failures")), 1);
  assert_contains(json_text_at(run, "failures.0.id"), "/x0=f32:/in=0/b=1/");
  assert_string_equal(json_text_at(run, "failures.0.pattern"), "fails only at batch size 1");
}

static void a_hang_is_stopped_at_the_time_limit(void **state) {
  command *run = verify_beside_another("hostile::hangs", "--timeout", "0.5");
  assert_string_equal(json_text_at(run, "failures.0.kind"), "hang");
  assert_contains(run->out, "time limit of 0.5 s");
}

static void a_hang_on_long_batches_hides_no_other_fault(void **state) {
  command *run = verify("hostile::hangs_on_long_batches", "--timeout", "0.3");
  assert_contains(run->out, "hostile::hangs_on_long_batches: hangs");
  assert_contains(run->out, "hostile::hangs_on_long_batches: crashes");
}

static void a_leak_at_one_position_is_found_whatever_the_seed(void **state) {
  static const char *const seeds[] = {"1", "2", "3"};
  if (SANITIZED)
    skip();
  for (int i = 0; i < VC_LENGTH(seeds); i++)
    assert_contains(verify("hostile::leaks_from_behind", "--seed", seeds[i])->out, "memory leaks");
}

static void endless_allocation_is_stopped_at_the_memory_limit(void **state) {
  command *run = verify_beside_another("hostile::allocates", "--memory-limit", "100");
  assert_string_equal(json_text_at(run, "failures.0.kind"), "memory");
  assert_contains(run->out, "memory limit of 100 MiB");
}

static void giving_up_is_reported_alike_with_one_worker_and_two(void **state) {
  static const char *const jobs[] = {"1", "2"};
  for (int i = 0; i < VC_LENGTH(jobs); i++) {
    command *run = verify("hostile::hangs", "--timeout", "0.2", "--jobs", jobs[i]);
    assert_contains(run->out, "FAIL hostile::hangs: hangs (2 of 2 cases)");
    assert_contains(run->out, "given up   hostile::hangs: 4 pairs of sample and dtype");
  }
}

static void printing_stays_out_of_the_report(void **state) {
  command *run = verify("hostile::prints", "--profile", "quick", "--json");
  assert_status(run, 0);
  assert_int_equal(json_int_at(run, "failed"), 0);
  assert_contains(run->err, "chatter");
}

/* This process inherits any orphan, so one that was left running shows by how it ends. */
static void assert_none_outlived(const command *run) {
  static const char *const labels[] = {"worker ", "child "};
  for (int i = 0; i < VC_LENGTH(labels); i++) {
    assert_contains(run->err, labels[i]);
    pid_t pid = (pid_t)strtol(strstr(run->err, labels[i]) + strlen(labels[i]), NULL, 10);
    int status;
    assert_true(pid > 1);
    if (waitpid(pid, &status, 0) == pid)
      assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
    assert_true(kill(pid, 0) != 0 && errno == ESRCH);
  }
}

static void a_rules_child_ends_with_the_run(void **state) {
  command *run = verify("hostile::forks", "--profile", "quick", "--jobs", "1");
  assert_status(run, 0);
  assert_none_outlived(run);
}

static void an_interruption_leaves_a_partial_summary_and_no_process(void **state) {
  command *run = start_command(
      VERIFY("vc::neg", "hostile::forks_and_hangs", "--profile", "quick", "--jobs", "1"));
  await_output(run, ".\n");
  assert_int_equal(kill(run->pid, SIGINT), 0);
  assert_int_equal(finish_command(run)->signal, SIGINT);
  assert_contains(run->out, "INTERRUPTED with 1 of 2 checks finished");
  assert_none_outlived(run);
}

static void kernels_run_on_real_threads_in_a_worker(void **state) {
  command *run = verify("hostile::counts_threads", "--jobs", "2");
  assert_status(run, 0);
  assert_contains(run->err, "several threads");
}

int main(void) {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_death_fails_its_case_with_the_cause),
      cmocka_unit_test(a_rare_crash_is_shrunk_and_costs_no_other_case),
      cmocka_unit_test(a_hang_is_stopped_at_the_time_limit),
      cmocka_unit_test(a_hang_on_long_batches_hides_no_other_fault),
      cmocka_unit_test(a_leak_at_one_position_is_found_whatever_the_seed),
      cmocka_unit_test(endless_allocation_is_stopped_at_the_memory_limit),
      cmocka_unit_test(giving_up_is_reported_alike_with_one_worker_and_two),
      cmocka_unit_test(printing_stays_out_of_the_report),
      cmocka_unit_test(a_rules_child_ends_with_the_run),
      cmocka_unit_test(an_interruption_leaves_a_partial_summary_and_no_process),
      cmocka_unit_test(kernels_run_on_real_threads_in_a_worker),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
