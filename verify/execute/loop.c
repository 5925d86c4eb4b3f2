#include "verify/execute/loop.h"

#include <string.h>

#include "base/common.h"

typedef struct {
  vc_workspace *space;
  vc_watch *watch;
  const vc_batch *batch;
  vc_placed **placed;
  vc_array *slices;
  vc_loop_outcome *loop;
} looping;

/* A view without the first axes. */
static void view_lane(vc_array *lane, const vc_array *whole, int front, int64_t offset) {
  lane->data = vc_array_offset(whole, offset);
  lane->dtype = whole->dtype;
  lane->rank = whole->rank - front;
  for (int axis = 0; axis < lane->rank; axis++) {
    lane->shape[axis] = whole->shape[front + axis];
    lane->strides[axis] = whole->strides[front + axis];
  }
}

/* Slices each input at the first so many levels, where `lane` counts the lanes of those alone. */
static void slice(const looping *state, int level_count, int64_t lane) {
  int64_t indices[VC_MAX_LEVELS];
  for (int level = level_count - 1; level >= 0; lane /= state->loop->lanes[level--])
    indices[level] = lane % state->loop->lanes[level];
  for (int input = 0; input < state->batch->sample->input_count; input++) {
    const vc_array *whole = &state->placed[input]->by_lane;
    int front = 0;
    int64_t offset = 0;
    for (int level = 0; level < level_count; level++)
      if (vc_is_batched_at(state->batch, level, input))
        offset += indices[level] * whole->strides[front++];
    view_lane(&state->slices[input], whole, front, offset);
  }
}

static void fail(const looping *state, vc_error_kind kind, const char *message) {
  state->loop->error = kind;
  state->loop->message = vc_kept_text(state->space, message, strlen(message));
}

static void expect(const looping *state, const vc_output *output, int written_input) {
  vc_loop_outcome *loop = state->loop;
  vc_expected *result = &loop->results[loop->result_count++];
  *result = (vc_expected){
      .promised_alias = output->promised_alias,
      .written_input = written_input,
      .name = output->name ? vc_kept_text(state->space, output->name, strlen(output->name)) : NULL,
      .summed_like = output->summed_like};
  loop->are_lanes_coupled |= output->summed_like != 0;
  vc_lanes *lanes = &result->lanes;
  vc_lanes_init(state->space, lanes, output->array.dtype, vc_array_shape(&output->array),
                loop->lane_count);
  if (output->leeway)
    result->leeway = vc_take(state->space, lanes->count * lanes->elements, sizeof(double));
}

static void make_room(const looping *state, const vc_outcome *first) {
  const vc_sample *sample = state->batch->sample;
  vc_loop_outcome *loop = state->loop;
  loop->results =
      vc_take(state->space, first->output_count + sample->input_count, sizeof *loop->results);
  loop->output_count = first->output_count;
  for (int i = 0; i < first->output_count; i++)
    expect(state, &first->outputs[i], -1);
  for (int i = 0; i < sample->input_count; i++)
    if (sample->inputs[i].written)
      expect(state, &(vc_output){state->slices[i], .promised_alias = VC_ANY_ALIAS}, i);
}

/* False if the lane's results are not of the first lane's types. */
static bool stack(const looping *state, const vc_outcome *outcome, int64_t lane) {
  const vc_loop_outcome *loop = state->loop;
  if (outcome->output_count != loop->output_count)
    return false;
  for (int i = 0; i < loop->result_count; i++) {
    const vc_expected *result = &loop->results[i];
    const vc_array *array =
        i < loop->output_count ? &outcome->outputs[i].array : &state->slices[result->written_input];
    vc_array place = vc_lane_array(&result->lanes, lane);
    if (array->dtype != place.dtype ||
        !vc_ints_equal(vc_array_shape(array), vc_array_shape(&place)))
      return false;
    vc_array_copy(&place, array);
    for (int64_t k = 0; result->leeway && k < result->lanes.elements; k++)
      result->leeway[lane * result->lanes.elements + k] =
          outcome->outputs[i].leeway ? outcome->outputs[i].leeway[k] : 0;
  }
  return true;
}

/* Each lane starts from fresh inputs, even one that it shares with other lanes and writes to. */
static void restore_inputs(const looping *state, bool only_written) {
  const vc_sample *sample = state->batch->sample;
  for (int i = 0; i < sample->input_count; i++) {
    if (only_written && !sample->inputs[i].written)
      continue;
    vc_damage damage = vc_restore(state->placed[i]);
    if (damage == VC_SURROUNDINGS_CHANGED)
      fail(state, VC_ERROR_BAD_RULE, "it writes outside one of its inputs");
    else if (damage == VC_ELEMENTS_CHANGED && !sample->inputs[i].written)
      fail(state, VC_ERROR_BAD_RULE, "it overwrites an input that it is not declared to write to");
  }
}

static void run_lane(const looping *state, const vc_subject *subject, int64_t lane) {
  const vc_batch *batch = state->batch;
  vc_loop_outcome *loop = state->loop;
  slice(state, batch->level_count, lane);
  vc_subject_call call = {.sample = batch->sample,
                          .inputs = state->slices,
                          .mode = vc_is_compiled(batch->mode) ? VC_MODE_EAGER : batch->mode,
                          .on_reference = batch->on_reference,
                          .is_traced = batch->is_traced,
                          .is_draft = batch->is_draft,
                          .is_probe = batch->is_probe,
                          .jitter = batch->jitter,
                          .draw = batch->draw};
  vc_outcome outcome = {0};
  vc_watched_call(state->watch, subject, &call, &outcome);
  loop->failing_lane = lane;
  loop->left_unwritten = outcome.left_unwritten;
  if (outcome.overran) {
    fail(state, VC_ERROR_BAD_RULE, "it writes out of bounds");
  } else if (outcome.error) {
    fail(state, outcome.error, outcome.message ? outcome.message : "");
  } else {
    if (lane == 0)
      make_room(state, &outcome);
    loop->data_dependent = outcome.data_dependent || !stack(state, &outcome, lane);
  }
  restore_inputs(state, true);
}

