/* The share of the processor that a container or a service is given, by cgroups of version 1 or 2.
 */
#ifndef VC_BASE_CPU_QUOTA_H
#define VC_BASE_CPU_QUOTA_H

#include <stdint.h>

#define VC_NO_QUOTA INT64_MAX

/* The least quota of a process's groups and of those above them, in cores, rounded up. `process` is
 * its folder in /proc. What cannot be read sets no quota. */
int64_t vc_cpu_quota(const char *process);

#endif
