#include "cli/operands.h"

#include <stdlib.h>
#include <string.h>

#include "cli/output.h"
#include "cli/program.h"
#include "dispatch/names.h"
#include "subjects/foreign/subject.h"
#include "subjects/program/subject.h"
#include "tensor/context.h"
#include "trace/text.h"

/* Where ":FUNCTION" begins, or else the end; NULL if the operand names no .vc file. */
static const char *end_of_path(const char *operand) {
  const char *colon = strrchr(operand, ':');
  const char *end = colon && !strpbrk(colon, "./") ? colon : operand + strlen(operand);
  bool is_file = end - operand >= 3 && strncmp(end - 3, ".vc", 3) == 0;
  return is_file || (end == operand + 1 && operand[0] == '-') ? end : NULL;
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

const char *vc_file_of_operand(const char *operand) {
  const char *end = end_of_path(operand);
  return end ? vc_lasting_text("%.*s", (int)(end - operand), operand) : operand;
}

vc_program *vc_load_operand(vc_ctx *c, const char *operand) {
  const char *function = vc_names_function(operand) ? end_of_path(operand) + 1 : NULL;
  return vc_load_program(c, vc_file_of_operand(operand), function);
}

/* Takes the program over. Subjects point to themselves, so they are made once none will move. */
static void add_program(vc_selection *selection, vc_program *program) {
  vc_op_subject *subjects =
      realloc(selection->subjects, (size_t)(selection->program_count + 1) * sizeof *subjects);
  vc_require_memory(subjects);
  selection->subjects = subjects;
  subjects[selection->program_count++].program = program;
}

static void add_programs(vc_selection *selection, const char *operand) {
  if (vc_names_function(operand)) {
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
  const vc_registry *registry = selection->host.c->registry;
  int count = with_foreign ? vc_count_with_foreign(registry) : registry->count;
  vc_op_subject *subjects = vc_lasting(selection->program_count + count, sizeof *subjects);
  vc_error error = {VC_OK, ""};
  for (int i = 0; i < selection->program_count; i++) {
    const vc_program *program = selection->subjects[i].program;
    vc_program_subject_init(&subjects[selection->count++], &selection->host, program,
                            vc_lasting_text("%s:%s", program->file, program->name));
  }
  for (int i = 0; i < count && !error.kind; i++) {
    vc_entry *entry = vc_entry_at(registry, i);
    if (matches_any(entry, patterns, pattern_count))
      (entry->foreign ? vc_foreign_subject_init : vc_op_subject_init)(
          &subjects[selection->count++], &selection->host, entry, &error);
  }
  vc_require(!error.kind, &error);
  free(selection->subjects);
  selection->subjects = subjects;
}

void vc_select_ops(vc_selection *selection, const vc_library_settings *library,
                   char *const *patterns, int pattern_count) {
  *selection = (vc_selection){0};
  vc_ctx *c = vc_open_library(library);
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
  vc_require_no_error(c);
  make_subjects(selection, library->with_foreign, patterns, pattern_count);
  if (library->in_dims && selection->program_count == 0)
    vc_cannot_run("--in-dims is for a .vc file");
  for (int i = 0; library->in_dims && i < selection->program_count && !vc_failed(c); i++)
    selection->subjects[i].in_dims =
        vc_parse_in_dims(c, selection->subjects[i].program, library->in_dims);
  vc_require_no_error(c);
}

void vc_close_selection(vc_selection *selection) {
  vc_op_host_close(&selection->host);
  for (int i = 0; i < selection->program_count; i++)
    vc_program_free((vc_program *)selection->subjects[i].program);
  vc_close_library(selection->host.c);
}