static void stack_lanes(const looping *state, const vc_outcome *outcome, int64_t first,
                        int64_t count) {
  vc_outcome one = *outcome;
  vc_output *outputs = vc_take(state->space, one.output_count, sizeof *outputs);
  one.outputs = outputs;
  for (int64_t lane = 0; lane < count && vc_has_results(state->loop); lane++) {
    for (int i = 0; i < one.output_count; i++) {
      const vc_array *all = &outcome->outputs[i].array;
      outputs[i] = (vc_output){.promised_alias = VC_ANY_ALIAS};
      view_lane(&outputs[i].array, all, 1, lane * all->strides[0]);
    }
    if (first + lane == 0)
      make_room(state, &one);
    state->loop->data_dependent = !stack(state, &one, first + lane);
  }
}

/* Runs all the lanes of the innermost level, for one lane of the others. Nothing is expected of
 * lanes that do not stay in step, or whose number the function does not take. */
static void run_in_step(const looping *state, const vc_subject *subject, int64_t outer) {
  const vc_batch *batch = state->batch;
  int level = batch->level_count - 1, count = batch->sample->input_count;
  int *in_dims = vc_take(state->space, count, sizeof *in_dims);
  slice(state, level, outer);
  for (int i = 0; i < count; i++)
    in_dims[i] = vc_is_batched_at(batch, level, i) ? 0 : VC_UNBATCHED;
  vc_batching lanes = {state->loop->lanes[level], in_dims, .is_loop = true};
  vc_subject_call call = {batch->sample, state->slices, &lanes, .level_count = 1};
  vc_outcome outcome = {0};
  vc_watched_call(state->watch, subject, &call, &outcome);
  if (vc_is_rejection(outcome.error) && lanes.size == batch->sample->collective_lanes)
    fail(state, outcome.error, outcome.message ? outcome.message : "");
  else if (outcome.error)
    state->loop->data_dependent = true;
  else
    stack_lanes(state, &outcome, outer * lanes.size, lanes.size);
}

/* Gives each lane the sum over one level. The loop's lanes may stand for more, or for none. */
static void sum_over_level(const looping *state, int level, const vc_lanes *lanes) {
  const int64_t *counts = state->loop->lanes;
  int64_t stride = 1;
  for (int inner = level + 1; inner < state->batch->level_count; inner++)
    stride *= counts[inner];
  for (int64_t other = 0; other < lanes->count / counts[level]; other++) {
    int64_t first = other / stride * stride * counts[level] + other % stride;
    for (int64_t part = 0; part < vc_part_count(lanes); part++) {
      double sum = 0;
      for (int64_t i = 0; i < state->batch->sizes[level]; i++)
        sum += vc_part_value(lanes, first + i % counts[level] * stride, part);
      for (int64_t i = 0; i < counts[level]; i++)
        vc_store_real(vc_part_at(lanes, first + i * stride, part), vc_part_dtype(lanes), sum);
    }
  }
}

static void sum_shared_lanes(const looping *state) {
  const vc_loop_outcome *loop = state->loop;
  for (const vc_expected *result = loop->results; result < loop->results + loop->output_count;
       result++)
    for (int level = 0; result->summed_like && level < state->batch->level_count; level++)
      if (!vc_is_batched_at(state->batch, level, result->summed_like - 1))
        sum_over_level(state, level, &result->lanes);
}

void vc_run_loop(vc_workspace *space, vc_watch *watch, const vc_subject *subject,
                 const vc_batch *batch, const vc_lanes *inputs, const vc_arrangement *arrangement,
                 vc_loop_outcome *loop) {
  int input_count = batch->sample->input_count;
  looping state = {.space = space,
                   .watch = watch,
                   .batch = batch,
                   .placed = vc_take(space, input_count, sizeof(vc_placed *)),
                   .slices = vc_take(space, input_count, sizeof(vc_array)),
                   .loop = loop};
  *loop = (vc_loop_outcome){.lane_count = 1};
  int innermost = batch->level_count - 1;
  bool in_step = loop->are_lanes_coupled = batch->sample->collective_lanes && !batch->is_probe;
  for (int level = 0; level <= innermost; level++)
    loop->lane_count *= loop->lanes[level] =
        in_step && level == innermost ? vc_larger(batch->sizes[level], 1)
        : batch->batched[level]       ? vc_distinct_lanes(batch, level)
                                      : 1;
  for (int i = 0; i < input_count; i++)
    state.placed[i] = vc_place(space, batch, loop->lanes, i, &inputs[i],
                               arrangement ? vc_placement_of(batch, arrangement, i)
                                           : (vc_placement){{0}, VC_LAYOUT_PLAIN});
  int64_t calls = loop->lane_count / (in_step ? loop->lanes[innermost] : 1);
  for (int64_t i = 0; i < calls && vc_has_results(loop); i++)
    (in_step ? run_in_step : run_lane)(&state, subject, i);
  restore_inputs(&state, false);
  if (vc_has_results(loop))
    sum_shared_lanes(&state);
}
