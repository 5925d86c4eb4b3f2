/* The share of the processor that a container or service is given, by cgroups of version 1 or 2. */
#include <limits.h>
#include <mntent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/common.h"
#include "base/cores.h"
#include "base/text.h"

static bool join(char path[PATH_MAX], const char *folder, const char *name) {
  return snprintf(path, PATH_MAX, "%s/%s", folder, name) < PATH_MAX;
}

static FILE *open_in(const char *folder, const char *name) {
  char path[PATH_MAX];
  return join(path, folder, name) ? fopen(path, "re") : NULL;
}

/* The number in one of the first two fields of a file, or 0 if there is none, as for "max". */
static int64_t number_in(const char *folder, const char *name, int field) {
  FILE *file = open_in(folder, name);
  if (!file)
    return 0;
  char fields[2][24];
  bool found = fscanf(file, "%23s %23s", fields[0], fields[1]) > field;
  fclose(file);
  return found ? strtoll(fields[field], NULL, 10) : 0;
}

static int64_t quota_of_group(const char *folder, bool is_unified) {
  int64_t time = number_in(folder, is_unified ? "cpu.max" : "cpu.cfs_quota_us", 0);
  int64_t period =
      is_unified ? number_in(folder, "cpu.max", 1) : number_in(folder, "cpu.cfs_period_us", 0);
  return time > 0 && period > 0 ? (time - 1) / period + 1 : VC_NO_QUOTA;
}

static int64_t quota_in_mount(const char *mount, const char *group, bool is_unified) {
  char folder[PATH_MAX];
  /* A container may have only its own part of the tree mounted, yet be told the whole path. */
  while (!join(folder, mount, group) || access(folder, F_OK) != 0) {
    if (!*group)
      return VC_NO_QUOTA;
    group = strchrnul(group + 1, '/');
  }
  int64_t least = VC_NO_QUOTA;
  for (char *end; (end = strrchr(folder + strlen(mount), '/')); *end = '\0')
    least = vc_smaller(least, quota_of_group(folder, is_unified));
  return least;
}

static int64_t quota_in_mounts(const char *process, const char *group, bool is_unified) {
  FILE *mounts = open_in(process, "mounts");
  if (!mounts)
    return VC_NO_QUOTA;
  int64_t least = VC_NO_QUOTA;
  struct mntent mount;
  for (char line[PATH_MAX]; getmntent_r(mounts, &mount, line, sizeof line);)
    if (is_unified ? strcmp(mount.mnt_type, "cgroup2") == 0
                   : strcmp(mount.mnt_type, "cgroup") == 0 && hasmntopt(&mount, "cpu"))
      least = vc_smaller(least, quota_in_mount(mount.mnt_dir, group, is_unified));
  fclose(mounts);
  return least;
}

int64_t vc_cpu_quota(const char *process) {
  FILE *groups = open_in(process, "cgroup");
  if (!groups)
    return VC_NO_QUOTA;
  int64_t least = VC_NO_QUOTA;
  /* Each line is NUMBER:CONTROLLERS:GROUP, and that of version 2 names no controllers. */
  for (char line[PATH_MAX]; fgets(line, sizeof line, groups);) {
    char *rest = line;
    strsep(&rest, ":");
    char *controllers = strsep(&rest, ":");
    const char *group = strsep(&rest, "\n");
    if (group && (!*controllers || strstr(vc_spell(",%s,", controllers).text, ",cpu,")))
      least = vc_smaller(least, quota_in_mounts(process, group, !*controllers));
  }
  fclose(groups);
  return least;
}
