/* What has been read of a run's shards. A unit is held as the text of its lines, which is a small
 * part of its size in memory, until its task is summarized. */
#ifndef VC_VERIFY_RESULTS_STORED_GATHERING_H
#define VC_VERIFY_RESULTS_STORED_GATHERING_H

#include "verify/results/stored/header.h"
#include "verify/results/stored/lines.h"

typedef struct vc_held_shard {
  const char *file_name;
  vc_shard_tables tables;
  struct vc_held_shard *earlier;
} vc_held_shard;

typedef struct {
  const vc_held_shard *shard;
  int line_count;
  const char *lines[1 + VC_MOST_FAILURES]; /* its own, and then those of its failures */
} vc_held_unit;

typedef struct vc_gathering {
  vc_arena memory;
  vc_held_shard *latest;
  /* From the first header. */
  vc_results_header header;
  const char *fingerprint;
  int64_t *first_units;         /* by task, and one more to mark the end */
  vc_held_unit **units;         /* by their numbers in the run */
  const vc_held_shard **shards; /* by their numbers, less 1 */
  /* Of the shards that have been read to their ends. */
  int shard_count;
  double seconds;
} vc_gathering;

/* A file may have several shards, one after another. */
bool vc_gather_shards(vc_gathering *gathering, vc_text_file *file, vc_error *error);
void vc_gathering_free(vc_gathering *gathering);

#endif
