#include <stdlib.h>

#include "base/common.h"
#include "cli/conclusion.h"
#include "tensor/context.h"
#include "verify/case/op_name.h"
#include "verify/expect/pytest_log.h"
#include "verify/report/proposals.h"

typedef struct {
  vc_substring *ops; /* those that are known */
  int op_count;
  vc_runner runner;
  vc_proposals proposals;
} suggesting;

/* In a name that has a namespace, what follows a dot is a variant. In PyTorch's it is not. */
static void add_op(suggesting *s, const char *name) {
  const char *start = vc_without_namespace(name);
  int length = start == name ? (int)strlen(name) : vc_without_variant(start).length;
  s->ops[s->op_count++] = (vc_substring){vc_lasting_text("%s", start), length};
}

static void read_ops(suggesting *s, const char *path) {
  vc_text_file file = vc_read_input(path);
  s->ops = vc_lasting(1 + vc_line_breaks_before(file.text, strchr(file.text, 0)), sizeof *s->ops);
  for (char *line; (line = vc_next_line(&file));) {
    line += strspn(line, "'\"");
    char *end = line + strcspn(line, "'\",#( \t");
    const char *rest = end + strspn(end, "'\", \t");
    if (*rest && *rest != '#' && *rest != '(')
      vc_cannot_run("%s:%d: expected one op's name on the line", file.name, file.line_number);
    *end = '\0';
    if (*line)
      add_op(s, line);
  }
  if (s->op_count == 0)
    vc_cannot_run("%s: it names no op", file.name);
  vc_text_file_free(&file);
}

static void list_registry(suggesting *s, const vc_registry *registry) {
  s->ops = vc_lasting(registry->count, sizeof *s->ops);
  for (int i = 0; i < registry->count; i++)
    add_op(s, registry->entries[i]->signature.name);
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

/* Reads the results of each shard in the file, and leaves blank lines in their place. Gives
 * whether there are any. */
static bool take_results(suggesting *s, vc_text_file *file) {
  char *at = file->text;
  int lines_before = 0;
  for (const char *start; (start = vc_find_results(at));) {
    const char *end = start + vc_length_of_results(start);
    char *copy = strndup(start, (size_t)(end - start));
    vc_text_file shard = {file->name, copy, copy, lines_before + vc_line_breaks_before(at, start)};
    vc_error error;
    vc_require_memory(copy);
    vc_require(vc_results_add(&s->runner.results, &shard, &error), &error);
    free(copy);
    lines_before += vc_line_breaks_before(at, end);
    for (at += start - at; at < end; at++)
      if (*at != '\r' && *at != '\n')
        *at = ' ';
  }
  return at > file->text;
}

/* The log of a CI job may have all three kinds, and one that is clean must not hide another. */
static void read_file(suggesting *s, const char *path) {
  vc_text_file file = vc_read_input(path);
  vc_error error;
  blank_time_stamps(file.text);
  bool has_results = take_results(s, &file), has_json = false, has_pytest = false;
  vc_require(vc_propose_for_json(&s->proposals, file.name, file.text, &has_json, &error) &&
                 vc_read_pytest_log(&s->proposals, &file, s->ops, s->op_count, &has_pytest, &error),
             &error);
  if (!has_results && !has_json && !has_pytest)
    vc_cannot_run("%s is not from `verify --results` or `verify --json`, and has no outcome of a "
                  "test from pytest",
                  file.name);
  vc_text_file_free(&file);
}

static void propose_for_results(suggesting *s) {
  vc_error error;
  vc_require(vc_runner_merge(&s->runner, &error), &error);
  if (!vc_results_require_all(&s->runner.results, &error))
    fprintf(stderr, "the suggestions are partial: %s\n", error.message);
  vc_require_memory(vc_propose_for_findings(&s->proposals, &s->runner.findings, false));
}

static vc_exit run(vc_invocation *invocation) {
  const char *ops_path = NULL;
  vc_library_settings library = {0};
  bool json = false;
  const vc_option options[] = {
      {"ops", "FILE", "the op names in a pytest log, one a line (default: the registry's)",
       .text = &ops_path},
      VC_PLUGIN_OPTION(&library.plugins),
      VC_JSON_OPTION(&json),
  };
  vc_parse_options(invocation, options, VC_LENGTH(options));
  if (invocation->argument_count == 0)
    vc_cannot_run("suggest needs a file of results or a pytest log; - is standard input");
  suggesting s = {0};
  vc_ctx *c = vc_open_library(&library);
  if (ops_path)
    read_ops(&s, ops_path);
  else
    list_registry(&s, c->registry);
  vc_close_library(c);
  vc_error error;
  vc_require(vc_runner_open(&s.runner, &(vc_runner_options){0}, &error), &error);
  for (int i = 0; i < invocation->argument_count; i++)
    read_file(&s, invocation->arguments[i]);
  if (s.runner.results.shard_count > 0)
    propose_for_results(&s);
  if (s.proposals.count + s.proposals.unplaced_count == 0)
    fputs("nothing to suggest: found no failure that is not expected already\n", stderr);
  vc_answer_with_proposals(&s.proposals, json);
  vc_runner_close(&s.runner);
  return VC_EXIT_OK;
}

const vc_command vc_suggest_command = {
    .name = "suggest",
    .operands = "RESULTS...",
    .summary = "turn failures into lines for --expect",
    .examples = "  vmapcheck suggest results.jsonl >> known.txt\n"
                "  vmapcheck verify --json | vmapcheck suggest -\n"
                "  vmapcheck suggest pytest.log --ops ops.txt\n",
    .run = run,
};
