/* This folder writes a run's results to a file as they arrive, and reads such files back into
 * findings; docs/sharding.md has the format. The files of all the shards of a run give the findings
 * that a single run would have, and a file that is cut off, damaged or of another run is refused.
 */
#ifndef VC_VERIFY_RESULTS_STORED_READER_H
#define VC_VERIFY_RESULTS_STORED_READER_H

#include "base/symbols.h"
#include "verify/results/stored/header.h"
#include "verify/results/stored/lines.h"

typedef struct vc_held_shard {
  const char *file_name;
  vc_shard_tables tables;
  struct vc_held_shard *earlier;
} vc_held_shard;

/* A unit is held as the text of its lines, which is a small part of its size in memory, until its
 * task is summarized. */
typedef struct {
  const vc_held_shard *shard;
  int line_count;
  const char *lines[1 + VC_MOST_FAILURES]; /* its own, and then those of its failures */
} vc_held_unit;

/* What has been read of a run's shards. All zeros is the results of no file. */
typedef struct {
  vc_arena memory;
  vc_held_shard *latest;
  /* From the first header. Its subjects have names and dtypes, but cannot be called. */
  vc_results_header header;
  const char *fingerprint;
  int64_t *first_units;         /* by task, and one more to mark the end */
  vc_held_unit **units;         /* by their numbers in the run */
  const vc_held_shard **shards; /* by their numbers, less 1 */
  /* Where results of checks are joined: the room for tasks and units, how often each subject's
   * name has come, and a file that had other expectations than those before it. */
  int64_t task_room, unit_room;
  vc_symbols names;
  const char *dissenter;
  /* Of the shards that have been read to their ends. */
  int shard_count;
  double seconds;
} vc_results;

/* The first line that is the header of results, of any version; or NULL. */
const char *vc_find_results(const char *text);
/* From there through the end line of that shard, or to the end of the text if it has none. */
size_t vc_length_of_results(const char *results);

/* Adds the results of the shards in a file, and keeps nothing of the file. Refuses one that is
 * damaged, cut off or out of date, is of another plan than the first, or repeats a shard. But if
 * vc_is_of_checks holds of both plans, its tasks are added to those before, as one run. */
bool vc_results_add(vc_results *results, vc_text_file *file, vc_error *error);

/* Fails, naming the shards that are missing, unless all have been added. */
bool vc_results_require_all(const vc_results *results, vc_error *error);

/* Once, after at least one file. With every shard, the findings are those of a single run. With
 * fewer, they are as a shard's own: see vc_findings. They are to be freed either way, and first.
 * The recorder may be all zeros. */
bool vc_results_summarize(const vc_results *results, vc_recorder recorder, vc_findings *findings,
                          vc_error *error);

void vc_results_free(vc_results *results);

#endif
