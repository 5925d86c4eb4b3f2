/* Each test lays out a process's files and a tree of groups in its own folder. */
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/cores.h"
#include "support/folder.h"

static void put(const char *path, const char *text) {
  for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
    char folder[256];
    snprintf(folder, sizeof folder, "%.*s", (int)(slash - path), path);
    mkdir(folder, 0700);
  }
  put_file(path, text, strlen(text));
}

static void use_version_2(const char *groups) {
  put("self/mounts", "proc /proc proc rw 0 0\ncgroup2 all\\040groups cgroup2 rw 0 0\n");
  put("self/cgroup", groups);
}

static void a_quota_is_rounded_up_to_whole_cores(void **state) {
  use_version_2("0::/\n");
  put("all groups/cpu.max", "250000 100000\n");
  assert_int_equal(vc_cpu_quota("self"), 3);
  put("all groups/cpu.max", "200000 100000\n");
  assert_int_equal(vc_cpu_quota("self"), 2);
  put("all groups/cpu.max", "1000 100000\n");
  assert_int_equal(vc_cpu_quota("self"), 1);
}

static void the_least_of_the_groups_above_counts(void **state) {
  use_version_2("0::/pods/pod:1/job\n");
  put("all groups/pods/cpu.max", "800000 100000\n");
  put("all groups/pods/pod:1/cpu.max", "200000 50000\n");
  put("all groups/pods/pod:1/job/cpu.max", "max 100000\n");
  put("all groups/pods/other/cpu.max", "100000 100000\n");
  put("cpu.max", "100000 100000\n");
  assert_int_equal(vc_cpu_quota("self"), 4);
}

static void version_1_is_read_where_the_cpu_controller_is_mounted(void **state) {
  put("self/mounts", "cgroup sets cgroup rw,cpuset 0 0\n"
                     "cgroup time cgroup rw,cpu,cpuacct 0 0\n"
                     "cgroup2 unified cgroup2 rw 0 0\n");
  put("self/cgroup", "3:cpuset:/other\n2:cpu,cpuacct:/job\n0::/\n");
  put("time/cpu.cfs_quota_us", "-1\n");
  put("time/cpu.cfs_period_us", "100000\n");
  put("time/job/cpu.cfs_quota_us", "600000\n");
  put("time/job/cpu.cfs_period_us", "100000\n");
  put("time/other/cpu.cfs_quota_us", "100000\n");
  put("time/other/cpu.cfs_period_us", "100000\n");
  put("sets/cpu.cfs_quota_us", "100000\n");
  put("sets/cpu.cfs_period_us", "100000\n");
  assert_int_equal(vc_cpu_quota("self"), 6);
}

static void a_container_may_have_only_its_part_of_the_tree(void **state) {
  use_version_2("0::/docker/1f3a/job\n");
  put("all groups/cpu.max", "500000 100000\n");
  assert_int_equal(vc_cpu_quota("self"), 5);
  put("all groups/job/cpu.max", "300000 100000\n");
  assert_int_equal(vc_cpu_quota("self"), 3);
}

static void what_cannot_be_read_sets_no_quota(void **state) {
  static const char *const texts[] = {"", "max 100000\n", "100000\n", "100000 0\n", "a b\n", NULL};
  assert_int_equal(vc_cpu_quota("self"), VC_NO_QUOTA);
  use_version_2("\nnonsense\n0::/\n");
  assert_int_equal(vc_cpu_quota("self"), VC_NO_QUOTA);
  for (const char *const *text = texts; *text; text++) {
    put("all groups/cpu.max", *text);
    assert_int_equal(vc_cpu_quota("self"), VC_NO_QUOTA);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      folder_test(a_quota_is_rounded_up_to_whole_cores),
      folder_test(the_least_of_the_groups_above_counts),
      folder_test(version_1_is_read_where_the_cpu_controller_is_mounted),
      folder_test(a_container_may_have_only_its_part_of_the_tree),
      folder_test(what_cannot_be_read_sets_no_quota),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
