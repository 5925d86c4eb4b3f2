#include <stdlib.h>

#include "base/common.h"
#include "base/error.h"
#include "cli/conclusion.h"
#include "tensor/context.h"
#include "verify/case/op_name.h"
#include "verify/expect/pytest_log.h"
#include "verify/report/printed_findings.h"

typedef struct {
  const char *ops_path;
  vc_words plugins;
  bool json;
  /* The known ops, and what their names point into. */
  vc_substring *ops;
  int op_count;
  vc_text_file ops_file;
  vc_ctx *library;
  vc_arena memory;
  vc_runner runner;
  vc_proposals proposals;
} suggesting;

/* In a name that has a namespace, what follows a dot is a variant. In PyTorch's it is not. */
static void add_op(suggesting *s, const char *name) {
  const char *start = vc_without_namespace(name);
  int length = start == name ? (int)strlen(name) : vc_without_variant(start).length;
  s->ops[s->op_count++] = (vc_substring){start, length};
}

static bool read_ops(suggesting *s, vc_error *error) {
  if (!vc_text_file_read(&s->ops_file, s->ops_path, error))
    return false;
  const char *text = s->ops_file.text;
  size_t most = 1 + (size_t)vc_line_breaks_before(text, text + strlen(text));
  s->ops = vc_arena_alloc(&s->memory, most * sizeof *s->ops);
  if (!s->ops)
    return vc_error_out_of_memory(error);
  for (char *line; (line = vc_next_line(&s->ops_file));) {
    line += strspn(line, "'\"");
    char *end = line + strcspn(line, "'\",#( \t");
    const char *rest = end + strspn(end, "'\", \t");
    if (*rest && *rest != '#' && *rest != '(')
      return vc_line_error(&s->ops_file, error, "expected one op's name on the line");
    *end = '\0';
    if (*line)
      add_op(s, line);
  }
  return s->op_count > 0 ||
         vc_error_set(error, VC_ERROR_ARGUMENT, "%s: it names no op", s->ops_file.name);
}

static bool list_registry(suggesting *s, vc_error *error) {
  const vc_registry *registry = s->library->registry;
  s->ops = vc_arena_alloc(&s->memory, (size_t)registry->count * sizeof *s->ops);
  for (int i = 0; s->ops && i < registry->count; i++)
    add_op(s, registry->entries[i]->signature.name);
  return s->ops || vc_error_out_of_memory(error);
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
static bool take_results(suggesting *s, vc_text_file *file, bool *has_any, vc_error *error) {
  char *at = file->text;
  int lines_before = 0;
  for (const char *start; (start = vc_find_results(at));) {
    *has_any = true;
    const char *end = start + vc_length_of_results(start);
    char *copy = strndup(start, (size_t)(end - start));
    vc_text_file shard = {file->name, copy, copy, lines_before + vc_line_breaks_before(at, start)};
    bool added =
        copy ? vc_results_add(&s->runner.results, &shard, error) : vc_error_out_of_memory(error);
    free(copy);
    if (!added)
      return false;
    lines_before += vc_line_breaks_before(at, end);
    for (at += start - at; at < end; at++)
      if (*at != '\r' && *at != '\n')
        *at = ' ';
  }
  return true;
}

/* The log of a CI job may have all three kinds, and one that is clean must not hide another. */
static bool read_file(suggesting *s, vc_text_file *file, vc_error *error) {
  bool has_results = false, has_json = false, has_pytest = false;
  blank_time_stamps(file->text);
  if (!take_results(s, file, &has_results, error) ||
      !vc_propose_for_json(&s->proposals, file->name, file->text, &has_json, error) ||
      !vc_read_pytest_log(&s->proposals, file, s->ops, s->op_count, &has_pytest, error))
    return false;
  return has_results || has_json || has_pytest ||
         vc_error_set(error, VC_ERROR_ARGUMENT,
                      "%s is not from `verify --results` or `verify --json`, and has no outcome "
                      "of a test from pytest",
                      file->name);
}

static bool read_files(suggesting *s, const vc_invocation *invocation, vc_error *error) {
  bool read = s->ops_path ? read_ops(s, error) : list_registry(s, error);
  for (int i = 0; read && i < invocation->argument_count; i++) {
    vc_text_file file;
    read = vc_text_file_read(&file, invocation->arguments[i], error) && read_file(s, &file, error);
    vc_text_file_free(&file);
  }
  return read;
}

static bool propose_for_results(suggesting *s, vc_error *error) {
  if (s->runner.results.shard_count == 0)
    return true;
  if (!vc_runner_merge(&s->runner, error))
    return false;
  vc_error missing;
  if (!vc_results_require_all(&s->runner.results, &missing))
    fprintf(stderr, "the suggestions are partial: %s\n", missing.message);
  return vc_propose_for_findings(&s->proposals, &s->runner.findings, false) ||
         vc_error_out_of_memory(error);
}

static vc_exit suggest(suggesting *s, const vc_invocation *invocation) {
  vc_error error;
  if (!vc_runner_open(&s->runner, &(vc_runner_options){0}, &error) ||
      !read_files(s, invocation, &error) || !propose_for_results(s, &error))
    return vc_cannot_run("%s", error.message);
  if (s->proposals.count + s->proposals.unplaced_count == 0)
    fputs("nothing to suggest: found no failure that is not expected already\n", stderr);
  return vc_answer_with_proposals(&s->proposals, s->json);
}

static vc_exit run(vc_invocation *invocation) {
  suggesting s = {0};
  const vc_option options[] = {
      {"ops", "FILE", "the op names in a pytest log, one a line (default: the registry's)",
       .text = &s.ops_path},
      VC_PLUGIN_OPTION(&s.plugins),
      VC_JSON_OPTION(&s.json),
  };
  if (!vc_parse_options(invocation, options, VC_LENGTH(options)))
    return invocation->status;
  if (invocation->argument_count == 0)
    return vc_cannot_run("suggest needs a file of results or a pytest log; - is standard input");
  s.library = vc_open_context(&s.plugins);
  if (!s.library)
    return VC_EXIT_CANNOT_RUN;
  vc_exit status = suggest(&s, invocation);
  vc_proposals_free(&s.proposals);
  vc_runner_close(&s.runner);
  vc_arena_free(&s.memory);
  vc_text_file_free(&s.ops_file);
  vc_close_context(s.library);
  return status;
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
