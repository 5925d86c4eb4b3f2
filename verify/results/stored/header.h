/* The first line of a results file: the plan, which all shards share, and how this one was run. */
#ifndef VC_VERIFY_RESULTS_STORED_HEADER_H
#define VC_VERIFY_RESULTS_STORED_HEADER_H

#include "base/date.h"
#include "verify/results/collector.h"
#include "verify/results/stored/legend.h"

#define VC_RESULTS_FORMAT "vmapcheck-results"

enum { VC_RESULTS_VERSION = 1, VC_MOST_UNITS = 10000000 };

/* A file of machine code that a run has loaded. */
typedef struct vc_build {
  const char *name; /* only for messages, since each shard may have the file under another */
  uint64_t digest;
  const struct vc_build *next;
} vc_build;

typedef struct {
  /* The plan. The tasks have one profile, seed, `no_fallback`, `prepared` and name of criteria. */
  const char *release; /* of vmapcheck */
  vc_tasks tasks;
  const uint64_t *digests;     /* for each task, of its subject's schema and samples */
  const char *expectations;    /* optional */
  const vc_build *builds;      /* in any order; none in the files of release 1.0 */
  const char *const *withheld; /* the ops that --without-rule has taken a rule from */
  /* These may differ between shards. */
  vc_shard shard;
  const char *expectations_name;
  vc_date today;               /* that the expectations were judged by, or 0 */
  const char *const *op_names; /* as for vc_resolve_expectations; none if any will do */
  const char *const *replay;
  double timeout;
  int64_t memory_limit; /* in MiB */
} vc_results_header;

/* Whether it is of whole checks of functions, which any other such results can be joined to. */
static inline bool vc_is_of_checks(const vc_results_header *header) {
  return header->tasks.items->must_compare && header->shard.count == 1;
}

/* NULL if memory is short. */
json_t *vc_header_json(const vc_results_header *header, const vc_legend *legend);

/* All that the header points to is in the reading's memory. */
bool vc_read_header(vc_reading *reading, const json_t *line, vc_results_header *header,
                    vc_legend *legend);

/* The first thing in which `other` has another plan; empty if there is none. */
vc_phrase vc_difference_in_plans(const vc_results_header *first, const vc_results_header *other);

#endif
