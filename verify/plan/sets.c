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

vc_sets vc_choose_sets(const vc_plan_request *request, int most) {
  const vc_sample *sample = request->sample;
  vc_set all = 0;
  for (int i = 0; i < sample->input_count; i++)
    all |= sample->inputs[i].never_batched || sample->inputs[i].batched_with ? 0 : vc_only(i);
  double possible = ldexp(1, __builtin_popcountll(all));
  vc_sets sets = {.items =
                      vc_take(request->space, (int64_t)fmin(possible, most + 1), sizeof(vc_set)),
                  .is_every_set = possible - 1 <= most};
  if (request->unit.task->suite->unbatched_too && all)
    sets.items[sets.count++] = 0;
  if (sets.is_every_set)
    for (vc_set set = all & -all; set != all; set = (set - all) & all)
      sets.items[sets.count++] = set;
  else
    spread_sets(&sets, most - 1, all, request->unit);
  sets.items[sets.count++] = all;
  for (int s = 0; s < sets.count; s++)
    for (int i = 0; i < sample->input_count; i++)
      if (sample->inputs[i].batched_with &&
          vc_in_set(sets.items[s], sample->inputs[i].batched_with - 1))
        sets.items[s] |= vc_only(i);
  return sets;
}
