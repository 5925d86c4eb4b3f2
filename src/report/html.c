#include "report/html.h"

#include <string.h>

#include "report/html_parts.h"
#include "verify/standing.h"

static const unsigned char style[] = {
#include "html_style.inc"
};

typedef struct {
  int ops, failing, stale, expected, skipped;
} census;

static census census_of(const vc_findings *findings) {
  census counted = {0};
  VC_FOR_EACH_OP (op, findings) {
    counted.ops++;
    counted.failing += op.grade < VC_GRADE_STALE;
    counted.stale += op.grade == VC_GRADE_STALE;
    counted.expected += op.grade == VC_GRADE_EXPECTED;
    counted.skipped += op.grade > VC_GRADE_PASSED;
  }
  return counted;
}

/* Gives the style that it is to be shown in. */
static const char *put_verdict(vc_writer *verdict, const vc_findings *findings, census counted) {
  if (counted.failing)
    vc_put(verdict, "%d of %d op%s failed", counted.failing, counted.ops, vc_plural(counted.ops));
  if (counted.stale)
    vc_put(verdict, "%s%d op%s passed against an xfail", counted.failing ? "; " : "", counted.stale,
           vc_plural(counted.stale));
  if (counted.failing || counted.stale)
    return "bad";
  if (findings->interrupted || findings->shard_count > 1) {
    vc_put(verdict, "No failure %s", findings->interrupted ? "so far" : "in this shard");
    return "partial";
  }
  int passed = counted.ops - counted.expected - counted.skipped;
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
            "<title>vmapcheck: %s</title>\n<style>\n",
            verdict);
  fwrite(style, 1, sizeof style, page);
  vc_markup(page, "</style>\n");
}

static void write_run(FILE *page, const vc_findings *findings) {
  const vc_task *first = findings->summaries[0].task;
  vc_markup(page, "<p class=\"note\">Profile %s, seed ", first->profile->name);
  fprintf(page, "%llu", (unsigned long long)first->seed);
  vc_markup(page, "%s, in %.1f s.", first->no_fallback ? ", without the fallback" : "",
            findings->seconds);
  vc_line selection = vc_describe_selection(findings);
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
  } figures[] = {{"cases", vc_case_count(counts)},
                 {"failed", counts->failed},
                 {"failed as expected", counts->xfailed},
                 {"compared values", counts->compared},
                 {"rejected by both sides", counts->rejected},
                 {"had none to compare", counts->no_values},
                 {"skipped", counts->skipped}};
  vc_markup(page, "<dl class=\"figures\">");
  for (size_t i = 0; i < sizeof figures / sizeof *figures; i++)
    if (figures[i].count || i == 0)
      vc_markup(page, "<div><dt>%s<dd>%s</div>", figures[i].name,
                vc_spell_count(figures[i].count).text);
  vc_markup(page, "</dl>\n");
}

/* It names arguments between backquotes. */
static void write_diagnosis(FILE *page, const char *rest) {
  vc_terminal text = vc_markup_terminal(page);
  vc_markup(page, "<p class=\"diagnosis\">");
  for (const char *open, *close; (open = strchr(rest, '`')) && (close = strchr(open + 1, '`'));
       rest = close + 1) {
    vc_show(&text, VC_PLAIN, "%.*s", (int)(open - rest), rest);
    vc_markup(page, "<code>");
    vc_show(&text, VC_PLAIN, "%.*s", (int)(close - open - 1), open + 1);
    vc_markup(page, "</code>");
  }
  vc_markup(page, "%s</p>\n", rest);
}

static void write_failure(FILE *page, const vc_summary *summary, const vc_failure *failure,
                          const char *const *replay) {
  vc_markup(page, "<h4>%s", failure->headline);
  if (failure->id[0])
    vc_markup(page, " <small>%s of %s cases</small>", vc_spell_count(failure->count).text,
              vc_spell_count(vc_case_count(&summary->counts)).text);
  vc_markup(page, "</h4>\n");
  const char *const diagnoses[] = {failure->finding, failure->pattern};
  for (int i = 0; i < 2; i++)
    if (diagnoses[i][0])
      write_diagnosis(page, diagnoses[i]);
  vc_markup(page, "<dl class=\"evidence\">");
  for (int i = 0; i < failure->remark_count; i++)
    vc_markup(page, "<dt>%s<dd><code>%s</code>\n", failure->remarks[i].label,
              failure->remarks[i].text);
  if (failure->id[0] && replay) {
    vc_terminal text = vc_markup_terminal(page);
    vc_markup(page, "<dt>replay<dd><code class=\"replay\">");
    vc_show_command(&text, replay, failure->id);
    vc_markup(page, "</code>");
  }
  vc_markup(page, "</dl>\n");
}

static void write_task(FILE *page, const vc_findings *findings, const vc_summary *summary,
                       const char *const *replay, bool is_open) {
  vc_grade grade = vc_grade_of(findings, summary);
  vc_markup(page, "<details%s><summary>", is_open ? " open" : "");
  vc_html_grade(page, grade);
  vc_markup(page, " in <code>%s</code></summary>\n", summary->task->suite->name);
  vc_markup(page, "<div class=\"task\" id=\"task-%d\"><div class=\"causes\">\n",
            (int)(summary - findings->summaries));
  if (grade == VC_GRADE_STALE)
    vc_markup(page, "<p class=\"diagnosis\">%s</p>\n", vc_explain_grade(findings, summary).text);
  for (int i = 0; i < summary->failure_count; i++)
    write_failure(page, summary, &summary->failures[i], replay);
  for (int i = 0; i < summary->xfail_count; i++) {
    const vc_xfail *xfail = &summary->xfails[i];
    vc_markup(page, "<p class=\"entry\">Expected by %s</p>\n",
              vc_describe_entry(findings, xfail->entry).text);
    for (int k = 0; k < xfail->failure_count; k++)
      write_failure(page, summary, &xfail->failures[k], replay);
  }
  vc_markup(page, "</div>\n");
  vc_html_grid(page, summary);
  vc_markup(page, "</div></details>\n");
}

