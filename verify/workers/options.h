/* What a caller can say about the workers of a run. */
#ifndef VC_VERIFY_WORKERS_OPTIONS_H
#define VC_VERIFY_WORKERS_OPTIONS_H

#include "base/text.h"
#include "verify/results/collector.h"
#include "verify/workers/worker.h"

enum { VC_DEFAULT_TIMEOUT = 10, VC_DEFAULT_MEMORY_MIB = 1024 };

/* Where cases run, within which limits, and who is told how it goes. A member that is zero has its
 * default. */
typedef struct {
  bool in_process;           /* no workers, so a crash is fatal and there are no limits */
  int64_t workers;           /* one for each core */
  vc_launcher *launch;       /* vc_launch_by_fork */
  vc_launcher *launch_fresh; /* of one that has served no run before; `launch` */
  const char *retried;       /* see vc_retry_claim, which the workers then call; or NULL */
  /* For a launcher whose workers are another process's children, which must leave each a zombie
   * until the run is over or this is called. It gives the wait status of one that is ending, and
   * may set `last_words` to why that gave up. Those that are left when the run is over are the
   * launcher's, to stop or to keep. */
  int (*reap)(pid_t worker, vc_phrase *last_words, void *user);
  double startup;       /* the seconds that a new worker may take before its first case */
  double timeout;       /* for one call of a subject, in seconds; VC_DEFAULT_TIMEOUT */
  bool is_estimate;     /* the timeout is no user's, but an estimate for a plain call */
  int64_t memory_limit; /* in MiB; VC_DEFAULT_MEMORY_MIB */
  int64_t most_growth;  /* in MiB, after which a worker is replaced between samples; no limit */
  /* These two are called around each pass over the units; a run that selects makes two passes. */
  void (*starting)(void *user);
  void (*finished)(void *user);
  bool (*is_interrupted)(void *user);
  void (*progress)(const vc_progress *progress, double share, void *user); /* from 0 to 1 */
  void (*warn)(const char *message, void *user);
  void *user; /* for `launch` and `reap` too */
} vc_worker_options;

static inline bool vc_is_interrupted(const vc_worker_options *options) {
  return options->is_interrupted && options->is_interrupted(options->user);
}

#endif
