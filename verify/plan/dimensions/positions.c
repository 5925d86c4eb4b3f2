/* The axes that batch the unit's sample in other ways. */
#include <math.h>

#include "base/common.h"
#include "verify/execute/domain.h"
#include "verify/execute/heap.h"
#include "verify/plan/plan.h"

static double possible_in_dims(const vc_sample *sample) {
  double positions[VC_MAX_INPUTS]; /* of an input, with those that are batched with it */
  for (int i = 0; i < sample->input_count; i++) {
    const vc_input *input = &sample->inputs[i];
    positions[i] = input->never_batched || input->batched_with ? 0 : input->rank + 1;
    if (input->batched_with > 0 && input->batched_with <= i)
      positions[input->batched_with - 1] *= input->rank + 1;
  }
  double count = 1;
  for (int i = 0; i < sample->input_count; i++)
    count *= positions[i] + 1;
  return fmax(count - 1, 1);
}

void vc_plan_positions(vc_planner *planner) {
  vc_checker *checker = planner->checker;
  double possible = possible_in_dims(planner->sample);
  int64_t most = checker->executor.unit.task->suite->thinned
                     ? planner->profile->most_thinned_in_dims
                     : planner->profile->most_in_dims;
  bool capped = possible > (double)most;
  double tried = 0;
  for (int s = 0; s < planner->set_count; s++) {
    vc_batch batch = vc_plain_batch(planner->sample, planner->sets[s]);
    if (!vc_enter_batch(checker, &batch))
      continue;
    int64_t quota = capped ? most / planner->set_count : most;
    int64_t count = (int64_t)fmin(fmin(vc_position_count(planner), 0x1p62), (double)quota);
    tried += (double)count;
    for (int64_t i = 0; i < count && !checker->stopped; i++) {
      vc_arrangement arrangement = {0};
      vc_choose_positions(planner, i, count, &arrangement);
      for (; arrangement.out_dims[0] < vc_out_dim_count(planner, 0); arrangement.out_dims[0]++) {
        arrangement.from_end = planner->turn++ % 2;
        vc_check(checker, &arrangement);
      }
    }
  }
  if (capped || !planner->has_every_set) {
    checker->counts.samples_capped = 1;
    checker->counts.in_dims_possible = possible;
    checker->counts.in_dims_tried = tried;
  }
}

static vc_batch nested_batch(const vc_planner *planner, vc_set outer, int64_t outer_size,
                             vc_set inner, int64_t inner_size) {
  return (vc_batch){.sample = planner->sample,
                    .level_count = 2,
                    .sizes = {outer_size, inner_size},
                    .batched = {outer, inner}};
}

void vc_plan_idle_level(vc_planner *planner) {
  for (int s = 0; s < planner->set_count; s++) {
    vc_batch idle_inner = nested_batch(planner, planner->sets[s], 2, 0, 3);
    vc_batch idle_outer = nested_batch(planner, 0, 3, planner->sets[s], 2);
    vc_sweep_batch(planner, &idle_inner, planner->sweep);
    vc_sweep_batch(planner, &idle_outer, 2);
  }
}

static void sweep_at_size(vc_planner *planner, int64_t size, int64_t most) {
  for (int s = 0; s < planner->set_count; s++) {
    vc_batch batch = vc_plain_batch(planner->sample, planner->sets[s]);
    batch.sizes[0] = size;
    vc_sweep_batch(planner, &batch, most);
  }
}

void vc_plan_batch_sizes(vc_planner *planner) {
  vc_sample *sample = vc_variant_of(planner, planner->sample);
  vc_extents extents = vc_extents_of(sample);
  sweep_at_size(planner, 1, planner->sweep);
  for (int i = 0; i < extents.count; i++) {
    int64_t extent = *extents.at[i];
    if (__builtin_ctzll(vc_extents_equal_to(&extents, extent)) == i &&
        vc_takes_batch_of(planner, extent))
      sweep_at_size(planner, extent, planner->sweep);
  }
}

void vc_plan_empty_batch(vc_planner *planner) { sweep_at_size(planner, 0, planner->sweep); }

void vc_plan_wide_batch(vc_planner *planner) {
  /* A prime, and past what 8 bits can count. */
  enum { WIDE = 263 };
  for (int s = 0; s < planner->set_count && vc_takes_batch_of(planner, WIDE); s++) {
    vc_batch batch = vc_plain_batch(planner->sample, planner->sets[s]);
    batch.sizes[0] = WIDE;
    batch.on_reference = true;
    vc_sweep_batch(planner, &batch, vc_larger(planner->sweep / 8, 2));
  }
}

