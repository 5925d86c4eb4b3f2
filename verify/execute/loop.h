/* The loop that vmap is judged against. It slices and stacks lanes by its own arithmetic, and asks
 * the subject only for plain calls. Where lanes exchange values, the subject runs those of the
 * innermost level in step. */
#ifndef VC_VERIFY_EXECUTE_LOOP_H
#define VC_VERIFY_EXECUTE_LOOP_H

#include "verify/case/task.h"
#include "verify/execute/layout.h"
#include "verify/execute/watch.h"

typedef struct {
  vc_lanes lanes;
  int promised_alias;
  int written_input; /* -1 for an output; otherwise this is that input's state after the call */
  /* As in vc_output. */
  const char *name;
  double *leeway; /* for all the lanes */
  int summed_like;
} vc_expected;

typedef struct {
  vc_expected *results; /* the outputs, then the written inputs */
  int output_count;
  int result_count;
  int64_t lanes[VC_MAX_LEVELS]; /* 1 at a level where nothing is batched */
  int64_t lane_count;           /* of all levels together */
  bool are_lanes_coupled; /* by a sum over them or a collective, so that none can be run alone */
  bool data_dependent;
  bool is_lowered; /* autocast has had a part in its results */
  /* Of the first lane to fail. Any kind but argument and data means that the function is broken. */
  vc_error_kind error;
  const char *message;
  int64_t failing_lane;
  bool left_unwritten; /* as in vc_outcome */
} vc_loop_outcome;

/* `arrangement` may be NULL. It matters only to a function that writes to its inputs. */
void vc_run_loop(vc_workspace *space, vc_watch *watch, const vc_subject *subject,
                 const vc_batch *batch, const vc_lanes *inputs, const vc_arrangement *arrangement,
                 vc_loop_outcome *loop);

static inline bool vc_has_results(const vc_loop_outcome *loop) {
  return !loop->error && !loop->data_dependent;
}

/* The dtype whose rounding the values of a dtype have been through. */
static inline vc_dtype vc_computed_in(const vc_loop_outcome *loop, vc_dtype dtype) {
  return loop->is_lowered && !vc_dtype_is_discrete(dtype) ? VC_BF16 : dtype;
}

static inline bool vc_is_rejection(vc_error_kind kind) {
  return kind == VC_ERROR_ARGUMENT || kind == VC_ERROR_DATA;
}

/* Which of the loop's lanes a lane of the batch is. */
static inline int64_t vc_loop_lane(const vc_loop_outcome *loop, const vc_batch *batch,
                                   int64_t lane) {
  if (batch->level_count == 1)
    return lane < loop->lanes[0] ? lane : lane % loop->lanes[0];
  int64_t found = 0;
  for (int level = 0; level < batch->level_count; level++)
    found = found * loop->lanes[level] + vc_index_at(batch, level, lane) % loop->lanes[level];
  return found;
}

/* Which of an input's own lanes one of the loop's lanes reads. */
static inline int64_t vc_input_lane(const vc_loop_outcome *loop, const vc_batch *batch, int input,
                                    int64_t loop_lane) {
  int64_t found = 0, stride = 1;
  for (int level = batch->level_count - 1; level >= 0; loop_lane /= loop->lanes[level--]) {
    found += loop_lane % loop->lanes[level] % vc_input_lanes(batch, level, input) * stride;
    stride *= vc_input_lanes(batch, level, input);
  }
  return found;
}

/* For a batch that is poisoned. */
static inline bool vc_feels_poison(const vc_loop_outcome *loop, const vc_batch *batch,
                                   int64_t loop_lane) {
  return batch->poison.lane == VC_EVERY_LANE || batch->sample->collective_lanes ||
         vc_input_lane(loop, batch, batch->poison.input, loop_lane) == batch->poison.lane;
}

#endif
