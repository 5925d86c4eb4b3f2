/* A card for each op that has failed, with its causes. */
#include <string.h>

#include "verify/report/html/parts.h"

/* It names arguments between backquotes. */
static void write_diagnosis(FILE *page, const char *rest) {
  if (!*rest)
    return;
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

/* One that is a few words, such as the name of an op, stands among the evidence. */
static bool is_brief(const json_t *attachment) {
  enum { LONGEST = 200 };
  size_t length = json_string_length(attachment);
  return length <= LONGEST && strcspn(json_string_value(attachment), "\n") == length;
}

static void write_brief_attachments(FILE *page, json_t *attachments) {
  const char *name;
  json_t *attachment;
  json_object_foreach (attachments, name, attachment)
    if (is_brief(attachment) && json_string_length(attachment) > 0)
      vc_markup(page, "<dt>%s<dd><code>%s</code>\n", name, json_string_value(attachment));
}

static void write_attachments(FILE *page, json_t *attachments) {
  vc_terminal text = vc_markup_terminal(page);
  const char *name;
  json_t *attachment;
  json_object_foreach (attachments, name, attachment) {
    if (is_brief(attachment))
      continue;
    /* A browser drops a line break that follows <pre>, and it must not be the text's own. */
    vc_markup(page, "<details class=\"attachment\"><summary>%s</summary><pre>\n", name);
    vc_show_block(&text, json_string_value(attachment), json_string_length(attachment));
    vc_markup(page, "</pre></details>\n");
  }
}

static void write_remark(FILE *page, const vc_remark *remark) {
  vc_terminal text = vc_markup_terminal(page);
  vc_markup(page, "<dt>%s<dd><code>", remark->label);
  int at = 0;
  for (int i = 0; i < remark->mark_count; at = remark->marks[i++][1]) {
    int begin = remark->marks[i][0];
    vc_show(&text, VC_PLAIN, "%.*s", begin - at, remark->text + at);
    vc_markup(page, "<mark>");
    vc_show(&text, VC_PLAIN, "%.*s", remark->marks[i][1] - begin, remark->text + begin);
    vc_markup(page, "</mark>");
  }
  vc_markup(page, "%s</code>\n", remark->text + at);
}

static void write_failure(FILE *page, const vc_summary *summary, const vc_failure *failure,
                          const char *const *replay) {
  vc_markup(page, "<h4>%s", failure->headline);
  if (failure->id[0])
    vc_markup(page, " <small>%s of %s cases</small>", vc_spell_count(failure->count).text,
              vc_spell_count(vc_case_count(&summary->counts)).text);
  vc_markup(page, "</h4>\n");
  write_diagnosis(page, failure->finding);
  write_diagnosis(page, failure->pattern);
  vc_markup(page, "<dl class=\"evidence\">");
  for (int i = 0; i < failure->remark_count; i++)
    write_remark(page, &failure->remarks[i]);
  write_brief_attachments(page, failure->attachments);
  if (vc_can_replay(failure) && replay) {
    vc_terminal text = vc_markup_terminal(page);
    vc_markup(page, "<dt>replay<dd><code class=\"replay\">");
    vc_show_replay(&text, summary->task, failure, replay);
    vc_markup(page, "</code>");
  }
  vc_markup(page, "</dl>\n");
  write_attachments(page, failure->attachments);
}

static void write_task(FILE *page, const vc_findings *findings, const vc_summary *summary,
                       const char *const *replay, bool is_open) {
  vc_task_status status = vc_status_of_task(findings, summary);
  vc_markup(page, "<details%s><summary>", is_open ? " open" : "");
  vc_html_status(page, status);
  vc_markup(page, " in <code>%s</code></summary>\n", summary->task->suite->name);
  vc_markup(page, "<div class=\"task\" id=\"task-%d\"><div class=\"causes\">\n",
            (int)(summary - findings->summaries));
  if (status == VC_TASK_STALE)
    vc_markup(page, "<p class=\"diagnosis\">%s</p>\n", vc_explain_status(findings, summary).text);
  for (int i = 0; i < summary->failure_count; i++)
    write_failure(page, summary, &summary->failures[i], replay);
  for (int i = 0; i < summary->xfail_count; i++) {
    const vc_xfail *xfail = &summary->xfails[i];
    vc_markup(page, "<p class=\"entry\">Expected by %s</p>\n",
              vc_describe_entry(findings, xfail->entry).text);
    for (int k = 0; k < xfail->failure_count; k++)
      write_failure(page, summary, &xfail->failures[k], replay);
  }
  for (int i = 0; i < summary->warning_count; i++) {
    vc_markup(page, "<p class=\"entry\">A warning, which fails nothing</p>\n");
    write_failure(page, summary, &summary->warnings[i], replay);
  }
  vc_markup(page, "</div>\n");
  vc_html_grid(page, summary);
  vc_markup(page, "</div></details>\n");
}

/* One mistake often fails several suites, so only the first of the gravest is unfolded. */
static void write_op(FILE *page, const vc_findings *findings, vc_op_findings op,
                     const char *const *replay) {
  vc_markup(page, "<article class=\"card\"><h3><code>%s</code></h3>\n", op.name);
  bool may_open = op.status < VC_TASK_EXPECTED;
  for (const vc_summary *summary = op.begin; summary < op.end; summary++) {
    vc_task_status status = vc_status_of_task(findings, summary);
    if (vc_has_details(status))
      write_task(page, findings, summary, replay, may_open && status == op.status);
    may_open = may_open && status != op.status;
  }
  vc_markup(page, "</article>\n");
}

void vc_html_failures(FILE *page, const vc_findings *findings, const char *const *replay) {
  vc_markup(page, "<h2 id=\"failures\">Failures</h2>\n"
                  "<p class=\"note\">Each cause comes with its smallest case, in which the "
                  "elements that differ are <mark>marked</mark>. A grid counts the "
                  "cases by each input's in-dim; None is unbatched.</p>\n"
                  "<p class=\"legend\"><span><span class=\"key all\">✕</span> all fail</span>"
                  "<span><span class=\"key some\">25&#37;</span> that share fails</span>"
                  "<span><span class=\"key none\">✓</span> all pass</span>"
                  "<span><span class=\"key untried\">·</span> not tried</span>"
                  "<span>The small figure is the number of cases.</span></p>\n");
  vc_html_cards(page, findings, replay);
}

void vc_html_cards(FILE *page, const vc_findings *findings, const char *const *replay) {
  for (vc_task_status status = 0; vc_has_details(status); status++)
    VC_FOR_EACH_OP (op, findings)
      if (op.status == status)
        write_op(page, findings, op, replay);
}
