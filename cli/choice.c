#include "cli/choice.h"

#include <inttypes.h>

#include "base/text.h"
#include "base/text_file.h"

static bool read_seed(vc_choice *choice) {
  vc_error error;
  vc_scanner scanner = {.at = choice->shuffle, .error = &error};
  choice->shuffle_seed = VC_UNSHUFFLED;
  if (!choice->shuffle || (vc_scan_integer(&scanner, &choice->shuffle_seed) && !*scanner.at &&
                           choice->shuffle_seed >= 0))
    return true;
  vc_cannot_run("--shuffle takes a whole number from 0 to %" PRId64 ", not '%s'", INT64_MAX,
                choice->shuffle);
  return false;
}

bool vc_read_choice(vc_choice *choice) {
  if (!read_seed(choice))
    return false;
  choice->criteria_name = choice->criteria_name ? choice->criteria_name : VC_DEFAULT_CRITERIA;
  vc_error error;
  vc_text_file file;
  bool was_read = vc_text_file_read(&file, choice->config_path, &error) &&
                  vc_parse_selection_config(&choice->config, file.text, file.name,
                                            choice->criteria_name, &error);
  vc_text_file_free(&file);
  return vc_succeeded(was_read, &error);
}

static void warn_of_gaps(const vc_findings *findings) {
  for (int i = 0; i < findings->summary_count; i++) {
    const vc_summary *summary = &findings->summaries[i];
    if (summary->counts.failed)
      fprintf(
          stderr,
          "vmapcheck: %s [%s]: some cases cannot be listed, since a sample fails without vmap\n",
          summary->task->subject->name, summary->task->suite->name);
  }
}

bool vc_list_cases(vc_choice *choice, const vc_task_list *tasks, const vc_run_settings *run,
                   bool with_ids) {
  vc_error error;
  choice->listing = vc_open_listing(&choice->config, vc_tasks_of(tasks), with_ids, &error);
  if (!choice->listing)
    return vc_succeeded(false, &error);
  vc_findings findings = {0};
  bool listed =
      vc_run_tasks(vc_listing_tasks(choice->listing), run, &findings) && !findings.interrupted;
  warn_of_gaps(&findings);
  choice->is_incomplete = findings.counts.failed > 0;
  vc_findings_free(&findings);
  return listed && vc_succeeded(vc_choose_listed(choice->listing, choice->shuffle_seed,
                                                 &choice->counts, &error),
                                &error);
}

bool vc_choose_cases(vc_choice *choice, vc_task_list *tasks, const vc_run_settings *run) {
  if (!choice->config_path) {
    if (choice->criteria_name || choice->shuffle)
      vc_cannot_run("--%s needs --config", choice->shuffle ? "shuffle" : "criteria");
    return !choice->criteria_name && !choice->shuffle;
  }
  if (!vc_read_choice(choice) || !vc_list_cases(choice, tasks, run, false))
    return false;
  vc_narrow_tasks(choice->listing, choice->criteria_name, tasks->tasks);
  return true;
}

void vc_close_choice(vc_choice *choice) {
  vc_close_listing(choice->listing);
  vc_selection_config_free(&choice->config);
}
