#include "verify/plan/sweep.h"

#include <math.h>

bool vc_takes_batch_of(vc_planning *plan, int64_t lanes) {
  /* A large sample's cases are all emitted, and its budget chooses among them. */
  bool fits = plan->is_large || (vc_fits_plan(plan->sample, lanes) &&
                                 (double)lanes * plan->request->answer.made_size <= 256 * VC_MIB);
  if (!fits)
    vc_note_cut_case(plan->gaps, plan->next.dimension);
  return fits;
}

vc_answer vc_ask(vc_planning *plan, const vc_sample *sample) {
  const vc_plan_request *request = plan->request;
  if (sample == plan->sample)
    return request->answer;
  if (sample != plan->asked)
    plan->answer = request->ask(request->asker, plan->next.dimension, sample);
  plan->asked = sample;
  return plan->answer;
}

/* Where a batch is vast, and its third lane adds little, it does without. */
static void narrow(vc_batch *batch, vc_dimension dimension) {
  bool has_lane_to_spare =
      dimension == VC_DIMENSION_IDLE_LEVEL || batch->poison.kind != VC_POISON_NONE;
  for (int level = 0; level < batch->level_count; level++)
    if (has_lane_to_spare && batch->sizes[level] == 3 && batch->poison.lane < 2)
      batch->sizes[level] = 2;
}

bool vc_begin_batch(vc_planning *plan, const vc_batch *batch) {
  if (plan->is_stopped || !vc_inputs_fit(batch))
    return false;
  vc_planned_case *next = &plan->next;
  vc_answer answer = vc_ask(plan, batch->sample);
  bool has_loop = plan->unit.task->suite->needs_loop;
  plan->output_rank = has_loop ? answer.output_rank : -1;
  next->rejection = has_loop ? answer.rejection : VC_OK;
  next->batch_number++;
  next->value.batch = *batch;
  if (vc_size_of_batch(batch, answer.made_size) > 64 * VC_MIB && plan->is_large)
    narrow(&next->value.batch, next->dimension);
  next->size = vc_size_of_batch(&next->value.batch, answer.made_size);
  plan->batch_traits = vc_batch_traits(&next->value.batch, plan->unit.dtype);
  return plan->output_rank + batch->level_count <= VC_MAX_RANK;
}

void vc_emit(vc_planning *plan, const vc_arrangement *arrangement) {
  if (plan->is_stopped || plan->to_pass_over-- > 0)
    return;
  vc_planned_case *next = &plan->next;
  next->value.arrangement = *arrangement;
  next->traits = plan->batch_traits;
  vc_add_arrangement_traits(&next->traits, &next->value);
  plan->is_stopped = !plan->take(plan->taker, next);
}

double vc_position_count(const vc_planning *plan) {
  const vc_batch *batch = &plan->next.value.batch;
  double count = 1;
  for (int level = 0; level < batch->level_count; level++)
    for (vc_set rest = batch->batched[level]; rest; rest &= rest - 1)
      count *= vc_position_choices(batch, level, __builtin_ctzll(rest));
  return count;
}

int vc_out_dim_count(const vc_planning *plan, int level) {
  return plan->output_rank < 0 ? 1 : plan->output_rank + plan->next.value.batch.level_count - level;
}

void vc_choose_positions(vc_planning *plan, int64_t index, int64_t count, vc_arrangement *into) {
  const vc_batch *batch = &plan->next.value.batch;
  bool every_one = (double)count >= vc_position_count(plan);
  /* A spread starts with all the batch axes at one position, since rules single that case out. */
  bool aligned = index <= vc_greatest_rank(batch->sample) && 2 * index < count;
  bool is_in_front = true;
  for (int level = 0; level < batch->level_count; level++) {
    for (vc_set rest = batch->batched[level]; rest; rest &= rest - 1) {
      int bundle = __builtin_ctzll(rest);
      int choices = vc_position_choices(batch, level, bundle);
      int64_t position = every_one ? index % choices
                         : aligned ? vc_smaller(index, choices - 1)
                                   : vc_random_below(&plan->random, choices);
      into->bundles[bundle].positions[level] = (uint8_t)position;
      index /= every_one ? choices : 1;
      is_in_front = is_in_front && position == 0;
    }
  }
  /* A draw that repeats the first would leave a spread of two with nothing else. */
  if (is_in_front && !every_one && !aligned)
    vc_choose_positions(plan, index, count, into);
}

void vc_sweep(vc_planning *plan, vc_arrangement base, int64_t most) {
  int64_t count = (int64_t)fmin(vc_position_count(plan), (double)most);
  int64_t first = plan->is_light && count > 0 ? vc_random_below(&plan->random, count) : 0;
  for (int64_t i = first;
       i < (plan->is_light ? vc_smaller(first + 1, count) : count) && !plan->is_stopped; i++) {
    vc_choose_positions(plan, i, count, &base);
    for (int level = 0; level < plan->next.value.batch.level_count; level++)
      base.out_dims[level] = (int)vc_random_below(&plan->random, vc_out_dim_count(plan, level));
    base.from_end = plan->turn++ % 2;
    vc_emit(plan, &base);
  }
}

void vc_sweep_batch(vc_planning *plan, const vc_batch *batch, int64_t most) {
  if (vc_begin_batch(plan, batch))
    vc_sweep(plan, (vc_arrangement){0}, most);
}

void vc_sweep_sets(vc_planning *plan, vc_batch batch, int64_t most) {
  for (int s = 0; s < plan->sets.count; s++) {
    batch.batched[0] = plan->sets.items[s];
    vc_sweep_batch(plan, &batch, most);
  }
}
