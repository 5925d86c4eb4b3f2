#include <stdlib.h>

#include "base/common.h"
#include "base/error.h"
#include "base/json.h"
#include "base/terminal.h"
#include "cli/choice.h"
#include "verify/select/records.h"

typedef struct {
  vc_task_settings tasks;
  vc_choice choice;
  vc_run_settings run;
  const char *records_path;
  bool json;
} settings;

static int compare_ids(const void *a, const void *b) {
  return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static json_t *document_of(const vc_choice *choice, const char *const *ids) {
  json_t *list = json_array();
  for (int64_t i = 0; i < choice->counts.taken; i++)
    list = vc_json_append(list, vc_json_text(ids[i]));
  return json_pack("{so so sI sI so}", "criteria", vc_json_text(choice->criteria_name), "shuffle",
                   choice->shuffle ? json_integer(choice->shuffle_seed) : json_null(), "total",
                   (json_int_t)choice->counts.listed, "selected", (json_int_t)choice->counts.taken,
                   "ids", list);
}

/* Frees the ids, which are NULL if memory was short. */
static vc_exit answer(const settings *s, const char **ids) {
  if (!ids)
    return vc_cannot_run("out of memory");
  vc_exit status = s->choice.is_incomplete ? VC_EXIT_FOUND : VC_EXIT_OK;
  qsort(ids, (size_t)s->choice.counts.taken, sizeof *ids, compare_ids);
  if (s->choice.counts.taken == 0)
    status = vc_cannot_run("the criteria '%s' select none of %s test%s", s->choice.criteria_name,
                           vc_spell_count(s->choice.counts.listed).text,
                           vc_plural(s->choice.counts.listed));
  else if (s->json)
    status = vc_answer_in_json(document_of(&s->choice, ids), status);
  else
    for (int64_t i = 0; i < s->choice.counts.taken && !vc_was_interrupted(); i++)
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
  vc_show(&terminal, VC_PLAIN, ": the selection takes none of its tests");
  vc_end_line(&terminal);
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
  vc_error error;
  vc_text_file file;
  vc_records records = {0};
  bool chosen = vc_text_file_read_up_to(&file, s->records_path, VC_RECORDS_MOST_MIB, &error) &&
                vc_read_records(&file, &s->choice.config, &records, &error);
  vc_text_file_free(&file);
  chosen = chosen &&
           ((vc_choose(&records.list, s->choice.shuffle_seed) && name_dropped_records(&records)) ||
            vc_error_out_of_memory(&error));
  vc_exit status = chosen ? answer(s, taken_ids(&records.list, &s->choice.counts))
                          : vc_cannot_run("%s", error.message);
  vc_records_free(&records);
  return status;
}

static vc_exit select_cases(settings *s, const vc_invocation *invocation) {
  vc_task_list tasks;
  vc_exit status = VC_EXIT_CANNOT_RUN;
  if (vc_open_tasks(&tasks, &s->tasks, invocation) &&
      vc_list_cases(&s->choice, &tasks, &s->run, true)) {
    const char **ids = calloc((size_t)s->choice.counts.taken + 1, sizeof *ids);
    if (ids)
      vc_get_taken_ids(s->choice.listing, ids);
    status = answer(s, ids);
    vc_narrow_tasks(s->choice.listing, s->choice.criteria_name, tasks.tasks);
    for (const vc_task *task = tasks.tasks; task < tasks.tasks + tasks.count; task++)
      if (task->selection.total > 0 && task->selection.selected == 0)
        name_dropped(task->subject->name, task->suite);
  }
  vc_close_tasks(&tasks);
  return status;
}

static bool options_agree(const settings *s, const vc_invocation *invocation) {
  const char *problem = NULL;
  if (!s->choice.config_path)
    problem = "select needs --config FILE";
  else if (s->records_path && invocation->argument_count)
    problem = "--from selects among the file's records; it takes no op";
  else if (s->records_path && strcmp(s->records_path, "-") == 0 &&
           strcmp(s->choice.config_path, "-") == 0)
    problem = "--config and --from cannot both be standard input";
  if (problem)
    vc_cannot_run("%s", problem);
  return !problem && (!s->records_path || VC_TAKES_ONLY(invocation, "--from", "from", "config",
                                                        "criteria", "shuffle", "json"));
}

static vc_exit run(vc_invocation *invocation) {
  settings s = {.tasks = vc_default_task_settings(), .run = vc_default_run_settings()};
  const vc_option options[] = {
      VC_CHOICE_OPTIONS(&s.choice),
      {"from", "TESTS.jsonl", "select among any tool's records", .text = &s.records_path},
      VC_TASK_OPTIONS(&s.tasks),
      VC_RUN_OPTIONS(&s.run),
      VC_JSON_OPTION(&s.json),
  };
  if (!vc_parse_options(invocation, options, VC_LENGTH(options)))
    return invocation->status;
  vc_exit status = VC_EXIT_CANNOT_RUN;
  if (options_agree(&s, invocation) && vc_resolve_task_names(&s.tasks) && vc_read_choice(&s.choice))
    status = s.records_path ? select_records(&s) : select_cases(&s, invocation);
  vc_close_choice(&s.choice);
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
