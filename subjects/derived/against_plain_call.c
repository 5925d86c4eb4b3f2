/* The suites make_fx_exhaustive and decomposition. */
#include <string.h>

#include "subjects/derived/derived.h"
#include "subjects/op/sample_call.h"
#include "tensor/context.h"

static void run_directly(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *running) {
  vc_set_outputs(running, vc_evaluate_directly(c, running, in), out);
}

static vc_program *through_text(vc_ctx *c, const vc_program *traced) {
  const char *text = vc_program_text(c, traced);
  if (vc_failed(c))
    return NULL;
  vc_program *parsed = vc_parse_program(c, text, NULL);
  if (vc_failed(c))
    vc_fail(c, VC_ERROR_BAD_RULE, "its text does not parse: %s", vc_take_error(c).message);
  else if (strcmp(vc_program_text(c, parsed), text) != 0)
    vc_fail(c, VC_ERROR_BAD_RULE, "its text parses as another program");
  return parsed;
}

/* The trace sees only the inputs' types, so their values are fresh to the program. */
static vc_tensors evaluate_traced(vc_ctx *c, const vc_running *running, vc_tensor *const *in) {
  const vc_subject_call *run = running->run;
  if (run->level_count == 0)
    return vc_call_subject(c, running, in);
  vc_function function = {run_directly, run->sample->input_count, run->output_count,
                          (void *)running};
  vc_program *traced = vc_trace(c, function, in);
  vc_program *parsed = through_text(c, traced);
  vc_tensor **out = vc_tensor_slots(c, run->output_count);
  vc_run_program(c, parsed, in, out);
  vc_program_free(parsed);
  vc_program_free(traced);
  return (vc_tensors){out, out ? run->output_count : 0};
}

const vc_derivation vc_traced = {.evaluate = evaluate_traced};

static vc_tensors decompose(vc_ctx *c, const vc_running *running, vc_tensor *const *in) {
  const vc_subject_call *run = running->run;
  return vc_call_sample(c, running->subject->entry, run->sample, in,
                        VC_CALL_DECOMPOSED | (run->output_count > 0 ? VC_CALL_CANONICAL : 0));
}

static vc_tensors evaluate_decomposed(vc_ctx *c, const vc_running *running, vc_tensor *const *in) {
  return vc_under_levels(c, running, running->run->level_count ? decompose : vc_call_subject, in);
}

static const char *lacks_either(const vc_op_subject *origin) {
  if (!origin->entry)
    return "it is a program";
  if (!origin->entry->op.decompose)
    return "it has no decomposition";
  return origin->entry->op.kernel ? NULL : "it is its decomposition, with no kernel";
}

const vc_derivation vc_decomposed = {
    .evaluate = evaluate_decomposed, .objection = lacks_either, .batched = VC_BATCH_NOTHING};
