#include <stdlib.h>

#include "base/common.h"
#include "base/json.h"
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

static vc_exit answer(const settings *s, const char **ids) {
  const vc_runner *runner = s->checking.runner;
  vc_choice_counts counts = runner->choice;
  qsort(ids, (size_t)counts.taken, sizeof *ids, compare_ids);
  if (counts.taken == 0) {
    vc_complain(vc_spell("the criteria '%s' select none of %s test%s", runner->options.criteria,
                         vc_spell_count(counts.listed).text, vc_plural(counts.listed))
                    .text);
    return VC_EXIT_CANNOT_RUN;
  }
  if (s->json)
    vc_answer_in_json(document_of(runner, ids));
  else
    for (int64_t i = 0; i < counts.taken && !vc_was_interrupted(); i++)
      puts(ids[i]);
  return runner->is_listed_in_part ? VC_EXIT_FOUND : VC_EXIT_OK;
}

static void name_dropped(const char *op, const vc_suite *suite) {
  vc_show(VC_TERMINAL(stderr), VC_YELLOW, "dropped ");
  vc_show(VC_TERMINAL(stderr), VC_PLAIN, "%s%s: the selection takes none of its tests\n", op,
          suite ? vc_spell(" [%s]", suite->name).text : "");
}

static void free_records(void *records) { vc_records_free(records); }

static void free_symbols(void *symbols) { vc_symbols_free(symbols); }

static vc_records *read_records(vc_runner *runner, const char *path) {
  vc_records *records = vc_lasting_object(sizeof *records, free_records);
  vc_text_file file = {0};
  vc_error error;
  bool was_read = vc_runner_read_config(runner, &error) &&
                  vc_text_file_read_up_to(&file, path, VC_RECORDS_MOST_MIB, &error) &&
                  vc_read_records(&file, &runner->config, records, &error);
  vc_text_file_free(&file);
  vc_require(was_read, &error);
  return records;
}

static vc_exit select_records(settings *s) {
  vc_runner *runner = s->checking.runner;
  vc_records *records = read_records(runner, s->records_path);
  vc_require_memory(vc_choose(&records->list, runner->resolved.shuffle_seed));
  runner->choice.listed = records->list.count;
  const char **ids = vc_lasting(records->list.count, sizeof *ids);
  vc_symbols *taken_ops = vc_lasting_object(sizeof *taken_ops, free_symbols);
  for (int i = 0; i < records->list.count; i++) {
    const vc_candidate *test = records->list.items[i].object;
    if (test->is_taken) {
      ids[runner->choice.taken++] = vc_candidate_id(test);
      vc_require_memory(vc_symbol_for(taken_ops, vc_as_name(&test->op)));
    }
  }
  for (int i = 0; i < records->ops.count; i++)
    if (!vc_find_symbol(taken_ops,
                        vc_as_name(&(vc_key){vc_key_of_name(records->ops.items[i].name)})))
      name_dropped(records->ops.items[i].name.start, NULL);
  return answer(s, ids);
}

static vc_exit select_cases(settings *s, const vc_invocation *invocation) {
  vc_runner *runner = s->checking.runner;
  vc_error error;
  vc_make_tasks(&s->checking, invocation);
  vc_require_work(vc_runner_choose(runner, true, &error), &error);
  const char **ids = vc_lasting(runner->choice.taken, sizeof *ids);
  vc_get_taken_ids(&runner->listing, ids);
  vc_exit status = answer(s, ids);
  vc_task *tasks = (vc_task *)runner->tasks.items;
  vc_narrow_tasks(&runner->listing, runner->options.criteria, tasks);
  for (const vc_task *task = tasks; task < tasks + runner->tasks.count; task++)
    if (task->selection.total > 0 && task->selection.selected == 0)
      name_dropped(task->subject->name, task->suite);
  return status;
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
  vc_parse_options(invocation, options, VC_LENGTH(options));
  const char *config_path = s.checking.options.config_path;
  if (!config_path)
    vc_cannot_run("select needs --config FILE");
  if (s.records_path && invocation->argument_count)
    vc_cannot_run("--from selects among the file's records; it takes no op");
  if (s.records_path && strcmp(s.records_path, "-") == 0 && strcmp(config_path, "-") == 0)
    vc_cannot_run("--config and --from cannot both be standard input");
  if (s.records_path)
    VC_TAKES_ONLY(invocation, "--from", "from", "config", "criteria", "shuffle", "json");
  s.checking.runner = vc_open_runner(&s.checking.options);
  return s.records_path ? select_records(&s) : select_cases(&s, invocation);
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
