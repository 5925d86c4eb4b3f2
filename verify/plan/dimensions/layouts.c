/* The same values at other strides: permuted, stepped, padded, offset, reversed and broadcast. */
#include "verify/plan/sweep.h"

/* Gives `layout` to each of the `candidates` alone, and then to all of them. */
static void sweep_layout(vc_planning *plan, vc_layout layout, vc_set candidates) {
  int64_t most = vc_larger(plan->sweep / 8, 2);
  vc_arrangement together = {0};
  for (vc_set rest = candidates; rest; rest &= rest - 1) {
    vc_arrangement alone = {0};
    alone.bundles[__builtin_ctzll(rest)].layout = layout;
    together.bundles[__builtin_ctzll(rest)].layout = layout;
    vc_sweep(plan, alone, most);
  }
  if (candidates & (candidates - 1))
    vc_sweep(plan, together, most);
}

static void plan_broadcasts(vc_planning *plan, vc_set batched) {
  const vc_sample *sample = plan->sample;
  vc_set readable = vc_first(vc_count_bundles(sample));
  vc_set free_rows = 0;
  vc_set tied_rows = 0;
  for (int i = 0; i < sample->input_count; i++) {
    const vc_input *input = &sample->inputs[i];
    readable &= input->written ? ~vc_only_input(sample, i) : readable;
    free_rows |= input->rank > 0 && input->shape[0] > 1 ? vc_only_input(sample, i) : 0;
    tied_rows |= input->domain.words & VC_DOMAINS_STRUCTURED ? vc_only_input(sample, i) : 0;
  }
  free_rows &= readable & ~tied_rows;
  /* One input's lanes at a time are made equal, so that the others can still show a mix-up. */
  for (vc_set rest = batched & readable; rest; rest &= rest - 1) {
    vc_batch batch = vc_plain_batch(plan->sample, batched);
    batch.equal_lanes = rest & -rest;
    if (vc_begin_batch(plan, &batch))
      sweep_layout(plan, VC_LAYOUT_BROADCAST, batch.equal_lanes);
  }
  vc_batch batch = vc_plain_batch(plan->sample, batched);
  batch.equal_rows = free_rows;
  if (free_rows && vc_begin_batch(plan, &batch))
    sweep_layout(plan, VC_LAYOUT_BROADCAST, free_rows);
}

/* Below rank 3, transposed is the same as permuted. */
static vc_set inputs_suited_to(vc_layout layout, const vc_batch *batch) {
  vc_set suited = 0;
  for (int i = 0; i < batch->sample->input_count; i++)
    if (layout != VC_LAYOUT_TRANSPOSED || vc_rank_at(batch, 0, i) > 2)
      suited |= vc_only_input(batch->sample, i);
  return suited;
}

void vc_plan_layouts(vc_planning *plan) {
  for (int s = 0; s < plan->sets.count; s++) {
    vc_batch batch = vc_plain_batch(plan->sample, plan->sets.items[s]);
    if (!vc_begin_batch(plan, &batch))
      continue;
    for (vc_layout layout = VC_LAYOUT_PERMUTED; layout < VC_LAYOUT_BROADCAST; layout++)
      if (layout != VC_LAYOUT_REVERSED || !plan->subject->no_negative_strides)
        sweep_layout(plan, layout, inputs_suited_to(layout, &batch));
    plan_broadcasts(plan, plan->sets.items[s]);
  }
}
