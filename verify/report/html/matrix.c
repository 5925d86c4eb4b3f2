/* The table of ops against suites. */
#include "verify/report/html/parts.h"
#include "verify/results/suite_tally.h"

/* More ops that need no attention than this are folded away. */
enum { MOST_UNFOLDED = 16 };

static const struct {
  const char *style;
  const char *sign;
  const char *name;
} looks[VC_GRADE_COUNT] = {
    [VC_GRADE_CRASHED] = {"crashed", "!", "crashed or hung"},
    [VC_GRADE_FAILED] = {"failed", "✕", "failed"},
    [VC_GRADE_STALE] = {"stale", "?", "stale xfail"},
    [VC_GRADE_EXPECTED] = {"expected", "e", "expected failure"},
    [VC_GRADE_UNFINISHED] = {"unfinished", "…", "not finished"},
    [VC_GRADE_FALLBACK] = {"fallback", "↻", "passed, using the fallback"},
    [VC_GRADE_PASSED] = {"passed", "✓", "passed"},
    [VC_GRADE_SKIPPED] = {"skipped", "s", "skipped"},
    [VC_GRADE_NOT_APPLIED] = {"inapplicable", "–", "does not apply"},
};

void vc_html_grade(FILE *page, vc_grade grade) {
  vc_markup(page, "<span class=\"sign %s\">%s</span> %s", looks[grade].style, looks[grade].sign,
            looks[grade].name);
}

typedef struct {
  FILE *page;
  const vc_findings *findings;
  vc_suite_tally suites[VC_SUITE_COUNT];
  int suite_count;
} matrix;

static void write_legend(const matrix *m) {
  int counts[VC_GRADE_COUNT] = {0};
  for (int i = 0; i < m->findings->summary_count; i++)
    counts[vc_grade_of(m->findings, &m->findings->summaries[i])]++;
  vc_markup(m->page, "<p class=\"legend\">");
  for (vc_grade grade = 0; grade < VC_GRADE_COUNT; grade++) {
    if (!counts[grade])
      continue;
    vc_markup(m->page, "<span>");
    vc_html_grade(m->page, grade);
    vc_markup(m->page, ": %s</span>\n", vc_spell_count(counts[grade]).text);
  }
  vc_markup(m->page, "</p>\n");
}

static void write_cell(const matrix *m, const vc_summary *summary) {
  vc_grade grade = vc_grade_of(m->findings, summary);
  vc_line line = vc_explain_grade(m->findings, summary);
  vc_markup(m->page, "<a class=\"sign %s\" title=\"%s: %s\"", looks[grade].style,
            summary->task->suite->name, line.text[0] ? line.text : looks[grade].name);
  if (vc_has_details(grade))
    vc_markup(m->page, " href=\"#task-%d\"", (int)(summary - m->findings->summaries));
  vc_markup(m->page, ">%s</a>", looks[grade].sign);
}

static void write_row(const matrix *m, vc_op_findings op) {
  const vc_summary *gravest = op.begin;
  while (vc_grade_of(m->findings, gravest) != op.grade)
    gravest++;
  vc_markup(m->page, "<tr><th scope=\"row\"><code>");
  if (vc_has_details(op.grade))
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
  vc_line line = vc_explain_grade(m->findings, gravest);
  vc_markup(m->page, "<td class=\"cases\">%s<td class=\"remark\">%s\n",
            vc_spell_count(op.cases).text, line.text);
}

/* The ops whose grades are from `first` to before `end`, the gravest first. */
static void write_table(const matrix *m, vc_grade first, vc_grade end) {
  vc_markup(m->page,
            "<div class=\"matrix card %s\" tabindex=\"0\"><table><thead><tr><th scope=\"col\">op",
            m->suite_count > 1 ? "many" : "one");
  for (int i = 0; i < m->suite_count; i++)
    vc_markup(m->page, "<th scope=\"col\" title=\"%s\"><span>%s</span>",
              m->suites[i].suite->summary, m->suites[i].suite->name);
  vc_markup(m->page, "<th scope=\"col\" class=\"cases\">cases<th class=\"remark\"><tbody>\n");
  for (vc_grade grade = first; grade < end; grade++)
    VC_FOR_EACH_OP (op, m->findings)
      if (op.grade == grade)
        write_row(m, op);
  vc_markup(m->page, "</table></div>\n");
}

void vc_html_matrix(FILE *page, const vc_findings *findings) {
  matrix m = {.page = page, .findings = findings};
  m.suite_count = vc_tally_suites(findings, m.suites);
  int detailed = 0;
  int others = 0;
  VC_FOR_EACH_OP (op, findings)
    ++*(vc_has_details(op.grade) ? &detailed : &others);
  write_legend(&m);
  if (m.suite_count > 1)
    vc_markup(page, "<p class=\"note hint\">The table scrolls sideways.</p>\n");
  if (detailed == 0 || others <= MOST_UNFOLDED) {
    write_table(&m, 0, VC_GRADE_COUNT);
    return;
  }
  write_table(&m, 0, VC_GRADE_UNFINISHED);
  vc_markup(page, "<details class=\"rest\"><summary>%d ops with no failure</summary>\n", others);
  write_table(&m, VC_GRADE_UNFINISHED, VC_GRADE_COUNT);
  vc_markup(page, "</details>\n");
}
