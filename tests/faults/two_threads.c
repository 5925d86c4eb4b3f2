/* Two threads with a context each get what one gets alone. `./dev threads` runs this under
 * ThreadSanitizer.
 *
 *   two_threads DEMO_PLUGIN [OPENMP_THREADS]
 *
 * Each context has one OpenMP thread unless told otherwise, since ThreadSanitizer cannot see how
 * gcc's OpenMP library synchronises. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "typical_use.h"

typedef struct {
  const char *plugin;
  int openmp_threads;
  double result;
  vc_error error;
} user;

static void *work(void *argument) {
  user *self = argument;
  char path[64];
  snprintf(path, sizeof path, "two_threads-%ld.npy", (long)gettid());
  vc_ctx *c = vc_ctx_create();
  if (!c)
    abort();
  vc_set_threads(c, self->openmp_threads);
  self->result = use_the_library(c, self->plugin, path);
  self->error = vc_take_error(c);
  vc_ctx_destroy(c);
  unlink(path);
  return NULL;
}

int main(int argc, char **argv) {
  /* ThreadSanitizer cannot see the lock under which the dynamic loader allocates and frees, so the
   * plugin stays mapped while the contexts load and release it. */
  if (argc < 2 || !dlopen(argv[1], RTLD_NOW))
    return EXIT_FAILURE;
  user alone = {.plugin = argv[1], .openmp_threads = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 1};
  user pair[] = {alone, alone};
  /* The pair goes first, so that it meets anything that is set up on first use. */
  pthread_t other;
  if (pthread_create(&other, NULL, work, &pair[0]) != 0)
    return EXIT_FAILURE;
  work(&pair[1]);
  pthread_join(other, NULL);
  work(&alone);
  for (int i = 0; i < 2; i++)
    if (pair[i].error.kind != VC_OK || pair[i].result != alone.result) {
      fprintf(stderr, "thread %d got %.17g, and one alone %.17g. %s\n", i, pair[i].result,
              alone.result, pair[i].error.message);
      return EXIT_FAILURE;
    }
  return EXIT_SUCCESS;
}
