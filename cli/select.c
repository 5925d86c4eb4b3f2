#include <stdlib.h>

#include "base/common.h"
#include "base/error.h"
#include "base/json.h"
#include "base/terminal.h"
#include "cli/running.h"
#include "cli/tasks.h"
#include "verify/select/records.h"

typedef struct {
  vc_checking checking;
  const char *records_path;
  bool json;
} settings;

static int compare_ids(const void *a, const void *b) {
  return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static json_t *document_of(const vc_runner *runner, const char *const *ids) {
  json_t *list = json_array();
  for (int64_t i = 0; i < runner->choice.taken; i++)
    list = vc_json_append(list, vc_json_text(ids[i]));
  return json_pack(
      "{so so sI sI so}", "criteria", vc_json_text(runner->options.criteria), "shuffle",
      runner->options.shuffle ? json_integer(runner->resolved.shuffle_seed) : json_null(), "total",
      (json_int_t)runner->choice.listed, "selected", (json_int_t)runner->choice.taken, "ids", list);
}

/* Frees the ids, which are NULL if memory was short. */
static vc_exit answer(const settings *s, const char **ids) {
  if (!ids)
    return vc_cannot_run("out of memory");
  const vc_runner *runner = &s->checking.runner;
  vc_choice_counts counts = runner->choice;
  vc_exit status = runner->is_listed_in_part ? VC_EXIT_FOUND : VC_EXIT_OK;
  qsort(ids, (size_t)counts.taken, sizeof *ids, compare_ids);
  if (counts.taken == 0)
    status = vc_cannot_run("the criteria '%s' select none of %s test%s", runner->options.criteria,
                           vc_spell_count(counts.listed).text, vc_plural(counts.listed));
  else if (s->json)
    status = vc_answer_in_json(document_of(runner, ids), status);
  else
    for (int64_t i = 0; i < counts.taken && !vc_was_interrupted(); i++)
      puts(ids[i]);
  free(ids);
  return status;
}

static const char **taken_ids(const vc_candidates *list, vc_choice_counts *counts) {
  const char **ids = calloc(list->count + 1, sizeof *ids);
  counts->listed = (int64_t)list->count;
  for (size_t i = 0; i < list->count && ids; i++)
    if (list->items[i]->is_taken)
      ids[counts->taken++] = vc_candidate_id(list->items[i]);
  return ids;
}

static void name_dropped(const char *op, const vc_suite *suite) {
  vc_terminal terminal = vc_terminal_on(stderr);
  vc_show(&terminal, VC_YELLOW, "dropped ");
  vc_show(&terminal, VC_PLAIN, "%s", op);
  if (suite)
    vc_show(&terminal, VC_PLAIN, " [%s]", suite->name);
  vc_show(&terminal, VC_PLAIN, ": the selection takes none of its tests\n");
}

static bool name_dropped_records(const vc_records *records) {
  vc_key_table taken = {0};
  bool has_memory = true;
  for (size_t i = 0; has_memory && i < records->list.count; i++) {
    int64_t *count = vc_key_place(&taken, records->list.items[i]->op);
    has_memory = count;
    if (count)
      *count += records->list.items[i]->is_taken;
  }
  for (const vc_record_op *op = records->ops; has_memory && op; op = op->next)
    if (!vc_key_number(&taken, op->key))
      name_dropped(op->name, NULL);
  vc_key_table_free(&taken);
  return has_memory;
}

static vc_exit select_records(settings *s) {
  vc_runner *runner = &s->checking.runner;
  vc_error error;
  vc_text_file file = {0};
  vc_records records = {0};
  bool chosen = vc_runner_read_config(runner, &error) &&
                vc_text_file_read_up_to(&file, s->records_path, VC_RECORDS_MOST_MIB, &error) &&
                vc_read_records(&file, &runner->config, &records, &error);
  vc_text_file_free(&file);
  chosen = chosen && ((vc_choose(&records.list, runner->resolved.shuffle_seed) &&
                       name_dropped_records(&records)) ||
                      vc_error_out_of_memory(&error));
  vc_exit status = chosen ? answer(s, taken_ids(&records.list, &runner->choice))
                          : vc_cannot_run("%s", error.message);
  vc_records_free(&records);
  return status;
}

static vc_exit select_cases(settings *s, const vc_invocation *invocation) {
  vc_runner *runner = &s->checking.runner;
  vc_error error;
  if (!vc_make_tasks(&s->checking, invocation))
    return VC_EXIT_CANNOT_RUN;
  if (!vc_runner_choose(runner, true, &error))
    return vc_stopped_by(&error);
  const char **ids = calloc((size_t)runner->choice.taken + 1, sizeof *ids);
  if (ids)
    vc_get_taken_ids(runner->listing, ids);
  vc_exit status = answer(s, ids);
  vc_task *tasks = (vc_task *)runner->tasks.items;
  vc_narrow_tasks(runner->listing, runner->options.criteria, tasks);
  for (const vc_task *task = tasks; task < tasks + runner->tasks.count; task++)
    if (task->selection.total > 0 && task->selection.selected == 0)
      name_dropped(task->subject->name, task->suite);
  return status;
}

static vc_exit select_any(settings *s, const vc_invocation *invocation) {
  const char *config_path = s->checking.options.config_path;
  if (!config_path)
    return vc_cannot_run("select needs --config FILE");
  if (s->records_path && invocation->argument_count)
    return vc_cannot_run("--from selects among the file's records; it takes no op");
  if (s->records_path && strcmp(s->records_path, "-") == 0 && strcmp(config_path, "-") == 0)
    return vc_cannot_run("--config and --from cannot both be standard input");
  if (s->records_path &&
      !VC_TAKES_ONLY(invocation, "--from", "from", "config", "criteria", "shuffle", "json"))
    return VC_EXIT_CANNOT_RUN;
  vc_error error;
  if (!vc_runner_open(&s->checking.runner, &s->checking.options, &error))
    return vc_cannot_run("%s", error.message);
  return s->records_path ? select_records(s) : select_cases(s, invocation);
}

static vc_exit run(vc_invocation *invocation) {
  settings s = {0};
  vc_start_checking(&s.checking);
  const vc_option options[] = {
      VC_CHOICE_OPTIONS(&s.checking.options),
      {"from", "TESTS.jsonl", "select among any tool's records", .text = &s.records_path},
      VC_TASK_OPTIONS(&s.checking),
      VC_RUN_OPTIONS(&s.checking.options.workers),
      VC_JSON_OPTION(&s.json),
  };
  if (!vc_parse_options(invocation, options, VC_LENGTH(options)))
    return invocation->status;
  vc_exit status = select_any(&s, invocation);
  vc_end_checking(&s.checking);
  return status;
}

const vc_command vc_select_command = {
    .name = "select",
    .operands = "[OP or FILE.vc...]",
    .summary = "print the cases that a configuration selects",
    .examples = "  vmapcheck select --config selection.json --criteria smoke 'conv*'\n"
                "  vmapcheck select --config selection.json --from tests.jsonl --shuffle 7\n",
    .has_workers = true,
    .run = run,
};
