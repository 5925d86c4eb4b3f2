#include "verify/runner/runner.h"

#include <math.h>

#include "base/error.h"
#include "verify/case/case_id.h"
#include "verify/results/stored/writer.h"
#include "verify/runner/replay.h"

bool vc_runner_open(vc_runner *runner, const vc_runner_options *options, vc_error *error) {
  *runner = (vc_runner){.options = *options};
  return vc_resolve_options(&runner->options, &runner->resolved, error);
}

void vc_runner_close(vc_runner *runner) {
  json_decref(runner->replayed.result.attachments);
  vc_findings_free(&runner->findings);
  vc_results_free(&runner->results);
  vc_close_listing(&runner->listing);
  vc_selection_config_free(&runner->config);
  vc_expectations_free(&runner->expectations);
  vc_text_file_free(&runner->expectations_file);
  vc_arena_free(&runner->memory);
}

/* The options' file and date take the place of those that are passed. */
static bool expect(vc_runner *runner, vc_text_file file, vc_date today, vc_error *error) {
  const char *path = runner->options.expect_path;
  if (path && !vc_text_file_read(&runner->expectations_file, path, error))
    return false;
  vc_text_file given = path ? runner->expectations_file : runner->options.expected;
  file = given.text ? given : file;
  const char *const *op_names = runner->subjects.op_names;
  today = runner->resolved.today ? runner->resolved.today : today;
  vc_expectations *expectations = &runner->expectations;
  if (file.text && !(vc_parse_expectations(expectations, file.name, file.text, today, error) &&
                     (!*op_names || vc_resolve_expectations(expectations, op_names, error))))
    return false;
  return vc_attach_expectations(expectations, (vc_task *)runner->tasks.items, runner->tasks.count,
                                error);
}

static vc_task task_for(const vc_runner *runner, int index, const vc_suite *suite) {
  const vc_runner_options *options = &runner->options;
  vc_task task = {.suite = suite,
                  .profile = runner->resolved.profile,
                  .seed = (uint64_t)options->seed,
                  .no_fallback = options->no_fallback,
                  .prepared = options->prepared,
                  .survey = options->survey,
                  .must_compare = options->must_compare,
                  .most_crashes = options->most_crashes};
  if (options->time_limit > 0) {
    task.deadline = options->began + options->time_limit;
    /* The first subjects get the most depth, but leave time for the first rounds of the others. */
    double share = cbrt((index + 1.0) / runner->subjects.count);
    task.follows_others = index > 0;
    task.depth_deadline = options->began + 0.75 * share * options->time_limit;
  }
  runner->subjects.fill_task(runner->subjects.self, index, &task);
  return task;
}

static int suite_count(const vc_runner *runner) {
  return __builtin_popcount(runner->resolved.suites);
}

bool vc_runner_make_tasks(vc_runner *runner, const vc_subjects *subjects, vc_error *error) {
  if (subjects->count < 1)
    return vc_error_set(error, VC_ERROR_ARGUMENT, "there is nothing to check");
  runner->subjects = *subjects;
  size_t most = (size_t)subjects->count * (size_t)suite_count(runner);
  vc_task *tasks = vc_arena_alloc(&runner->memory, most * sizeof *tasks);
  vc_subject *narrowed = vc_arena_alloc(&runner->memory, most * sizeof *narrowed);
  const char **names = vc_arena_zeroed(&runner->memory, (most + 1) * sizeof *names);
  if (!tasks || !narrowed || !names)
    return vc_error_out_of_memory(error);
  int count = 0;
  for (int index = 0; index < subjects->count; index++) {
    for (unsigned left = runner->resolved.suites; left; left &= left - 1, count++) {
      tasks[count] = task_for(runner, index, &vc_suites[__builtin_ctz(left)]);
      narrowed[count] = *tasks[count].subject;
      narrowed[count].dimensions_left_out |= runner->resolved.dimensions_left_out;
      tasks[count].subject = &narrowed[count];
      names[index] = narrowed[count].name;
    }
  }
  runner->tasks = (vc_tasks){tasks, count};
  runner->subjects.op_names = subjects->op_names ? subjects->op_names : names;
  return expect(runner, (vc_text_file){0}, vc_today(), error);
}

