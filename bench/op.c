#include "bench/op.h"

#include "base/dtype.h"
#include "bench/measure.h"
#include "subjects/op/sample_call.h"
#include "subjects/op/subject.h"

typedef struct {
  vc_entry *entry;
  vc_sample sample;
} op_call;

static void apply(vc_ctx *c, const op_call *call, bool canonical, vc_tensor *const *in,
                  vc_tensor **out) {
  vc_tensors results =
      vc_call_sample(c, call->entry, &call->sample, in, canonical ? VC_CALL_CANONICAL : 0);
  if (results.count > VC_MAX_OUTPUTS) {
    vc_fail(c, VC_ERROR_RESOURCE, "its sample has more than %d results", VC_MAX_OUTPUTS);
    return;
  }
  for (int i = 0; i < results.count; i++)
    out[i] = results.items[i];
}

static void run(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  apply(c, user, false, in, out);
}

static void run_to_compare(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  apply(c, user, true, in, out);
}

/* In the float that is asked for if the op takes that; otherwise in the other, or else the widest
 * integer that it takes. */
static bool find_valid_sample(const vc_subject *subject, bool f64, vc_sample *sample,
                              vc_error *error) {
  const vc_dtype preferred[VC_RUNTIME_DTYPE_COUNT] = {
      f64 ? VC_F64 : VC_F32, f64 ? VC_F32 : VC_F64, VC_I64, VC_I32, VC_I8, VC_BOOL};
  for (int index = 0; index < subject->sample_count; index++)
    for (int i = 0; i < VC_RUNTIME_DTYPE_COUNT; i++)
      if (subject->describe(subject->self, index, preferred[i], sample, error) && !sample->error)
        return true;
  return false;
}

static void measure_call(vc_ctx *c, op_call *call, bool only_first, double seconds,
                         vc_bench_row *row) {
  vc_problem problem = {.run = run,
                        .run_to_compare = run_to_compare,
                        .user = call,
                        .level_count = 1,
                        .input_count = call->sample.input_count};
  for (int i = 0; i < problem.input_count; i++)
    problem.inputs[i] = (vc_problem_input){.lane = call->sample.inputs[i],
                                           .in_dim = only_first && i > 0 ? VC_UNBATCHED : 0};
  vc_measure(c, &problem, seconds, row);
}

void vc_measure_op(vc_ctx *c, vc_entry *entry, bool only_first, double seconds, vc_bench_row *row) {
  /* The host only reads samples. Opening it would bring guards and a probe into the times. */
  vc_op_host host = {.c = c};
  vc_op_subject op;
  vc_error error;
  op_call call = {.entry = entry};
  bool found = vc_op_subject_init(&op, &host, entry, &error) &&
               find_valid_sample(&op.subject, row->request.f64, &call.sample, &error);
  if (error.kind)
    vc_bench_note(row, VC_BENCH_ERROR, "%s", error.message);
  else if (!found)
    vc_bench_note(row, VC_BENCH_SKIPPED, "it has no valid sample to run");
  else if (call.sample.input_count == 0)
    vc_bench_note(row, VC_BENCH_SKIPPED, "it takes no tensor, so there is nothing to batch");
  else
    measure_call(c, &call, only_first, seconds, row);
  vc_arena_free(&host.sample_memory);
}
