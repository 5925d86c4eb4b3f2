#include "verify/report/html/page.h"

#include "verify/expect/status.h"
#include "verify/report/html/parts.h"
#include "verify/results/suite_tally.h"

/* Gives the style that it is to be shown in. */
static const char *put_verdict(vc_writer *verdict, const vc_findings *findings, vc_census counted) {
  if (counted.failing)
    vc_put(verdict, "%d of %d op%s failed", counted.failing, counted.all, vc_plural(counted.all));
  if (counted.stale)
    vc_put(verdict, "%s%d op%s passed against an xfail", counted.failing ? "; " : "", counted.stale,
           vc_plural(counted.stale));
  if (counted.failing || counted.stale)
    return "bad";
  if (vc_checked_nothing(findings)) {
    vc_put(verdict, "Nothing was checked");
    return "bad";
  }
  if (findings->interrupted || findings->shard_count > 1) {
    vc_put(verdict, "No failure %s", findings->interrupted ? "so far" : "in this shard");
    return "partial";
  }
  int passed = counted.all - counted.expected - counted.skipped;
  vc_put(verdict, "%d op%s passed", passed, vc_plural(passed));
  if (counted.expected)
    vc_put(verdict, ", %d failed as expected", counted.expected);
  if (counted.skipped)
    vc_put(verdict, ", %d skipped", counted.skipped);
  return "good";
}

static void write_head(FILE *page, const char *verdict) {
  vc_markup(page,
            "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
            "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
            "<meta http-equiv=\"Content-Security-Policy\" "
            "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
            "<title>vmapcheck: %s</title>\n",
            verdict);
  vc_html_style(page, NULL);
}

static void write_run(FILE *page, const vc_findings *findings) {
  const vc_task *first = findings->summaries[0].task;
  vc_markup(page, "<p class=\"note\">Profile %s, seed ", first->profile->name);
  fprintf(page, "%llu", (unsigned long long)first->seed);
  vc_markup(page, "%s, in %.1f s.", first->no_fallback ? ", without the fallback" : "",
            findings->seconds);
  vc_phrase selection = vc_describe_selection(findings);
  if (selection.text[0])
    vc_markup(page, " Selected %s.", selection.text);
  if (findings->shard_count > 1)
    vc_markup(page, " This is shard %d of %d; <code>merge</code> gives the verdict.",
              findings->shard, findings->shard_count);
  if (findings->interrupted)
    vc_markup(page, " <strong>The run was interrupted, so this report is partial.</strong>");
  vc_markup(page, "</p>\n");
}

static void write_expired(FILE *page, const vc_findings *findings) {
  const vc_expectations *expectations = vc_expectations_of(findings);
  for (int i = 0; i < expectations->count; i++)
    if (expectations->items[i].has_expired)
      vc_markup(page, "<p class=\"diagnosis\">Expired, and no longer applied: %s</p>\n",
                vc_describe_entry(findings, &expectations->items[i]).text);
}

static void write_figures(FILE *page, const vc_counts *counts) {
  const struct {
    const char *name;
    int64_t count;
  } figures[] = {
      {"cases", vc_case_count(counts)},           {"failed", counts->failed},
      {"failed as expected", counts->xfailed},    {"differed, but fail nothing", counts->tolerated},
      {"compared values", counts->compared},      {"rejected by both sides", counts->rejected},
      {"had none to compare", counts->no_values}, {"skipped", counts->skipped}};
  vc_markup(page, "<dl class=\"figures\">");
  for (size_t i = 0; i < sizeof figures / sizeof *figures; i++)
    if (figures[i].count || i == 0)
      vc_markup(page, "<div><dt>%s<dd>%s</div>", figures[i].name,
                vc_spell_count(figures[i].count).text);
  vc_markup(page, "</dl>\n");
}

void vc_write_html(FILE *page, const vc_findings *findings, const char *const *replay,
                   const vc_timings *timings) {
  vc_census counted = vc_census_of(findings);
  bool has_details = counted.failing + counted.stale + counted.expected + counted.warned > 0;
  char verdict[128];
  vc_writer writer = VC_WRITER(verdict);
  const char *verdict_style = put_verdict(&writer, findings, counted);
  write_head(page, verdict);
  vc_markup(page, "<header><p class=\"brand\">vmapcheck</p>\n<h1 class=\"%s\">%s</h1>\n",
            verdict_style, verdict);
  if (vc_checked_nothing(findings))
    vc_markup(page, "<p class=\"diagnosis\">%s</p>\n", vc_explain_empty_run(findings).text);
  write_run(page, findings);
  write_expired(page, findings);
  write_figures(page, &findings->counts);
  vc_markup(page, "<nav><a href=\"#ops\">Ops and suites</a>");
  if (has_details)
    vc_markup(page, "<a href=\"#failures\">Failures</a>");
  vc_markup(page, "<a href=\"#missing\">Missing rules</a>");
  if (timings)
    vc_markup(page, "<a href=\"#times\">Rule against loop</a>");
  vc_markup(page, "</nav></header>\n<main><h2 id=\"ops\">Ops and suites</h2>\n");
  vc_html_matrix(page, findings);
  if (has_details)
    vc_html_failures(page, findings, replay);
  vc_html_missing_rules(page, findings);
  if (timings) {
    vc_markup(page, "<h2 id=\"times\">Rule against loop</h2>\n");
    vc_html_plots(page, timings);
  }
  vc_markup(page, "</main>\n</html>\n");
}

static void begin_section(FILE *page) {
  /* A notebook would take text between dollar signs for a formula. */
  vc_markup(page, "<section class=\"vmapcheck tex2jax_ignore mathjax_ignore\" style=\"margin: 0; "
                  "padding: .75rem\">\n");
  vc_html_style(page, "section.vmapcheck");
}

static void write_caption(FILE *page, const char *style, const char *caption) {
  vc_terminal text = vc_markup_terminal(page);
  vc_markup(page, "<pre class=\"caption %s\">\n", style);
  vc_show_block(&text, caption, strlen(caption));
  vc_markup(page, "</pre>\n");
}

void vc_write_plots_section(FILE *page, const vc_timings *timings, const char *caption) {
  begin_section(page);
  write_caption(page, "", caption);
  vc_html_plots(page, timings);
  vc_markup(page, "</section>\n");
}

void vc_write_html_section(FILE *page, const vc_findings *findings, const char *const *replay,
                           const char *caption) {
  begin_section(page);
  char verdict[128];
  vc_writer writer = VC_WRITER(verdict);
  const char *verdict_style = put_verdict(&writer, findings, vc_census_of(findings));
  if (*caption) {
    write_caption(page, verdict_style, caption);
  } else {
    vc_markup(page, "<h1 class=\"%s\">%s</h1>\n", verdict_style, verdict);
    write_figures(page, &findings->counts);
    vc_html_matrix(page, findings);
  }
  write_expired(page, findings);
  vc_html_cards(page, findings, replay);
  vc_markup(page, "</section>\n");
}