void vc_plan_nesting(vc_planner *planner) {
  static const int64_t odd_sizes[][2] = {{1, 2}, {2, 1}, {3, 3}, {0, 2}, {2, 0}};
  bool empty_allowed = vc_plans_axis(planner, VC_DIMENSION_EMPTY_BATCH);
  int count = planner->set_count;
  /* Each set meets every other while there are few, and a few others after that. */
  int partners = (int)vc_smaller(count, vc_larger(4 * planner->sweep / count, 2));
  int64_t most = planner->sweep / 4;
  for (int s = 0; s < count; s++) {
    for (int k = 0; k < partners; k++) {
      int other = partners == count || k == 0 ? (s + k) % count
                                              : (int)vc_random_below(&planner->random, count);
      const int64_t *odd = odd_sizes[vc_random_below(&planner->random, empty_allowed ? 5 : 3)];
      const int64_t sizes[][2] = {{2, 3}, {2, 2}, {odd[0], odd[1]}};
      for (int i = 0; i < VC_LENGTH(sizes); i++) {
        vc_batch batch =
            nested_batch(planner, planner->sets[s], sizes[i][0], planner->sets[other], sizes[i][1]);
        vc_sweep_batch(planner, &batch, i < 2 ? most : 1);
      }
    }
  }
}

void vc_plan_chunks(vc_planner *planner) {
  for (int s = 0; s < planner->set_count; s++) {
    vc_batch batch = vc_plain_batch(planner->sample, planner->sets[s]);
    batch.sizes[0] = 3;
    /* A write that involves no lane is made once for each chunk. */
    if ((planner->sets[s] || !vc_sample_writes(planner->sample)) &&
        vc_enter_batch(planner->checker, &batch))
      vc_sweep(planner, (vc_arrangement){.chunk_size = 2}, 2);
  }
}

/* Gives `layout` to each of the `candidates` alone, and then to all of them. */
static void sweep_layout(vc_planner *planner, vc_layout layout, vc_set candidates) {
  int64_t most = vc_larger(planner->sweep / 8, 2);
  vc_arrangement together = {0};
  for (vc_set rest = candidates; rest; rest &= rest - 1) {
    vc_arrangement alone = {0};
    alone.inputs[__builtin_ctzll(rest)].layout = layout;
    together.inputs[__builtin_ctzll(rest)].layout = layout;
    vc_sweep(planner, alone, most);
  }
  if (candidates & (candidates - 1))
    vc_sweep(planner, together, most);
}

static void plan_broadcasts(vc_planner *planner, vc_set batched) {
  vc_set readable = 0;
  vc_set free_rows = 0;
  for (int i = 0; i < planner->sample->input_count; i++) {
    const vc_input *input = &planner->sample->inputs[i];
    readable |= input->written ? 0 : vc_only(i);
    if (!input->written && input->rank > 0 && input->shape[0] > 1 &&
        !(input->domain.words & VC_DOMAINS_STRUCTURED))
      free_rows |= vc_only(i);
  }
  /* One input's lanes at a time are made equal, so that the others can still show a mix-up. */
  for (vc_set rest = batched & readable; rest; rest &= rest - 1) {
    vc_batch batch = vc_plain_batch(planner->sample, batched);
    batch.equal_lanes = rest & -rest;
    if (vc_enter_batch(planner->checker, &batch))
      sweep_layout(planner, VC_LAYOUT_BROADCAST, batch.equal_lanes);
  }
  vc_batch batch = vc_plain_batch(planner->sample, batched);
  batch.equal_rows = free_rows;
  if (free_rows && vc_enter_batch(planner->checker, &batch))
    sweep_layout(planner, VC_LAYOUT_BROADCAST, free_rows);
}

/* Below rank 3, transposed is the same as permuted. */
static vc_set inputs_suited_to(vc_layout layout, const vc_batch *batch) {
  vc_set suited = 0;
  for (int i = 0; i < batch->sample->input_count; i++)
    if (layout != VC_LAYOUT_TRANSPOSED || vc_rank_at(batch, 0, i) > 2)
      suited |= vc_only(i);
  return suited;
}

void vc_plan_layouts(vc_planner *planner) {
  for (int s = 0; s < planner->set_count; s++) {
    vc_batch batch = vc_plain_batch(planner->sample, planner->sets[s]);
    if (!vc_enter_batch(planner->checker, &batch))
      continue;
    for (vc_layout layout = VC_LAYOUT_PERMUTED; layout < VC_LAYOUT_BROADCAST; layout++)
      if (layout != VC_LAYOUT_REVERSED || !planner->subject->no_negative_strides)
        sweep_layout(planner, layout, inputs_suited_to(layout, &batch));
    plan_broadcasts(planner, planner->sets[s]);
  }
}

void vc_plan_leaks(vc_planner *planner) {
  bool is_seen = vc_sees_heap(&planner->checker->space);
  planner->checker->counts.samples_leaks_unseen = !is_seen;
  for (int s = 0; is_seen && s < planner->set_count; s++) {
    vc_batch batch = vc_plain_batch(planner->sample, planner->sets[s]);
    if (vc_enter_batch(planner->checker, &batch))
      vc_sweep(planner, (vc_arrangement){.watch_heap = true}, 2);
  }
}
