#include "bench/machine.h"

#include <omp.h>
#include <sched.h>
#include <sys/utsname.h>

#include "ops/blas.h"

static bool read_cpu_model(vc_spelling *model) {
  FILE *file = fopen("/proc/cpuinfo", "r");
  if (!file)
    return false;
  bool found = false;
  for (char line[256]; !found && fgets(line, sizeof line, file);)
    found = sscanf(line, "model name : %127[^\n]", model->text) == 1;
  fclose(file);
  return found;
}

/* Linux names no model on some architectures. */
vc_spelling vc_cpu_model(void) {
  vc_spelling model;
  struct utsname system;
  if (!read_cpu_model(&model))
    snprintf(model.text, sizeof model.text, "%s", uname(&system) == 0 ? system.machine : "unknown");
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
  for (int core = 0; core < CPU_SETSIZE; core++) {
    if (CPU_ISSET(core, allowed) && index-- == 0) {
      cpu_set_t one;
      CPU_ZERO(&one);
      CPU_SET(core, &one);
      sched_setaffinity(0, sizeof one, &one);
    }
  }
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
