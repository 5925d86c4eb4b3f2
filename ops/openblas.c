#include "ops/openblas.h"

#include <dlfcn.h>

/* The one that the build found comes first, since the system's default may be another build. */
static void *open_library(void) {
  int flags = RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE;
  void *library = dlopen(VC_OPENBLAS_FOLDER "/" VC_OPENBLAS_FILE, flags);
  return library ? library : dlopen(VC_OPENBLAS_FILE, flags);
}

bool vc_find_openblas(vc_openblas *blas) {
  void *library = open_library();
  if (!library)
    return false;
  bool has_all = true;
#define FIND(name) has_all &= (blas->name = dlsym(library, #name)) != NULL;
  VC_OPENBLAS_FUNCTIONS(FIND)
#undef FIND
  dlclose(library);
  return has_all;
}
