/* Running the engine from a program, on the foreign ops that a context has registered. */
#ifndef VMAPCHECK_VERIFY_H
#define VMAPCHECK_VERIFY_H

#include "context.h"

/* It can grow, so start from all zeros, which are the defaults, and set its fields by name. */
typedef struct {
  const char *suite;   /* "vmap_exhaustive", the default, or "op_has_batch_rule" */
  const char *profile; /* "quick", "default" or "exhaustive" */
  uint64_t seed;       /* 0 stands for 1, which is the command's default */
  /* With 0 the cases run in the calling thread, where a crash or a hang is the caller's own.
   * Otherwise they run in that many forked processes, and those are failures like any other.
   *
   * A fork copies only the calling thread. So no other thread may hold a lock that the ops need,
   * and the ops must not use a pool of threads, such as OpenMP's, that has already started. Nor may
   * the caller ignore SIGCHLD, or wait for children that are not its own. Open stdio streams are
   * flushed first, and what the ops print in a worker goes to standard error. */
  int64_t workers;
  double timeout;       /* with workers: the seconds that one call may take; 10 if 0 */
  int64_t memory_limit; /* with workers: the MiB for an op, beyond its tensors; 1024 if 0 */
} vc_verify_options;

/* It lasts to the end of the scope. */
typedef struct vc_report vc_report;

/* vc_verify, for options of any release. A binding to another language calls this one. */
VC_API const vc_report *vc_verify_sized(vc_ctx *c, const char *pattern,
                                        const vc_verify_options *options, size_t options_size);

/* Checks the foreign ops that match a name or a pattern such as "tiny::*", or all if it is NULL.
 * `options` may be NULL. A failing case goes in the report. If the check cannot be run, as when no
 * op matches, that is an error in the context, and the report is NULL. */
static inline const vc_report *vc_verify(vc_ctx *c, const char *pattern,
                                         const vc_verify_options *options) {
  return vc_verify_sized(c, pattern, options, sizeof *options);
}

/* Runs one case again, in the calling thread, so that a debugger can follow it. */
VC_API const vc_report *vc_replay(vc_ctx *c, const char *id);

typedef enum {
  VC_REPORT_CASES,
  VC_REPORT_PASSED,
  VC_REPORT_FAILED,
  VC_REPORT_SKIPPED,
  VC_REPORT_FAILURES, /* failing cases that have one cause make one failure */
} vc_report_total;

/* A report is ok if something was checked and no case failed. These take NULL too, as a report that
 * is empty and not ok. */
VC_API bool vc_report_ok(const vc_report *report);
VC_API int64_t vc_report_count(const vc_report *report, vc_report_total total);
/* The id of a failure's smallest case, for vc_replay. It is "" for a failure that has no case, such
 * as a sample that the plain call rejects, and NULL past the last. */
VC_API const char *vc_report_failure_id(const vc_report *report, int64_t failure);
/* As `vmapcheck verify` or `vmapcheck replay` prints it, without and with --json. */
VC_API const char *vc_report_text(const vc_report *report);
VC_API const char *vc_report_json(const vc_report *report);

#endif
