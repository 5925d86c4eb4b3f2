#include "bench/machine.h"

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
static vc_spelling cpu_model(void) {
  vc_spelling model;
  struct utsname system;
  if (!read_cpu_model(&model))
    snprintf(model.text, sizeof model.text, "%s", uname(&system) == 0 ? system.machine : "unknown");
  return model;
}

vc_machine vc_describe_machine(const vc_ctx *c) {
  return (vc_machine){.cpu = cpu_model(),
                      .threads = vc_get_threads(c),
                      .isa = vc_isa_name(vc_get_isa(c)),
                      .blas_kernel = vc_blas_kernel(),
                      .blas_threading = vc_blas_threading()};
}