bool vc_runner_read_config(vc_runner *runner, vc_error *error) {
  vc_text_file file;
  bool was_read = vc_text_file_read(&file, runner->options.config_path, error) &&
                  vc_parse_selection_config(&runner->config, file.text, file.name,
                                            runner->options.criteria, error);
  vc_text_file_free(&file);
  return was_read;
}

static void warn_of_gaps(const vc_worker_options *options, const vc_findings *findings) {
  for (int i = 0; options->warn && i < findings->summary_count; i++) {
    const vc_task *task = findings->summaries[i].task;
    if (findings->summaries[i].counts.failed)
      options->warn(
          vc_spell("%s [%s]: some cases cannot be listed, since a sample fails without vmap",
                   task->subject->name, task->suite->name)
              .text,
          options->user);
  }
}

bool vc_runner_choose(vc_runner *runner, bool with_ids, vc_error *error) {
  if (runner->options.workers.launch != vc_launch_by_fork)
    return vc_error_set(error, VC_ERROR_ARGUMENT, "selecting cases takes workers that are forked");
  if (!vc_runner_read_config(runner, error) ||
      !vc_open_listing(&runner->listing, &runner->config, runner->tasks, with_ids, error))
    return false;
  vc_run run = {.tasks = runner->listing.tasks, .workers = runner->options.workers};
  vc_findings findings;
  bool listed = vc_run_units(&run, &findings, error) &&
                (!findings.interrupted || vc_error_set(error, VC_ERROR_RESOURCE, "interrupted"));
  warn_of_gaps(&runner->options.workers, &findings);
  runner->is_listed_in_part = findings.counts.failed > 0;
  vc_findings_free(&findings);
  return listed &&
         vc_choose_listed(&runner->listing, runner->resolved.shuffle_seed, &runner->choice, error);
}

static bool wants_results(const vc_runner *runner) {
  return runner->options.results_path || runner->options.results_stream;
}

/* The header comes with what the runner's subjects and options do not say. */
static bool begin_results(vc_runner *runner, vc_results_header header, vc_results_writer *writer,
                          vc_error *error) {
  header.tasks = runner->tasks;
  header.expectations = runner->expectations.text;
  header.expectations_name = runner->expectations.source.name;
  header.today = runner->expectations.today;
  header.op_names = runner->subjects.op_names;
  header.replay = runner->subjects.replay;
  return vc_results_writer_open(writer, runner->options.results_path,
                                runner->options.results_stream, &header, error);
}

static bool open_results(vc_runner *runner, vc_results_writer *writer, vc_error *error) {
  const vc_subjects *subjects = &runner->subjects;
  uint64_t *digests =
      vc_arena_zeroed(&runner->memory, (size_t)runner->tasks.count * sizeof *digests);
  if (!digests)
    return vc_error_out_of_memory(error);
  int suites = suite_count(runner);
  for (int i = 0; subjects->digest && i < runner->tasks.count; i++)
    digests[i] = i % suites ? digests[i - 1] : subjects->digest(subjects->self, i / suites);
  vc_results_header header = {.release = VC_VERSION,
                              .digests = digests,
                              .builds = subjects->builds,
                              .withheld = subjects->withheld,
                              .shard = runner->resolved.shard,
                              .timeout = runner->options.workers.timeout,
                              .memory_limit = runner->options.workers.memory_limit};
  return begin_results(runner, header, writer, error);
}