/* One mistake often fails several suites, so only the first of the gravest is unfolded. */
static void write_op(FILE *page, const vc_findings *findings, vc_op_findings op,
                     const char *const *replay) {
  vc_markup(page, "<article class=\"card\"><h3><code>%s</code></h3>\n", op.name);
  bool may_open = op.grade != VC_GRADE_EXPECTED;
  for (const vc_summary *summary = op.begin; summary < op.end; summary++) {
    vc_grade grade = vc_grade_of(findings, summary);
    if (vc_has_details(grade))
      write_task(page, findings, summary, replay, may_open && grade == op.grade);
    may_open = may_open && grade != op.grade;
  }
  vc_markup(page, "</article>\n");
}

static void write_failures(FILE *page, const vc_findings *findings, const char *const *replay) {
  vc_markup(page, "<h2 id=\"failures\">Failures</h2>\n"
                  "<p class=\"note\">Each cause comes with its smallest case. A grid counts the "
                  "cases by each input's in-dim; None is unbatched.</p>\n"
                  "<p class=\"legend\"><span><span class=\"key all\">✕</span> all fail</span>"
                  "<span><span class=\"key some\">25&#37;</span> that share fails</span>"
                  "<span><span class=\"key none\">✓</span> all pass</span>"
                  "<span><span class=\"key untried\">·</span> not tried</span>"
                  "<span>The small figure is the number of cases.</span></p>\n");
  for (vc_grade grade = 0; vc_has_details(grade); grade++)
    VC_FOR_EACH_OP (op, findings)
      if (op.grade == grade)
        write_op(page, findings, op, replay);
}

static const vc_failure *find_no_rule(const vc_failure *failures, int count) {
  for (int i = 0; i < count; i++)
    if (failures[i].verdict == VC_FAIL_NO_RULE)
      return &failures[i];
  return NULL;
}

/* False if the task never needed the fallback. */
static bool put_missing_rule(vc_writer *line, const vc_summary *summary) {
  const vc_failure *refusal = find_no_rule(summary->failures, summary->failure_count);
  for (int i = 0; i < summary->xfail_count && !refusal; i++)
    refusal = find_no_rule(summary->xfails[i].failures, summary->xfails[i].failure_count);
  int64_t count = refusal ? refusal->count : summary->counts.by_fallback;
  if (count == 0)
    return false;
  vc_put(line, "%s of %s cases need the fallback", vc_spell_count(count).text,
         vc_spell_count(vc_case_count(&summary->counts)).text);
  if (refusal && refusal->lacking_rule[0] &&
      strcmp(refusal->lacking_rule, summary->task->subject->name) != 0)
    vc_put(line, ", for %s,", refusal->lacking_rule);
  return true;
}

static void write_missing_rules(FILE *page, const vc_findings *findings) {
  int count = 0;
  vc_markup(page, "<h2 id=\"missing\">Missing rules</h2>\n");
  VC_FOR_EACH_OP (op, findings) {
    char line[VC_MESSAGE_SIZE];
    vc_writer writer = VC_WRITER(line);
    const vc_summary *summary = op.begin;
    while (summary < op.end && !put_missing_rule(&writer, summary))
      summary++;
    if (summary == op.end)
      continue;
    if (count++ == 0)
      vc_markup(page, "<p class=\"note\">For want of a rule, vmap runs these one lane at a time. "
                      "<code>coverage --rank</code> says what that costs.</p><dl class=\"list\">");
    vc_markup(page, "<dt><code>%s</code><dd>%s in <code>%s</code>\n", op.name, line,
              summary->task->suite->name);
  }
  if (count)
    vc_markup(page, "</dl>\n");
  else
    vc_markup(page, "<p class=\"note\">No case of this run needed the fallback.</p>\n");
}

void vc_write_html(FILE *page, const vc_findings *findings, const char *const *replay,
                   const vc_timings *timings) {
  census counted = census_of(findings);
  bool has_details = counted.failing + counted.stale + counted.expected > 0;
  char verdict[128];
  vc_writer writer = VC_WRITER(verdict);
  const char *verdict_style = put_verdict(&writer, findings, counted);
  write_head(page, verdict);
  vc_markup(page, "<header><p class=\"brand\">vmapcheck</p>\n<h1 class=\"%s\">%s</h1>\n",
            verdict_style, verdict);
  write_run(page, findings);
  write_expired(page, findings);
  write_figures(page, &findings->counts);
  vc_markup(page, "<nav><a href=\"#ops\">Ops and suites</a>");
  if (has_details)
    vc_markup(page, "<a href=\"#failures\">Failures</a>");
  vc_markup(page, "<a href=\"#missing\">Missing rules</a><a href=\"#times\">Rule against loop</a>"
                  "</nav></header>\n<main><h2 id=\"ops\">Ops and suites</h2>\n");
  vc_html_matrix(page, findings);
  if (has_details)
    write_failures(page, findings, replay);
  write_missing_rules(page, findings);
  vc_markup(page, "<h2 id=\"times\">Rule against loop</h2>\n");
  vc_html_plots(page, timings);
  vc_markup(page, "</main>\n</html>\n");
}
