/* Turning what earlier runs have left into entries for a file of expectations. It reads results
 * files, the output of `verify --json` and pytest's logs, in any mixture, as in a CI job's log.
 *
 * A caller names the ops that a pytest log may tell of, reads each file, and finishes. */
#ifndef VC_VERIFY_RUNNER_SUGGESTER_H
#define VC_VERIFY_RUNNER_SUGGESTER_H

#include "verify/expect/proposals.h"
#include "verify/runner/runner.h"

/* It starts as all zeros, stays where it is, and keeps nothing of the files that it reads. */
typedef struct {
  vc_proposals proposals;
  vc_error gap; /* once it has finished: which shards are missing, if any are */
  vc_runner runner;
  vc_substring *ops;
  int op_count;
} vc_suggester;

/* Either of these, once. The names end in NULL, and the file has one on each line. */
bool vc_suggest_among(vc_suggester *suggester, const char *const *op_names, vc_error *error);
bool vc_suggest_among_listed(vc_suggester *suggester, vc_text_file *file, vc_error *error);

/* Refuses a file that has none of the three kinds. It edits the file's text. */
bool vc_suggest_for_file(vc_suggester *suggester, vc_text_file *file, vc_error *error);

/* Adds the proposals for the results, whose shards may have been in several files. */
bool vc_finish_suggesting(vc_suggester *suggester, vc_error *error);

/* After that: says if shards are missing, or if there is nothing to suggest. */
void vc_show_gaps_in_suggestions(const vc_terminal *terminal, const vc_suggester *suggester);

void vc_suggester_free(vc_suggester *suggester);

#endif
