/* The suites that hold another way to compute a function against its plain call: as a traced
 * program (make_fx_exhaustive), and by its decomposition. */
#include <string.h>

#include "subjects/derived/derivation.h"
#include "tensor/context.h"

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
static vc_tensors evaluate_traced(vc_ctx *c, const vc_op_request *request, vc_tensor *const *in) {
  const vc_subject_call *call = request->call;
  if (call->level_count == 0)
    return vc_call_lane(c, request, in);
  vc_program *traced = vc_trace(c, vc_direct_function(request), in);
  vc_program *parsed = through_text(c, traced);
  vc_tensor **out = vc_tensor_slots(c, call->output_count);
  vc_run_program(c, parsed, in, out);
  vc_program_free(parsed);
  vc_program_free(traced);
  return (vc_tensors){out, out ? call->output_count : 0};
}

const vc_derivation vc_traced = {.evaluate = evaluate_traced};

static vc_tensors decompose(vc_ctx *c, const vc_op_request *request, vc_tensor *const *in) {
  const vc_subject_call *call = request->call;
  return vc_call_sample(c, request->subject->entry, call->sample, in,
                        VC_CALL_DECOMPOSED | (call->output_count > 0 ? VC_CALL_CANONICAL : 0));
}

static vc_tensors evaluate_decomposed(vc_ctx *c, const vc_op_request *request,
                                      vc_tensor *const *in) {
  return vc_under_levels(c, request, request->call->level_count ? decompose : vc_call_lane, in);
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