bool vc_runner_run(vc_runner *runner, vc_error *error) {
  if (runner->options.config_path) {
    if (!vc_runner_choose(runner, false, error))
      return false;
    vc_narrow_tasks(&runner->listing, runner->options.criteria, (vc_task *)runner->tasks.items);
  }
  vc_findings *findings = &runner->findings;
  vc_run run = {
      .tasks = runner->tasks, .workers = runner->options.workers, .shard = runner->resolved.shard};
  if (!wants_results(runner))
    return vc_run_units(&run, findings, error);
  vc_results_writer writer = {0};
  run.recorder = vc_results_recorder(&writer);
  bool ran =
      open_results(runner, &writer, error) && vc_run_units(&run, findings, error) &&
      (findings->interrupted || vc_results_writer_complete(&writer, findings->seconds, error));
  vc_results_writer_close(&writer);
  return ran;
}

bool vc_runner_merge(vc_runner *runner, vc_error *error) {
  const vc_results_header *header = &runner->results.header;
  runner->tasks = header->tasks;
  runner->subjects = (vc_subjects){.op_names = header->op_names, .replay = header->replay};
  vc_text_file stored = {.name = header->expectations_name, .text = (char *)header->expectations};
  if (runner->results.dissenter && !runner->options.expect_path && !runner->options.expected.text)
    return vc_error_set(error, VC_ERROR_ARGUMENT,
                        "%s ran with other expectations than those before it; name the file that "
                        "is to judge them all",
                        runner->results.dissenter);
  if (!expect(runner, stored, header->today ? header->today : vc_today(), error))
    return false;
  vc_findings *findings = &runner->findings;
  if (!wants_results(runner))
    return vc_results_summarize(&runner->results, (vc_recorder){0}, findings, error);
  vc_results_header whole = *header;
  whole.shard = (vc_shard){1, 1};
  vc_results_writer writer = {0};
  bool merged =
      begin_results(runner, whole, &writer, error) &&
      vc_results_summarize(&runner->results, vc_results_recorder(&writer), findings, error) &&
      vc_results_writer_complete(&writer, findings->seconds, error);
  vc_results_writer_close(&writer);
  return merged;
}

bool vc_require_applicable(const vc_task *task, vc_error *error) {
  return !task->inapplicable ||
         vc_error_set(error, VC_ERROR_ARGUMENT, "%s does not apply to %s: %s", task->suite->name,
                      task->subject->name, task->inapplicable);
}

bool vc_runner_replay(vc_runner *runner, const vc_subjects *subjects, int index, const char *id,
                      const char *folder, vc_error *error) {
  runner->subjects = *subjects;
  runner->replayed.id = id;
  runner->replayed.began = vc_now();
  vc_task *task = &runner->replayed.task;
  *task = task_for(runner, index, vc_case_id_suite(id));
  return vc_require_applicable(task, error) &&
         vc_replay_case(task->subject, id, folder, &runner->replayed.result, error);
}

bool vc_runner_record_replay(vc_runner *runner, vc_error *error) {
  vc_task *task = &runner->replayed.task;
  vc_subject *subject = vc_arena_alloc(&runner->memory, sizeof *subject);
  if (!subject)
    return vc_error_out_of_memory(error);
  *subject = *task->subject;
  subject->sample_count = 1;
  subject->dtypes &= -subject->dtypes;
  task->subject = subject;
  task->is_replay = true;
  runner->tasks = (vc_tasks){task, 1};
  runner->replayed.id = NULL;
  vc_findings *findings = &runner->findings;
  findings->seconds = vc_now() - runner->replayed.began;
  vc_results_writer writer = {0};
  vc_collector collector;
  bool is_well = vc_collector_open(&collector, runner->tasks, (vc_shard){0}, findings, error);
  if (wants_results(runner)) {
    collector.recorder = vc_results_recorder(&writer);
    is_well = is_well && open_results(runner, &writer, error);
  }
  is_well =
      is_well && vc_collector_enter(&collector, vc_result_of_replay(&runner->replayed.result));
  is_well =
      vc_collector_close(&collector) && is_well &&
      (!wants_results(runner) || vc_results_writer_complete(&writer, findings->seconds, error));
  vc_results_writer_close(&writer);
  return is_well;
}
