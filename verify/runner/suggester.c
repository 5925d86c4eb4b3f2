#include "verify/runner/suggester.h"

#include <stdlib.h>

#include "base/error.h"
#include "verify/case/op_name.h"
#include "verify/expect/pytest_log.h"
#include "verify/report/proposals.h"

static bool start(vc_suggester *s, int most_ops, vc_error *error) {
  if (!vc_runner_open(&s->runner, &(vc_runner_options){0}, error))
    return false;
  s->ops = vc_arena_alloc(&s->runner.memory, (size_t)most_ops * sizeof *s->ops);
  return s->ops || vc_error_out_of_memory(error);
}

/* In a name that has a namespace, what follows a dot is a variant. In PyTorch's it is not. */
static bool add_op(vc_suggester *s, const char *name, vc_error *error) {
  const char *bare = vc_without_namespace(name);
  int length = bare == name ? (int)strlen(name) : vc_without_variant(bare).length;
  const char *copy = vc_arena_string(&s->runner.memory, bare, (size_t)length);
  s->ops[s->op_count++] = (vc_substring){copy, length};
  return copy || vc_error_out_of_memory(error);
}

bool vc_suggest_among(vc_suggester *suggester, const char *const *op_names, vc_error *error) {
  int count = 0;
  while (op_names[count])
    count++;
  bool is_well = start(suggester, count, error);
  for (int i = 0; is_well && i < count; i++)
    is_well = add_op(suggester, op_names[i], error);
  return is_well;
}

bool vc_suggest_among_listed(vc_suggester *suggester, vc_text_file *file, vc_error *error) {
  if (!start(suggester, 1 + vc_line_breaks_before(file->text, strchr(file->text, 0)), error))
    return false;
  for (char *line; (line = vc_next_line(file));) {
    line += strspn(line, "'\"");
    char *end = line + strcspn(line, "'\",#( \t");
    const char *rest = end + strspn(end, "'\", \t");
    if (*rest && *rest != '#' && *rest != '(')
      return vc_line_error(file, error, "expected one op's name on the line");
    *end = '\0';
    if (*line && !add_op(suggester, line, error))
      return false;
  }
  return suggester->op_count > 0 ||
         vc_error_set(error, VC_ERROR_ARGUMENT, "%s: it names no op", file->name);
}

/* GitHub Actions begins each line of a log with one, such as 2027-01-02T11:59:17.1234567Z. */
static void blank_time_stamps(char *text) {
  for (char *line = text; *line; line += strspn(line, "\r\n")) {
    size_t length = strspn(line, "0123456789-T:.");
    if (length >= strlen("2027-01-02T11:59:17") && line[length] == 'Z')
      memset(line, ' ', length + 1);
    line += strcspn(line, "\r\n");
  }
}

/* Reads the results of each shard in the file, and leaves blank lines in their place. */
static bool take_results(vc_results *results, vc_text_file *file, bool *has_any, vc_error *error) {
  char *at = file->text;
  int lines_before = 0;
  for (const char *header; (header = vc_find_results(at)); *has_any = true) {
    const char *end = header + vc_length_of_results(header);
    char *copy = strndup(header, (size_t)(end - header));
    vc_text_file shard = {file->name, copy, copy, lines_before + vc_line_breaks_before(at, header)};
    bool was_added = copy ? vc_results_add(results, &shard, error) : vc_error_out_of_memory(error);
    free(copy);
    if (!was_added)
      return false;
    lines_before += vc_line_breaks_before(at, end);
    for (at += header - at; at < end; at++)
      if (*at != '\r' && *at != '\n')
        *at = ' ';
  }
  return true;
}

/* All three kinds are looked for, since one that is clean must not hide another. */
bool vc_suggest_for_file(vc_suggester *suggester, vc_text_file *file, vc_error *error) {
  vc_proposals *proposals = &suggester->proposals;
  bool has_results = false, has_json = false, has_pytest = false;
  blank_time_stamps(file->text);
  if (!take_results(&suggester->runner.results, file, &has_results, error) ||
      !vc_propose_for_json(proposals, file->name, file->text, &has_json, error) ||
      !vc_read_pytest_log(proposals, file, suggester->ops, suggester->op_count, &has_pytest, error))
    return false;
  return has_results || has_json || has_pytest ||
         vc_error_set(error, VC_ERROR_ARGUMENT,
                      "%s is not from `verify --results` or `verify --json`, and has no outcome of "
                      "a test from pytest",
                      file->name);
}

bool vc_finish_suggesting(vc_suggester *suggester, vc_error *error) {
  vc_runner *runner = &suggester->runner;
  if (runner->results.shard_count == 0)
    return true;
  vc_results_require_all(&runner->results, &suggester->gap);
  return vc_runner_merge(runner, error) &&
         (vc_propose_for_findings(&suggester->proposals, &runner->findings, false) ||
          vc_error_out_of_memory(error));
}

void vc_show_gaps_in_suggestions(const vc_terminal *terminal, const vc_suggester *suggester) {
  if (suggester->gap.kind)
    vc_show(terminal, VC_PLAIN, "the suggestions are partial: %s\n", suggester->gap.message);
  if (suggester->proposals.count + suggester->proposals.unplaced_count == 0)
    vc_show(terminal, VC_PLAIN,
            "nothing to suggest: found no failure that is not expected already\n");
}

void vc_suggester_free(vc_suggester *suggester) {
  vc_proposals_free(&suggester->proposals);
  vc_runner_close(&suggester->runner);
}
