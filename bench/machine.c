#include "bench/machine.h"

#include <omp.h>
#include <sched.h>
#include <sys/utsname.h>

#include "ops/blas.h"

/* Linux names no model on some architectures. */
vc_spelling vc_cpu_model(void) {
  struct utsname system = {.machine = "unknown"};
  uname(&system);
  vc_spelling model;
  snprintf(model.text, sizeof model.text, "%s", system.machine);
  FILE *file = fopen("/proc/cpuinfo", "r");
  for (char line[256]; file && fgets(line, sizeof line, file);)
    if (sscanf(line, "model name : %127[^\n]", model.text) == 1)
      break;
  if (file)
    fclose(file);
  return model;
}

vc_machine vc_describe_machine(const vc_ctx *c) {
  return (vc_machine){.cpu = vc_cpu_model(),
                      .threads = vc_get_threads(c),
                      .isa = vc_isa_name(vc_get_isa(c)),
                      .blas_kernel = vc_blas_kernel(),
                      .blas_threading = vc_blas_threading()};
}

static void bind_to_core(const cpu_set_t *allowed, int index) {
  cpu_set_t one = {0};
  for (int core = 0; core < CPU_SETSIZE; core++)
    if (CPU_ISSET(core, allowed) && index-- == 0)
      CPU_SET(core, &one);
  sched_setaffinity(0, sizeof one, &one);
}

void vc_spread_threads(const vc_ctx *c) {
  int threads = vc_get_threads(c);
  cpu_set_t allowed;
  if (threads < 2 || sched_getaffinity(0, sizeof allowed, &allowed) != 0 ||
      CPU_COUNT(&allowed) < threads)
    return;
#pragma omp parallel num_threads(threads)
  bind_to_core(&allowed, omp_get_thread_num());
}
