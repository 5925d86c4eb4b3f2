#include "base/cores.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>

#include "base/common.h"

static const char *const binding_variables[] = {"OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY",
                                                "KMP_AFFINITY"};

static bool asks_for_binding(void) {
  for (int i = 0; i < VC_LENGTH(binding_variables); i++)
    if (getenv(binding_variables[i]))
      return true;
  return false;
}

static cpu_set_t own_cores(void) {
  cpu_set_t own = {0};
  sched_getaffinity(0, sizeof own, &own);
  return own;
}

/* Gives those of them that exist, and that the process may have. */
static cpu_set_t move_to(cpu_set_t cores) {
  sched_setaffinity(0, sizeof cores, &cores);
  return own_cores();
}

/* A thread that is on none of the places was put where it is by someone else, and stays. So does
 * one whose places go beyond the cores that it began with, as GOMP_CPU_AFFINITY lets them. */
static void add_places(void *library, const cpu_set_t *own, cpu_set_t *cores) {
  int (*initial_core_count)(void) = dlsym(library, "omp_get_num_procs");
  int (*place_count)(void) = dlsym(library, "omp_get_num_places");
  int (*core_count)(int place) = dlsym(library, "omp_get_place_num_procs");
  void (*list_cores)(int place, int *cores) = dlsym(library, "omp_get_place_proc_ids");
  if (!initial_core_count || !place_count || !core_count || !list_cores)
    return;
  cpu_set_t all = *cores;
  bool is_bound = false;
  for (int place = 0; place < place_count() && core_count(place) <= CPU_SETSIZE; place++) {
    int listed[CPU_SETSIZE];
    list_cores(place, listed);
    cpu_set_t set = {0};
    for (int i = 0; i < core_count(place); i++)
      CPU_SET(listed[i], &set);
    is_bound = is_bound || CPU_EQUAL(&set, own);
    CPU_OR(&all, &all, &set);
  }
  all = move_to(all);
  if (is_bound && CPU_COUNT(&all) <= initial_core_count())
    *cores = all;
}

/* The Python extension links no OpenMP, and each of a process's libraries may bring its own, so all
 * are asked. It leaves the thread on any cores. */
static cpu_set_t with_places(cpu_set_t own) {
  cpu_set_t cores = own;
  void *program = dlopen(NULL, RTLD_LAZY);
  struct link_map *loaded = NULL;
  for (dlinfo(program, RTLD_DI_LINKMAP, &loaded); loaded; loaded = loaded->l_next) {
    void *library = dlopen(loaded->l_name, RTLD_LAZY | RTLD_NOLOAD);
    if (library) {
      add_places(library, &own, &cores);
      dlclose(library);
    }
  }
  dlclose(program);
  return cores;
}

cpu_set_t vc_unbound_cores(void) {
  cpu_set_t own = own_cores();
  if (!asks_for_binding())
    return own;
  cpu_set_t cores = with_places(own);
  move_to(own);
  return cores;
}

int vc_usable_cores(void) {
  cpu_set_t cores = vc_unbound_cores();
  return (int)vc_larger(vc_smaller(CPU_COUNT(&cores), vc_cpu_quota("/proc/self")), 1);
}

bool vc_unbind_from_place(void) {
  if (!asks_for_binding())
    return false;
  /* First, since LLVM's OpenMP reads them again after a fork. */
  for (int i = 0; i < VC_LENGTH(binding_variables); i++)
    unsetenv(binding_variables[i]);
  move_to(with_places(own_cores()));
  return true;
}
