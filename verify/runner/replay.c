#include "verify/runner/replay.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/npy.h"
#include "verify/execute/execute.h"
#include "verify/execute/heap.h"
#include "verify/explain/earlier.h"
#include "verify/explain/explain.h"

typedef struct {
  const char *folder;
  vc_workspace space;
  vc_task task;
  vc_watch watch;
  vc_executor executor;
  vc_error *error;
} replaying;

static bool save(replaying *r, const char *side, int number, const char *name,
                 const vc_array *array) {
  char path[4096];
  vc_writer writer = VC_WRITER(path);
  vc_put(&writer, "%s/%s_%d%s", r->folder, side, number, *name ? "_" : "");
  for (; *name; name++)
    if (isalnum((unsigned char)*name) || *name == '_')
      vc_put(&writer, "%c", *name);
  vc_put(&writer, ".npy");
  return vc_npy_write(path, array, r->error);
}

/* The loop's lanes, stacked at the case's out-dims. */
static vc_array stack_expected(vc_executor *executor, const vc_case *tried,
                               const vc_lanes *expected) {
  const vc_batch *batch = &tried->batch;
  vc_lanes all;
  vc_lanes_init(&executor->space, &all, expected->first.dtype, vc_array_shape(&expected->first),
                vc_lane_total(batch));
  for (int64_t lane = 0; lane < all.count; lane++) {
    vc_array from = vc_lane_array(expected, vc_loop_lane(&executor->loop, batch, lane));
    vc_array to = vc_lane_array(&all, lane);
    vc_array_copy(&to, &from);
  }
  vc_array stacked = all.first;
  int64_t stride = all.elements;
  for (int level = batch->level_count - 1; level >= 0; stride *= batch->sizes[level--])
    vc_array_insert_axis(&stacked, vc_out_dim(batch, &tried->arrangement, level, all.first.rank),
                         batch->sizes[level], stride);
  return stacked;
}

static bool save_inputs_and_loop(replaying *r, const vc_case *tried) {
  vc_executor *executor = &r->executor;
  const vc_batch *batch = &tried->batch;
  for (int i = 0; i < batch->sample->input_count; i++) {
    const vc_placed *placed =
        vc_place(&executor->space, batch, batch->sizes, i, &executor->inputs[i],
                 vc_placement_of(batch, &tried->arrangement, i));
    if (!save(r, "input", i, batch->sample->inputs[i].name, &placed->physical))
      return false;
  }
  for (int i = 0; vc_has_results(&executor->loop) && i < executor->loop.output_count; i++) {
    vc_array stacked = stack_expected(executor, tried, &executor->loop.results[i].lanes);
    if (!save(r, "loop", i, "", &stacked))
      return false;
  }
  return true;
}

/* Judging a case may run the subject again, so its outputs are got afresh. */
static bool save_vmap(replaying *r) {
  const vc_outcome *outcome = &r->executor.outcome;
  vc_run_vmap(&r->executor);
  for (int i = 0; !outcome->error && i < outcome->output_count; i++)
    if (!save(r, "vmap", i, "", &outcome->outputs[i].array))
      return false;
  return true;
}

/* An id with nothing batched may be of the first call on a sample, which looks harder at kernels.
 */
static vc_verdict set_batch(vc_executor *executor, const vc_batch *batch) {
  vc_batch probe = *batch;
  probe.is_probe = true;
  if (!vc_batched_anywhere(batch) && vc_is_failure(vc_load_batch(executor, &probe)))
    return VC_FAIL_PLAIN_CALL;
  return vc_load_batch(executor, batch);
}

static bool replay(replaying *r, const char *id, vc_failure *result) {
  vc_case tried;
  vc_executor *executor = &r->executor;
  vc_remark earlier;
  if (!vc_lead_up_to_case(executor, &r->space, &r->task, id, &tried, &earlier, r->error))
    return false;
  vc_verdict verdict = set_batch(executor, &tried.batch);
  if (verdict == VC_SKIPPED)
    return vc_error_set(r->error, VC_ERROR_ARGUMENT, "the case needs more than %d axes",
                        VC_MAX_RANK);
  if (r->folder && !save_inputs_and_loop(r, &tried))
    return false;
  if (verdict == VC_PASS_NO_VALUES && tried.batch.sample->error && !tried.batch.batched[0])
    verdict = VC_FAIL_SAMPLE;
  bool runs_vmap = !vc_is_failure(verdict);
  if (runs_vmap)
    verdict = vc_execute_arrangement(executor, &tried.arrangement);
  if (tried.arrangement.watch_heap && !vc_is_failure(verdict) && !vc_sees_heap(&r->space))
    return vc_error_set(r->error, VC_ERROR_RESOURCE,
                        "the case checks for leaks, and that was left out: " VC_LEAKS_UNSEEN);
  vc_explain(executor, verdict, result);
  snprintf(result->remarks[0].label, sizeof result->remarks[0].label, "case");
  vc_remark_on_earlier(result, &earlier);
  snprintf(result->id, sizeof result->id, "%s", id);
  result->kinds = VC_KIND_BIT(verdict);
  if (vc_is_failure(verdict))
    result->attachments = vc_attachments_of(executor, tried.batch.sample, verdict);
  return !r->folder || !runs_vmap || verdict == VC_FAIL_PLAIN_CALL || save_vmap(r);
}

static bool replay_in_memory(replaying *r, const char *id, vc_failure *result) {
  jmp_buf out_of_memory;
  r->space.out_of_memory = &out_of_memory;
  vc_executor_escape_to(&r->executor, &out_of_memory);
  if (setjmp(out_of_memory))
    return vc_error_out_of_memory(r->error);
  bool ran = replay(r, id, result);
  return vc_ran_short(r->task.subject) ? vc_error_out_of_memory(r->error) : ran;
}

bool vc_replay_case(const vc_subject *subject, const char *id, const char *folder,
                    vc_failure *result, vc_error *error) {
  replaying *r = calloc(1, sizeof *r);
  if (!r)
    return vc_error_out_of_memory(error);
  r->folder = folder;
  r->task.subject = subject;
  r->executor.watch = &r->watch;
  r->error = error;
  *result = (vc_failure){.count = 1};
  bool ran = replay_in_memory(r, id, result);
  vc_arena_free(&r->space.arena);
  vc_executor_free(&r->executor);
  free(r);
  return ran;
}

vc_sample_result *vc_result_of_replay(const vc_failure *replayed) {
  vc_verdict verdict = replayed->verdict;
  vc_sample_result *result = vc_new_sample_result(0, vc_is_failure(verdict), 0, 0);
  if (!result)
    return NULL;
  result->counts =
      (vc_counts){.samples = 1,
                  .compared = verdict == VC_PASS_COMPARED,
                  .no_values = verdict == VC_PASS_NO_VALUES || verdict == VC_PASS_EXCUSED,
                  .rejected = verdict == VC_PASS_REJECTED,
                  .skipped = verdict == VC_SKIPPED,
                  .failed = vc_is_failure(verdict)};
  if (vc_is_failure(verdict)) {
    *vc_failures_of(result) = *replayed;
    json_incref(replayed->attachments);
  }
  return result;
}
