#include "ops/openblas.h"

#include <dlfcn.h>
#include <omp.h>
#include <pthread.h>
#include <sys/mman.h>

#include "base/common.h"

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

/* OpenBLAS maps buffers as it loads and as it runs, and where `ulimit -v` refuses one it tries for
 * ever. Each of its threads and each of ours may take one. */
bool vc_find_openblas_with_room(int threads, vc_openblas *blas) {
  enum { BUFFER_BYTES = 128 << 20 };
  int64_t most = vc_larger(threads, vc_larger(omp_get_num_procs(), omp_get_max_threads()));
  size_t bytes = (size_t)(2 * most + 1) * BUFFER_BYTES;
  void *room = mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return room != MAP_FAILED && munmap(room, bytes) == 0 && vc_find_openblas(blas);
}

/* The OpenMP build follows the calling thread's limit. The pthreads build has only a limit for the
 * whole process, which is not a library's to change. */
bool vc_find_openblas_for(int threads, vc_openblas *blas) {
  return vc_find_openblas_with_room(threads, blas) &&
         (blas->openblas_get_parallel() != OPENBLAS_THREAD ||
          blas->openblas_get_num_threads() <= threads);
}

/* OpenBLAS has one count of threads and one set of buffers for the whole process. A call with
 * another count above 1 changes both under any call that is running, so such calls take turns. */
/* NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables) */
static pthread_mutex_t threaded_call = PTHREAD_MUTEX_INITIALIZER;

int vc_limit_blas_threads(int threads) {
  if (threads > 1)
    pthread_mutex_lock(&threaded_call);
  int earlier = omp_get_max_threads();
  omp_set_num_threads(threads);
  return earlier;
}

void vc_lift_blas_limit(int threads, int earlier) {
  omp_set_num_threads(earlier);
  if (threads > 1)
    pthread_mutex_unlock(&threaded_call);
}
