#include "trace/pipeline.h"

#include "base/error.h"
#include "base/nearest.h"
#include "tensor/context.h"
#include "trace/interpreter.h"

/* The index of the name that comes next, or -1. `noun` says what the names are of. */
static int read_name(vc_scanner *scanner, const char *const *names, int count, const char *noun) {
  vc_substring word = vc_scan_word(scanner);
  for (int i = 0; i < count; i++)
    if (vc_substring_is(word, names[i]))
      return i;
  vc_phrase wanted = vc_spell("%.*s", (int)vc_smaller(word.length, 64), word.start);
  vc_nearest nearest = {.wanted = wanted.text};
  for (int i = 0; i < count; i++)
    vc_nearest_offer(&nearest, names[i], names[i]);
  if (word.length == 0)
    vc_scan_expected(scanner, vc_spell("the name of the %s", noun).text);
  else
    vc_scan_fail(scanner, word.start, "unknown %s '%s'%s", noun, wanted.text,
                 vc_spell_nearest(&nearest).text);
  return -1;
}

static bool read_option(vc_ctx *c, vc_scanner *scanner, vc_stage *stage) {
  const vc_pass *pass = stage->pass;
  int count = vc_pass_option_count(pass);
  const char *start = scanner->at;
  if (count == 0)
    return vc_scan_fail(scanner, start, "%s has no options", pass->name);
  const char *names[VC_MOST_PASS_OPTIONS];
  for (int i = 0; i < count; i++)
    names[i] = pass->options[i].name;
  int index = read_name(scanner, names, count, "option");
  if (index < 0 || !vc_scan_require(scanner, "="))
    return false;
  if (stage->options[index])
    return vc_scan_fail(scanner, start, "`%s` is given twice", names[index]);
  stage->options[index] = vc_read_pass_option(c, scanner, &pass->options[index]);
  return stage->options[index] != NULL;
}

static bool fill_in_defaults(vc_ctx *c, const vc_scanner *scanner, vc_stage *stage) {
  for (int i = 0; i < vc_pass_option_count(stage->pass); i++) {
    const vc_pass_option *option = &stage->pass->options[i];
    if (stage->options[i])
      continue;
    if (!option->default_value)
      return vc_scan_fail(scanner, stage->spelling.start, "%s needs the option `%s`",
                          stage->pass->name, option->name);
    vc_scanner of_default = {.at = option->default_value, .error = scanner->error};
    stage->options[i] = vc_read_pass_option(c, &of_default, option);
    if (!stage->options[i])
      return false;
  }
  return true;
}

/* The scanner is at the first character. */
static bool read_stage(vc_ctx *c, vc_scanner *scanner, vc_stage *stage) {
  const char *names[VC_MOST_PASSES];
  for (int i = 0; i < c->pass_count; i++)
    names[i] = c->passes[i]->name;
  const char *start = scanner->at;
  int index = read_name(scanner, names, c->pass_count, "pass");
  if (index < 0)
    return false;
  stage->pass = c->passes[index];
  stage->spelling = vc_scan_since(scanner, start);
  if (vc_scan_take(scanner, "(")) {
    while (!vc_scan_take(scanner, ")"))
      if (!read_option(c, scanner, stage) || !vc_scan_separator(scanner, ')'))
        return false;
    stage->spelling = vc_scan_since(scanner, start);
  }
  return fill_in_defaults(c, scanner, stage);
}

static bool read_stages(vc_ctx *c, vc_scanner *scanner, const vc_stage **link) {
  while (vc_scan_peek(scanner)) {
    vc_stage *stage = vc_arena_zeroed(&c->scratch, sizeof *stage);
    if (!stage)
      return vc_error_out_of_memory(scanner->error);
    if (!read_stage(c, scanner, stage))
      return false;
    *link = stage;
    link = &stage->next;
    if (!vc_scan_take(scanner, ",") && vc_scan_peek(scanner))
      return vc_scan_expected(scanner, "',' before the next pass");
  }
  return true;
}

bool vc_parse_pipeline(vc_ctx *c, const char *text, const vc_stage **pipeline) {
  vc_error error;
  *pipeline = NULL;
  if (!vc_failed(c) &&
      !read_stages(c, &(vc_scanner){.at = text, .line = text, .error = &error}, pipeline))
    vc_fail(c, error.kind, "in the pipeline, %s", error.message);
  return !vc_failed(c);
}

static vc_program *run_stage(vc_ctx *c, const vc_program *program, const vc_stage *stage) {
  vc_scope_begin(c);
  vc_program *made = stage->pass->run(c, program, stage->options);
  vc_scope_end(c);
  if (made && vc_validate_program(c, made))
    return made;
  vc_error cause = vc_take_error(c);
  vc_fail(c, cause.kind, "the pass %s %s `%s`: %s", stage->pass->name,
          made ? "made an invalid program of" : "failed on", program->name, cause.message);
  vc_program_free(made);
  return NULL;
}

vc_program *vc_run_pipeline(vc_ctx *c, const vc_program *program, const vc_stage *pipeline,
                            vc_stage_observer observer) {
  vc_program *latest = NULL;
  for (const vc_stage *stage = pipeline; stage && !vc_failed(c); stage = stage->next) {
    vc_program *made = run_stage(c, latest ? latest : program, stage);
    if (!made)
      break;
    vc_program_free(latest);
    latest = made;
    if (observer.after)
      observer.after(stage, made, observer.user);
  }
  return latest;
}

vc_program *vc_apply_passes(vc_ctx *c, const vc_program *program, const char *pipeline) {
  if (!program || !pipeline) {
    vc_fail(c, VC_ERROR_ARGUMENT, "the program or its pipeline is NULL");
    return NULL;
  }
  if (program->c != c)
    vc_fail(c, VC_ERROR_ARGUMENT, "the program belongs to another context");
  vc_scope_begin(c);
  const vc_stage *stages;
  vc_program *made = NULL;
  if (vc_parse_pipeline(c, pipeline, &stages))
    made = stages ? vc_run_pipeline(c, program, stages, (vc_stage_observer){0})
                  : vc_rewrite(c, program, vc_execute, NULL);
  vc_scope_end(c);
  if (!vc_failed(c))
    return made;
  vc_program_free(made);
  return NULL;
}
