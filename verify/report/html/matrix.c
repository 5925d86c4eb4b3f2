/* The table of ops against suites. */
#include "verify/report/html/parts.h"
#include "verify/results/suite_tally.h"

/* More ops that need no attention than this are folded away. */
enum { MOST_UNFOLDED = 16 };

static const struct {
  const char *style;
  const char *sign;
  const char *name;
} looks[VC_TASK_COUNT] = {
    [VC_TASK_CRASHED] = {"crashed", "!", "crashed or hung"},
    [VC_TASK_FAILED] = {"failed", "✕", "failed"},
    [VC_TASK_STALE] = {"stale", "?", "stale xfail"},
    [VC_TASK_EXPECTED] = {"expected", "e", "expected failure"},
    [VC_TASK_WARNED] = {"expected", "w", "passed, with a warning"},
    [VC_TASK_UNFINISHED] = {"unfinished", "…", "not finished"},
    [VC_TASK_FALLBACK] = {"fallback", "↻", "passed, using the fallback"},
    [VC_TASK_PASSED] = {"passed", "✓", "passed"},
    [VC_TASK_SKIPPED] = {"skipped", "s", "skipped"},
    [VC_TASK_NOT_APPLIED] = {"inapplicable", "–", "does not apply"},
};

void vc_html_status(FILE *page, vc_task_status status) {
  vc_markup(page, "<span class=\"sign %s\">%s</span> %s", looks[status].style, looks[status].sign,
            looks[status].name);
}

typedef struct {
  FILE *page;
  const vc_findings *findings;
  vc_suite_tally suites[VC_SUITE_COUNT];
  int suite_count;
} matrix;

static void write_legend(const matrix *m) {
  int counts[VC_TASK_COUNT] = {0};
  for (int i = 0; i < m->findings->summary_count; i++)
    counts[vc_status_of_task(m->findings, &m->findings->summaries[i])]++;
  vc_markup(m->page, "<p class=\"legend\">");
  for (vc_task_status status = 0; status < VC_TASK_COUNT; status++) {
    if (!counts[status])
      continue;
    vc_markup(m->page, "<span>");
    vc_html_status(m->page, status);
    vc_markup(m->page, ": %s</span>\n", vc_spell_count(counts[status]).text);
  }
  vc_markup(m->page, "</p>\n");
}

static void write_cell(const matrix *m, const vc_summary *summary) {
  vc_task_status status = vc_status_of_task(m->findings, summary);
  vc_phrase line = vc_explain_status(m->findings, summary);
  vc_markup(m->page, "<a class=\"sign %s\" title=\"%s: %s\"", looks[status].style,
            summary->task->suite->name, line.text[0] ? line.text : looks[status].name);
  if (vc_has_details(status))
    vc_markup(m->page, " href=\"#task-%d\"", (int)(summary - m->findings->summaries));
  vc_markup(m->page, ">%s</a>", looks[status].sign);
}

static void write_row(const matrix *m, vc_op_findings op) {
  const vc_summary *gravest = op.begin;
  while (vc_status_of_task(m->findings, gravest) != op.status)
    gravest++;
  vc_markup(m->page, "<tr><th scope=\"row\"><code>");
  if (vc_has_details(op.status))
    vc_markup(m->page, "<a href=\"#task-%d\">%s</a></code>",
              (int)(gravest - m->findings->summaries), op.name);
  else
    vc_markup(m->page, "%s</code>", op.name);
  for (int i = 0; i < m->suite_count; i++) {
    vc_markup(m->page, "<td>");
    for (const vc_summary *summary = op.begin; summary < op.end; summary++)
      if (summary->task->suite == m->suites[i].suite)
        write_cell(m, summary);
  }
  vc_phrase line = vc_explain_status(m->findings, gravest);
  vc_markup(m->page, "<td class=\"cases\">%s<td class=\"remark\">%s\n",
            vc_spell_count(op.cases).text, line.text);
}

/* The ops whose statuses are from `first` to before `end`, the gravest first. */
static void write_table(const matrix *m, vc_task_status first, vc_task_status end) {
  vc_markup(m->page,
            "<div class=\"matrix card %s\" tabindex=\"0\"><table><thead><tr><th scope=\"col\">op",
            m->suite_count > 1 ? "many" : "one");
  for (int i = 0; i < m->suite_count; i++)
    vc_markup(m->page, "<th scope=\"col\" title=\"%s\"><span>%s</span>",
              m->suites[i].suite->summary, m->suites[i].suite->name);
  vc_markup(m->page, "<th scope=\"col\" class=\"cases\">cases<th class=\"remark\"><tbody>\n");
  for (vc_task_status status = first; status < end; status++)
    VC_FOR_EACH_OP (op, m->findings)
      if (op.status == status)
        write_row(m, op);
  vc_markup(m->page, "</table></div>\n");
}

void vc_html_matrix(FILE *page, const vc_findings *findings) {
  matrix m = {.page = page, .findings = findings};
  m.suite_count = vc_tally_suites(findings, m.suites);
  vc_census ops = vc_census_of(findings);
  int detailed = ops.failing + ops.stale + ops.expected + ops.warned, others = ops.all - detailed;
  write_legend(&m);
  if (m.suite_count > 1)
    vc_markup(page, "<p class=\"note hint\">The table scrolls sideways.</p>\n");
  if (detailed == 0 || others <= MOST_UNFOLDED) {
    write_table(&m, 0, VC_TASK_COUNT);
    return;
  }
  write_table(&m, 0, VC_TASK_UNFINISHED);
  vc_markup(page, "<details class=\"rest\"><summary>%d ops with no failure</summary>\n", others);
  write_table(&m, VC_TASK_UNFINISHED, VC_TASK_COUNT);
  vc_markup(page, "</details>\n");
}
