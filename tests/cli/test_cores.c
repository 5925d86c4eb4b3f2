/* Workers get every core that the command was given, whatever OpenMP is told to bind. */
#include <sched.h>
#include <stdio.h>
#include <string.h>

#include "base/common.h"
#include "base/cores.h"
#include "support/command.h"

static const char *const bindings[] = {"OMP_PROC_BIND=true", "OMP_PLACES=threads",
                                       "GOMP_CPU_AFFINITY=0-1023", "KMP_AFFINITY=compact"};

static void assert_workers_have(int cores, const char *binding) {
  char line[64];
  snprintf(line, sizeof line, "cores: %d then %d\n", cores, cores);
  command *run =
      run_program("/usr/bin/env", binding, "OMP_WAIT_POLICY=passive", VMAPCHECK, "verify",
                  "--plugin", TEST_PLUGIN("cores"), "--profile", "quick", "neg");
  assert_status(run, 0);
  int workers = 0;
  for (const char *said = run->err; (said = strstr(said, "cores: ")); said++, workers++)
    assert_memory_equal(said, line, strlen(line));
  assert_in_range(workers, 1, vc_smaller(cores, vc_cpu_quota("/proc/self")));
}

static void binding_does_not_put_workers_on_one_core(void **state) {
  cpu_set_t cores = vc_unbound_cores();
  assert_int_equal(sched_setaffinity(0, sizeof cores, &cores), 0);
  for (int i = 0; i < VC_LENGTH(bindings); i++)
    assert_workers_have(CPU_COUNT(&cores), bindings[i]);
}

static void the_users_own_choice_of_cores_is_kept(void **state) {
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
  for (int i = 0; i < VC_LENGTH(bindings); i++)
    assert_workers_have(1, bindings[i]);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(binding_does_not_put_workers_on_one_core),
      cmocka_unit_test(the_users_own_choice_of_cores_is_kept),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
