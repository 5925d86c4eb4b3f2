#include "verify/plan/list.h"

#include "verify/case/size.h"
#include "verify/plan/scout.h"

typedef struct {
  vc_scout scout;
  vc_checker *checker;
  double made_size; /* by one lane of the unit's own sample */
  vc_plan_list list;
  vc_listed_batch **end;
  vc_listed_batch *current;
} lister;

/* On these axes a third lane adds little. */
static void narrow(vc_batch *batch, vc_dimension dimension) {
  bool has_lane_to_spare =
      dimension == VC_DIMENSION_IDLE_LEVEL || batch->poison.kind != VC_POISON_NONE;
  for (int level = 0; level < batch->level_count; level++)
    if (has_lane_to_spare && batch->sizes[level] == 3 && batch->poison.lane < 2)
      batch->sizes[level] = 2;
}

/* Layouts and leaks return to the batches that the list begins with, and need not draw them anew.
 */
static vc_listed_batch *earlier_batch(const lister *l, const vc_batch *batch,
                                      vc_dimension dimension) {
  if ((dimension != VC_DIMENSION_LAYOUTS && dimension != VC_DIMENSION_LEAKS) ||
      batch->equal_lanes || batch->equal_rows)
    return NULL;
  for (vc_listed_batch *known = l->list.batches;
       known && known->first->dimension == VC_DIMENSION_POSITIONS; known = known->next)
    if (known->batch.batched[0] == batch->batched[0])
      return known;
  return NULL;
}

static vc_listed_batch *list_batch(lister *l, const vc_checker *walker) {
  static const double NARROW_ABOVE = 64 * VC_MIB;
  const vc_executor *executor = &walker->executor;
  vc_listed_batch *listed = earlier_batch(l, &executor->tried.batch, walker->dimension);
  if (listed)
    return listed;
  /* Without the loop, the scout learns nothing of a variation's results. */
  double made_size = vc_needs_loop(executor) ? executor->watch->measures.made_size : l->made_size;
  vc_batch batch = executor->tried.batch;
  if (vc_size_of_batch(&batch, made_size) > NARROW_ABOVE)
    narrow(&batch, walker->dimension);
  listed = *l->end = vc_take(&l->checker->space, 1, sizeof *listed);
  *listed = (vc_listed_batch){.batch = batch, .size = vc_size_of_batch(&batch, made_size)};
  l->end = &listed->next;
  return listed;
}

static bool list_case(vc_scout *scout) {
  lister *l = (lister *)scout;
  const vc_checker *walker = scout->walker;
  if (scout->in_new_batch)
    l->current = list_batch(l, walker);
  vc_listed_batch *batch = l->current;
  vc_case tried = {batch->batch, walker->executor.tried.arrangement};
  vc_listed_case *listed = vc_take(&l->checker->space, 1, sizeof *listed);
  *listed = (vc_listed_case){.batch = batch,
                             .arrangement = tried.arrangement,
                             .dimension = walker->dimension,
                             .traits = vc_batch_traits(&tried.batch, walker->executor.unit.dtype)};
  vc_add_arrangement_traits(&listed->traits, &tried);
  *(batch->last ? &batch->last->next : &batch->first) = listed;
  batch->last = listed;
  l->list.count++;
  return true;
}

/* The variations of a sample stay in the walker's space. The tensors that it has probed with need
 * not. */
vc_plan_list vc_list_plan(vc_checker *checker) {
  lister l = {.scout = {.visit = list_case, .wants_every_case = true},
              .checker = checker,
              .made_size = checker->executor.watch->measures.made_size};
  l.end = &l.list.batches;
  vc_executor_free(&checker->executor);
  vc_scout_plan(&l.scout, checker);
  vc_executor *probe = &l.scout.walker->executor;
  vc_executor_free(probe);
  /* A walker reports nothing, so a plain call that has ended the walk is made again. */
  if (probe->exhausted)
    vc_probe(checker, probe->tried.batch.sample);
  vc_listed_case **next = l.list.cases =
      vc_take(&checker->space, l.list.count, sizeof(vc_listed_case *));
  for (const vc_listed_batch *batch = l.list.batches; batch; batch = batch->next)
    for (vc_listed_case *listed = batch->first; listed; listed = listed->next)
      *next++ = listed;
  return l.list;
}
