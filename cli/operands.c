#include "cli/operands.h"

#include <stdlib.h>
#include <string.h>

#include "dispatch/names.h"
#include "subjects/foreign/subject.h"
#include "subjects/program/subject.h"
#include "tensor/context.h"
#include "trace/text.h"

/* Where ":FUNCTION" begins, or else the end; NULL if the operand names no .vc file. */
static const char *end_of_path(const char *operand) {
  const char *colon = strrchr(operand, ':');
  const char *end = colon && !strpbrk(colon, "./") ? colon : operand + strlen(operand);
  size_t length = (size_t)(end - operand);
  bool is_file = length >= strlen(".vc") && strncmp(end - strlen(".vc"), ".vc", strlen(".vc")) == 0;
  return is_file || (length == 1 && operand[0] == '-') ? end : NULL;
}

bool vc_names_program(const char *operand) { return end_of_path(operand) != NULL; }

int vc_count_programs(char *const *operands, int count) {
  int programs = 0;
  for (int i = 0; i < count; i++)
    programs += vc_names_program(operands[i]);
  return programs;
}

bool vc_names_function(const char *operand) {
  const char *end = end_of_path(operand);
  return end && *end;
}

vc_path vc_file_of_operand(const char *operand) {
  const char *end = end_of_path(operand);
  vc_path path;
  snprintf(path.text, sizeof path.text, "%.*s",
           (int)(end ? (size_t)(end - operand) : strlen(operand)), operand);
  return path;
}

static char *scratch_text(vc_ctx *c, const char *start, int length, const char *suffix) {
  size_t size = (size_t)length + strlen(suffix) + 2;
  char *text = vc_scratch(c, (int64_t)size, 1);
  if (text)
    snprintf(text, size, "%.*s%s%s", length, start, *suffix ? ":" : "", suffix);
  return text;
}

vc_program *vc_load_operand(vc_ctx *c, const char *operand) {
  if (!vc_names_function(operand))
    return vc_load_program(c, operand, NULL);
  const char *end = end_of_path(operand);
  const char *path = scratch_text(c, operand, (int)(end - operand), "");
  return path ? vc_load_program(c, path, end + 1) : NULL;
}

/* Takes the program over. Subjects point to themselves, so they are made once none will move. */
static void add_program(vc_selection *selection, vc_program *program) {
  vc_op_subject *subjects =
      program
          ? realloc(selection->subjects, (size_t)(selection->program_count + 1) * sizeof *subjects)
          : NULL;
  if (!subjects) {
    vc_fail_out_of_memory(selection->host.c);
    vc_program_free(program);
    return;
  }
  selection->subjects = subjects;
  subjects[selection->program_count++].program = program;
}

static void add_programs(vc_selection *selection, const char *operand) {
  if (*end_of_path(operand)) {
    add_program(selection, vc_load_operand(selection->host.c, operand));
    return;
  }
  vc_programs programs = vc_load_programs(selection->host.c, operand);
  for (int i = 0; i < programs.count; i++) {
    add_program(selection, programs.items[i]);
    programs.items[i] = NULL;
  }
  vc_programs_free(programs);
}

static bool matches_any(const vc_entry *entry, char *const *patterns, int pattern_count) {
  for (int i = 0; i < pattern_count; i++)
    if (vc_entry_matches(entry, patterns[i]))
      return true;
  return pattern_count == 0;
}

static void make_subjects(vc_selection *selection, bool with_foreign, char *const *patterns,
                          int pattern_count) {
  vc_ctx *c = selection->host.c;
  vc_error error = {VC_OK, ""};
  for (; selection->count < selection->program_count && !error.kind; selection->count++) {
    vc_op_subject *subject = &selection->subjects[selection->count];
    const vc_program *program = subject->program;
    const char *name = scratch_text(c, program->file, (int)strlen(program->file), program->name);
    vc_program_subject_init(subject, &selection->host, program, name ? name : "", &error);
  }
  int count = with_foreign ? vc_count_with_foreign(c->registry) : c->registry->count;
  for (int i = 0; i < count && !error.kind; i++) {
    vc_entry *entry = vc_entry_at(c->registry, i);
    if (matches_any(entry, patterns, pattern_count))
      (entry->foreign ? vc_foreign_subject_init : vc_op_subject_init)(
          &selection->subjects[selection->count++], &selection->host, entry, &error);
  }
  if (error.kind)
    vc_fail_with(c, &error);
}

bool vc_select_ops(vc_selection *selection, const vc_library_settings *library,
                   char *const *patterns, int pattern_count) {
  *selection = (vc_selection){0};
  vc_ctx *c = vc_open_library(library);
  if (!c)
    return false;
  vc_op_host_open(&selection->host, c);
  selection->host.prepares = library->prepared;
  int saved_output = vc_divert_output();
  for (int i = 0; i < pattern_count && !vc_failed(c); i++) {
    if (vc_names_program(patterns[i]))
      add_programs(selection, patterns[i]);
    else
      vc_require_match(c, patterns[i], library->with_foreign);
  }
  vc_restore_output(saved_output);
  size_t most = (size_t)selection->program_count + (size_t)vc_count_with_foreign(c->registry);
  vc_op_subject *subjects = realloc(selection->subjects, most * sizeof *subjects);
  if (subjects)
    selection->subjects = subjects;
  else
    vc_fail_out_of_memory(c);
  if (subjects && !vc_failed(c))
    make_subjects(selection, library->with_foreign, patterns, pattern_count);
  if (!vc_failed(c))
    return true;
  vc_cannot_run_for(c);
  return false;
}

void vc_close_selection(vc_selection *selection) {
  if (selection->host.c)
    vc_op_host_close(&selection->host);
  for (int i = 0; i < selection->program_count; i++)
    vc_program_free((vc_program *)selection->subjects[i].program);
  vc_close_context(selection->host.c);
  free(selection->subjects);
}
