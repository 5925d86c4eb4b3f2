#include "verify/plan/sets.h"

#include <math.h>

#include "verify/case/random.h"

static void add_set(vc_sets *sets, int room, vc_set set, vc_set all) {
  for (int i = 0; i < sets->count; i++)
    if (sets->items[i] == set)
      return;
  if (set && set != all && sets->count < room)
    sets->items[sets->count++] = set;
}

static void add_every_set(vc_sets *sets, vc_set all) {
  int known = sets->count;
  for (vc_set set = all & -all; set != all; set = (set - all) & all) {
    int at = 0;
    while (at < known && sets->items[at] != set)
      at++;
    if (at == known)
      sets->items[sets->count++] = set;
  }
}

/* Each input alone, each left out, and then sets at random. */
static void spread_sets(vc_sets *sets, int room, vc_set all, vc_unit unit) {
  vc_random random = vc_random_stream(0, (uint32_t)unit.sample, unit.dtype, 0);
  for (vc_set rest = all; rest; rest &= rest - 1)
    add_set(sets, room, rest & -rest, all);
  for (vc_set rest = all; rest; rest &= rest - 1)
    add_set(sets, room, all & ~(rest & -rest), all);
  while (sets->count < room)
    add_set(sets, room, vc_random_bits(&random) & all, all);
}

/* Every choice of up to three whole arguments, or else each alone. */
static void add_whole_arguments(vc_sets *sets, int room, vc_set all, const vc_sample *sample) {
  enum { FEW = 3, MOST = 8 };
  vc_set arguments[MOST] = {0};
  int count = 0;
  for (int i = 0, latest = -1; i < sample->input_count; i++) {
    if (!vc_has_input(all, sample, i))
      continue;
    count += sample->inputs[i].argument != latest;
    latest = sample->inputs[i].argument;
    arguments[(count - 1) % MOST] |= vc_only_input(sample, i);
  }
  for (unsigned chosen = 1; chosen < 1U << MOST; chosen++) {
    vc_set set = 0;
    for (int i = 0; i < MOST; i++)
      set |= chosen >> i & 1 ? arguments[i] : 0;
    if (count <= FEW || __builtin_popcount(chosen) == 1)
      add_set(sets, room, set, all);
  }
}

/* Any two bundles differ in some bit of their numbers. */
static void part_each_pair(vc_sets *sets, int room, vc_set all) {
  for (int bit = 0; 1 << bit < __builtin_popcountll(all); bit++) {
    vc_set set = 0;
    int number = 0;
    for (vc_set rest = all; rest; rest &= rest - 1)
      set |= number++ >> bit & 1 ? rest & -rest : 0;
    add_set(sets, room, set, all);
    add_set(sets, room, all & ~set, all);
  }
}

vc_set vc_free_bundles(const vc_sample *sample) {
  vc_set all = 0;
  for (int i = 0; i < sample->input_count; i++)
    if (!sample->inputs[i].never_batched && !sample->inputs[i].batched_with)
      all |= vc_only_input(sample, i);
  return all;
}

vc_set vc_with_followers(const vc_sample *sample, vc_set set) {
  for (int i = 0; i < sample->input_count; i++)
    if (sample->inputs[i].batched_with &&
        vc_has_input(set, sample, sample->inputs[i].batched_with - 1))
      set |= vc_only_input(sample, i);
  return set;
}

vc_sets vc_choose_sets(const vc_plan_request *request, int most, bool has_budget) {
  enum { MOST_IN_BUDGET = 31 };
  vc_set all = vc_free_bundles(request->sample);
  double possible = ldexp(1, __builtin_popcountll(all));
  most = has_budget ? MOST_IN_BUDGET : most;
  vc_sets sets = {.items =
                      vc_take(request->space, (int64_t)fmin(possible, most + 1), sizeof(vc_set)),
                  .is_every_set = possible - 1 <= most};
  if (request->unit.task->suite->unbatched_too && all)
    sets.items[sets.count++] = 0;
  if (has_budget)
    add_whole_arguments(&sets, most, all, request->sample);
  if (sets.is_every_set)
    add_every_set(&sets, all);
  else if (has_budget)
    part_each_pair(&sets, most, all);
  else
    spread_sets(&sets, most - 1, all, request->unit);
  sets.items[sets.count++] = all;
  for (int s = 0; s < sets.count; s++)
    sets.items[s] = vc_with_followers(request->sample, sets.items[s]);
  return sets;
}
