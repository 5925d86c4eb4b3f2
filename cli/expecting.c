#include "cli/expecting.h"

#include "base/error.h"

static bool read_options(vc_expecting *expecting, vc_date *today, vc_error *error) {
  if (expecting->today_text && !vc_parse_date(expecting->today_text, today))
    return vc_error_set(error, VC_ERROR_ARGUMENT,
                        "--today: there is no date '%.40s'; the form is YYYY-MM-DD",
                        expecting->today_text);
  return !expecting->path || vc_text_file_read(&expecting->file, expecting->path, error);
}

static bool load(vc_expecting *expecting, const char *name, const char *text, vc_date today,
                 const char *const *op_names, vc_error *error) {
  return !text || (vc_parse_expectations(&expecting->expectations, name, text, today, error) &&
                   vc_resolve_expectations(&expecting->expectations, op_names, error));
}

bool vc_expect_of_tasks(vc_expecting *expecting, vc_task_list *tasks) {
  vc_error error;
  vc_date today = vc_today();
  bool loaded =
      read_options(expecting, &today, &error) &&
      load(expecting, expecting->file.name, expecting->file.text, today, tasks->op_names, &error) &&
      vc_attach_expectations(&expecting->expectations, tasks->tasks, tasks->count, &error);
  return vc_succeeded(loaded, &error);
}

bool vc_expect_of_results(vc_expecting *expecting, vc_results *results) {
  vc_error error;
  const vc_text_file *file = &expecting->file;
  vc_date today = results->today ? results->today : vc_today();
  bool loaded =
      read_options(expecting, &today, &error) &&
      load(expecting, file->text ? file->name : results->expectations_name,
           file->text ? file->text : results->expectations, today, results->op_names, &error) &&
      vc_results_expect(results, &expecting->expectations, &error);
  return vc_succeeded(loaded, &error);
}

void vc_close_expecting(vc_expecting *expecting) {
  vc_expectations_free(&expecting->expectations);
  vc_text_file_free(&expecting->file);
}
