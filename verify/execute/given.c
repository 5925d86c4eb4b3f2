#include "verify/execute/given.h"

static vc_lanes as_one_lane(vc_workspace *space, const vc_array *array) {
  vc_lanes lanes;
  vc_lanes_describe(&lanes, array->dtype, vc_array_shape(array), 1);
  lanes.first.data = array->data;
  if (lanes.elements == 0 || !vc_array_is_row_major(array)) {
    lanes.first.data = vc_take(space, 1, lanes.lane_bytes);
    vc_array_copy(&lanes.first, array);
  }
  return lanes;
}

static vc_verdict compare(vc_lane_judge *judge, const vc_array *inputs, const vc_array *expected,
                          const vc_array *actual) {
  vc_workspace *space = &judge->space;
  vc_batch batch = {.sample = judge->sample, .level_count = 1, .sizes = {1}};
  vc_lanes *input_lanes = vc_take(space, batch.sample->input_count, sizeof *input_lanes);
  for (int i = 0; i < batch.sample->input_count; i++)
    input_lanes[i] = as_one_lane(space, &inputs[i]);
  vc_loop_outcome loop = {.results = vc_take(space, judge->result_count, sizeof *loop.results),
                          .result_count = judge->result_count,
                          .lanes = {1},
                          .lane_count = 1};
  for (int i = 0; i < loop.result_count; i++)
    loop.results[i] = (vc_expected){.lanes = as_one_lane(space, &expected[i])};
  vc_rounding rounding = {
      .reference = {space, judge->subject, &batch, input_lanes, &loop, &judge->watch, .seed = 0}};
  vc_comparison comparison = {.rounding = &rounding};
  for (int i = 0; i < loop.result_count; i++) {
    vc_lanes lane = as_one_lane(space, &actual[i]);
    if (!vc_lanes_agree(&comparison, i, &lane)) {
      judge->mismatch = comparison.mismatch;
      return VC_FAIL_VALUES;
    }
  }
  return VC_PASS_COMPARED;
}

vc_verdict vc_judge_lane(vc_lane_judge *judge, const vc_array *inputs, const vc_array *expected,
                         const vc_array *actual) {
  jmp_buf out_of_memory;
  if (setjmp(out_of_memory))
    return VC_FAIL_MEMORY;
  vc_arena_rewind(&judge->space.arena, (vc_arena_mark){0});
  judge->space.out_of_memory = &out_of_memory;
  vc_verdict verdict = compare(judge, inputs, expected, actual);
  judge->space.out_of_memory = NULL;
  return verdict;
}
