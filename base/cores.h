/* The cores that workers may use.
 *
 * Given OMP_PROC_BIND or its like, OpenMP binds the first thread of a process to one place, and
 * every process that the thread starts inherits that. */
#ifndef VC_BASE_CORES_H
#define VC_BASE_CORES_H

#include <sched.h>
#include <stdbool.h>

/* This thread's cores, or all of OpenMP's places if it is bound to one of them. They are never
 * more than the process began with, as under `taskset`. */
cpu_set_t vc_unbound_cores(void);

/* How many of those a CPU quota lets run at once; at least 1. */
int vc_usable_cores(void);

/* Moves this thread to vc_unbound_cores, and takes the variables that ask for binding out of the
 * environment. False if there were none. */
bool vc_unbind_from_place(void);

#endif
