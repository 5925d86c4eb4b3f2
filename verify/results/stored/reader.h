/* Reading what `verify --results` wrote back into findings. docs/sharding.md has the format. */
#ifndef VC_VERIFY_RESULTS_STORED_READER_H
#define VC_VERIFY_RESULTS_STORED_READER_H

#include "base/text_file.h"
#include "verify/expect/expectations.h"
#include "verify/results/findings.h"

/* All zeros is the results of no file. */
typedef struct {
  /* Set by vc_results_summarize. The subjects have names and dtypes, but cannot be called. */
  vc_findings findings;
  /* Set by the first file. */
  const char *const *replay; /* as for vc_show_findings */
  const char *expectations;  /* the text that the run was given with --expect, or NULL */
  const char *expectations_name;
  vc_date today;               /* that it was judged by, or 0 */
  const char *const *op_names; /* as for vc_resolve_expectations */
  struct vc_gathering *gathering;
} vc_results;

/* The first line that is the header of results, of any version; or NULL. */
const char *vc_find_results(const char *text);
/* From there through the end line of that shard, or to the end of the text if it has none. */
size_t vc_length_of_results(const char *results);

/* Adds the results of one run or shard, and keeps nothing of the file. Refuses one that is damaged,
 * cut off or out of date, is of another plan than the first, or repeats a shard. */
bool vc_results_add(vc_results *results, vc_text_file *file, vc_error *error);

/* Fails, naming the shards that are missing, unless all have been added. */
bool vc_results_require_all(const vc_results *results, vc_error *error);

/* Optional, before the next. The expectations must outlast the findings. */
bool vc_results_expect(vc_results *results, vc_expectations *expectations, vc_error *error);

/* Once, after at least one file. With every shard, the findings are those of a single run. With
 * fewer, they are as a shard's own: see vc_findings. */
bool vc_results_summarize(vc_results *results, vc_error *error);

void vc_results_free(vc_results *results);

#endif
