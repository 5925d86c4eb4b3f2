/* .vc files, of functions and of tests, and pipelines. */
#include "fuzz/fuzz.h"
#include "trace/test_file.h"

static bool context_accepted(vc_ctx *c) {
  vc_error error = vc_take_error(c);
  return accepted(error.kind == VC_OK, &error);
}

static void require_prints_back(vc_ctx *c, const vc_program *program) {
  const char *printed = vc_program_text(c, program);
  vc_program *again = vc_parse_program(c, printed, NULL);
  const char *reprinted = vc_program_text(c, again);
  if (vc_failed(c))
    violated("%s\nin:\n%s", vc_take_error(c).message, printed);
  require_same_text(printed, reprinted);
  vc_program_free(again);
}

static void try_program(vc_ctx *c, const vc_program *program, const char *pipeline) {
  require_prints_back(c, program);
  if (!*pipeline)
    return;
  vc_program *transformed = vc_apply_passes(c, program, pipeline);
  REQUIRE(context_accepted(c) == (transformed != NULL));
  if (transformed)
    require_prints_back(c, transformed);
  vc_program_free(transformed);
}

/* Functions and a pipeline. */
void fuzz_program(fuzz_input input) {
  const char *pipeline = split_off_part(input.text);
  vc_ctx *c = shared_context();
  vc_scope_begin(c);
  vc_program *program = vc_parse_program(c, input.text, NULL);
  REQUIRE(context_accepted(c) == (program != NULL));
  if (program)
    try_program(c, program, pipeline);
  vc_program_free(program);
  vc_scope_end(c);
}

static void try_test(const vc_program_test *test, void *context) {
  REQUIRE(test->line >= 1);
  if (accepted(test->program != NULL, &test->mistake))
    try_program(context, test->program, test->passes);
}

void fuzz_test_file(fuzz_input input) {
  vc_ctx *c = shared_context();
  vc_scope_begin(c);
  bool is_read = vc_visit_tests(c, "input", input.text, try_test, c);
  REQUIRE(context_accepted(c) == is_read);
  vc_scope_end(c);
}
