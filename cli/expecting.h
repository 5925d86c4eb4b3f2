/* Giving the tasks of a run, or of its results, their expectations. */
#ifndef VC_CLI_EXPECTING_H
#define VC_CLI_EXPECTING_H

#include "cli/tasks.h"
#include "verify/results/stored/reader.h"

/* All zeros expects nothing. */
typedef struct {
  const char *path;
  const char *today_text;
  /* What has been made of those. */
  vc_text_file file;
  vc_expectations expectations;
} vc_expecting;

/* clang-format off */
#define VC_EXPECT_OPTIONS(expecting)                                                               \
  {"expect", "FILE", "known failures, as xfail(...) and skip(...)", .text = &(expecting)->path},   \
  {"today", "DATE", "for --expect: the date, as YYYY-MM-DD", .text = &(expecting)->today_text}
/* clang-format on */

/* Both print the cause of a failure. The second comes before vc_results_summarize, and takes the
 * file and the date from the results where no option gives them. */
bool vc_expect_of_tasks(vc_expecting *expecting, vc_task_list *tasks);
bool vc_expect_of_results(vc_expecting *expecting, vc_results *results);

/* Once the findings are no longer needed. */
void vc_close_expecting(vc_expecting *expecting);

#endif
