/* The compiled vmap. A case can take seconds, so there are at most five. */
#include "verify/plan/sweep.h"

static void emit_at(vc_planning *plan, const vc_batch *batch, bool are_axes_last) {
  vc_arrangement arrangement = {0};
  for (vc_set rest = are_axes_last ? batch->batched[0] : 0; rest; rest &= rest - 1) {
    int bundle = __builtin_ctzll(rest);
    arrangement.bundles[bundle].positions[0] = (uint8_t)(vc_position_choices(batch, 0, bundle) - 1);
  }
  if (vc_in_set(plan->sample->modes, batch->mode) && vc_begin_batch(plan, batch))
    vc_emit(plan, &arrangement);
}

void vc_plan_compiled(vc_planning *plan) {
  vc_set all = vc_batchable(plan), first = all & -all;
  vc_batch batch = vc_plain_batch(plan->sample, all);
  batch.mode = VC_MODE_COMPILED;
  emit_at(plan, &batch, false);
  if (vc_greatest_rank(plan->sample) > 0 && !plan->is_light)
    emit_at(plan, &batch, true);
  bool tries_parts = first != all && !plan->is_light && !vc_sample_writes(plan->sample);
  for (int k = 0; k < 2 && tries_parts; k++) {
    batch.batched[0] = k ? all & ~first : first;
    emit_at(plan, &batch, false);
  }
  /* The subject may compile with one lane fewer, and a compiler makes a special case of one. */
  batch.batched[0] = all;
  batch.mode = VC_MODE_DYNAMIC;
  for (batch.sizes[0] = 3; vc_sample_has_extent(plan->sample, batch.sizes[0]);)
    batch.sizes[0]++;
  emit_at(plan, &batch, false);
}
