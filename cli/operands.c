#include "cli/operands.h"

#include <stdlib.h>
#include <string.h>

#include "bench/problem.h"
#include "cli/output.h"
#include "cli/program.h"
#include "dispatch/names.h"
#include "subjects/foreign/subject.h"
#include "subjects/program/subject.h"
#include "tensor/context.h"
#include "verify/case/sample.h"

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

static void free_programs(void *programs) { vc_programs_free(*(vc_programs *)programs); }

static vc_programs load_one(vc_ctx *c, const char *operand, const char *function) {
  const char *path = function ? operand : vc_file_of_operand(operand);
  if (!function && vc_names_function(operand))
    function = end_of_path(operand) + 1;
  vc_programs *one = vc_lasting_object(sizeof *one, free_programs);
  one->items = malloc(sizeof(vc_program *));
  vc_require_memory(one->items);
  one->items[one->count++] = vc_load_program(c, path, function);
  return *one;
}

vc_program *vc_load_operand(vc_ctx *c, const char *operand, const char *function) {
  return load_one(c, operand, function).items[0];
}

vc_programs vc_load_functions(vc_ctx *c, const char *operand, const char *function) {
  if (function || vc_names_function(operand))
    return load_one(c, operand, function);
  vc_programs *all = vc_lasting_object(sizeof *all, free_programs);
  return *all = vc_load_programs(c, operand);
}

/* To `--in-dims`, the tensors of an op's call are the parameters of a function. */
const int *vc_in_dims_of_op(vc_ctx *c, const vc_target *target, bool f64, const char *text) {
  vc_problem problem;
  vc_open_op(c, target, f64, &problem);
  int count = vc_failed(c) ? 0 : problem.sample.input_count;
  vc_variable tensors[VC_MAX_INPUTS];
  for (int i = 0; i < count; i++) {
    const vc_input *input = &problem.sample.inputs[i];
    tensors[i] =
        (vc_variable){.name = input->name, .dtype = input->dtype, .shape = vc_input_shape(input)};
  }
  vc_program call = {.name = target->name, .variables = tensors, .parameter_count = count};
  const int *in_dims = count && text ? vc_parse_in_dims(c, &call, text) : NULL;
  vc_close_problem(&problem);
  return in_dims;
}

static bool matches_any(const vc_entry *entry, char *const *patterns, int pattern_count) {
  for (int i = 0; i < pattern_count; i++)
    if (vc_entry_matches(entry, patterns[i]))
      return true;
  return pattern_count == 0;
}

static void make_subjects(vc_selection *selection, bool with_foreign, char *const *patterns,
                          const vc_programs *loaded, int pattern_count) {
  const vc_registry *registry = selection->host.c->registry;
  int count = with_foreign ? vc_count_with_foreign(registry) : registry->count;
  vc_op_subject *subjects = vc_lasting(selection->program_count + count, sizeof *subjects);
  vc_error error = {VC_OK, ""};
  for (int i = 0; i < pattern_count; i++)
    for (int k = 0; k < loaded[i].count; k++) {
      const vc_program *program = loaded[i].items[k];
      vc_program_subject_init(&subjects[selection->count++], &selection->host, program,
                              vc_lasting_text("%s:%s", program->file, program->name));
    }
  for (int i = 0; i < count && !error.kind; i++) {
    vc_entry *entry = registry->entries[i];
    if (matches_any(entry, patterns, pattern_count))
      (entry->foreign ? vc_foreign_subject_init : vc_op_subject_init)(
          &subjects[selection->count++], &selection->host, entry, &error);
  }
  vc_require(!error.kind, &error);
  selection->subjects = subjects;
}

static void close_host(void *host) { vc_op_host_close(host); }

vc_selection *vc_select_ops(const vc_library_settings *library, char *const *patterns,
                            int pattern_count) {
  vc_selection *selection = vc_lasting(1, sizeof *selection);
  vc_programs *loaded = vc_lasting(pattern_count, sizeof *loaded);
  vc_ctx *c = vc_open_library(library);
  vc_op_host_open(&selection->host, c);
  vc_release_at_end(&selection->host, close_host);
  selection->host.prepares = library->prepared;
  int saved_output = vc_divert_output();
  for (int i = 0; i < pattern_count && !vc_failed(c); i++) {
    if (vc_names_program(patterns[i]))
      loaded[i] = vc_load_functions(c, patterns[i], NULL);
    else
      vc_require_match(c, patterns[i], library->with_foreign);
    selection->program_count += loaded[i].count;
  }
  vc_restore_output(saved_output);
  vc_require_no_error(c);
  make_subjects(selection, library->with_foreign, patterns, loaded, pattern_count);
  if (library->in_dims && selection->program_count == 0)
    vc_cannot_run("--in-dims is for a .vc file");
  for (int i = 0; library->in_dims && i < selection->program_count && !vc_failed(c); i++)
    selection->subjects[i].in_dims =
        vc_parse_in_dims(c, selection->subjects[i].program, library->in_dims);
  vc_require_no_error(c);
  return selection;
}
