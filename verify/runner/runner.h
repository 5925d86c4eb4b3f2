/* A whole run, from named options to findings and reports. The command, vc_verify and the Python
 * extension all come through here, so selection, expectations, shards, results files, merging and
 * replay mean the same in each. The runner never prints: what goes wrong is a vc_error, and a
 * report goes where the caller says.
 *
 * A caller opens a runner, gets findings in one of three ways, asks for the status and the reports,
 * and closes it:
 *
 *   to run      vc_runner_make_tasks, then vc_runner_run
 *   to merge    vc_results_add on `results` for each file, then vc_runner_merge
 *   to replay   vc_runner_replay
 *
 * A worker that is a new program opens a runner with the same options, makes the same tasks, and
 * gives them to vc_serve. */
#ifndef VC_VERIFY_RUNNER_RUNNER_H
#define VC_VERIFY_RUNNER_RUNNER_H

#include "base/terminal.h"
#include "verify/expect/expectations.h"
#include "verify/report/timings.h"
#include "verify/results/stored/reader.h"
#include "verify/runner/options.h"
#include "verify/select/listing.h"

/* What a front end gives to be checked. All that it points to must outlast the runner. */
typedef struct {
  int count;
  /* Sets `task->subject`, for subject `index` in `task->suite`. The task has all else from the
   * options, and this may adjust it, as by a profile of the subject's own or `inapplicable`. */
  void (*fill_task)(void *self, int index, vc_task *task);
  void *self;

  /* The rest are optional. Each list ends in NULL. */
  /* Those that an expectation may name: by default the subjects' own, and any if it is empty. */
  const char *const *op_names;
  const char *const *replay; /* the words of the command that replays a case, up to its id */
  /* These tell the results of different runs apart, so that they are not merged. */
  uint64_t (*digest)(void *self, int index); /* of all that the subject declares */
  const vc_build *builds;
  const char *const *withheld; /* the ops whose rules have been taken away */
} vc_subjects;

/* It must stay where it is while it is open. */
typedef struct {
  vc_runner_options options;
  vc_resolved_options resolved;
  vc_subjects subjects;
  vc_tasks tasks; /* those of one subject are next to each other */
  vc_findings findings;
  vc_arena memory;

  vc_text_file expectations_file;
  vc_expectations expectations;

  vc_selection_config config;
  vc_listing listing;
  vc_choice_counts choice;
  bool is_listed_in_part; /* the cases of some sample could not be listed */

  vc_results results;

  struct {
    const char *id; /* NULL unless a case has been replayed */
    double began;
    vc_task task;
    vc_failure result;
  } replayed;
} vc_runner;

/* Checks the options, and reads no file yet. The runner is to be closed either way. */
bool vc_runner_open(vc_runner *runner, const vc_runner_options *options, vc_error *error);
void vc_runner_close(vc_runner *runner);

/* Makes a task for each subject and suite, and gives them their expectations. */
bool vc_runner_make_tasks(vc_runner *runner, const vc_subjects *subjects, vc_error *error);

/* Selects, runs the shard, and writes its results file. Findings that are `interrupted` are no
 * error, but their results file does not get its name. */
bool vc_runner_run(vc_runner *runner, vc_error *error);

/* The first steps of that, for a caller that wants the selection alone. The first fills `config`.
 * The second does so too, and then lists the cases and chooses among them. */
bool vc_runner_read_config(vc_runner *runner, vc_error *error);
bool vc_runner_choose(vc_runner *runner, bool with_ids, vc_error *error);

/* Makes findings of the shards in `results`, however many they are. The expectations and the date
 * are those of the run, where the options give none. If the options ask for results, which takes
 * all the shards, it writes them as those of a single run. */
bool vc_runner_merge(vc_runner *runner, vc_error *error);

/* For a caller that has asked for this very suite, and so cannot pass over it. */
bool vc_require_applicable(const vc_task *task, vc_error *error);

/* Runs one case of subject `index` in this process. `folder` is as for vc_replay_case. */
bool vc_runner_replay(vc_runner *runner, const vc_subjects *subjects, int index, const char *id,
                      const char *folder, vc_error *error);

/* After that: makes findings and results of the case, as of a run that had no other. From then on
 * the runner reports those. */
bool vc_runner_record_replay(vc_runner *runner, vc_error *error);

typedef enum {
  VC_RUN_PASSED,
  VC_RUN_FAILED, /* a case did, and no entry expects it; or an xfail is stale */
  VC_RUN_CHECKED_NOTHING,
} vc_run_status;

/* `why` is set for the last of those. */
vc_run_status vc_runner_status(const vc_runner *runner, vc_error *why);

void vc_runner_show(const vc_runner *runner, const vc_terminal *terminal);
/* NULL if memory is short. */
json_t *vc_runner_json(const vc_runner *runner);

/* The same two as strings, for the caller to free; NULL if memory is short. The text has the
 * colours of `look`, whose stream is not used. */
char *vc_runner_text(const vc_runner *runner, vc_terminal look);
char *vc_runner_json_text(const vc_runner *runner);

/* The page's failures as one element, to be put into another page, as for
 * vc_write_html_section. It is for the caller to free, and NULL if memory is short. */
char *vc_runner_html_section(const vc_runner *runner, const char *caption);

/* Each writes its file, if the options name one. `timings` are the page's plots, or NULL. */
bool vc_runner_write_junit(const vc_runner *runner, vc_error *error);
bool vc_runner_write_html(const vc_runner *runner, const vc_timings *timings, vc_error *error);

#endif
