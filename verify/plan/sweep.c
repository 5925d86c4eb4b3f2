#include "verify/plan/sweep.h"

#include <math.h>

#include "base/common.h"
#include "verify/case/size.h"

static void add_set(vc_planner *planner, vc_set set, vc_set all) {
  for (int i = 0; i < planner->set_count; i++)
    if (planner->sets[i] == set)
      return;
  if (set && set != all && planner->set_count < planner->profile->most_sets - 1)
    planner->sets[planner->set_count++] = set;
}

/* Each input alone, each left out, and then sets at random. */
static void spread_sets(vc_planner *planner, vc_set all) {
  for (vc_set rest = all; rest; rest &= rest - 1)
    add_set(planner, rest & -rest, all);
  for (vc_set rest = all; rest; rest &= rest - 1)
    add_set(planner, all & ~(rest & -rest), all);
  while (planner->set_count < planner->profile->most_sets - 1)
    add_set(planner, vc_random_bits(&planner->random) & all, all);
}

void vc_planner_init(vc_planner *planner, vc_checker *checker, bool is_listed) {
  vc_unit unit = checker->executor.unit;
  const vc_profile *profile = unit.task->profile;
  /* No budget pays for all of the default profile's cases, and a list without caps could be vast.
   */
  if (is_listed && profile->most_in_dims == INT64_MAX)
    profile = &vc_profiles[VC_PROFILE_DEFAULT];
  const vc_sample *sample = &checker->original;
  *planner = (vc_planner){.checker = checker,
                          .subject = unit.task->subject,
                          .profile = profile,
                          .sweep = unit.task->suite->thinned ? vc_larger(profile->sweep / 4, 4)
                                                             : profile->sweep,
                          .is_listed = is_listed,
                          .made_size = checker->executor.watch->measures.made_size,
                          .sample = sample,
                          .turn = unit.sample + (int)unit.dtype,
                          .random = vc_random_stream(0, (uint32_t)unit.sample, unit.dtype, 0)};
  vc_set all = 0;
  for (int i = 0; i < sample->input_count; i++)
    all |= sample->inputs[i].never_batched || sample->inputs[i].batched_with ? 0 : vc_only(i);
  double possible = ldexp(1, __builtin_popcountll(all));
  int most = planner->profile->most_sets;
  planner->sets = vc_take(&checker->space, (int64_t)fmin(possible, most + 1), sizeof(vc_set));
  if (unit.task->suite->unbatched_too && all)
    planner->sets[planner->set_count++] = 0;
  if (possible - 1 > most)
    spread_sets(planner, all);
  else
    for (vc_set set = all & -all; set != all; set = (set - all) & all)
      planner->sets[planner->set_count++] = set;
  planner->sets[planner->set_count++] = all;
  planner->has_every_set = possible - 1 <= most;
  for (int s = 0; s < planner->set_count; s++)
    for (int i = 0; i < sample->input_count; i++)
      if (sample->inputs[i].batched_with &&
          vc_in_set(planner->sets[s], sample->inputs[i].batched_with - 1))
        planner->sets[s] |= vc_only(i);
}

vc_batch vc_plain_batch(const vc_sample *sample, vc_set batched) {
  int64_t size = 2;
  while (vc_sample_has_extent(sample, size))
    size++;
  return (vc_batch){.sample = sample, .level_count = 1, .sizes = {size}, .batched = {batched}};
}

bool vc_takes_batch_of(const vc_planner *planner, int64_t lanes) {
  bool fits = planner->is_listed || (vc_fits_plan(planner->sample, lanes) &&
                                     (double)lanes * planner->made_size <= 256 * VC_MIB);
  if (!fits)
    vc_count_cut_case(&planner->checker->counts, planner->checker->dimension);
  return fits;
}

static const vc_batch *current_batch(const vc_planner *planner) {
  return &planner->checker->executor.tried.batch;
}

double vc_position_count(const vc_planner *planner) {
  const vc_batch *batch = current_batch(planner);
  double count = 1;
  for (int level = 0; level < batch->level_count; level++)
    for (vc_set rest = batch->batched[level]; rest; rest &= rest - 1)
      count *= vc_rank_at(batch, level, __builtin_ctzll(rest));
  return count;
}

int vc_out_dim_count(const vc_planner *planner, int level) {
  const vc_loop_outcome *loop = &planner->checker->executor.loop;
  if (loop->error || loop->output_count == 0)
    return 1;
  int64_t rank = 0;
  for (int i = 0; i < loop->output_count; i++)
    rank = vc_larger(rank, loop->results[i].lanes.first.rank);
  return (int)rank + current_batch(planner)->level_count - level;
}

void vc_choose_positions(vc_planner *planner, int64_t index, int64_t count, vc_arrangement *into) {
  const vc_batch *batch = current_batch(planner);
  bool every_one = (double)count >= vc_position_count(planner);
  /* A spread starts with all the batch axes at one position, since rules single that case out. */
  bool aligned = index <= vc_greatest_rank(batch->sample) && 2 * index < count;
  for (int level = 0; level < batch->level_count; level++) {
    for (vc_set rest = batch->batched[level]; rest; rest &= rest - 1) {
      int input = __builtin_ctzll(rest);
      int choices = vc_rank_at(batch, level, input);
      int64_t position = every_one ? index % choices
                         : aligned ? vc_smaller(index, choices - 1)
                                   : vc_random_below(&planner->random, choices);
      into->inputs[input].positions[level] = (uint8_t)position;
      index /= every_one ? choices : 1;
    }
  }
}

void vc_sweep(vc_planner *planner, vc_arrangement base, int64_t most) {
  int64_t count = (int64_t)fmin(vc_position_count(planner), (double)most);
  for (int64_t i = 0; i < count && !planner->checker->stopped; i++) {
    vc_choose_positions(planner, i, count, &base);
    for (int level = 0; level < current_batch(planner)->level_count; level++)
      base.out_dims[level] =
          (int)vc_random_below(&planner->random, vc_out_dim_count(planner, level));
    base.from_end = planner->turn++ % 2;
    vc_check(planner->checker, &base);
  }
}

void vc_sweep_batch(vc_planner *planner, const vc_batch *batch, int64_t most) {
  if (vc_enter_batch(planner->checker, batch))
    vc_sweep(planner, (vc_arrangement){0}, most);
}

vc_sample *vc_variant_of(const vc_planner *planner, const vc_sample *sample) {
  return vc_sample_copy(&planner->checker->space, sample);
}

bool vc_is_accepted(const vc_planner *planner, const vc_sample *sample) {
  return vc_probe(planner->checker, sample) == VC_PASS_NO_VALUES;
}

vc_sample *vc_resized_variant(const vc_planner *planner, const vc_sample *sample, vc_set chosen,
                              int64_t value) {
  vc_sample *copy = vc_variant_of(planner, sample);
  vc_extents extents = vc_extents_of(copy);
  vc_resize(copy, &extents, chosen, value);
  return vc_fits_plan(copy, 4) && vc_is_accepted(planner, copy) ? copy : NULL;
}
