/* The cores that workers may use.
 *
 * Given OMP_PROC_BIND or its like, OpenMP binds the first thread of a process to one place, and
 * every process that the thread starts inherits that. */
#ifndef VC_BASE_CORES_H
#define VC_BASE_CORES_H

#include <sched.h>
#include <stdbool.h>
#include <stdint.h>

/* This thread's cores, or all of OpenMP's places if it is bound to one of them. They are never
 * more than the process began with, as under `taskset`. */
cpu_set_t vc_unbound_cores(void);

#define VC_NO_QUOTA INT64_MAX

/* The least quota of a process's cgroups and of those above them, in cores, rounded up. `process`
 * is its folder in /proc. What cannot be read sets no quota. */
int64_t vc_cpu_quota(const char *process);

/* How many of the unbound cores the quota lets run at once; at least 1. */
int vc_usable_cores(void);

/* Moves this thread to vc_unbound_cores, and takes the variables that ask for binding out of the
 * environment. False if there were none. */
bool vc_unbind_from_place(void);

#endif
