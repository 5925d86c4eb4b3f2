#include "cli/reports.h"

#include <string.h>

#include "base/output_file.h"
#include "cli/plots.h"
#include "verify/report/html/page.h"
#include "verify/report/junit.h"

static int choices_of_plots(const vc_reports *reports) {
  return (reports->plots.count > 0) + (reports->timings_path != NULL) + reports->no_plot;
}

static bool options_agree(const vc_reports *reports) {
  const char *problem = NULL;
  if (choices_of_plots(reports) > 0 && !reports->html_path)
    problem = "--plot, --timings and --no-plot need --html";
  else if (choices_of_plots(reports) > 1)
    problem = "--plot, --timings and --no-plot each choose the plots; give one of them";
  if (problem)
    vc_cannot_run("%s", problem);
  return !problem;
}

static bool can_write(const char *path) {
  vc_error error;
  if (path && strcmp(path, "-") == 0) {
    vc_cannot_run("cannot write a report to '-'; name a file, or /dev/stdout");
    return false;
  }
  return !path || vc_succeeded(vc_can_write_file(path, &error), &error);
}

static bool read_timings(vc_timings *timings, const char *path) {
  vc_error error;
  vc_text_file file;
  bool is_read = vc_text_file_read(&file, path, &error) && vc_timings_parse(timings, &file, &error);
  vc_text_file_free(&file);
  return vc_succeeded(is_read, &error);
}

bool vc_open_reports(vc_reports *reports, const vc_library_settings *library) {
  reports->library = library;
  if (!options_agree(reports) || !can_write(reports->junit_path) || !can_write(reports->html_path))
    return false;
  if (reports->timings_path)
    return read_timings(&reports->timings, reports->timings_path);
  return reports->plots.count == 0 || vc_time_named(&reports->timings, library, &reports->plots);
}

void vc_close_reports(vc_reports *reports) { vc_timings_free(&reports->timings); }

typedef struct {
  const vc_findings *findings;
  const char *const *replay;
  const vc_timings *timings;
} contents;

static void write_junit(FILE *stream, void *user) {
  const contents *report = user;
  vc_write_junit(stream, report->findings, report->replay);
}

static void write_html(FILE *stream, void *user) {
  const contents *report = user;
  vc_write_html(stream, report->findings, report->replay, report->timings);
}

static bool write_report(const char *path, vc_contents_fn *write, contents report) {
  vc_error error;
  return !path || vc_succeeded(vc_write_file(path, write, &report, &error), &error);
}

bool vc_write_reports(const vc_reports *reports, const vc_findings *findings,
                      const char *const *replay) {
  contents report = {findings, replay, &reports->timings};
  bool all_well = write_report(reports->junit_path, write_junit, report);
  vc_timings unasked = {0};
  if (reports->html_path && choices_of_plots(reports) == 0) {
    all_well = vc_time_a_few(&unasked, reports->library, findings) && all_well;
    report.timings = &unasked;
  }
  all_well = write_report(reports->html_path, write_html, report) && all_well;
  vc_timings_free(&unasked);
  return all_well;
}
